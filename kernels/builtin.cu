// The GPU's kernels that need no rule. The build embeds them in the library as a fat binary.
#include "moves.cuh"
#include "tally.cuh"

extern "C" __global__ void ovl_judge(ovl_control *control, int offset, int steps) {
    ovl_judge_pass(control, offset, steps);
}

static __device__ uint64_t clock_nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// The clock may tick coarsely, so a reading may be almost a tick old. The count starts at the next.
extern "C" __global__ void ovl_pause(int64_t nanoseconds) {
    const uint64_t stale = clock_nanoseconds();
    uint64_t start = stale;
    while (start == stale)
        start = clock_nanoseconds();
    while (clock_nanoseconds() - start < (uint64_t)nanoseconds)
        continue;
}
