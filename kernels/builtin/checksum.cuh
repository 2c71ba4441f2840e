// Checksums on the GPU. It follows accumulator.cuh, whose walk it takes.
#include "checksum.h"

template <class Bits> static __device__ uint64_t hash_stretches(const ovl_hashed &of) {
    constexpr int LOADS = 8;
    uint64_t sum = 0;
    for (Walk walk(of.size, LOADS * LANES); walk.left > 0; walk.advance(of.size)) {
        const long long x = walk.at[0] * LOADS * LANES + threadIdx.x % LANES;
        const char *first = of.data + x * of.stride[0];
        uint64_t place = of.place + x * of.place_stride[0];
        for (int d = 1; d < 4; d++) {
            first += walk.at[d] * of.stride[d];
            place += walk.at[d] * of.place_stride[d];
        }
        Bits bits[LOADS] = {};
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (x + i * LANES < of.size[0])
                bits[i] = __ldg((const Bits *)(first + i * LANES * of.stride[0]));
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (x + i * LANES < of.size[0])
                sum += ovl_checksum_term(of.type, bits[i], place + i * LANES * of.place_stride[0]);
    }
    return sum;
}

// Each block writes one of the sums.
extern "C" __global__ void ovl_hash_values(const __grid_constant__ ovl_hashed of, uint64_t *sums) {
    __shared__ unsigned long long total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    unsigned long long sum = of.type == OVL_F64 || of.type == OVL_I64
                                 ? hash_stretches<unsigned long long>(of)
                             : of.type == OVL_U8 ? hash_stretches<unsigned char>(of)
                                                 : hash_stretches<unsigned>(of);
    for (int half = LANES / 2; half; half /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, half);
    if (threadIdx.x % LANES == 0)
        atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0)
        sums[blockIdx.x] = total;
}
