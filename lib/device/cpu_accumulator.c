/* Reductions on the CPU. Threads take stretches of rows. */
#include "core/arithmetic.h"
#include "device/cpu.h"
#include "kernels/builtin/wide_values.h"

enum { STRETCH = 512 };

typedef struct {
    ovl_digits sum;
    long long key;
} share;

#define LOAD(Number)                                                                               \
    for (int i = 0; i < count; i++)                                                                \
    values[i] = *(const Number *)(from + i * stride)

/* The stretch as doubles: where it lies, or else in `values`. */
static const double *load(ovl_type type, const char *from, long long stride, int count,
                          double *values) {
    if (type == OVL_F64 && stride == sizeof(double))
        return (const double *)from;
    if (type == OVL_F64)
        LOAD(double);
    else if (type == OVL_F32)
        LOAD(float);
    else if (type == OVL_I32)
        LOAD(int32_t);
    else
        LOAD(uint8_t);
    return values;
}

/* Inlined for each operation that is worth a loop of its own. */
static inline __attribute__((always_inline)) void add_terms(int operation,
                                                            const ovl_operand *operand,
                                                            const double *values[3], int count,
                                                            share *mine) {
    ovl_digits sum = {mine->sum.digits, 1, mine->sum.uncarried, mine->sum.special};
    long long key = mine->key;
    const double *x = values[0], *y = values[1], *z = values[2];
    ovl_digits_make_room(&sum, count);
    for (int i = 0; i < count; i++) {
        double term = ovl_term(operation, operand, x[i], y[i], z[i]);
        if (ovl_operation_sums(operation))
            ovl_digits_add(&sum, term);
        else
            key = ovl_key_max(key, term);
    }
    *mine = (share){sum, key};
}

static void add_wide_values(const ovl_operand *operand, long long at[4], int count, share *mine) {
    ovl_digits_make_room(&mine->sum, 2 * count);
    for (; count; count--, at[0]++) {
        ovl_contribution made = ovl_wide_contribution(operand, at);
        ovl_digits_add(&mine->sum, made.terms[0]);
        ovl_digits_add(&mine->sum, made.terms[1]);
        mine->key = ovl_max(mine->key, made.key);
    }
}

static void add_stretch(const ovl_operand *operand, long long index, share *mine) {
    const long long *size = operand->size;
    long long across = ovl_divide_up(size[0], STRETCH), row = index / across;
    long long at[4] = {index % across * STRETCH, row % size[1], row / size[1] % size[2],
                       row / size[1] / size[2]};
    int count = (int)ovl_min(size[0] - at[0], STRETCH), operation = operand->operation;
    if (ovl_has_wide_values(operand)) {
        add_wide_values(operand, at, count, mine);
        return;
    }
    double loaded[3][STRETCH];
    const double *values[3];
    for (int a = 0; a < 3; a++) {
        if (a && a >= ovl_operation_arrays(operation)) {
            values[a] = values[0];
            continue;
        }
        const char *from = operand->data[a];
        for (int d = 0; d < 4; d++)
            from += at[d] * operand->stride[a][d];
        values[a] = load(operand->type, from, operand->stride[a][0], count, loaded[a]);
    }
    if (operation == OVL_SUM)
        add_terms(OVL_SUM, operand, values, count, mine);
    else if (operation == OVL_DOT || operation == OVL_L2_NORM)
        add_terms(OVL_DOT, operand, values, count, mine);
    else
        add_terms(operation, operand, values, count, mine);
}

static void add_operand(const ovl_operand *operand, int threads, long long *key, long long *bins) {
    const long long *size = operand->size;
    long long rows = size[1] * size[2] * size[3], all = ovl_divide_up(size[0], STRETCH) * rows;
    bool large = size[0] * rows >= OVL_WORTH_THREADS_BYTES / 64;
#pragma omp parallel num_threads(threads) if (large)
    {
        fenv_t before = ovl_arithmetic_enter();
        long long digits[OVL_DIGITS] = {0};
        share mine = {{digits, 1}, OVL_NO_KEY};
#pragma omp for schedule(static) nowait
        for (long long index = 0; index < all; index++)
            add_stretch(operand, index, &mine);
        ovl_arithmetic_leave(&before);
#pragma omp critical(ovl_accumulator)
        {
            *key = ovl_max(*key, mine.key);
            ovl_bins_add_special(bins, mine.sum.special);
            for (int d = 0; d < OVL_DIGITS; d++)
                ovl_bins_add_digit(bins, d, digits[d], 0);
        }
    }
}

ovl_status ovl_cpu_accumulate(ovl_device *device, const ovl_operands *operands, int count,
                              ovl_accumulator *accumulator, double *results, void *stream) {
    for (int q = 0; q < count; q++)
        add_operand(&operands->of[q], device->threads, &accumulator->keys[q], accumulator->bins[q]);
    return results
               ? ovl_cpu_accumulator_finish(device, operands, count, accumulator, results, stream)
               : OVL_OK;
}

ovl_status ovl_cpu_accumulator_finish(ovl_device *device, const ovl_operands *operands, int count,
                                      ovl_accumulator *accumulator, double *results, void *stream) {
    fenv_t before = ovl_arithmetic_enter();
    for (int q = 0; q < count; q++) {
        results[q] = ovl_result(&operands->of[q], accumulator->keys[q], accumulator->bins[q], 0,
                                OVL_DIGIT_BINS - 1);
        accumulator->keys[q] = OVL_NO_KEY;
        memset(accumulator->bins[q], 0, sizeof accumulator->bins[q]);
    }
    ovl_arithmetic_leave(&before);
    return OVL_OK;
}
