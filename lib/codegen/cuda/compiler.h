/* Compiles a rule's source with NVRTC, which needs no driver. */
#ifndef OVL_CODEGEN_CUDA_COMPILER_H
#define OVL_CODEGEN_CUDA_COMPILER_H

#include "core/blob.h"

/* As CUDA_VERSION counts. */
ovl_status ovl_nvrtc_version(int *version);

/* Opens NVRTC, and describes what it would make for a GPU (90 for sm_90). */
ovl_status ovl_nvrtc_target(int arch, char *target, size_t bytes);

/* A cubin, or PTX for a GPU that is newer than NVRTC. The log, which reports each kernel's
 * registers and spills, may be null. */
ovl_status ovl_nvrtc_compile(int arch, const ovl_blob *source, ovl_blob *code, ovl_blob *log);

/* Just the PTX, which is much quicker. */
ovl_status ovl_nvrtc_ptx(int arch, const ovl_blob *source, ovl_blob *ptx);

#endif
