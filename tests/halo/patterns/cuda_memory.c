#include "diffusion.h"

#include <stdlib.h>

static void *allocate_managed(size_t *pitch, size_t rows, void *stream) {
    void *data;
    CUDA(cudaMallocManaged(&data, *pitch * rows, cudaMemAttachGlobal));
    return data;
}

static void *allocate_pitched(size_t *pitch, size_t rows, void *stream) {
    void *data;
    CUDA(cudaMallocPitch(&data, pitch, *pitch, rows));
    return data;
}

static void *allocate_from_pool(size_t *pitch, size_t rows, void *stream) {
    void *data;
    CUDA(cudaMallocAsync(&data, *pitch * rows, stream));
    return data;
}

static void diffuse_in(void *(*allocate)(size_t *pitch, size_t rows, void *stream)) {
    for (geometry shape = TORUS; shape <= SLABS; shape++) {
        diffusion d;
        open_geometry(&d.sim, context, shape);
        d.sim.allocate = allocate;
        diffusion_plan(&d);
        diffusion_queue(&d);
        diffusion_check_and_close(&d, 1);
    }
}

TEST(managed_memory_can_be_wrapped) {
    diffuse_in(allocate_managed);
}

TEST(pitched_memory_can_be_wrapped) {
    diffuse_in(allocate_pitched);
}

TEST(memory_from_a_pool_can_be_wrapped) {
    diffuse_in(allocate_from_pool);
}

TEST(host_memory_is_refused_even_if_pinned) {
    diffusion d;
    open_geometry(&d.sim, context, TORUS);
    diffusion_plan(&d);
    void *plain = calloc(d.sim.bytes[HEAT], 1), *pinned;
    CUDA(cudaMallocHost(&pinned, d.sim.bytes[HEAT]));
    for (int i = 0; i < 2; i++) {
        void *host = i ? pinned : plain;
        ovl_field *field;
        BAD(ovl_field_wrap(d.sim.grid, &d.sim.configs[HEAT], host, &field), "`data`");
        BAD(ovl_field_rebind(d.sim.fields[HEAT], host), "`data`");
        BAD(ovl_reduction_queue(d.total, host, d.sim.stream), "`results`");
    }
    diffusion_queue(&d);
    diffusion_check_and_close(&d, 1);
    CUDA(cudaFreeHost(pinned));
    free(plain);
}
