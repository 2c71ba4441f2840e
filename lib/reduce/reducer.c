#include "reduce/reducer.h"

#include "field/teardown.h"

enum { DIMENSIONS = OVL_AXES + 1, SHORT_ROW = 32 };

static void swap(long long *pair) {
    long long first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

static void swap_dimensions(ovl_operand *operand, int d) {
    swap(&operand->size[d]);
    for (int a = 0; a < 3; a++)
        swap(&operand->stride[a][d]);
}

/* By the first array's strides, with dimensions of one value last. */
static void sort_dimensions(ovl_operand *operand) {
    const long long *size = operand->size, *stride = operand->stride[0];
    for (int round = 1; round < DIMENSIONS; round++)
        for (int d = 0; d < DIMENSIONS - 1; d++)
            if (size[d] == 1 || (size[d + 1] > 1 && stride[d + 1] < stride[d]))
                swap_dimensions(operand, d);
}

/* Makes rows longer where the next one follows with no gap in all arrays. */
static bool join_rows(ovl_operand *operand) {
    bool joins = operand->size[1] > 1;
    for (int a = 0; a < 3; a++)
        joins &= operand->stride[a][1] == operand->stride[a][0] * operand->size[0];
    if (joins) {
        operand->size[0] *= operand->size[1];
        operand->size[1] = 1;
    }
    return joins;
}

void ovl_operand_aim(ovl_operand *operand, const ovl_view *views, const int64_t *component_strides,
                     int components, const ovl_box *box) {
    memset(operand->size, 0, sizeof operand->size);
    if (!ovl_box_cells(box))
        return;
    for (int a = 0; a < ovl_operation_arrays(operand->operation); a++) {
        operand->data[a] = views[a].data + ovl_view_offset(&views[a], box->lo);
        for (int d = 0; d < DIMENSIONS; d++) {
            operand->size[d] = d < OVL_AXES ? ovl_box_length(box, d) : components;
            operand->stride[a][d] = d < OVL_AXES ? views[a].stride[d] : component_strides[a];
        }
    }
    do
        sort_dimensions(operand);
    while (join_rows(operand));
    if (operand->size[0] < SHORT_ROW && operand->size[1] > operand->size[0])
        swap_dimensions(operand, 0); /* a stride costs less than a row that cannot fill a warp */
}

static ovl_status combine(ovl_reducer *reducer, void *stream) {
    ovl_context *context = reducer->context;
    ovl_accumulator *accumulator = reducer->accumulator.data;
    int sums = 0, extremes = 0; /* up to the last of each kind */
    for (int q = 0; q < reducer->count; q++)
        *(ovl_operation_sums(reducer->operands.of[q].operation) ? &sums : &extremes) = q + 1;
    if (sums)
        OVL_TRY(ovl_context_combine(context, &reducer->mailbox, accumulator->bins, sums * OVL_BINS,
                                    OVL_SUM_INTEGERS, stream));
    if (extremes)
        OVL_TRY(ovl_context_combine(context, &reducer->mailbox, accumulator->keys, extremes,
                                    OVL_MAX_INTEGERS, stream));
    return OVL_OK;
}

ovl_status ovl_reducer_start(ovl_reducer *reducer, void *stream) {
    ovl_device *device = &reducer->context->device;
    if (reducer->unfinished)
        OVL_TRY(device->ops->accumulator_finish(device, &reducer->operands, reducer->count,
                                                reducer->accumulator.data, reducer->results.data,
                                                stream));
    reducer->unfinished = true;
    return OVL_OK;
}

ovl_status ovl_reducer_finish(ovl_reducer *reducer, double *results, void *stream) {
    ovl_device *device = &reducer->context->device;
    OVL_TRY(combine(reducer, stream));
    OVL_TRY(device->ops->accumulator_finish(device, &reducer->operands, reducer->count,
                                            reducer->accumulator.data, results, stream));
    reducer->unfinished = false;
    return OVL_OK;
}

static ovl_status queue(ovl_reducer *reducer, double *results, void *stream) {
    ovl_device *device = &reducer->context->device;
    bool combines = reducer->context->connected;
    OVL_TRY(ovl_reducer_start(reducer, stream));
    OVL_TRY(device->ops->accumulate(device, &reducer->operands, reducer->count,
                                    reducer->accumulator.data, combines ? NULL : results, stream));
    if (combines)
        return ovl_reducer_finish(reducer, results, stream);
    reducer->unfinished = false;
    return OVL_OK;
}

ovl_status ovl_reducer_queue(ovl_reducer *reducer, double *results, void *stream) {
    ovl_phase_begin(reducer->context, OVL_PHASE_REDUCE, stream);
    return ovl_phase_end(reducer->context, OVL_PHASE_REDUCE, stream,
                         queue(reducer, results, stream));
}

ovl_status ovl_reducer_run(ovl_reducer *reducer, double *results, void *stream) {
    OVL_TRY(ovl_reducer_queue(reducer, reducer->results.data, stream));
    OVL_TRY(ovl_context_await(reducer->context, stream));
    memcpy(results, reducer->results.data, reducer->count * sizeof *results);
    return OVL_OK;
}

static ovl_status allocate(ovl_reducer *reducer) {
    ovl_device *device = &reducer->context->device;
    OVL_TRY(ovl_transport_allocate(&reducer->context->transport, OVL_ON_DEVICE,
                                   sizeof(ovl_accumulator), &reducer->accumulator));
    return ovl_memory_allocate(device, OVL_ON_HOST, reducer->count * sizeof(double),
                               &reducer->results);
}

/* Finishing once connects the transport, and leaves the accumulator empty. */
static ovl_status warm_up(ovl_reducer *reducer) {
    OVL_TRY(ovl_reducer_finish(reducer, reducer->results.data, reducer->context->edge));
    return ovl_context_await(reducer->context, reducer->context->edge);
}

ovl_status ovl_reducer_open(ovl_reducer *reducer) {
    const ovl_group *world = &reducer->context->world;
    OVL_TRY(ovl_group_agree(world, allocate(reducer)));
    OVL_TRY(ovl_mailbox_open_for_sums(&reducer->context->transport, &reducer->mailbox));
    return ovl_group_agree(world, warm_up(reducer));
}

void ovl_reducer_close(ovl_reducer *reducer) {
    if (!reducer->accumulator.data)
        return;
    ovl_teardown_settle(reducer->context);
    ovl_transport_release(&reducer->context->transport, &reducer->accumulator);
    ovl_mailbox_close(&reducer->context->transport, &reducer->mailbox);
    ovl_memory_release(&reducer->context->device, &reducer->results);
}
