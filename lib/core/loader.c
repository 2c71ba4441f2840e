#include "core/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

ovl_status ovl_library_load(const char *soname, const char *folder, const ovl_symbol *symbols,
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
        __atomic_compare_exchange_n((void **)symbols[i].slot, &(void *){NULL}, address, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    }
    return OVL_OK;
}
