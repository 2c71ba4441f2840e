/* A small GPU on the host. The CPU device gets lib/codegen/cuda in the place of its own kernels,
 * and that gets these functions in the place of NVRTC and the driver. runner.py names compile.sh as
 * the compiler.
 *
 * In each kernel whose name has TEST_FAULTY_KERNEL in it, the text TEST_SOUND becomes TEST_FAULTY.
 */
#include "../../support/scratch.h"
#include "../gpus.h"
#include "codegen/cpu/compiler.h"
#include "codegen/cuda/slices.h"
#include "codegen/cuda/source.h"
#include "kernels/embedded.h"
#include "launch.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_MULTIPROCESSORS = 8 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */

/* ---- The source ---- */

static ovl_status splice(ovl_blob *source, const char *at, size_t cut, const char *text) {
    ovl_blob old = *source;
    *source = (ovl_blob){0};
    ovl_status status =
        ovl_blob_append(source, "%.*s%s%s", (int)(at - old.data), old.data, text, at + cut);
    ovl_blob_free(&old);
    return status;
}

static ovl_status find_once(const ovl_blob *source, const char *text, const char **at) {
    *at = strstr(source->data, text);
    return *at && !strstr(*at + 1, text)
               ? OVL_OK
               : OVL_FAIL(OVL_ERR_ARGUMENT, "the kernel must have '%.80s' exactly once", text);
}

static ovl_status replace(ovl_blob *source, const char *old, const char *text) {
    const char *at;
    OVL_TRY(find_once(source, old, &at));
    return splice(source, at, strlen(old), text);
}

static ovl_status start_function_with(ovl_blob *source, const char *function, const char *text) {
    const char *at;
    OVL_TRY(find_once(source, function, &at));
    return splice(source, strchr(at, '{') + 1, 0, text);
}

static ovl_status prepend_file(ovl_blob *source, const char *name) {
    char path[4096];
    size_t bytes;
    snprintf(path, sizeof path, "%s/tests/codegen/emulation/%s", getenv("SOURCE"), name);
    char *text = read_file(path, &bytes);
    ovl_status status = splice(source, source->data, 0, text);
    free(text);
    return status;
}

static int parts_of_step(const ovl_rule *rule) {
    int parts = rule->reflects * RAN_REFLECTIONS | (rule->domain.probed != 0) * RAN_PROBES;
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++)
        parts |= (stage->box_count > 0) * RAN_BOXES | (stage->sourced != 0) * RAN_SOURCES |
                 (stage->total != OVL_NONE) * RAN_TOTALS;
    return rule->staged ? parts : 0;
}

__typeof__(ovl_source_write) __real_ovl_source_write;
ovl_status __wrap_ovl_source_write(const ovl_codegen *codegen, const ovl_rule *rule,
                                   const ovl_sweep_config *config, int program, ovl_blob *source) {
    OVL_TRY(__real_ovl_source_write(codegen, rule, config, program, source));
    OVL_TRY(replace(source, ovl_embedded_gpu, ""));
    ovl_cuda_program it = ovl_cuda_program_of(rule, config, program);
    const char *faulty = getenv("TEST_FAULTY_KERNEL");
    if (faulty && strstr(it.name, faulty))
        OVL_TRY(replace(source, getenv("TEST_SOUND"), getenv("TEST_FAULTY")));
    char notes[200];
    snprintf(notes, sizeof notes,
             "ovl_block->ran |= (V == SHORT ? RAN_SHORT : 1 << V) | TESTED * RAN_FUSED_TESTED |"
             "(warp > 0) * RAN_SEVERAL_WARPS | (V == GENERAL) * %d;",
             parts_of_step(rule));
    if (ovl_is_volume(rule))
        snprintf(notes, sizeof notes,
                 "ovl_block->ran |= (V == PLAIN ? RAN_SLICED_PLAIN : RAN_SLICED_GENERAL) | (AHEAD "
                 "? RAN_RING : RAN_DIRECT) | (t > 0) * RAN_SLICED_STEPS;");
    if (it.sweep >= OVL_SHALLOW_SWEEP)
        OVL_TRY(start_function_with(source, "void take_step(", notes));
    if (it.sweep == OVL_SINGLE_SWEEP)
        OVL_TRY(start_function_with(source, "void sweep_single(", "ovl_block->ran |= RAN_SINGLE;"));
    OVL_TRY(start_function_with(source, "void ovl_sweep_tiled(", "ovl_block->ran |= RAN_TILED;"));
    OVL_TRY(prepend_file(source, "cuda.cuh"));
    return prepend_file(source, "block.h");
}

/* ---- NVRTC ---- */

