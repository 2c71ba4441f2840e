#include "bench.h"

#include "common/job.h"
#include "swap.h"

ovl_status bench_open_urgent(bench *b) {
    TRY(b->device.ops->open_stream(true, &b->urgent));
    return b->device.ops->open_event(false, &b->event);
}

static ovl_status open_device(bench *b) {
    b->device = app_device_of(&b->info, OVL_F64);
    b->plain = b->info.device == OVL_DEVICE_GPU ? &plain_gpu : &plain_cpu;
    TRY(b->device.ops->open_stream(false, &b->device.stream));
    if (b->options.section < HALO)
        return bench_open_urgent(b);
    TRY(b->device.ops->open_event(true, &b->start));
    return b->device.ops->open_event(true, &b->stop);
}

ovl_status bench_connect(bench *b, connection wanted) {
    const connection *now = &b->connection;
    if (b->context && wanted.transport == now->transport && wanted.loopback == now->loopback &&
        wanted.delay_us == now->delay_us && wanted.timers == now->timers)
        return OVL_OK;
    ovl_context *context;
    TRY(ovl_context_create(
        OVL_CONTEXT(.device = b->device.ops ? (int)b->info.device : b->options.device,
                    .transport = wanted.transport, .loopback = wanted.loopback,
                    .delay = wanted.delay_us / 1e6,
                    .timers = wanted.timers ? OVL_SWITCH_ON : OVL_SWITCH_AUTO,
                    .on_timeout = job_abort),
        &context));
    ovl_context_destroy(b->context);
    b->context = context;
    b->connection = wanted;
    b->info = (ovl_context_info)OVL_INIT(ovl_context_info);
    TRY(ovl_context_describe(context, &b->info));
    if (b->info.simulate)
        return REFUSE("OVERLAP_SIMULATE is set, but a simulated job's values cannot be "
                      "verified; unset it, and use --delay or overlap-scale predict");
    return b->device.ops ? OVL_OK : ovl_context_agree(context, open_device(b));
}

static void close_baseline(bench *b) {
    nccl_close(b->nccl);
    b->device.ops->close_event(b->event);
    b->device.ops->close_stream(b->urgent);
    b->nccl = b->event = b->urgent = NULL;
}

ovl_status bench_renew(bench *b) {
    close_baseline(b);
    ovl_context_destroy(b->context);
    b->context = NULL;
    return bench_connect(b, b->connection);
}

void bench_close(bench *b) {
    const app_device_ops *ops = b->device.ops;
    if (b->context && ops) {
        bench_check(b, ovl_context_watch(b->context, "the end of the baseline's NCCL and streams"));
        close_baseline(b);
        ops->close_event(b->start);
        ops->close_event(b->stop);
        ops->close_stream(b->device.stream);
        ovl_context_watch(b->context, NULL);
    }
    ovl_context_destroy(b->context);
}

ovl_status bench_order(const bench *b, void *first, void *then) {
    TRY(b->device.ops->record(b->event, first));
    return b->device.ops->follow(then, b->event);
}

ovl_status bench_join(const bench *b) {
    TRY(bench_order(b, b->device.stream, b->urgent));
    return bench_order(b, b->urgent, b->device.stream);
}

ovl_status bench_check(const bench *b, ovl_status status) {
    bool lone = b->info.ranks > 1 && (status == OVL_ERR_DEVICE || status == OVL_ERR_TRANSPORT);
    if (lone || status == OVL_ERR_TIMEOUT)
        job_abort(ovl_error_message(), NULL);
    return status;
}

ovl_status bench_reduce(const bench *b, void *value, MPI_Datatype type, MPI_Op op,
                        const char *what) {
    return bench_check(b, job_reduce(b->context, value, 1, type, op, what));
}

ovl_status bench_wait(const bench *b) {
    return ovl_context_wait(b->context, b->device.stream);
}

ovl_status bench_launch(const bench *b, bench_kernel kernel, ovl_type type, const void *arguments,
                        ovl_box box, void *stream) {
    if (box.hi[1] <= box.lo[1])
        return OVL_OK;
    box = unrolled(box);
    app_device typed = b->device;
    typed.type = type;
    return typed.ops->launch(&typed, (int)kernel - FILL_REALS, arguments, &box, stream);
}

ovl_status bench_fill(const bench *b, const ovl_field *field, int component, noise values) {
    ovl_field_info info = describe(field);
    info.data = (char *)info.data + component * info.component_stride;
    return bench_launch(b, info.type == OVL_U8 ? FILL_BYTES : FILL_REALS, info.type,
                        &(fill_arguments){planes_array(&info), values}, info.stored,
                        b->device.stream);
}

ovl_status framed_checksum(ovl_field *field, uint64_t *checksum) {
    ovl_box framed = describe(field).framed;
    return ovl_field_checksum(field, &framed, checksum);
}

ovl_field_info describe(const ovl_field *field) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    MUST(ovl_field_describe(field, &info));
    return info;
}

app_array planes_array(const ovl_field_info *field) {
    app_array array = app_array_of(field);
    array.plane = field->stride[2] / field->element_bytes;
    array.origin -= field->stored.lo[2] * array.plane;
    return array;
}

int axes_of(const int64_t size[OVL_AXES]) {
    return size[2] ? 3 : 2;
}

double cells_in(const int64_t size[OVL_AXES]) {
    double cells = 1;
    for (int a = 0; a < axes_of(size); a++)
        cells *= (double)size[a];
    return cells;
}
