#include "prk_stencil.h"

enum { BLOCK_X = 32, BLOCK_Y = 8, MOST_BLOCKS_Y = 65535 };

template <bool star> static __global__ void sweep(prk_state state, ovl_box box) {
    int64_t x = box.lo[0] + (int64_t)blockIdx.x * BLOCK_X + threadIdx.x;
    int64_t y = box.lo[1] + (int64_t)blockIdx.y * BLOCK_Y + threadIdx.y;
    for (; x < box.hi[0] && y < box.hi[1]; y += gridDim.y * BLOCK_Y) {
        if (star)
            prk_add_star(&state, x, y);
        else
            prk_add_one(&state, x, y);
    }
}

template <bool star> static int launch(const ovl_box *box, void *stream, void *state) {
    int64_t columns = (box->hi[0] - box->lo[0] + BLOCK_X - 1) / BLOCK_X;
    int64_t rows = (box->hi[1] - box->lo[1] + BLOCK_Y - 1) / BLOCK_Y;
    dim3 blocks(columns, rows < MOST_BLOCKS_Y ? rows : MOST_BLOCKS_Y), threads(BLOCK_X, BLOCK_Y);
    sweep<star><<<blocks, threads, 0, (cudaStream_t)stream>>>(*(prk_state *)state, *box);
    return cudaGetLastError();
}

/* A kernel that is loaded at its first launch may wait for an exchange that is in flight. */
int prk_gpu_load(void) {
    cudaFuncAttributes unused;
    cudaError_t error = cudaFuncGetAttributes(&unused, sweep<true>);
    return error ? error : cudaFuncGetAttributes(&unused, sweep<false>);
}

int prk_gpu_add_star(const ovl_box *box, void *stream, void *state) {
    return launch<true>(box, stream, state);
}

int prk_gpu_add_one(const ovl_box *box, void *stream, void *state) {
    return launch<false>(box, stream, state);
}