ovl_status __wrap_ovl_nvrtc_target(int arch, char *target, size_t bytes) {
    return ovl_cc_target(NULL, target);
}

/* With no instructions to count, the model goes by the text. */
ovl_status __wrap_ovl_nvrtc_ptx(int arch, const ovl_blob *source, ovl_blob *ptx) {
    return ovl_blob_append(ptx, "\n");
}

/* The code starts with its size, as the driver is not told that. */
ovl_status __wrap_ovl_nvrtc_compile(int arch, const ovl_blob *source, ovl_blob *code,
                                    ovl_blob *log) {
    static const ovl_rule cautious = {.truncates = true};
    ovl_program program = {*source};
    OVL_TRY(ovl_cc_compile(NULL, &cautious, INFINITY, &program));
    size_t bytes = program.code.bytes;
    ovl_status status = ovl_blob_allocate(code, sizeof bytes + bytes);
    if (!status)
        memcpy(mempcpy(code->data, &bytes, sizeof bytes), program.code.data, bytes);
    ovl_blob_free(&program.code);
    return status;
}

/* ---- The driver ---- */

static ovl_gpu_model gpu;

void choose_gpu(long seed) {
    gpu = gpus[H100];
    gpu.multiprocessors = 1 + (int)(seed % MOST_MULTIPROCESSORS);
    seed_launches(seed);
}

const ovl_gpu_model *__wrap_ovl_cuda_gpu(const ovl_device *device) {
    if (!gpu.multiprocessors)
        choose_gpu(1);
    return &gpu;
}

typedef struct {
    int fd; /* it stays open, as the loader knows the library by its number */
    void *library;
} module;

ovl_status __wrap_ovl_cuda_module_load(ovl_device *device, const size_t *code, module **loaded) {
    module *m = *loaded = calloc(1, sizeof *m);
    OVL_TRY(OVL_ALLOCATED(m));
    m->fd = memfd_create("kernel", MFD_CLOEXEC);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", m->fd);
    if (!ovl_blob_write(&(ovl_blob){(char *)(code + 1), *code}, m->fd) ||
        !(m->library = dlopen(path, RTLD_NOW)))
        return OVL_FAIL(OVL_ERR_COMPILE, "cannot load a kernel: %s", dlerror());
    *(block_state **)dlsym(m->library, "ovl_block") = &block;
    return OVL_OK;
}

void __wrap_ovl_cuda_module_unload(ovl_device *device, module *m) {
    if (m && m->library)
        dlclose(m->library);
    if (m)
        close(m->fd);
    free(m);
}

ovl_status __wrap_ovl_cuda_kernel_find(ovl_device *device, module *m, const char *name,
                                       ovl_cuda_kernel *kernel) {
    *kernel = (ovl_cuda_kernel){dlsym(m->library, name)};
    return kernel->function ? OVL_OK : OVL_FAIL(OVL_ERR_COMPILE, "%s", dlerror());
}

ovl_status __wrap_ovl_cuda_kernel_resident(const ovl_cuda_kernel *kernel, int threads,
                                           int shared_bytes, int *blocks) {
    *blocks = 1;
    return OVL_OK;
}

ovl_status __wrap_ovl_cuda_array_map(const ovl_view *array, const ovl_box *box, const int slice[2],
                                     block_map *map) {
    *map =
        (block_map){array->data + ovl_view_offset(array, box->lo), .slice = {slice[0], slice[1]}};
    for (int a = 0; a < OVL_AXES; a++) {
        map->lengths[a] = ovl_box_length(box, a);
        map->strides[a] = array->stride[a];
    }
    return OVL_OK;
}

ovl_status __wrap_ovl_cuda_kernel_launch(ovl_device *device, const ovl_cuda_kernel *kernel,
                                         int64_t blocks, int threads, int shared_bytes,
                                         void **arguments, void *stream) {
    Dl_info symbol;
    if (threads > 1 && dladdr(kernel->function, &symbol))
        return launch_blocks(kernel->function, strstr(symbol.dli_sname, "sliced"), blocks, threads,
                             shared_bytes, arguments);
    void (*test_residual)(ovl_control *, int, int) = kernel->function;
    test_residual(*(ovl_control **)arguments[0], *(int *)arguments[1], *(int *)arguments[2]);
    return OVL_OK;
}

ovl_status __wrap_ovl_cuda_kernel_launch_sparing(ovl_device *device, const ovl_cuda_kernel *kernel,
                                                 int spared, int64_t blocks, int threads,
                                                 int shared_bytes, void **arguments, void *stream) {
    return __wrap_ovl_cuda_kernel_launch(device, kernel, blocks, threads, shared_bytes, arguments,
                                         stream);
}

/* NOLINTEND(bugprone-reserved-identifier) */
