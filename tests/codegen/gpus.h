/* What the library's model would be told of some GPUs, one of each family. */
#ifndef TESTS_GPUS_H
#define TESTS_GPUS_H

#include "codegen/cuda/model.h"

enum { T4, A100, L40S, H100, B200, RTX_5090, GPUS };

static const ovl_gpu_model gpus[GPUS] = {
    [T4] = {40, 64 << 10, 1590000, 5001000, 256, 4 << 20, 32, 75},
    [A100] = {108, 163 << 10, 1410000, 1593000, 5120, 40 << 20, 2, 80},
    [L40S] = {142, 99 << 10, 2520000, 9001000, 384, 96 << 20, 64, 89},
    [H100] = {132, 227 << 10, 1980000, 2619000, 5120, 50 << 20, 2, 90},
    [B200] = {148, 227 << 10, 1965000, 3996000, 7680, 126 << 20, 2, 100},
    [RTX_5090] = {170, 99 << 10, 2407000, 14001000, 512, 96 << 20, 64, 120},
};

#endif
