#include "by_hand.h"

by_hand open_by_hand(int nx, int ny, int x_ghosts, bool wrap_x) {
    by_hand h = {nx, ny, x_ghosts, wrap_x};
    int least, greatest;
    MUST(cudaMalloc((void **)&h.lines, 4 * sizeof(float) * ny));
    MUST(ncclCommInitAll(&h.comm, 1, NULL));
    MUST(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    MUST(cudaStreamCreateWithPriority(&h.side, cudaStreamNonBlocking, greatest));
    MUST(cudaEventCreateWithFlags(&h.event, cudaEventDisableTiming));
    return h;
}

void close_by_hand(by_hand *h) {
    MUST(ncclCommDestroy(h->comm));
    MUST(cudaEventDestroy(h->event));
    MUST(cudaStreamDestroy(h->side));
    MUST(cudaFree(h->lines));
}

static void swap_lines(const by_hand *h, const float *low, const float *high, float *low_ghosts,
                       float *high_ghosts, int length, cudaStream_t on) {
    MUST(ncclRecv(low_ghosts, length, ncclFloat, 0, h->comm, on));
    MUST(ncclSend(high, length, ncclFloat, 0, h->comm, on));
    MUST(ncclRecv(high_ghosts, length, ncclFloat, 0, h->comm, on));
    MUST(ncclSend(low, length, ncclFloat, 0, h->comm, on));
}

void exchange_by_hand(const by_hand *h, float *data, cudaStream_t on) {
    size_t pitch = h->nx + 2 * h->x_ghosts, ny = h->ny;
    float *row = data + h->x_ghosts, *lines = h->lines;
    if (h->wrap_x)
        MUST(launch_columns(data, h->nx, h->ny, lines, true, on));
    MUST(ncclGroupStart());
    swap_lines(h, row + pitch, row + ny * pitch, row, row + (ny + 1) * pitch, h->nx, on);
    if (h->wrap_x)
        swap_lines(h, lines, lines + ny, lines + 2 * ny, lines + 3 * ny, h->ny, on);
    MUST(ncclGroupEnd());
    if (h->wrap_x)
        MUST(launch_columns(data, h->nx, h->ny, lines + 2 * ny, false, on));
}

void order_by_hand(const by_hand *h, cudaStream_t first, cudaStream_t then) {
    MUST(cudaEventRecord(h->event, first));
    MUST(cudaStreamWaitEvent(then, h->event, 0));
}
