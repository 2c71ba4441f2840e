#include "by_hand.h"

#include "swap.h"

by_hand open_by_hand(int nx, int ny, int x_ghosts, bool wrap_x) {
    by_hand h = {nx, ny, x_ghosts, wrap_x};
    int least, greatest;
    MUST(cudaMalloc((void **)&h.lines, 4 * sizeof(float) * ny));
    MUST(nccl_open(context, &h.comm));
    MUST(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    MUST(cudaStreamCreateWithPriority(&h.side, cudaStreamNonBlocking, greatest));
    MUST(cudaEventCreateWithFlags(&h.event, cudaEventDisableTiming));
    return h;
}

void close_by_hand(by_hand *h) {
    nccl_close(h->comm);
    MUST(cudaEventDestroy(h->event));
    MUST(cudaStreamDestroy(h->side));
    MUST(cudaFree(h->lines));
}

void exchange_by_hand(const by_hand *h, float *data, cudaStream_t on) {
    size_t pitch = h->nx + 2 * h->x_ghosts, ny = h->ny;
    float *row = data + h->x_ghosts, *lines = h->lines;
    if (h->wrap_x)
        MUST(launch_columns(data, h->nx, h->ny, lines, true, on));
    line_swap swaps[] = {
        {row + pitch, row + ny * pitch, row, row + (ny + 1) * pitch, h->nx * sizeof(float)},
        {lines, lines + ny, lines + 2 * ny, lines + 3 * ny, ny * sizeof(float)}};
    MUST(nccl_swap(h->comm, (neighbours){0, 0}, swaps, 1 + h->wrap_x, on));
    if (h->wrap_x)
        MUST(launch_columns(data, h->nx, h->ny, lines + 2 * ny, false, on));
}

void order_by_hand(const by_hand *h, cudaStream_t first, cudaStream_t then) {
    MUST(cudaEventRecord(h->event, first));
    MUST(cudaStreamWaitEvent(then, h->event, 0));
}
