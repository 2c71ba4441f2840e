// The GPU's kernels that need no rule. The build embeds them in the library as a fat binary.
#include "accumulator.cuh"
#include "checksum.cuh"
#include "clock.h"
#include "mailbox.cuh"
#include "moves.cuh"

static __device__ uint64_t clock_nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

extern "C" __global__ void ovl_put_words(long long *to, const __grid_constant__ ovl_words words) {
    to[threadIdx.x] = words.at[threadIdx.x];
}

extern "C" __global__ void ovl_count(ovl_counter *counter, long long amount, ovl_counter *shown) {
    ovl_counter_add(counter, amount, shown);
}

// The clock may tick coarsely, so a reading may be almost a tick old. The count starts at the next.
extern "C" __global__ void ovl_pause(int64_t nanoseconds, bool beside_next) {
    if (beside_next)
        let_next_kernel_start();
    const uint64_t stale = clock_nanoseconds();
    uint64_t start = stale;
    while (start == stale)
        start = clock_nanoseconds();
    while (clock_nanoseconds() - start < (uint64_t)nanoseconds)
        continue;
}

// Two streams may stamp at once. The clock is copied in and out, so that its loads go together.
extern "C" __global__ void ovl_take_stamp(ovl_clock *clock, ovl_stamp stamp) {
    while (atomicCAS(&clock->lock, 0, 1))
        continue;
    __threadfence();
    ovl_clock copy = *clock;
    ovl_clock_stamp(&copy, &stamp, clock_nanoseconds());
    clock->sums = copy.sums;
    clock->active[stamp.phase] += stamp.change;
    __threadfence();
    atomicExch(&clock->lock, 0);
}
