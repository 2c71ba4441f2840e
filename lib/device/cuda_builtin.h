/* Launches of the GPU's built-in kernels. device.h describes them. */
#ifndef OVL_DEVICE_CUDA_BUILTIN_H
#define OVL_DEVICE_CUDA_BUILTIN_H

#include "device/cuda_driver.h"

ovl_status ovl_cuda_load_builtin(ovl_cuda *cuda);

ovl_status ovl_cuda_copy(ovl_device *device, const ovl_copy *copies, int count, void *stream);
ovl_status ovl_cuda_put(ovl_device *device, void *to, const void *words, size_t bytes,
                        void *stream);
ovl_status ovl_cuda_count(ovl_device *device, ovl_counter *counter, int64_t amount,
                          ovl_counter *shown, void *stream);
ovl_status ovl_cuda_move(ovl_device *device, const ovl_moves *moves, const ovl_bases *bases,
                         void *stream);
ovl_status ovl_cuda_accumulate(ovl_device *device, const ovl_operands *operands, int count,
                               ovl_accumulator *accumulator, double *results, void *stream);
ovl_status ovl_cuda_hash(ovl_device *device, const ovl_hashed *values, uint64_t *sums,
                         void *stream);
ovl_status ovl_cuda_accumulator_finish(ovl_device *device, const ovl_operands *operands, int count,
                                       ovl_accumulator *accumulator, double *results, void *stream);
ovl_status ovl_cuda_pause(ovl_device *device, int64_t nanoseconds, int multiprocessors,
                          void *stream);
ovl_status ovl_cuda_stamp(ovl_device *device, ovl_clock *clock, const ovl_stamp *stamp,
                          void *stream);

/* ---- cuda_mailbox.c ---- */

ovl_status ovl_cuda_share(ovl_device *device, void *data, ovl_handle *handle);
ovl_status ovl_cuda_map(ovl_device *device, const ovl_handle *handle, void **data);
void ovl_cuda_unmap(ovl_device *device, void *data);
ovl_status ovl_cuda_deliver(ovl_device *device, const ovl_mailbox_view *box,
                            const ovl_mailbox_moves *moves, void *stream);
ovl_status ovl_cuda_combine(ovl_device *device, const ovl_mailbox_view *box, void *values,
                            int count, ovl_combination how, void *stream);

#endif
