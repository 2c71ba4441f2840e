/* Loads and launches a rule's kernels. */
#include "device/cuda_bands.h"
#include "device/cuda_compiler.h"
#include "device/cuda_driver.h"
#include "device/cuda_model.h"
#include "device/embedded.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NEARLY_ALL_REGISTERS = 248,
    SPARE_STACK_BYTES = 64,
    LEAN_BYTES = 4 << 10, /* single steps need the rest as a cache */
    AMPLE_BYTES = 64 << 10,
    USUAL_STAGED = 8 /* cells along each side of a patch that a block should have room for */
};

typedef struct {
    CUfunction function;
    int threads;
    ovl_kernel_room room;
} cuda_kernel;

typedef struct {
    ovl_sweep_spec spec;
    CUmodule module;
    cuda_kernel general, fast[2][2]; /* [fused][tested] */
} cuda_program;

static bool is_fast_on(const ovl_view *array) {
    return array->stride[0] == array->cell_bytes && array->stride[1] % OVL_CHUNK_BYTES == 0 &&
           (uintptr_t)array->data % OVL_CHUNK_BYTES == 0;
}

static int list_forms(const ovl_device *device, const ovl_sweep_spec *spec, const ovl_box *tile,
                      bool insist, ovl_form forms[OVL_MOST_FORMS]) {
    const ovl_cuda *cuda = device->state;
    return ovl_cuda_forms(&cuda->gpu_model, spec, tile, insist, forms);
}

static bool has_fast_sweeps(const ovl_sweep_spec *spec) {
    return !spec->staged && ovl_single_shape_of(spec).rows;
}

static bool has_march(const ovl_sweep_spec *spec) {
    return has_fast_sweeps(spec) && spec->depth > 1 && !spec->scouting;
}

static ovl_status write_single(const ovl_sweep_spec *spec, ovl_blob *source) {
    ovl_single_shape shape = ovl_single_shape_of(spec);
    return ovl_blob_append(source,
                           "#define OVL_CHUNK %d\n#define OVL_SINGLE_THREADS %d\n"
                           "#define OVL_SINGLE_ROWS %d\n#define OVL_SINGLE_ACROSS %d\n%s%s",
                           ovl_cuda_chunk(spec), OVL_SINGLE_THREADS, shape.rows, shape.across,
                           ovl_embedded_window_cuh, ovl_embedded_sweep_single_cuh);
}

static ovl_status write_march(const ovl_sweep_spec *spec, ovl_blob *source) {
    ovl_march_shape shape = ovl_march_shape_of(spec);
    OVL_TRY(ovl_blob_append(source,
                            "#define OVL_CELLS %d\n#define OVL_LEVELS %d\n#define OVL_RIM %d\n"
                            "#define OVL_STRIP %d\n#define OVL_SKEW %d\n#define OVL_GROUP %d\n"
                            "#define OVL_RING %d\n#define OVL_GHOST_ROWS %d\n",
                            spec->cells, spec->levels, shape.rim, shape.strip, shape.skew,
                            shape.group, shape.ring, shape.ghost_rows));
    return ovl_blob_append(source, "%s%s%s%s%s%s", ovl_embedded_gate_cuh, ovl_embedded_strips_cuh,
                           ovl_embedded_relay_cuh, ovl_embedded_ghosts_cuh, ovl_embedded_level_cuh,
                           ovl_embedded_sweep_fused_cuh);
}

static ovl_status write_sweeps(const ovl_sweep_spec *spec, ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source,
                            "#define OVL_FAST %d\n#define OVL_FUSED %d\n#define OVL_TESTED %d\n"
                            "#define OVL_STAGED_THREADS %d\n",
                            has_fast_sweeps(spec), has_march(spec), spec->tested,
                            OVL_STAGED_THREADS));
    if (has_fast_sweeps(spec))
        OVL_TRY(write_single(spec, source));
    if (has_march(spec))
        OVL_TRY(write_march(spec, source));
    return ovl_blob_append(source, "%s", ovl_embedded_entries_cuh);
}

static ovl_status prepare(ovl_device *device) {
    const ovl_cuda *cuda = device->state;
    return ovl_nvrtc_target(cuda->gpu_model.arch, device->target, sizeof device->target);
}

static ovl_status compile(const ovl_device *device, const ovl_sweep_spec *spec,
                          const ovl_blob *source, ovl_blob *code) {
    const ovl_cuda *cuda = device->state;
    return ovl_nvrtc_compile(cuda->gpu_model.arch, source, code, NULL);
}

/* A block gets at least `least` bytes, and up to `wanted` if that costs no resident block. */
static ovl_status load_kernel(const ovl_cuda *cuda, const cuda_program *program, const char *name,
                              int64_t least, int64_t wanted, cuda_kernel *kernel) {
    int resident;
    OVL_TRY(OVL_CU(cuModuleGetFunction, &kernel->function, program->module, name));
    OVL_TRY(OVL_CU(cuFuncSetAttribute, kernel->function,
                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, cuda->gpu_model.shared_bytes));
    least = ovl_min(least, cuda->gpu_model.shared_bytes);
    OVL_TRY(OVL_CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel->function,
                   kernel->threads, least));
    int64_t free = (cuda->gpu_model.shared_bytes / ovl_max(resident, 1) - OVL_RESERVED_BYTES) &
                   -OVL_RESERVED_BYTES;
    kernel->room.shared_bytes = (int)ovl_max(least, ovl_min(wanted, free));
    kernel->room.multiprocessors = cuda->gpu_model.multiprocessors;
    kernel->room.slots = resident * cuda->gpu_model.multiprocessors;
    return OVL_OK;
}

