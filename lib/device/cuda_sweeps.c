/* Shapes, loads and launches a rule's kernels. */
#include "device/cuda_bands.h"
#include "device/cuda_compiler.h"
#include "device/cuda_driver.h"
#include "device/embedded.h"

#include <stdlib.h>

enum { WARP = 32, SINGLE_THREADS = 128, SINGLE_ROWS = 4 };
enum { MOST_DEPTH = 24 }; /* in f64 the rim then takes three quarters of the warp */

typedef struct {
    CUfunction function;
    int threads;
    ovl_patch_shape shape;
} cuda_kernel;

typedef struct {
    CUmodule module;
    cuda_kernel kernels[2][2]; /* [fused][tested] */
} cuda_program;

/* The fastest on an H100. Deeper passes repeat more rows, which only tall patches repay. */
static int usual_depth(ovl_type real, bool tested, int64_t tile_cells) {
    if (real == OVL_F64)
        return tested ? 8 : 12;
    return !tested && tile_cells > 1 << 27 ? 16 : 12;
}

static ovl_grain grain_at(ovl_type real, int depth) {
    int cells = OVL_CHUNK_BYTES / ovl_type_bytes(real);
    int rim = (int)ovl_round_up(depth, cells);
    return (ovl_grain){cells, depth == 1 ? SINGLE_THREADS * cells : WARP * cells - 2 * rim};
}

static ovl_grain grain(const ovl_sweep_spec *spec) {
    return grain_at(spec->real, spec->depth);
}

static ovl_status write_sweeps(const ovl_sweep_spec *spec, ovl_blob *source) {
    return ovl_blob_append(source,
                           "#define OVL_TESTED %d\n#define OVL_DEPTH %d\n"
                           "#define OVL_FUSED_WIDTH %d\n"
                           "#define OVL_SINGLE_THREADS %d\n#define OVL_SINGLE_ROWS %d\n%s%s%s",
                           spec->tested, spec->depth, grain(spec).width, SINGLE_THREADS,
                           SINGLE_ROWS, ovl_embedded_patch_cuh, ovl_embedded_sweep_single_cuh,
                           spec->depth > 1 ? ovl_embedded_sweep_fused_cuh : "");
}

static ovl_status prepare(ovl_device *device) {
    const ovl_cuda *cuda = device->state;
    return ovl_nvrtc_target(cuda->arch, device->target, sizeof device->target);
}

static ovl_status compile(const ovl_device *device, const ovl_blob *source, ovl_blob *code) {
    const ovl_cuda *cuda = device->state;
    return ovl_nvrtc_compile(cuda->arch, source, code, NULL);
}

static ovl_status load(ovl_device *device, const ovl_sweep_spec *spec, const ovl_blob *code,
                       void **handle) {
    static const char *const names[2][2] = {{"ovl_single", "ovl_single_tested"},
                                            {"ovl_fused", "ovl_fused_tested"}};
    ovl_cuda *cuda = ovl_cuda_enter(device);
    cuda_program *program = *handle = calloc(1, sizeof *program);
    OVL_TRY(OVL_ALLOCATED(program));
    OVL_TRY(OVL_CU(cuModuleLoadData, &program->module, code->data));
    for (int fused = 0; fused <= (spec->depth > 1); fused++) {
        for (int tested = 0; tested <= spec->tested; tested++) {
            cuda_kernel *kernel = &program->kernels[fused][tested];
            int depth = fused ? spec->depth : 1, resident;
            kernel->threads = fused ? WARP : SINGLE_THREADS;
            OVL_TRY(OVL_CU(cuModuleGetFunction, &kernel->function, program->module,
                           names[fused][tested]));
            OVL_TRY(OVL_CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel->function,
                           kernel->threads, 0));
            kernel->shape = (ovl_patch_shape){.grain = grain_at(spec->real, depth),
                                              .depth = depth,
                                              .rows = fused ? 0 : SINGLE_ROWS,
                                              .slots = resident * cuda->multiprocessors};
        }
    }
    return OVL_OK;
}

static void unload(ovl_device *device, void *handle) {
    cuda_program *program = handle;
    ovl_cuda_enter(device);
    if (program->module)
        ovl_driver.cuModuleUnload(program->module);
    free(program);
}

static ovl_status launch(ovl_device *device, void *handle, const ovl_sweep *sweep, void *stream) {
    const cuda_program *program = handle;
    const cuda_kernel *kernel = &program->kernels[sweep->pass.steps > 1][sweep->tested];
    ovl_bands bands = {0};
    int64_t blocks = ovl_bands_plan(&kernel->shape, sweep, &bands);
    ovl_cuda_enter(device);
    return ovl_cuda_launch(kernel->function, blocks, 1, kernel->threads,
                           (void *[]){(void *)&sweep->pass, &bands}, stream);
}

const ovl_sweep_ops ovl_cuda_sweeps = {
    .usual_depth = usual_depth,
    .most_depth = MOST_DEPTH,
    .grain = grain,
    .write = write_sweeps,
    .prepare = prepare,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};
