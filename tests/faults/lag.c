#include "lag.h"

#include "../support/harness.h"
#include "codegen/codegen.h"

#include <stdlib.h>

enum { PAUSE_NANOSECONDS = 2000000 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
extern const ovl_device_ops __real_ovl_cpu_device, __real_ovl_cuda_device;
ovl_device_ops __wrap_ovl_cpu_device, __wrap_ovl_cuda_device;
extern const ovl_codegen __real_ovl_cpu_codegen, __real_ovl_cuda_codegen;
ovl_codegen __wrap_ovl_cpu_codegen, __wrap_ovl_cuda_codegen;
/* NOLINTEND(bugprone-reserved-identifier) */

/* A launch, with copies of the arguments that its caller need not keep. */
typedef struct {
    enum { COPY, PUT, TALLY, MOVE, ADD, FINISH, TEST_RESIDUAL, SWEEP } kind;
    ovl_device *device;
    void *subject; /* the accumulator or the kernels */
    int count, offset;
    double *results;
    ovl_copy copy;
    ovl_moves moves;
    ovl_bases bases;
    ovl_operands operands;
    ovl_sweep sweep;
    ovl_box boxes[OVL_SIDES];
    ovl_control *control;
    ovl_words words;
    int64_t amount;
    ovl_counter *shown;
} work;

typedef struct {
    work *items;
    int count;
} list;

static void *slow;
static list waiting, *captured;
static int64_t queued; /* ever; an event holds what this was when it was recorded */

static bool is_gpu(const ovl_device *device) {
    return device->ops->kind == OVL_DEVICE_GPU;
}

static ovl_status perform(work *w, void *stream) {
    ovl_device *d = w->device;
    const ovl_device_ops *real = is_gpu(d) ? &__real_ovl_cuda_device : &__real_ovl_cpu_device;
    const ovl_codegen *codegen = is_gpu(d) ? &__real_ovl_cuda_codegen : &__real_ovl_cpu_codegen;
    switch (w->kind) {
    case COPY:
        return real->copy(d, &w->copy, 1, stream);
    case PUT:
        return real->put(d, w->subject, &w->words, w->count, stream);
    case TALLY:
        return real->count(d, w->subject, w->amount, w->shown, stream);
    case MOVE:
        return real->move(d, &w->moves, &w->bases, stream);
    case ADD:
        return real->accumulate(d, &w->operands, w->count, w->subject, w->results, stream);
    case FINISH:
        return real->accumulator_finish(d, &w->operands, w->count, w->subject, w->results, stream);
    case TEST_RESIDUAL:
        return codegen->test_residual(d, w->subject, w->control, w->offset, w->count, stream);
    default:
        if (!is_gpu(d)) /* a GPU knows the edges by their address */
            w->sweep.boxes = w->boxes;
        return codegen->launch(d, w->subject, &w->sweep, stream);
    }
}

static void append(list *to, const work *w) {
    work *items = realloc(to->items, (to->count + 1) * sizeof *w);
    ck_assert_ptr_nonnull(items);
    to->items = items;
    to->items[to->count++] = *w;
}

static ovl_status submit(work *w, void *stream) {
    bool lags = slow && stream == slow;
    if (lags && is_gpu(w->device))
        OK(w->device->ops->pause(w->device, PAUSE_NANOSECONDS, 0, stream));
    if (is_gpu(w->device) || !(lags || captured))
        return perform(w, stream);
    append(captured ? captured : &waiting, w);
    queued += !captured;
    return OVL_OK;
}

static int64_t finished(void) {
    return queued - waiting.count;
}

static void catch_up(int64_t until) {
    while (finished() < until) {
        OK(perform(waiting.items, NULL));
        memmove(waiting.items, waiting.items + 1, --waiting.count * sizeof(work));
    }
}

/* ---- Launches, on both devices ---- */

static ovl_status copy(ovl_device *d, const ovl_copy *copies, int count, void *stream) {
    for (int i = 0; i < count; i++)
        OK(submit(&(work){COPY, d, .copy = copies[i]}, stream));
    return OVL_OK;
}

static ovl_status put(ovl_device *d, void *to, const void *words, size_t bytes, void *stream) {
    for (size_t at = 0; at < bytes; at += sizeof(ovl_words)) {
        work w = {PUT, d, (char *)to + at, (int)ovl_min((int64_t)(bytes - at), sizeof(ovl_words))};
        memcpy(&w.words, (const char *)words + at, w.count);
        OVL_TRY(submit(&w, stream)); /* a context's creation may put, outside any case */
    }
    return OVL_OK;
}

static ovl_status count(ovl_device *d, ovl_counter *counter, int64_t amount, ovl_counter *shown,
                        void *stream) {
    return submit(&(work){TALLY, d, counter, .amount = amount, .shown = shown}, stream);
}

static ovl_status move(ovl_device *d, const ovl_moves *moves, const ovl_bases *bases,
                       void *stream) {
    return submit(&(work){MOVE, d, .moves = *moves, .bases = *bases}, stream);
}

static ovl_status accumulate(ovl_device *d, const ovl_operands *operands, int count,
                             ovl_accumulator *accumulator, double *results, void *stream) {
    return submit(&(work){ADD, d, accumulator, count, .results = results, .operands = *operands},
                  stream);
}

static ovl_status accumulator_finish(ovl_device *d, const ovl_operands *operands, int count,
                                     ovl_accumulator *accumulator, double *results, void *stream) {
    return submit(&(work){FINISH, d, accumulator, count, .results = results, .operands = *operands},
                  stream);
}

static ovl_status test_residual(ovl_device *d, void *kernels, ovl_control *control, int offset,
                                int steps, void *stream) {
    return submit(&(work){TEST_RESIDUAL, d, kernels, steps, offset, .control = control}, stream);
}

static ovl_status launch(ovl_device *d, void *kernels, const ovl_sweep *sweep, void *stream) {
    work w = {SWEEP, d, kernels, .sweep = *sweep};
    w.sweep.attend = NULL;
    for (int i = 0; i < sweep->count; i++)
        w.boxes[i] = sweep->boxes[i];
    return submit(&w, stream);
}

/* ---- The CPU's streams, events and graphs ---- */

static ovl_status event_create(ovl_device *d, void **event) {
    *event = calloc(1, sizeof(int64_t));
    return *event ? OVL_OK : OVL_ERR_MEMORY;
}

static ovl_status stream_create(ovl_device *d, bool urgent, void **stream) {
    return event_create(d, stream);
}

static void destroy(ovl_device *d, void *handle) {
    free(handle);
}

static ovl_status event_record(ovl_device *d, void *event, void *stream) {
    *(int64_t *)event = stream == slow ? queued : 0;
    return OVL_OK;
}

static ovl_status stream_wait(ovl_device *d, void *stream, void *event) {
    if (stream != slow)
        catch_up(*(int64_t *)event);
    return OVL_OK;
}

/* The slow stream moves on by one launch each time that the host asks in vain. */
static ovl_status event_query(ovl_device *d, void *event, bool *done) {
    *done = finished() >= *(int64_t *)event;
    catch_up(finished() + !*done);
    return OVL_OK;
}

static ovl_status synchronise(ovl_device *d) {
    catch_up(queued);
    return OVL_OK;
}

static ovl_status capture_begin(ovl_device *d, void *stream) {
    captured = calloc(1, sizeof *captured);
    return captured ? OVL_OK : OVL_ERR_MEMORY;
}

static ovl_status capture_end(ovl_device *d, void *stream, void **graph) {
    *graph = captured;
    captured = NULL;
    return OVL_OK;
}

static ovl_status stream_captured(ovl_device *d, void *stream, bool *is) {
    *is = captured;
    return OVL_OK;
}

static ovl_status graph_launch(ovl_device *d, void *graph, void *stream) {
    const list *launches = graph;
    for (int i = 0; i < launches->count; i++)
        OK(submit(&launches->items[i], stream));
    return OVL_OK;
}

static void graph_destroy(ovl_device *d, void *graph) {
    free(((list *)graph)->items);
    free(graph);
}

static void wrap_launches(ovl_device_ops *ours, const ovl_device_ops *real, ovl_codegen *codegen,
                          const ovl_codegen *real_codegen) {
    *ours = *real;
    *codegen = *real_codegen;
    codegen->launch = launch;
    codegen->test_residual = test_residual;
    ours->copy = copy;
    ours->put = put;
    ours->count = count;
    ours->move = move;
    ours->accumulate = accumulate;
    ours->accumulator_finish = accumulator_finish;
}

void lag_install(void) {
    ovl_device_ops *cpu = &__wrap_ovl_cpu_device;
    wrap_launches(&__wrap_ovl_cuda_device, &__real_ovl_cuda_device, &__wrap_ovl_cuda_codegen,
                  &__real_ovl_cuda_codegen);
    wrap_launches(cpu, &__real_ovl_cpu_device, &__wrap_ovl_cpu_codegen, &__real_ovl_cpu_codegen);
    cpu->stream_create = stream_create;
    cpu->event_create = event_create;
    cpu->stream_destroy = cpu->event_destroy = destroy;
    cpu->event_record = event_record;
    cpu->stream_wait = stream_wait;
    cpu->event_query = event_query;
    cpu->synchronise = synchronise;
    cpu->capture_begin = capture_begin;
    cpu->capture_end = capture_end;
    cpu->stream_captured = stream_captured;
    cpu->graph_launch = graph_launch;
    cpu->graph_destroy = graph_destroy;
}

void lag_behind(void *stream) {
    ck_assert_int_eq(waiting.count, 0);
    slow = stream;
}

int lag_waiting(void) {
    return waiting.count;
}
