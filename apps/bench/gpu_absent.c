/* For a build without CUDA, where no context has that device. */
#include "kernels.h"

const plain_kernels plain_gpu = {0};
