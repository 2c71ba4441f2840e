#include "codegen/codegen.h"
#include "core/sized.h"
#include "field/context.h"

#include <stdio.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

static char mpi[128];

/* Up to the end of the first line or clause, without MPICH's "Version:" and its tabs. */
static void ask_mpi(void) {
    static char whole[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    if (MPI_Get_library_version(whole, &length) != MPI_SUCCESS)
        return;
    whole[strcspn(whole, ",\n")] = 0;
    char *rest;
    for (char *word = strtok_r(whole, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        size_t used = strlen(mpi);
        if (strcmp(word, "Version:") != 0)
            snprintf(mpi + used, sizeof mpi - used, "%s%s", used ? " " : "", word);
    }
}

const char *ovl_mpi_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_mpi);
    return mpi;
}

ovl_status ovl_software_describe(ovl_software_info *info) {
    ovl_software_info ours = {
        .compiler = COMPILER,
        .built_cuda = ovl_cuda_version(OVL_CUDA_HEADERS),
        .built_nccl = ovl_nccl_version(true),
        .mpi = ovl_mpi_version(),
        .driver = ovl_cuda_version(OVL_CUDA_DRIVER),
        .cuda = ovl_cuda_version(OVL_CUDA_SUPPORTED),
        .nvrtc = ovl_nvrtc_version_text(),
        .nccl = ovl_nccl_version(false),
        .gpus = ovl_cuda_visible_gpus(),
    };
    return ovl_sized_export(info, &ours, sizeof ours);
}