static ovl_status stack_of(const cuda_kernel *kernel, int *bytes) {
    return OVL_CU(cuFuncGetAttribute, bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel->function);
}

/* Some maths functions and a rule's own arrays need a stack in any sweep. Much more than that, with
 * registers to spare, is a window that an offset from the data indexes: no depth cures that. */
static ovl_status find_spills(const cuda_program *program, const cuda_kernel *kernel, bool fused,
                              ovl_fit *fit) {
    int registers, stack, anyhow;
    OVL_TRY(OVL_CU(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel->function));
    OVL_TRY(stack_of(kernel, &stack));
    OVL_TRY(stack_of(&program->general, &anyhow));
    if (stack && registers >= NEARLY_ALL_REGISTERS && fused)
        ovl_march_lighten(&program->spec, stack, fit);
    else if (stack && registers >= NEARLY_ALL_REGISTERS)
        *fit = (ovl_fit){.depth = 1};
    else if (stack > anyhow + SPARE_STACK_BYTES)
        *fit = (ovl_fit){.depth = fit->depth};
    return OVL_OK;
}

static ovl_status load_fast(const ovl_cuda *cuda, cuda_program *program, bool fused, bool tested,
                            ovl_fit *fit) {
    static const char *const names[2][2] = {{"ovl_single", "ovl_single_tested"},
                                            {"ovl_fused", "ovl_fused_tested"}};
    const ovl_sweep_spec *spec = &program->spec;
    cuda_kernel *kernel = &program->fast[fused][tested];
    *kernel = (cuda_kernel){.threads = OVL_SINGLE_THREADS, .room.fast = true};
    int64_t least = ovl_max(ovl_staged_bytes(spec, 1, USUAL_STAGED, USUAL_STAGED), LEAN_BYTES);
    if (fused) {
        ovl_march_shape shape = ovl_march_shape_of(spec);
        kernel->threads = shape.warps * OVL_WARP;
        kernel->room.row_seconds = ovl_cuda_row_seconds(&cuda->gpu_model, spec);
        least = shape.shared_bytes;
        if (least > cuda->gpu_model.shared_bytes) { /* the form is another rank's */
            ovl_march_lighten(spec, 0, fit);
            return OVL_OK;
        }
    }
    OVL_TRY(
        load_kernel(cuda, program, names[fused][tested], least, fused ? AMPLE_BYTES : 0, kernel));
    return find_spills(program, kernel, fused, fit);
}

static ovl_status load(ovl_device *device, const ovl_sweep_spec *spec, const ovl_blob *code,
                       void **handle, ovl_fit *fit) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    int64_t least = ovl_staged_bytes(spec, spec->depth, 1, 1);
    if (least > cuda->gpu_model.shared_bytes)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the rule has too many fields for its reach: one cell's neighbours take "
                        "%" PRId64 " bytes of shared memory, and this GPU has %d",
                        least, cuda->gpu_model.shared_bytes);
    cuda_program *program = *handle = calloc(1, sizeof *program);
    OVL_TRY(OVL_ALLOCATED(program));
    program->spec = *spec;
    OVL_TRY(OVL_CU(cuModuleLoadData, &program->module, code->data));
    program->general.threads = OVL_STAGED_THREADS;
    OVL_TRY(load_kernel(cuda, program, "ovl_general",
                        ovl_staged_bytes(spec, spec->depth, OVL_WARP, OVL_WARP / 2), AMPLE_BYTES,
                        &program->general));
    for (int fused = 0; has_fast_sweeps(spec) && fused <= has_march(spec); fused++)
        for (int tested = 0; tested <= spec->tested && fit->fast; tested++)
            OVL_TRY(load_fast(cuda, program, fused, tested, fit));
    return OVL_OK;
}

static void unload(ovl_device *device, void *handle) {
    cuda_program *program = handle;
    ovl_cuda_enter(device);
    if (program->module && !device->abandoned)
        ovl_driver.cuModuleUnload(program->module);
    free(program);
}

static ovl_status launch(ovl_device *device, void *handle, const ovl_sweep *sweep, void *stream) {
    const cuda_program *program = handle;
    const cuda_kernel *kernel = &program->fast[sweep->pass.steps > 1][sweep->pass.tested];
    if (!kernel->function || !ovl_bands_can_be_fast(&program->spec, sweep))
        kernel = &program->general;
    ovl_bands bands = {0};
    int64_t blocks = ovl_bands_plan(&program->spec, &kernel->room, sweep, &bands);
    ovl_cuda_enter(device);
    return ovl_cuda_launch(kernel->function, blocks, 1, kernel->threads, kernel->room.shared_bytes,
                           (void *[]){(void *)&sweep->pass, &bands}, stream);
}

const ovl_sweep_ops ovl_cuda_sweeps = {
    .is_fast_on = is_fast_on,
    .forms = list_forms,
    .grain = ovl_cuda_grain,
    .write = write_sweeps,
    .prepare = prepare,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};
