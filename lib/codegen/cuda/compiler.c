#include "codegen/cuda/compiler.h"

#include "codegen/codegen.h"
#include "config.h"
#include "core/loader.h"

#include <nvrtc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)  \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram)                            \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)          \
    X(nvrtcGetPTXSize) X(nvrtcGetPTX)
/* clang-format on */

static struct { FUNCTIONS(OVL_POINTER_TO) } nvrtc;
#define OVL_API_TABLE nvrtc

#define NVRTC(function, ...) nvrtc_status(nvrtc.function(__VA_ARGS__), #function)

enum { MOST_ARCHS = 256 };

typedef struct {
    int major, minor;
    bool native; /* NVRTC knows this very GPU */
    char option[48];
} compiler;

static ovl_status nvrtc_status(nvrtcResult result, const char *call) {
    if (result == NVRTC_SUCCESS)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_COMPILE, "%s failed: %s", call, nvrtc.nvrtcGetErrorString(result));
}

/* Once it is open, threads may compile at the same time. */
static ovl_status open_nvrtc(compiler *c) {
    static atomic_bool is_open;
    if (is_open)
        return NVRTC(nvrtcVersion, &c->major, &c->minor);
    static const ovl_symbol symbols[] = {FUNCTIONS(OVL_SYMBOL_OF)};
    char name[64];
    snprintf(name, sizeof name, "libnvrtc.so.%d", OVL_CUDA_MAJOR);
    if (ovl_library_load(name, OVL_CUDA_LIBDIR, symbols, OVL_COUNT(symbols)))
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "rules for the GPU need NVRTC (%s); add its folder to LD_LIBRARY_PATH, or "
                        "after an installation by pip, run pip install 'liboverlap[cuda]'",
                        ovl_error_message());
    OVL_TRY(NVRTC(nvrtcVersion, &c->major, &c->minor));
    /* NVRTC opens this by name, maybe not in its own folder, and reports it if it is missing. */
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", c->major, c->minor);
    ovl_library_load(name, OVL_CUDA_LIBDIR, NULL, 0);
    is_open = true;
    return OVL_OK;
}

static ovl_status find_compiler(int arch, bool assembles, compiler *c) {
    OVL_TRY(open_nvrtc(c));
    int count, known[MOST_ARCHS], best = 0;
    OVL_TRY(NVRTC(nvrtcGetNumSupportedArchs, &count));
    if (count <= MOST_ARCHS)
        OVL_TRY(NVRTC(nvrtcGetSupportedArchs, known));
    for (int i = 0; count <= MOST_ARCHS && i < count; i++)
        if (known[i] <= arch && known[i] > best)
            best = known[i];
    if (!best)
        return OVL_FAIL(OVL_ERR_COMPILE, "NVRTC %d.%d cannot compile for sm_%d; use an older CUDA",
                        c->major, c->minor, arch);
    c->native = assembles && best == arch;
    snprintf(c->option, sizeof c->option, "--gpu-architecture=%s_%d", c->native ? "sm" : "compute",
             best);
    return OVL_OK;
}

ovl_status ovl_nvrtc_version(int *version) {
    compiler c;
    OVL_TRY(open_nvrtc(&c));
    *version = 1000 * c.major + 10 * c.minor;
    return OVL_OK;
}

static char version_text[32];

static void write_version(void) {
    compiler c;
    if (!open_nvrtc(&c))
        snprintf(version_text, sizeof version_text, "%d.%d", c.major, c.minor);
}

const char *ovl_nvrtc_version_text(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_version);
    return *version_text ? version_text : NULL;
}

ovl_status ovl_nvrtc_target(int arch, char *target, size_t bytes) {
    compiler c;
    OVL_TRY(find_compiler(arch, true, &c));
    snprintf(target, bytes, "nvrtc %d.%d %s", c.major, c.minor, c.option);
    return OVL_OK;
}

static ovl_status fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                        nvrtcResult (*get)(nvrtcProgram, char *), ovl_blob *blob) {
    size_t bytes;
    OVL_TRY(nvrtc_status(get_size(program, &bytes), "reading NVRTC's result"));
    OVL_TRY(ovl_blob_allocate(blob, bytes));
    return nvrtc_status(get(program, blob->data), "reading NVRTC's result");
}

/* The last option, new in 12.4, saves parsing the declarations of textures and of the run-time. */
static ovl_status build(const compiler *c, nvrtcProgram program, ovl_blob *code, ovl_blob *log) {
    const char *options[] = {c->option,
                             "--std=c++17",
                             "--fmad=false",
                             "--diag-suppress=128,177",
                             "--device-as-default-execution-space",
                             "--ptxas-options=-v",
                             "--minimal"};
    bool minimal = c->major * 100 + c->minor >= 1204;
    nvrtcResult result = nvrtc.nvrtcCompileProgram(program, OVL_COUNT(options) - !minimal, options);
    OVL_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, log));
    if (result != NVRTC_SUCCESS)
        return OVL_FAIL(OVL_ERR_COMPILE, "NVRTC could not compile the rule:\n%s", log->data);
    return c->native ? fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, code)
                     : fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, code);
}

static ovl_status compile(int arch, bool assembles, const ovl_blob *source, ovl_blob *code,
                          ovl_blob *log) {
    compiler c;
    OVL_TRY(find_compiler(arch, assembles, &c));
    nvrtcProgram program;
    OVL_TRY(NVRTC(nvrtcCreateProgram, &program, source->data, "sweep.cu", 0, NULL, NULL));
    ovl_blob unwanted = {0};
    ovl_status status = build(&c, program, code, log ? log : &unwanted);
    ovl_blob_free(&unwanted);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

ovl_status ovl_nvrtc_compile(int arch, const ovl_blob *source, ovl_blob *code, ovl_blob *log) {
    return compile(arch, true, source, code, log);
}

ovl_status ovl_nvrtc_ptx(int arch, const ovl_blob *source, ovl_blob *ptx) {
    return compile(arch, false, source, ptx, NULL);
}
