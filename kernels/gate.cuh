// How the warps of the fused sweep wait for each other.

constexpr int WARPS = (OVL_DEPTH + OVL_LEVELS - 1) / OVL_LEVELS, THREADS = 32 * WARPS;

// A barrier. Warps may get here from different places in the code.
OVL_INLINE void meet() {
    asm volatile("bar.sync 0;" ::: "memory");
}

// A barrier in shared memory that comes in two halves, so that a warp can work in between. The n-th
// wait ends when all threads have arrived n times. One thread opens and closes it. On older GPUs
// the wait is a plain barrier.
struct Gate {
    unsigned long long state;

#if __CUDA_ARCH__ >= 900
    __device__ __forceinline__ unsigned address() const {
        return (unsigned)__cvta_generic_to_shared(&state);
    }
    __device__ __forceinline__ void open() {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address()), "n"(THREADS)
                     : "memory");
    }
    __device__ __forceinline__ void close() {
        asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(address()) : "memory");
    }
    __device__ __forceinline__ void arrive() {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address()) : "memory");
    }
    __device__ __forceinline__ void wait(int earlier_waits) {
        asm volatile("{ .reg .pred ended;"
                     "AGAIN: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1;"
                     "@!ended bra.uni AGAIN; }" ::"r"(address()),
                     "r"(earlier_waits & 1)
                     : "memory");
    }
#else
    __device__ __forceinline__ void open() {
    }
    __device__ __forceinline__ void close() {
    }
    __device__ __forceinline__ void arrive() {
    }
    __device__ __forceinline__ void wait(int) {
        meet();
    }
#endif
};
