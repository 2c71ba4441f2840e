// All the inline PTX of a rule's kernels. The tests put a stand-in for the host in this file's
// place.

#define OVL_PTX static __device__ __forceinline__

#define OVL_HAS_FAST_F64 (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)

extern __shared__ __align__(128) char shared_memory[];

// Unlike with __syncthreads, warps may get here from different places in the code.
OVL_PTX void block_barrier() {
    asm volatile("bar.sync 0;" ::: "memory");
}

// A barrier in shared memory that comes in two halves, so that a warp can work in between. The n-th
// wait ends when all threads have arrived n times. One thread opens and closes it. On older GPUs
// the wait is a plain barrier.
template <int THREADS> struct SplitBarrier {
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
        block_barrier();
    }
#endif
};

// Copies boxes of arrays to shared memory, by an engine that leaves the threads' own loads and
// stores alone. One thread opens it, calls `fence` and precedes a barrier. It announces each batch
// of boxes with their bytes. The n-th wait ends when the n-th batch has landed.
#define OVL_COPIES_BOXES (__CUDA_ARCH__ >= 900)
struct BoxCopies : SplitBarrier<1> {
#if OVL_COPIES_BOXES
    static __device__ __forceinline__ void fence() {
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __device__ __forceinline__ void copy(void *to, const ovl_array_map &map, int x, int y, int z) {
        asm volatile(
            "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
            "[%1, {%2, %3, %4}], [%5];" ::"r"((unsigned)__cvta_generic_to_shared(to)),
            "l"(&map), "r"(x), "r"(y), "r"(z), "r"(address())
            : "memory");
    }
    __device__ __forceinline__ void announce(unsigned bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address()),
                     "r"(bytes)
                     : "memory");
    }
#else
    static __device__ void fence();
    __device__ void copy(void *to, const ovl_array_map &map, int x, int y, int z);
    __device__ void announce(unsigned bytes);
#endif
};

// Starts to copy a value from global to shared memory. It is there after a wait for the thread's
// copies. Older GPUs, and values under 4 bytes, are copied at once.
template <class T> OVL_PTX void copy_async(T *to, const void *from) {
#if __CUDA_ARCH__ >= 800
    const unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    if constexpr (sizeof(T) == 4 || sizeof(T) == 8)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from),
                     "n"(sizeof(T))
                     : "memory");
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from)
                     : "memory");
    if constexpr (sizeof(T) < 4)
#endif
        *to = *(const T *)from;
}

// `if (wanted) copy_async(to, from)` without a branch, for 4, 8 or 16 bytes.
template <class T> OVL_PTX void copy_async_if(unsigned wanted, T *to, const char *from) {
#if __CUDA_ARCH__ >= 800
    const unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    if constexpr (sizeof(T) < 16)
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %3, 0;"
                     "@p cp.async.ca.shared.global [%0], [%1], %2; }" ::"r"(shared),
                     "l"(from), "n"(sizeof(T)), "r"(wanted)
                     : "memory");
    else
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;"
                     "@p cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(shared),
                     "l"(from), "r"(wanted)
                     : "memory");
#else
    if (wanted)
        copy_async(to, from);
#endif
}

