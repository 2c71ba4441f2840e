#include "core/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static ovl_status load(const char *soname, const char *folder, const ovl_symbol *symbols,
                       int count) {
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        ovl_error_set(OVL_ERR_UNAVAILABLE, "%s", dlerror());
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, soname);
        if (!*folder || !(library = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
            return OVL_ERR_UNAVAILABLE;
    }
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return OVL_FAIL(OVL_ERR_UNAVAILABLE, "%s is too old: it lacks %s", soname,
                            symbols[i].name);
        /* Another thread may be calling through a slot that is already filled. */
        if (memcmp(symbols[i].slot, &address, sizeof address) != 0)
            memcpy(symbols[i].slot, &address, sizeof address);
    }
    return OVL_OK;
}

ovl_status ovl_library_load(const char *soname, const char *folder, const ovl_symbol *symbols,
                            int count) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    ovl_status status = load(soname, folder, symbols, count);
    pthread_mutex_unlock(&lock);
    return status;
}
