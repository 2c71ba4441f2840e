/* The CUDA run-time works in the context that the library left current. */
#include "kernel/device.h"

#include "common/cuda_calls.h"

enum { BLOCK_THREADS = 256, MOST_GRID_ROWS = 65535, LARGE_BLOCKS = 1 << 14, LARGE_ROWS = 4 };

static const app_gpu_kernel *kernels_of(const app_device *device) {
    return device->type == OVL_F32 ? app_gpu_kernels_f32 : app_gpu_kernels_f64;
}

/* A kernel that is loaded at its first launch can wait for an exchange that waits for it. */
static ovl_status load_kernels(const app_device *device) {
    ovl_status status = OVL_OK;
    struct cudaFuncAttributes unused;
    for (const app_gpu_kernel *kernel = kernels_of(device); *kernel && !status; kernel++)
        status = CUDA(cudaFuncGetAttributes, &unused, *kernel);
    return status;
}

static ovl_status open_gpu(app_device *device) {
    cudaStream_t stream = NULL;
    void *scalars = NULL;
    ovl_status status = load_kernels(device);
    if (!status)
        status = CUDA(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    if (!status)
        status = CUDA(cudaMalloc, &scalars, APP_SCALARS * sizeof(double));
    if (!status)
        status = CUDA(cudaMemsetAsync, scalars, 0, APP_SCALARS * sizeof(double), stream);
    device->stream = stream;
    device->scalars = scalars;
    return status;
}

static void close_gpu(app_device *device) {
    cudaFree(device->scalars);
    if (device->stream)
        cudaStreamDestroy(device->stream);
}

/* Blocks are as wide as the box allows, so that rows coalesce and a column still fills its warps.
 * In a large box each thread takes several rows, to spread the cost of its start. */
static ovl_status launch(const app_device *device, int kernel, const void *arguments,
                         const ovl_box *box, void *stream) {
    int64_t width = box->hi[0] - box->lo[0], height = box->hi[1] - box->lo[1];
    dim3 block = {1, BLOCK_THREADS, 1};
    for (; block.x < width && block.y > 1; block.y /= 2)
        block.x *= 2;
    int64_t across = (width + block.x - 1) / block.x, down = (height + block.y - 1) / block.y;
    if (across * down >= LARGE_BLOCKS)
        down = (down + LARGE_ROWS - 1) / LARGE_ROWS;
    dim3 grid = {(unsigned)across, down < MOST_GRID_ROWS ? (unsigned)down : MOST_GRID_ROWS, 1};
    void *parameters[] = {(void *)arguments, (void *)box};
    return CUDA(cudaLaunchKernel, kernels_of(device)[kernel], grid, block, parameters, 0, stream);
}

static ovl_status read_scalars(const app_device *device, double scalars[APP_SCALARS]) {
    ovl_status status = CUDA(cudaMemcpyAsync, scalars, device->scalars,
                             APP_SCALARS * sizeof(double), cudaMemcpyDeviceToHost, device->stream);
    return status ? status : CUDA(cudaStreamSynchronize, device->stream);
}

const app_device_ops app_gpu = {open_gpu, close_gpu, launch, read_scalars};
