/* The library gets copies of its tables of functions, with wrappers in them. */
#include "codegen/codegen.h"
#include "comm/thread.h"
#include "injector.h"
#include "transport/transport.h"

enum { LIKE_EVENTS = 4 }; /* of the thousand in a row that NCCL's marks take, only these fail */

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
extern const ovl_device_ops __real_ovl_cpu_device, __real_ovl_cuda_device;
extern const ovl_transport_ops __real_ovl_mpi_transport, __real_ovl_nccl_transport,
    __real_ovl_peer_transport;
ovl_device_ops __wrap_ovl_cpu_device, __wrap_ovl_cuda_device;
ovl_transport_ops __wrap_ovl_mpi_transport, __wrap_ovl_nccl_transport, __wrap_ovl_peer_transport;
extern const ovl_codegen __real_ovl_cpu_codegen, __real_ovl_cuda_codegen;
ovl_codegen __wrap_ovl_cpu_codegen, __wrap_ovl_cuda_codegen;
__typeof__(ovl_thread_start_with) __wrap_ovl_thread_start_with;

/* Faults are armed on one thread, so the compilers get no others. */
ovl_status __wrap_ovl_thread_start_with(pthread_t *thread, size_t stack_bytes,
                                        void *(*body)(void *), void *argument) {
    return OVL_ERR_MEMORY;
}

static const ovl_codegen *codegen(const ovl_device *d) {
    return d->ops->is_host ? &__real_ovl_cpu_codegen : &__real_ovl_cuda_codegen;
}

static const ovl_device_ops *real(const ovl_device *d) {
    return d->ops == &__wrap_ovl_cpu_device ? &__real_ovl_cpu_device : &__real_ovl_cuda_device;
}

static const ovl_transport_ops *link_of(const ovl_transport *t) {
    return t->ops == &__wrap_ovl_mpi_transport    ? &__real_ovl_mpi_transport
           : t->ops == &__wrap_ovl_peer_transport ? &__real_ovl_peer_transport
                                                  : &__real_ovl_nccl_transport;
}

static ovl_status injected(ovl_status status) {
    return OVL_FAIL(status, INJECTED);
}

static ovl_status held_if_made(ovl_status status, holding what) {
    hold(what, !status);
    return status;
}

