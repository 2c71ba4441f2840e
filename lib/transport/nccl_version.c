#include "transport/nccl_calls.h"

#include <stdio.h>

static char built[32], loaded[32];

/* Versions from 2.9 on have this code. */
static void spell(char text[32], int code) {
    snprintf(text, 32, "%d.%d.%d", code / 10000, code / 100 % 100, code % 100);
}

static void ask(void) {
    int code;
    spell(built, NCCL_VERSION_CODE);
    if (!ovl_nccl_load() && ovl_nccl.ncclGetVersion(&code) == ncclSuccess)
        spell(loaded, code);
}

const char *ovl_nccl_version(bool of_headers) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask);
    return of_headers ? built : *loaded ? loaded : NULL;
}
