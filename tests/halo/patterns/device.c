#include "device.h"
#include "../../support/harness.h"
#include "config.h"
#include "kernels.h"

#include <stdlib.h>

static void *cpu_open_stream(void) {
    return NULL;
}

static void cpu_close_stream(void *stream) {
}

static void *cpu_allocate(size_t *pitch, size_t rows, void *stream) {
    return malloc(*pitch * rows);
}

static void cpu_copy(void *to, const void *from, size_t bytes, void *stream) {
    memcpy(to, from, bytes);
}

static int cpu_launch(const ovl_box *box, void *stream, void *user) {
    for (int64_t n = 0; n < volume(box); n++)
        update_cell(user, nth_cell(box, n));
    return 0;
}

#ifdef HAVE_CUDA
#include "gpu.h"

/* Non-blocking, so that the default stream cannot order what the library forgot to. */
static void *gpu_open_stream(void) {
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(gpu_load_kernels(stream));
    return stream;
}

static void gpu_close_stream(void *stream) {
    CUDA(cudaStreamDestroy(stream));
}

static void *gpu_allocate(size_t *pitch, size_t rows, void *stream) {
    void *data;
    CUDA(cudaMalloc(&data, *pitch * rows));
    return data;
}

static void gpu_release(void *data) {
    CUDA(cudaFree(data));
}

static void gpu_copy(void *to, const void *from, size_t bytes, void *stream) {
    CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    CUDA(cudaStreamSynchronize(stream));
}

static int gpu_launch(const ovl_box *box, void *stream, void *user) {
    return (int)gpu_update(user, box, stream);
}
#endif

device device_in_use(void) {
#ifdef HAVE_CUDA
    if (world.device == OVL_DEVICE_GPU)
        return (device){gpu_open_stream, gpu_close_stream, gpu_allocate,
                        gpu_release,     gpu_copy,         gpu_launch};
#endif
    return (device){cpu_open_stream, cpu_close_stream, cpu_allocate, free, cpu_copy, cpu_launch};
}
