/* Compiles a rule's source to a shared object with the system's C compiler. */
#ifndef OVL_DEVICE_CPU_COMPILER_H
#define OVL_DEVICE_CPU_COMPILER_H

#include "device/device.h"

ovl_status ovl_cc_prepare(ovl_device *device);
ovl_status ovl_cc_compile(const ovl_device *device, const ovl_sweep_spec *spec,
                          const ovl_blob *source, ovl_blob *code);

#endif
