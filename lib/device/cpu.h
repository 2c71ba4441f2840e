/* The CPU's built-in kernels. device.h describes them. */
#ifndef OVL_DEVICE_CPU_H
#define OVL_DEVICE_CPU_H

#include "device/device.h"

enum { OVL_WORTH_THREADS_BYTES = 1 << 20 };

ovl_status ovl_cpu_copy(ovl_device *device, const ovl_copy *copies, int count, void *stream);
ovl_status ovl_cpu_move(ovl_device *device, const ovl_moves *moves, const ovl_bases *bases,
                        void *stream);
ovl_status ovl_cpu_accumulate(ovl_device *device, const ovl_operands *operands, int count,
                              ovl_accumulator *accumulator, double *results, void *stream);
ovl_status ovl_cpu_accumulator_finish(ovl_device *device, const ovl_operands *operands, int count,
                                      ovl_accumulator *accumulator, double *results, void *stream);

#endif