// `if (wanted) *to = value` likewise, in global memory that the launch does not read.
template <class T> OVL_PTX void store_if(unsigned wanted, char *to, const T &value) {
    if constexpr (sizeof(T) % 16 == 0) {
#pragma unroll
        for (int i = 0; i < sizeof(T) / 16; i++) {
            const uint4 words = ((const uint4 *)&value)[i];
            asm volatile("{ .reg .pred p; setp.ne.b32 p, %5, 0;"
                         "@p st.global.v4.b32 [%0], {%1, %2, %3, %4}; }" ::"l"(to + 16 * i),
                         "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w), "r"(wanted));
        }
    } else if (wanted) {
        *(T *)to = value;
    }
}

// From global memory that the launch does not write. Unlike with __ldg, equal loads are merged.
#define OVL_LOAD_FIXED(T, Register, kind, constraint)                                              \
    OVL_PTX T load_fixed(const T *from) {                                                          \
        Register loaded;                                                                           \
        asm("ld.global.nc." kind " %0, [%1];" : constraint(loaded) : "l"(from));                   \
        return loaded;                                                                             \
    }
OVL_LOAD_FIXED(double, double, "f64", "=d")
OVL_LOAD_FIXED(float, float, "f32", "=f")
OVL_LOAD_FIXED(long long, long long, "s64", "=l")
OVL_LOAD_FIXED(int, int, "s32", "=r")
OVL_LOAD_FIXED(unsigned char, unsigned, "u8", "=r")

// Correctly rounded, as sqrtf is. That one branches on its argument's size, and so a thread's cells
// wait for each other. The hardware's estimate takes one step of Newton's method.
OVL_PTX float square_root(float x) {
    const bool tiny = x < 0x1p-100f; // its remainder would underflow
    const float scaled = tiny ? x * 0x1p64f : x, inverse = __nvvm_rsqrt_approx_ftz_f(scaled);
    const float near = scaled * inverse;
    const float root = fmaf(fmaf(-near, near, scaled), 0.5f * inverse, near);
    return (x == 0) | (x == __int_as_float(0x7f800000)) ? x : tiny ? root * 0x1p-32f : root;
}

// 1 / x, if that and x are normal: within an ulp in f32, and to about 20 bits in f64.
OVL_PTX float rough_reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
OVL_PTX double rough_reciprocal(double x) {
    return __nvvm_rcp_approx_ftz_d(x); // unlike PTX, this can be moved out of a loop
}

// Of a number from each lane of a warp, in all of them.
#if __CUDA_ARCH__ >= 800
OVL_PTX unsigned warp_max(unsigned number) {
    return __reduce_max_sync(~0u, number);
}
OVL_PTX unsigned warp_total(unsigned number) {
    return __reduce_add_sync(~0u, number);
}
#else
OVL_PTX unsigned warp_max(unsigned number) {
    for (int distance = 16; distance; distance /= 2)
        number = max(number, __shfl_xor_sync(~0u, number, distance));
    return number;
}
OVL_PTX unsigned warp_total(unsigned number) {
    for (int distance = 16; distance; distance /= 2)
        number += __shfl_xor_sync(~0u, number, distance);
    return number;
}
#endif

// Makes the compiler keep a number in a register, and not work it out again at each use.
OVL_PTX unsigned kept(unsigned number) {
    asm volatile("" : "+r"(number));
    return number;
}

// The same for the assembler too. The lanes of a warp call this together.
OVL_PTX unsigned settled(unsigned number) {
    return __shfl_sync(~0u, number, threadIdx.x % 32);
}

// Makes a batch of the copies that the thread has started since the last one.
OVL_PTX void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all of the thread's batches but the latest PENDING.
template <int PENDING> OVL_PTX void await_batches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

OVL_PTX void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// `if (wanted) value = *from` without a branch, from global memory that the launch does not write.
#define OVL_LOAD_IF(T, Register, kind, constraint)                                                 \
    OVL_PTX void load_if(unsigned wanted, T &value, const T *from) {                               \
        Register loaded = value;                                                                   \
        asm("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p ld.global.nc." kind " %0, [%2]; }"           \
            : constraint(loaded)                                                                   \
            : "r"(wanted), "l"(from));                                                             \
        value = loaded;                                                                            \
    }
OVL_LOAD_IF(double, double, "f64", "+d")
OVL_LOAD_IF(float, float, "f32", "+f")
OVL_LOAD_IF(long long, long long, "s64", "+l")
OVL_LOAD_IF(int, int, "s32", "+r")
OVL_LOAD_IF(unsigned char, unsigned, "u8", "+r")

// `if (wanted)`, loads one value or a chunk from shared memory, from element FIRST on; likewise.
template <int FIRST, int COUNT, class T>
OVL_PTX void load_shared_if(unsigned wanted, T *values, const T *from) {
    const unsigned shared = (unsigned)__cvta_generic_to_shared(from);
#define OVL_LOAD_SHARED(what, ...)                                                                 \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, " what "; }"                                      \
                 : __VA_ARGS__                                                                     \
                 : "r"(wanted), "r"(shared), "n"(FIRST * (int)sizeof(T)))
    if constexpr ((T)0.5 == 0 || (COUNT > 1 && COUNT * sizeof(T) != 16)) {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            values[i] = wanted ? from[FIRST + i] : values[i];
    } else if constexpr (COUNT == 4)
        OVL_LOAD_SHARED("%4, 0; @p ld.shared.v4.f32 {%0, %1, %2, %3}, [%5 + %6]", "+f"(values[0]),
                        "+f"(values[1]), "+f"(values[2]), "+f"(values[3]));
    else if constexpr (COUNT == 2)
        OVL_LOAD_SHARED("%2, 0; @p ld.shared.v2.f64 {%0, %1}, [%3 + %4]", "+d"(values[0]),
                        "+d"(values[1]));
    else if constexpr (sizeof(T) == 4)
        OVL_LOAD_SHARED("%1, 0; @p ld.shared.f32 %0, [%2 + %3]", "+f"(*values));
    else
        OVL_LOAD_SHARED("%1, 0; @p ld.shared.f64 %0, [%2 + %3]", "+d"(*values));
}

// `first ? a : b`, which the compiler cannot turn into a branch.
OVL_PTX float select(bool first, float a, float b) {
    asm("{ .reg .pred p; setp.ne.b32 p, %3, 0; selp.f32 %0, %1, %2, p; }"
        : "=f"(a)
        : "f"(a), "f"(b), "r"(+first));
    return a;
}

// memory + fixed + varying, in shared memory. The compiler keeps the first sum in a register, where
// it would otherwise compute it again and again.
OVL_PTX char *shared_address(char *memory, unsigned fixed, int varying) {
    int first = (unsigned)__cvta_generic_to_shared(memory) + fixed;
    asm("mov.b32 %0, %0;" : "+r"(first));
    return (char *)__cvta_shared_to_generic(first + varying);
}

// Makes the compiler keep an address or an offset of 64 bits, and not derive each neighbour's from
// its parts.
template <class T> OVL_PTX T opaque(T address) {
    asm("" : "+l"(address));
    return address;
}

// The assembler moves nothing across this instruction, which otherwise only ticks a counter.
OVL_PTX void scheduling_fence() {
    asm volatile("pmevent 0;" ::: "memory");
}
