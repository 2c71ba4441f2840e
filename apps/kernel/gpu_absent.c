/* For a build without CUDA, where no context has that device. */
#include "kernel/device.h"

const app_device_ops app_gpu = {0};
