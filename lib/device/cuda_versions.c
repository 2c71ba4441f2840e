#include "device/cuda_driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static char texts[OVL_CUDA_PARTS][32];

static void spell(ovl_cuda_part part, int version) {
    snprintf(texts[part], sizeof *texts, "%d.%d", version / 1000, version % 1000 / 10);
}

/* The driver has no call for its release, but its library's file is named for it. */
static void find_release(const void *function) {
    static const char stem[] = "libcuda.so.";
    Dl_info library;
    char path[PATH_MAX];
    const char *name =
        dladdr(function, &library) && realpath(library.dli_fname, path) ? strstr(path, stem) : NULL;
    bool named = name && strchr(name + strlen(stem), '.');
    snprintf(texts[OVL_CUDA_DRIVER], sizeof *texts, "%s", named ? name + strlen(stem) : "unknown");
}

static void ask_driver(void) {
    CUresult (*get_version)(int *) = NULL;
    int version;
    spell(OVL_CUDA_HEADERS, CUDA_VERSION);
    if (ovl_library_load("libcuda.so.1", "", &(ovl_symbol){"cuDriverGetVersion", &get_version},
                         1) ||
        get_version(&version) != CUDA_SUCCESS)
        return;
    spell(OVL_CUDA_SUPPORTED, version);
    void *address;
    memcpy(&address, &get_version, sizeof address);
    find_release(address);
}

const char *ovl_cuda_version(ovl_cuda_part part) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_driver);
    return *texts[part] ? texts[part] : NULL;
}

int ovl_cuda_visible_gpus(void) {
    int visible = 0;
    return ovl_driver_open() || OVL_CU(cuDeviceGetCount, &visible) ? 0 : visible;
}
