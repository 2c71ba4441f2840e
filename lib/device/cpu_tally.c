/* Reductions on the CPU. Threads take stretches of rows. */
#include "core/arithmetic.h"
#include "device/cpu.h"
#include "partials.h"

enum { STRETCH = 512, STRETCHES_A_CARRY = 4096 };

typedef struct {
    ovl_partials partials;
    long long bins[OVL_BINS], key;
} share;

static void load(ovl_type type, const char *from, long long stride, int count, double *values) {
    for (int i = 0; i < count; i++, from += stride)
        values[i] = type == OVL_F64   ? *(const double *)from
                    : type == OVL_F32 ? (double)*(const float *)from
                    : type == OVL_I32 ? (double)*(const int32_t *)from
                                      : (double)*(const uint8_t *)from;
}

static void add_stretch(const ovl_operand *operand, long long index, double values[3][STRETCH],
                        share *mine) {
    const long long *size = operand->size;
    long long across = ovl_divide_up(size[0], STRETCH), row = index / across;
    long long at[4] = {index % across * STRETCH, row % size[1], row / size[1] % size[2],
                       row / size[1] / size[2]};
    int count = (int)ovl_min(size[0] - at[0], STRETCH), operation = operand->operation;
    for (int a = 0; a < ovl_operation_arrays(operation); a++) {
        const char *from = operand->data[a];
        for (int d = 0; d < 4; d++)
            from += at[d] * operand->stride[a][d];
        load(operand->type, from, operand->stride[a][0], count, values[a]);
    }
    ovl_partials partials = mine->partials;
    for (int i = 0; i < count; i++) {
        double term = ovl_term(operation, operand, values[0][i], values[1][i], values[2][i]);
        if (ovl_operation_sums(operation))
            ovl_exact_add(&partials, mine->bins, term);
        else
            mine->key = ovl_key_max(mine->key, term);
    }
    mine->partials = partials;
}

static void add_operand(const ovl_operand *operand, int threads, long long *key, long long *bins) {
    const long long *size = operand->size;
    long long rows = size[1] * size[2] * size[3], all = ovl_divide_up(size[0], STRETCH) * rows;
    bool large = size[0] * rows >= OVL_WORTH_THREADS_BYTES / 64;
#pragma omp parallel num_threads(threads) if (large)
    {
        fenv_t before = ovl_arithmetic_enter();
        share mine = {.key = OVL_NO_KEY};
        double values[3][STRETCH] = {0};
#pragma omp for schedule(static) nowait
        for (long long index = 0; index < all; index++) {
            add_stretch(operand, index, values, &mine);
            if (index % STRETCHES_A_CARRY == 0)
                ovl_bins_carry(mine.bins, 1);
        }
        ovl_exact_flush(&mine.partials, mine.bins);
        ovl_arithmetic_leave(&before);
#pragma omp critical(ovl_tally)
        {
            *key = ovl_max(*key, mine.key);
            for (int b = 0; b < OVL_BINS; b++)
                ovl_bins_merge(bins, b, mine.bins[b]);
        }
    }
}

ovl_status ovl_cpu_tally_add(ovl_device *device, const ovl_operands *operands, int count,
                             ovl_tally *tally, void *stream) {
    for (int q = 0; q < count; q++)
        add_operand(&operands->of[q], device->threads, &tally->keys[q], tally->bins[q]);
    return OVL_OK;
}

ovl_status ovl_cpu_tally_finish(ovl_device *device, const ovl_operands *operands, int count,
                                ovl_tally *tally, double *results, void *stream) {
    fenv_t before = ovl_arithmetic_enter();
    for (int q = 0; q < count; q++) {
        results[q] = ovl_result(&operands->of[q], tally->keys[q], tally->bins[q]);
        tally->keys[q] = OVL_NO_KEY;
        memset(tally->bins[q], 0, sizeof tally->bins[q]);
    }
    ovl_arithmetic_leave(&before);
    return OVL_OK;
}
