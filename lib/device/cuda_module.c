#include "device/cuda_driver.h"

const ovl_gpu_model *ovl_cuda_gpu(const ovl_device *device) {
    return &((const ovl_cuda *)device->state)->gpu_model;
}

ovl_status ovl_cuda_module_load(ovl_device *device, const void *code, void **module) {
    CUmodule loaded;
    ovl_cuda_enter(device);
    OVL_TRY(OVL_CU(cuModuleLoadData, &loaded, code));
    *module = loaded;
    return OVL_OK;
}

void ovl_cuda_module_unload(ovl_device *device, void *module) {
    ovl_cuda_enter(device);
    if (module && !device->abandoned)
        ovl_driver.cuModuleUnload(module);
}

ovl_status ovl_cuda_kernel_find(ovl_device *device, void *module, const char *name,
                                ovl_cuda_kernel *kernel) {
    CUfunction function;
    OVL_TRY(OVL_CU(cuModuleGetFunction, &function, module, name));
    kernel->function = function;
    OVL_TRY(OVL_CU(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   ovl_cuda_gpu(device)->shared_bytes));
    OVL_TRY(OVL_CU(cuFuncGetAttribute, &kernel->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
    return OVL_CU(cuFuncGetAttribute, &kernel->stack_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                  function);
}

ovl_status ovl_cuda_kernel_resident(const ovl_cuda_kernel *kernel, int threads, int shared_bytes,
                                    int *blocks) {
    return OVL_CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, kernel->function, threads,
                  shared_bytes);
}

ovl_status ovl_cuda_kernel_launch(ovl_device *device, const ovl_cuda_kernel *kernel, int64_t blocks,
                                  int threads, int shared_bytes, void **arguments, void *stream) {
    ovl_cuda_enter(device);
    return ovl_cuda_launch(kernel->function, blocks, 1, threads, shared_bytes, arguments, stream);
}

ovl_status ovl_cuda_array_map(const ovl_view *array, const ovl_box *box, const int slice[2],
                              void *map) {
    const cuuint64_t lengths[] = {ovl_box_length(box, 0), ovl_box_length(box, 1),
                                  ovl_box_length(box, 2)};
    const cuuint64_t strides[] = {array->stride[1], array->stride[2]};
    const cuuint32_t copied[] = {slice[0], slice[1], 1}, steps[] = {1, 1, 1};
    return OVL_CU(cuTensorMapEncodeTiled, map,
                  array->cell_bytes == 8 ? CU_TENSOR_MAP_DATA_TYPE_UINT64
                                         : CU_TENSOR_MAP_DATA_TYPE_UINT32,
                  OVL_AXES, array->data + ovl_view_offset(array, box->lo), lengths, strides, copied,
                  steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                  CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}
