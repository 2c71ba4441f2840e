#include "bench.h"

#include "../swap.h"
#include "common/job.h"

static ovl_status open_device(bench *b) {
    b->ops = b->info.device == OVL_DEVICE_GPU ? &bench_gpu : &bench_cpu;
    b->device.app.threads = b->info.threads;
    return ovl_context_agree(b->context, b->ops->open(&b->device));
}

ovl_status bench_connect(bench *b, connection wanted) {
    const connection *now = &b->connection;
    if (b->context && wanted.transport == now->transport && wanted.loopback == now->loopback &&
        wanted.delay_us == now->delay_us)
        return OVL_OK;
    ovl_context *context;
    TRY(ovl_context_create(OVL_CONTEXT(.device = b->ops ? (int)b->info.device : b->options.device,
                                       .transport = wanted.transport, .loopback = wanted.loopback,
                                       .delay = wanted.delay_us / 1e6, .on_timeout = job_abort),
                           &context));
    ovl_context_destroy(b->context);
    b->context = context;
    b->connection = wanted;
    b->info = (ovl_context_info)OVL_INIT(ovl_context_info);
    TRY(ovl_context_describe(context, &b->info));
    if (b->info.simulate)
        return ovl_error_set(OVL_ERR_ARGUMENT,
                             "OVERLAP_SIMULATE is set, but a simulated job's values cannot be "
                             "verified; unset it, and use --delay or overlap-scale predict");
    return b->ops ? OVL_OK : open_device(b);
}

void bench_close(bench *b) {
    if (!b->context)
        return;
    bench_check(b, ovl_context_watch(b->context, "the end of the baseline's NCCL and streams"));
    nccl_close(b->nccl);
    if (b->ops)
        b->ops->close(&b->device);
    ovl_context_watch(b->context, NULL);
    ovl_context_destroy(b->context);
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
    return ovl_context_wait(b->context, b->device.app.stream);
}

ovl_status bench_launch(const bench *b, bench_kernel kernel, ovl_type type, const void *arguments,
                        ovl_box box, void *stream) {
    if (box.hi[1] <= box.lo[1])
        return OVL_OK;
    app_device typed = b->device.app;
    typed.type = type;
    return b->ops->app->launch(&typed, (int)kernel - FILL_REALS, arguments, &box, stream);
}

ovl_status bench_fill(const bench *b, const ovl_field *field, noise values) {
    ovl_field_info info = describe(field);
    return bench_launch(b, info.type == OVL_U8 ? FILL_BYTES : FILL_REALS, info.type,
                        &(fill_arguments){app_array_of(&info), values}, info.stored,
                        b->device.app.stream);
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
