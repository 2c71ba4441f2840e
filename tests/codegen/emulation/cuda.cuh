// What CUDA C++ has built in, and kernels/common/gpu.cuh, for the host. It follows block.h at the
// head of a kernel's source. Headers would be slow to compile, and clash with the kernels' names.

#define __CUDACC__
#define __device__
#define __global__ __attribute__((visibility("default")))
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define OVL_HAS_FAST_F64 (OVL_FIELD_COUNT % 2) // so that both kinds of GPU are met

extern "C" {
__global__ block_state *ovl_block;
}
#define threadIdx (ovl_block->thread)
#define blockIdx (ovl_block->index)
#define blockDim (ovl_block->size)
#define shared_memory (ovl_block->shared)

// clang-format off
#define OVL_MATHS(name, ...)                                                                       \
    extern "C" {                                                                                   \
    namespace ovl_f64 { using T = double; T name(__VA_ARGS__); }                                   \
    namespace ovl_f32 { using T = float; T name##f(__VA_ARGS__); }                                 \
    }                                                                                              \
    using ovl_f64::name, ovl_f32::name##f;
#define OVL_UNARY(a, b, c, d, e, f, g, h, i, j, k, l, m)                                           \
    OVL_MATHS(a, T) OVL_MATHS(b, T) OVL_MATHS(c, T) OVL_MATHS(d, T) OVL_MATHS(e, T)                \
    OVL_MATHS(f, T) OVL_MATHS(g, T) OVL_MATHS(h, T) OVL_MATHS(i, T) OVL_MATHS(j, T)                \
    OVL_MATHS(k, T) OVL_MATHS(l, T) OVL_MATHS(m, T)
OVL_UNARY(sqrt, fabs, floor, ceil, trunc, round, rint, exp, exp2, expm1, log, log2, log10)
OVL_UNARY(log1p, cbrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, erf, erfc)
OVL_MATHS(fmod, T, T) OVL_MATHS(copysign, T, T) OVL_MATHS(pow, T, T) OVL_MATHS(hypot, T, T)
OVL_MATHS(atan2, T, T) OVL_MATHS(fmin, T, T) OVL_MATHS(fma, T, T, T)

inline float fabs(float x) { return fabsf(x); }
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
template <class A, class B> auto min(A a, B b) { return a < b ? a : b; }
template <class A, class B> auto max(A a, B b) { return a > b ? a : b; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
#define __popc __builtin_popcount
#define __ffs __builtin_ffs
#define __int_as_float(bits) __builtin_bit_cast(float, bits)
#define __float_as_int(x) __builtin_bit_cast(int, x)
#define __double_as_longlong(x) __builtin_bit_cast(long long, x)
#define __longlong_as_double(bits) __builtin_bit_cast(double, bits)
#define __double2loint(x) (int)__builtin_bit_cast(long long, x)
#define __hiloint2double(hi, lo) __builtin_bit_cast(double, (long long)(hi) << 32 | (unsigned)(lo))

// Threads change only where one waits, so these are atomic.
inline void atomicAdd(double *sum, double term) { *sum += term; }
inline void atomicAdd(unsigned long long *sum, unsigned long long term) { *sum += term; }
inline void atomicMax(long long *most, long long value) { *most = max(*most, value); }
inline int atomicExch(int *at, int value) { const int old = *at; *at = value; return old; }
inline void __threadfence() {}
// clang-format on

// Returns the phase in which the thread has arrived.
inline int ovl_arrive(block_meeting &meeting, int threads) {
    const int phase = meeting.phase;
    if (++meeting.arrived == threads)
        meeting = {0, !phase};
    return phase;
}

inline void block_barrier(const char *where = __builtin_FUNCTION()) {
    ovl_block->give_way();
    ovl_block->wait(&ovl_block->barrier, ovl_arrive(ovl_block->barrier, blockDim.x), where);
}
#define __syncthreads block_barrier

// All lanes take part. One that asks for a lane outside the warp keeps its own value.
template <class T> T ovl_shuffle(T value, unsigned source, const char *where) {
    auto &warp = ovl_block->warps[threadIdx.x / 32];
    auto *offers = warp.offers[warp.meeting.phase];
    *(T *)&offers[threadIdx.x % 32] = value;
    ovl_block->wait(&warp.meeting, ovl_arrive(warp.meeting, 32), where);
    return source < 32 ? *(T *)&offers[source] : value;
}
#define __shfl_sync(all, value, lane) ovl_shuffle(value, lane, __func__)
#define __shfl_up_sync(all, value, by) ovl_shuffle(value, threadIdx.x % 32 - (by), __func__)
#define __shfl_down_sync(all, value, by) ovl_shuffle(value, threadIdx.x % 32 + (by), __func__)
#define __syncwarp() ovl_shuffle(0, 0, __func__)

inline unsigned warp_max(unsigned number) {
    for (int distance = 16; distance; distance /= 2)
        number = max(number, ovl_shuffle(number, threadIdx.x % 32 ^ distance, __func__));
    return number;
}

inline unsigned warp_total(unsigned number) {
    for (int distance = 16; distance; distance /= 2)
        number += ovl_shuffle(number, threadIdx.x % 32 ^ distance, __func__);
    return number;
}

inline unsigned __ballot_sync(unsigned all, bool vote) {
    return warp_total((unsigned)vote << threadIdx.x % 32);
}

// Like the hardware's, it knows only the parity of its phase. Unless it is open, it never ends one.
template <int THREADS> struct alignas(8) SplitBarrier {
    block_meeting meeting;

    void open() {
        meeting = {};
    }
    void close() {
        meeting.arrived = THREADS;
    }
    void arrive() {
        static const block_meeting over = {0, 1};
        ovl_arrive(meeting, THREADS);
        ovl_block->give_way();
        ovl_block->wait(&over, 0, __func__);
    }
    void wait(int earlier_waits, const char *where = __builtin_FUNCTION()) {
        ovl_block->wait(&meeting, earlier_waits & 1, where);
    }
};

template <class T> void copy_async(T *to, const void *from) {
    if constexpr (sizeof(T) < 4)
        *to = *(const T *)from;
    else
        ovl_block->copy(to, from, sizeof(T));
}

// A box lands at once. What lies outside the map is poison, where the GPU has zeros.
#define OVL_COPIES_BOXES (OVL_DEPTH % 3 != 1) // so that both kinds of GPU are met
struct BoxCopies : SplitBarrier<1> {
    static void fence() {
    }
    template <class Map> void copy(void *to, const Map &given, int x, int y, int z) {
        const block_map &map = (const block_map &)given;
        for (int i = 0; i < map.slice[0] * map.slice[1]; i++) {
            const long long at[] = {x + i % map.slice[0], y + i / map.slice[0], z};
            const char *from = map.data;
            for (int a = 0; a < 3 && from; a++)
                from =
                    at[a] >= 0 && at[a] < map.lengths[a] ? from + at[a] * map.strides[a] : nullptr;
            if (from)
                __builtin_memcpy((char *)to + i * map.strides[0], from, map.strides[0]);
            else
                __builtin_memset((char *)to + i * map.strides[0], BLOCK_POISON, map.strides[0]);
        }
        ovl_block->ran |= RAN_MAPPED;
    }
    void announce(unsigned) {
        arrive();
    }
};

// clang-format off
inline void commit_copies() { ovl_block->commit(); }
template <int PENDING> void await_batches() { ovl_block->land(PENDING); }
inline void await_copies() { ovl_block->land(-1); }
template <class T> T opaque(T address) { return address; }
template <class T> T select(bool first, T a, T b) { return first ? a : b; }
inline void scheduling_fence() {}
template <class T> void copy_async_if(unsigned wanted, T *to, const char *from) { if (wanted) copy_async(to, from); }
template <class T> void store_if(unsigned wanted, char *to, const T &value) { if (wanted) *(T *)to = value; }
template <class T> T load_fixed(const T *from) { return *from; }
inline float square_root(float x) { return sqrtf(x); }
inline unsigned settled(unsigned number) { return number; }
inline unsigned kept(unsigned number) { return number; }
// clang-format on

template <class T> void load_if(unsigned wanted, T &value, const T *from) {
    if (wanted)
        value = *from;
}

template <int FIRST, int COUNT, class T>
void load_shared_if(unsigned wanted, T *values, const T *from) {
    for (int i = 0; i < COUNT; i++)
        load_if(wanted, values[i], from + FIRST + i);
}

inline char *shared_address(char *memory, unsigned fixed, int varying) {
    return memory + fixed + varying;
}

extern "C" int fesetround(int);
#ifdef __x86_64__
constexpr int UPWARD = 0x800;
#else
constexpr int UPWARD = 0x400000;
#endif

template <class T> T fma_upward(volatile T x, volatile T y, volatile T z) {
    fesetround(UPWARD);
    const volatile T result = fma((T)x, (T)y, (T)z);
    fesetround(0);
    return result;
}
#define __fmaf_ru fma_upward
#define __fma_ru fma_upward

// These err to either side, as far as the hardware's may.
inline float rough_reciprocal(float x) {
    const float nearest = 1 / x, error = fmaf(-x, nearest, 1);
    const int other = __float_as_int(nearest) + (error > 0) - (error < 0);
    return __float_as_int(x) & 2 ? nearest : __int_as_float(other);
}
inline double rough_reciprocal(double x) {
    const auto cut = [](double d) { return __hiloint2double(__double_as_longlong(d) >> 32, 0); };
    return cut(1 / cut(x));
}
