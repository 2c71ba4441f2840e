/* Stands in for the CUDA kernels in a build without CUDA, which opens no GPU to use them on. */
#include "codegen/codegen.h"

const ovl_codegen ovl_cuda_codegen = {0};

const char *ovl_nvrtc_version_text(void) {
    return NULL;
}
