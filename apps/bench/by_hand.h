/* The baseline: a plain NCCL exchange of one ghost line of an f32 array, with no library. */
#ifndef BENCH_BY_HAND_H
#define BENCH_BY_HAND_H

#include "support.h"

typedef struct {
    int nx, ny, x_ghosts;
    bool wrap_x;
    float *lines;      /* columns: two that leave, and two that arrive */
    void *comm;        /* NCCL's */
    cudaStream_t side; /* of the highest priority */
    cudaEvent_t event;
} by_hand;

by_hand open_by_hand(int nx, int ny, int x_ghosts, bool wrap_x);
void close_by_hand(by_hand *h);

void exchange_by_hand(const by_hand *h, float *data, cudaStream_t on);
void order_by_hand(const by_hand *h, cudaStream_t first, cudaStream_t then);

#endif
