/* For a build without CUDA, where no context has that device. */
#include "device.h"

const bench_device_ops bench_gpu = {0};
