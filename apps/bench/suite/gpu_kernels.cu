#define APP_CELLS "../bench/suite/cells.h"
#include "kernel/compile.h"

static __device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __global__ void spin(unsigned long long duration) {
    for (const unsigned long long start = nanoseconds(); nanoseconds() - start < duration;) {
    }
}

int launch_pause(double seconds, void *stream) {
    unsigned long long duration = (unsigned long long)(1e9 * seconds);
    void *parameters[] = {&duration};
    return cudaLaunchKernel((const void *)spin, 1, 1, parameters, 0, (cudaStream_t)stream);
}
