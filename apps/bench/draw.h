/* Random numbers that are the same on the host and on the GPU. This is both C and CUDA. */
#ifndef BENCH_DRAW_H
#define BENCH_DRAW_H

#include "kernel/kernel.h"

/* From -1 up to 1. */
APP_INLINE double draw(uint64_t z) {
    z *= 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
}

#endif
