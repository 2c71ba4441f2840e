/* What the library's model would be told of some GPUs, one of each family. */
#ifndef TESTS_GPUS_H
#define TESTS_GPUS_H

#include "device/cuda_model.h"

typedef struct {
    int arch;
    ovl_gpu_model model;
} gpu;

enum { T4, A100, L40S, H100, B200, RTX_5090, GPUS };

static const gpu gpus[GPUS] = {
    [T4] = {75, {40, 64 << 10, 1590000, 5001000, 256, 4 << 20, 32}},
    [A100] = {80, {108, 163 << 10, 1410000, 1593000, 5120, 40 << 20, 2}},
    [L40S] = {89, {142, 99 << 10, 2520000, 9001000, 384, 96 << 20, 64}},
    [H100] = {90, {132, 227 << 10, 1980000, 2619000, 5120, 50 << 20, 2}},
    [B200] = {100, {148, 227 << 10, 1965000, 3996000, 7680, 126 << 20, 2}},
    [RTX_5090] = {120, {170, 99 << 10, 2407000, 14001000, 512, 96 << 20, 64}},
};

#endif