#define WRAP(name, kind, parameters, call)                                                         \
    static ovl_status name parameters {                                                            \
        return fails(kind, #name) ? injected(OVL_ERR_DEVICE) : (call);                             \
    }
#define WRAP_END(name, what, call)                                                                 \
    static void name(ovl_device *d, void *handle) {                                                \
        hold(what, -(handle != NULL));                                                             \
        call(d, handle);                                                                           \
    }

/* clang-format off */
WRAP(open_device, RESOURCE, (ovl_device *d, ovl_seat seat), real(d)->open(d, seat))
WRAP(free_bytes, RESOURCE, (ovl_device *d, size_t *bytes), real(d)->free_bytes(d, bytes))
WRAP(allocate, RESOURCE, (ovl_device *d, ovl_memory *m),
     held_if_made(real(d)->allocate(d, m), ARRAYS))
WRAP(synchronise, WORK, (ovl_device *d), real(d)->synchronise(d))
WRAP(stream_wait, WORK, (ovl_device *d, void *s, void *e), real(d)->stream_wait(d, s, e))
WRAP(stream_captured, WORK, (ovl_device *d, void *s, bool *is), real(d)->stream_captured(d, s, is))
WRAP(event_record, WORK, (ovl_device *d, void *e, void *s), real(d)->event_record(d, e, s))
WRAP(graph_launch, WORK, (ovl_device *d, void *g, void *s), real(d)->graph_launch(d, g, s))
WRAP(trail, WORK, (ovl_device *d, ovl_trail *t, void *s, bool *is), real(d)->trail(d, t, s, is))
WRAP(copy, WORK, (ovl_device *d, const ovl_copy *c, int n, void *s), real(d)->copy(d, c, n, s))
WRAP(put, WORK, (ovl_device *d, void *to, const void *w, size_t n, void *s),
     real(d)->put(d, to, w, n, s))
WRAP(count, WORK, (ovl_device *d, ovl_counter *c, int64_t n, ovl_counter *shown, void *s),
     real(d)->count(d, c, n, shown, s))
WRAP(move, WORK, (ovl_device *d, const ovl_moves *m, const ovl_bases *b, void *s),
     real(d)->move(d, m, b, s))
WRAP(accumulate, WORK,
     (ovl_device *d, const ovl_operands *o, int n, ovl_accumulator *t, double *r, void *s),
     real(d)->accumulate(d, o, n, t, r, s))
WRAP(hash, WORK, (ovl_device *d, const ovl_hashed *v, uint64_t *sums, void *s), real(d)->hash(d, v, sums, s))
WRAP(accumulator_finish, WORK,
     (ovl_device *d, const ovl_operands *o, int n, ovl_accumulator *t, double *r, void *s),
     real(d)->accumulator_finish(d, o, n, t, r, s))
WRAP(test_residual, WORK, (ovl_device *d, void *k, ovl_control *c, int at, int n, void *s),
     codegen(d)->test_residual(d, k, c, at, n, s))
WRAP(target, RESOURCE, (const ovl_device *d, char *name), codegen(d)->target(d, name))
WRAP(launch, WORK, (ovl_device *d, void *p, const ovl_sweep *w, void *s),
     codegen(d)->launch(d, p, w, s))
WRAP(open_link, WORK, (ovl_transport *t), link_of(t)->open(t))
WRAP(start, WORK, (ovl_transport *t, ovl_exchange *x, void *s), link_of(t)->start(t, x, s))
WRAP(finish, WORK, (ovl_transport *t, ovl_exchange *x, void *s), link_of(t)->finish(t, x, s))
WRAP(combine, WORK, (ovl_transport *t, const ovl_mailbox *m, void *v, int n, ovl_combination how, void *s),
     link_of(t)->combine(t, m, v, n, how, s))
WRAP_END(stream_destroy, STREAMS, real(d)->stream_destroy)
WRAP_END(event_destroy, EVENTS, real(d)->event_destroy)
WRAP_END(graph_destroy, GRAPHS, real(d)->graph_destroy)
WRAP_END(unload, PROGRAMS, codegen(d)->unload)
/* clang-format on */

static void release(ovl_device *d, ovl_memory *memory) {
    hold(ARRAYS, -1);
    real(d)->release(d, memory);
}

static ovl_status made(ovl_status status, holding what, void *const *handle) {
    hold(what, *handle != NULL);
    return status;
}

static ovl_status stream_create(ovl_device *d, bool urgent, void **stream) {
    return fails(RESOURCE, __func__)
               ? injected(OVL_ERR_DEVICE)
               : made(real(d)->stream_create(d, urgent, stream), STREAMS, stream);
}

static ovl_status event_create(ovl_device *d, void **event) {
    static uintptr_t last;
    static int alike;
    alike = (uintptr_t)event - last == sizeof *event ? alike + 1 : 0;
    last = (uintptr_t)event;
    return alike < LIKE_EVENTS && fails(RESOURCE, __func__)
               ? injected(OVL_ERR_DEVICE)
               : made(real(d)->event_create(d, event), EVENTS, event);
}

static ovl_status event_query(ovl_device *d, void *event, bool *done) {
    if (poll_fails(WORK, __func__))
        return injected(OVL_ERR_DEVICE);
    OVL_TRY(real(d)->event_query(d, event, done));
    *done &= !seems_busy();
    return OVL_OK;
}

static ovl_status check(ovl_transport *t) {
    return poll_fails(WORK, __func__) ? injected(OVL_ERR_TRANSPORT) : link_of(t)->check(t);
}

static ovl_status capture_begin(ovl_device *d, void *stream) {
    if (fails(WORK, __func__))
        return injected(OVL_ERR_DEVICE);
    is_capturing = true;
    return real(d)->capture_begin(d, stream);
}

/* Even one that fails ends the capture. */
static ovl_status capture_end(ovl_device *d, void *stream, void **graph) {
    is_capturing = false;
    OVL_TRY(made(real(d)->capture_end(d, stream, graph), GRAPHS, graph));
    return fails(WORK, __func__) ? injected(OVL_ERR_DEVICE) : OVL_OK;
}

static ovl_status compile(const ovl_device *d, const ovl_rule *rule, double timeout,
                          ovl_program *program) {
    is_compiling = true;
    ovl_status status = fails(RESOURCE, __func__) ? injected(OVL_ERR_COMPILE)
                                                  : codegen(d)->compile(d, rule, timeout, program);
    is_compiling = false;
    return status;
}

static ovl_status load(ovl_device *d, const ovl_rule *rule, const ovl_sweep_config *config,
                       const ovl_program *programs, void **kernels, ovl_fit *fit) {
    return fails(RESOURCE, __func__)
               ? injected(OVL_ERR_DEVICE)
               : made(codegen(d)->load(d, rule, config, programs, kernels, fit), PROGRAMS, kernels);
}

#define SWAP(table, name) ((table)->name = (table)->name ? (name) : NULL)

static void copy_codegen(ovl_codegen *ours, const ovl_codegen *theirs) {
    *ours = *theirs;
    SWAP(ours, target);
    SWAP(ours, compile);
    SWAP(ours, load);
    SWAP(ours, unload);
    SWAP(ours, launch);
    SWAP(ours, test_residual);
}

static void copy_device(ovl_device_ops *ours, const ovl_device_ops *theirs) {
    *ours = *theirs;
    ours->open = open_device;
    SWAP(ours, free_bytes);
    SWAP(ours, allocate);
    SWAP(ours, release);
    SWAP(ours, synchronise);
    SWAP(ours, stream_create);
    SWAP(ours, stream_destroy);
    SWAP(ours, stream_wait);
    SWAP(ours, stream_captured);
    SWAP(ours, event_create);
    SWAP(ours, event_destroy);
    SWAP(ours, event_record);
    SWAP(ours, event_query);
    SWAP(ours, capture_begin);
    SWAP(ours, capture_end);
    SWAP(ours, graph_launch);
    SWAP(ours, graph_destroy);
    SWAP(ours, trail);
    SWAP(ours, copy);
    SWAP(ours, put);
    SWAP(ours, count);
    SWAP(ours, move);
    SWAP(ours, accumulate);
    SWAP(ours, accumulator_finish);
    SWAP(ours, hash);
}

static void copy_transport(ovl_transport_ops *ours, const ovl_transport_ops *theirs) {
    *ours = *theirs;
    ours->open = open_link;
    SWAP(ours, start);
    SWAP(ours, finish);
    SWAP(ours, combine);
    SWAP(ours, check);
}

void copy_tables(void) {
    copy_device(&__wrap_ovl_cpu_device, &__real_ovl_cpu_device);
    copy_codegen(&__wrap_ovl_cpu_codegen, &__real_ovl_cpu_codegen);
    copy_device(&__wrap_ovl_cuda_device, &__real_ovl_cuda_device);
    copy_codegen(&__wrap_ovl_cuda_codegen, &__real_ovl_cuda_codegen);
    copy_transport(&__wrap_ovl_mpi_transport, &__real_ovl_mpi_transport);
    copy_transport(&__wrap_ovl_nccl_transport, &__real_ovl_nccl_transport);
    copy_transport(&__wrap_ovl_peer_transport, &__real_ovl_peer_transport);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
