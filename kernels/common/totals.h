/* A thread's part of the totals, in the keys and bins of builtin/accumulator.h. The library defines
 * OVL_BINS, OVL_PLUS_BIN and OVL_MINUS_BIN, and the operations OVL_SUM and OVL_MIN. */

/* Apart from the keys, which can then stay in registers. */
typedef long long ovl_bins[OVL_TOTAL_COUNT + !OVL_TOTAL_COUNT][OVL_BINS];

typedef struct {
    long long keys[OVL_TOTAL_COUNT + !OVL_TOTAL_COUNT];
    long long (*bins)[OVL_BINS];
} ovl_totals;

#define OVL_GREATEST_KEY 0x7fffffffffffffffLL

OVL_INLINE void ovl_start_total(ovl_totals *totals, int s) {
    const int t = ovl_stages[s].total;
    if (t < 0)
        return;
    totals->keys[t] = -OVL_GREATEST_KEY - 1;
    for (int b = 0; ovl_stages[s].operation == OVL_SUM && b < OVL_BINS; b++)
        totals->bins[t][b] = 0;
}

/* A significand goes into three bins, which have room for 2^30 of them. */
OVL_INLINE void ovl_add_exactly(long long *bins, long long bits) {
    const int biased = (int)(bits >> 52) & 0x7ff, exponent = biased - (biased > 0);
    const long long fraction = bits & ((1LL << 52) - 1), sign = bits < 0 ? -1 : 1;
    if (biased == 0x7ff) {
        bins[OVL_PLUS_BIN] |= fraction || sign > 0;
        bins[OVL_MINUS_BIN] |= fraction || sign < 0;
        return;
    }
    const unsigned long long size = fraction | (long long)(biased > 0) << 52;
    const unsigned long long upper = size >> (32 - exponent % 32);
    bins += exponent / 32;
    bins[0] += sign * (unsigned)(size << exponent % 32);
    bins[1] += sign * (unsigned)upper;
    bins[2] += sign * (unsigned)(upper >> 32);
}

OVL_INLINE void ovl_add_to_total(ovl_totals *totals, int s, double term, int counts) {
    const int t = ovl_stages[s].total, operation = ovl_stages[s].operation;
    const union {
        double value;
        long long bits;
    } as = {operation == OVL_MIN ? -term : term};
#ifdef __CUDACC__
    const long long key = term != term  ? OVL_GREATEST_KEY
                          : as.bits < 0 ? as.bits ^ OVL_GREATEST_KEY
                                        : as.bits;
#else /* gcc vectorises only a form with no branch */
    const long long is_nan = -(long long)((as.bits & OVL_GREATEST_KEY) > 0x7ffLL << 52);
    const long long flipped = as.bits ^ (as.bits >> 63 & OVL_GREATEST_KEY);
    const long long key = (flipped & ~is_nan) | (OVL_GREATEST_KEY & is_nan);
#endif
    if (operation != OVL_SUM)
        totals->keys[t] = (counts & (key > totals->keys[t])) ? key : totals->keys[t];
    else if (counts)
        ovl_add_exactly(totals->bins[t], as.bits);
}

/* Adds to a bin of the whole sum, or raises its key. On the GPU a warp's lanes do so together. */
OVL_INLINE void ovl_merge(long long *whole, int sums, long long part) {
#ifdef __CUDACC__
    OVL_UNROLLED
    for (int distance = 16; distance; distance /= 2) {
        const long long other = __shfl_down_sync(~0u, part, distance);
        part = sums ? part + other : max(part, other);
    }
    if (threadIdx.x % 32 == 0 && sums && part)
        atomicAdd((unsigned long long *)whole, (unsigned long long)part);
    if (threadIdx.x % 32 == 0 && !sums)
        atomicMax(whole, part);
#else
    long long seen = __atomic_load_n(whole, __ATOMIC_RELAXED);
    while ((sums ? part != 0 : part > seen) &&
           !__atomic_compare_exchange_n(whole, &seen, sums ? seen + part : part, 0,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
#endif
}

/* Each bin carries its upper half into the next, so that those of the whole sum cannot overflow. */
OVL_INLINE void ovl_end_total(ovl_totals *totals, const ovl_pass *pass, int s) {
    const int t = ovl_stages[s].total;
    if (t >= 0 && ovl_stages[s].operation != OVL_SUM)
        ovl_merge(&pass->keys[t], 0, totals->keys[t]);
    if (t < 0 || ovl_stages[s].operation != OVL_SUM)
        return;
    long long carried = 0;
    OVL_ROLLED
    for (int b = 0; b < OVL_BINS; b++) {
        const long long bin = totals->bins[t][b];
        const long long low = b < OVL_PLUS_BIN - 1 ? bin & 0xffffffff : bin;
        ovl_merge(&pass->bins[t * OVL_BINS + b], 1, low + carried);
        carried = (bin - low) >> 32;
    }
}

OVL_INLINE void ovl_start_totals(ovl_totals *totals, ovl_bins bins) {
    totals->bins = bins;
#define OVL_START(s) ovl_start_total(totals, s);
    OVL_STAGES(OVL_START)
}

OVL_INLINE void ovl_end_totals(ovl_totals *totals, const ovl_pass *pass) {
#define OVL_END(s) ovl_end_total(totals, pass, s);
    OVL_STAGES(OVL_END)
}
