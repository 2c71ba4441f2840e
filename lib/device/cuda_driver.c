#include "device/cuda_driver.h"

ovl_driver_api ovl_driver;
#define OVL_API_TABLE ovl_driver

static const char *describe(CUresult result) {
    const char *text = NULL;
    ovl_driver.cuGetErrorString(result, &text);
    return text ? text : "unknown error";
}

ovl_status ovl_driver_open(void) {
    static const ovl_symbol symbols[] = {
        {"cuStreamGetCaptureInfo_v2", &ovl_driver.stream_capture_info},
        {"cuGraphAddDependencies", &ovl_driver.graph_add_dependencies},
        OVL_DRIVER_FUNCTIONS(OVL_SYMBOL_OF)};
    if (ovl_library_load("libcuda.so.1", "", symbols, OVL_COUNT(symbols)))
        return OVL_FAIL(OVL_ERR_UNAVAILABLE, "no GPU can be used: no NVIDIA driver (%s)",
                        ovl_error_message());
    CUresult result = ovl_driver.cuInit(0);
    if (result != CUDA_SUCCESS)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "no GPU can be used: %s; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                        describe(result));
    return OVL_OK;
}

ovl_status ovl_driver_status(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return OVL_OK;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return OVL_FAIL(OVL_ERR_MEMORY, "%s failed: the GPU is out of memory", call);
    return OVL_FAIL(OVL_ERR_DEVICE, "%s failed: %s", call, describe(result));
}

ovl_cuda *ovl_cuda_enter(const ovl_device *device) {
    ovl_cuda *cuda = device->state;
    ovl_driver.cuCtxSetCurrent(cuda->context);
    return cuda;
}

ovl_status ovl_cuda_launch(CUfunction kernel, int64_t blocks, int blocks_y, int threads,
                           int shared_bytes, void **arguments, void *stream) {
    return OVL_CU(cuLaunchKernel, kernel, (unsigned)blocks, blocks_y, 1, threads, 1, 1,
                  shared_bytes, stream, arguments, NULL);
}

ovl_status ovl_cuda_launch_early(const ovl_cuda *cuda, CUfunction kernel, int64_t blocks,
                                 int threads, int shared_bytes, void **arguments, void *stream) {
    CUlaunchAttribute early = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {(unsigned)blocks,
                             1,
                             1,
                             threads,
                             1,
                             1,
                             shared_bytes,
                             stream,
                             &early,
                             cuda->gpu_model.launches_early};
    return OVL_CU(cuLaunchKernelEx, &config, kernel, arguments, NULL);
}
