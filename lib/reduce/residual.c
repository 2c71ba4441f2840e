#include "reduce/residual.h"

#include <math.h>

/* Leaves one 32-bit digit in each bin but the last. */
static void carry(long long bins[OVL_BINS]) {
    for (int b = 0; b < OVL_DIGIT_BINS - 1; b++) {
        long long amount = bins[b];
        bins[b] = 0;
        ovl_bins_merge(bins, b, amount);
    }
}

double ovl_bins_round(long long bins[OVL_BINS]) {
    if (bins[OVL_NAN_BIN])
        return NAN;
    if (bins[OVL_INFINITY_BIN])
        return INFINITY;
    carry(bins);
    /* The leading 64 bits, with the last one set if any below them is, round like the whole. */
    uint64_t leading = 0;
    int unit = 0;
    for (int bit = 32 * OVL_DIGIT_BINS - 1; bit >= 0; bit--) {
        uint64_t digit = bins[bit / 32] >> bit % 32 & 1;
        if (leading >> 63) {
            leading |= digit;
        } else {
            leading = leading << 1 | digit;
            unit = bit;
        }
    }
    return ldexp((double)leading, unit - 1074);
}

ovl_status ovl_residual_measure(ovl_field *field, long long *bins, void *stream, double *residual) {
    ovl_context *context = field->grid->context;
    const ovl_box *tile = &field->grid->tile;
    long long *staged = context->staging.data;
    size_t bytes = OVL_BINS * sizeof *bins;
    ovl_change change = {
        .before = ovl_field_view(field, !field->current).data,
        .after = ovl_field_view(field, field->current).data,
        .pitch = field->storage.stride[1] / field->storage.stride[0],
        .size = {ovl_box_length(tile, 0), ovl_box_length(tile, 1)},
        .bins = bins,
        .cell_bytes = ovl_type_bytes(field->type),
    };
    memset(staged, 0, bytes);
    ovl_copy clear = ovl_copy_bytes(bins, staged, bytes),
             fetch = ovl_copy_bytes(staged, bins, bytes);
    OVL_TRY(ovl_context_copy(context, &clear, 1, stream));
    OVL_TRY(context->device.ops->sum_change(&context->device, &change, stream));
    OVL_TRY(ovl_context_copy(context, &fetch, 1, stream));
    OVL_TRY(ovl_context_drain(context, stream));
    carry(staged);
    OVL_TRY(ovl_group_reduce(&context->world, staged, OVL_BINS, MPI_LONG_LONG, MPI_SUM));
    *residual = sqrt(ovl_bins_round(staged));
    return OVL_OK;
}
