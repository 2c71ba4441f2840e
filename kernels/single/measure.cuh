// The exact sums of a single step's squared changes, in the bins of builtin/exact_sum.h. The
// reduction's digits for each thread would take longer to clear than a thread takes for its few
// cells. So a warp adds up its terms in fixed point, and only the block has bins.

// The terms of OVL_CHANGE_NORM are the squares of these.
OVL_INLINE float change_between(float before, float after) {
    return after - before;
}
OVL_INLINE double change_between(long long before, long long after) {
    return after > before ? (double)((unsigned long long)after - before)
                          : -(double)((unsigned long long)before - after);
}
template <class T> OVL_INLINE double change_between(T before, T after) {
    return (double)after - (double)before;
}

// Among the evolving fields, that of a plane.
constexpr int quantity_of(int plane) {
    int count = 0;
    for (int f = 0; f <= plane; f++)
        count += ovl_fields[f].role == OVL_EVOLVES && ovl_fields[f].first == f;
    return count - 1;
}

constexpr int ALL_BINS = (quantity_of(OVL_FIELD_COUNT - 1) + 1) * OVL_BINS;

OVL_INLINE void add_to_bin(long long *bin, long long amount) {
    if (amount)
        atomicAdd((unsigned long long *)bin, (unsigned long long)amount);
}

// One of the three parts of so many units, each the last bit of a double with that biased exponent.
OVL_INLINE void add_part(long long *bins, long long units, int exponent, int part) {
    const int bit = exponent - 1;
    const long long upper = units >> (32 - bit % 32);
    add_to_bin(&bins[bit / 32 + part], part == 0   ? (unsigned)units << bit % 32
                                       : part == 1 ? upper & 0xffffffff
                                                   : upper >> 32);
}

// Takes out one term that is too large for a sum in doubles, or is not finite.
template <int COUNT> OVL_INLINE void add_huge_term(long long *bins, double (&terms)[COUNT]) {
    long long bits = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        if (!bits && !(terms[i] < 0x1p1000)) {
            bits = __double_as_longlong(terms[i]);
            terms[i] = 0;
        }
    const int exponent = (int)(bits >> 52) & 0x7ff;
    const long long fraction = bits & ((1LL << 52) - 1);
    add_to_bin(&bins[OVL_PLUS_BIN], exponent == 0x7ff);
    add_to_bin(&bins[OVL_MINUS_BIN], exponent == 0x7ff && fraction);
#pragma unroll 1
    for (int part = 0; part < 3 && bits && exponent < 0x7ff; part++)
        add_part(bins, fraction | 1LL << 52, exponent, part);
}

// The lanes of a warp do this together. Added to a number that is far larger than all of them, the
// terms are rounded to its last bit, and so sum exactly. What the rounding leaves is the next
// turn's term. A turn takes 44 bits, so most sums need two.
template <int COUNT> OVL_INLINE void add_exactly(long long *bins, double (&terms)[COUNT]) {
    constexpr int HEADROOM = 8, HUGE_EXPONENT = 1023 + 1000, TINY_WORD = 1 << 12;
    static_assert(COUNT <= 1 << (HEADROOM - 3), "the sum must keep its exponent");
    for (;;) {
        unsigned upper = 0, lower = 0;
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            upper = max(upper, (unsigned)(__double_as_longlong(terms[i]) >> 32) & 0x7fffffff);
            lower |= __double2loint(terms[i]);
        }
        upper = warp_max(upper | (lower != 0));
        if (!upper)
            return;
        if (upper >> 20 >= HUGE_EXPONENT) {
            add_huge_term(bins, terms);
            continue;
        }
        const int exponent = upper < TINY_WORD ? 1 : (upper >> 20) + HEADROOM;
        const double start = __hiloint2double(exponent << 20 | 1 << 19, 0);
        double sum = start;
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            const double before = sum;
            sum += terms[i];
            terms[i] -= sum - before;
        }
        const long long own = __double_as_longlong(sum) - __double_as_longlong(start);
        const long long units =
            (int)warp_total((unsigned)(own >> 26)) * (1LL << 26) + warp_total(own & 0x3ffffff);
        if (threadIdx.x % 32 < 3)
            add_part(bins, units, exponent, threadIdx.x % 32);
    }
}

// All threads of a block do this together, once they are done with its shared memory.
// add(plane, bins) adds a thread's terms. Each bin carries its upper half into the next, so that
// those of the whole sum cannot overflow.
template <class Add> OVL_INLINE void measure(const ovl_pass &pass, char *memory, Add add) {
    long long *bins = (long long *)memory;
    for (int b = threadIdx.x; b < ALL_BINS; b += OVL_THREADS)
        bins[b] = 0;
    __syncthreads();
    each_field([&](auto f) {
        constexpr int FIRST = quantity_of(f.index) * OVL_BINS;
        if constexpr (f.role == OVL_EVOLVES)
            add(f, bins + FIRST);
    });
    __syncthreads();
    for (int b = threadIdx.x; b < ALL_BINS; b += OVL_THREADS)
        add_to_bin(&pass.changes[b], (bins[b] & 0xffffffff) + (b ? bins[b - 1] >> 32 : 0));
}

// Of a patch that the tiled sweep has just stored.
OVL_INLINE void measure_stored(const ovl_pass &pass, const ovl_patch &patch, char *memory) {
    __syncthreads();
    measure(pass, memory, [&](auto f, long long *bins) {
        using T = typename decltype(f)::Type;
        const ovl_buffers &array = pass.field[f.index];
        const ovl_patch own = ovl_within_tile(&pass, patch, f.centring);
        const int width = max(own.hi[0] - own.lo[0], 0), cells = width * (own.hi[1] - own.lo[1]);
#pragma unroll 1
        for (int first = 0; first < cells; first += OVL_THREADS) {
            const int i = min(first + (int)threadIdx.x, cells - 1);
            const long long at = (own.lo[0] + i % width) * array.stride[0] +
                                 (own.lo[1] + i / width) * array.stride[1];
            const double change =
                change_between(*(const T *)(array.from + at), *(const T *)(array.to + at));
            double term[] = {first + threadIdx.x < cells ? change * change : 0};
            add_exactly(bins, term);
        }
    });
}

// Of the cells that a thread of the single sweep makes: 0 for those that do not count.
struct Changes {
    static constexpr int COUNT = OVL_SINGLE_ROWS * CHUNK;
#define HOLD(f, T)                                                                                 \
    decltype(change_between((T)0, (T)0)) of_##f[COUNT] = {};                                       \
    __device__ __forceinline__ auto *operator[](Field<f, T>) {                                     \
        return of_##f;                                                                             \
    }
    OVL_EVOLVING(HOLD)
#undef HOLD

    template <class F> __device__ __forceinline__ void add_to(long long *bins, F f) {
        double terms[COUNT];
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            terms[i] = (double)(*this)[f][i] * (*this)[f][i];
        add_exactly(bins, terms);
    }
};
