#include "field/context.h"

#include "core/sized.h"
#include "field/teardown.h"

#include <stdio.h>
#include <stdlib.h>

enum { STAGING_BYTES = 4 << 20 };

static ovl_status equip(ovl_context *context, bool timed) {
    ovl_device *device = &context->device;
    OVL_TRY(device->ops->stream_create(device, false, &context->bulk));
    OVL_TRY(device->ops->stream_create(device, true, &context->edge));
    OVL_TRY(device->ops->event_create(device, &context->event));
    if (timed)
        OVL_TRY(ovl_timers_open(context));
    return ovl_memory_allocate(device, OVL_ON_HOST, STAGING_BYTES, &context->staging);
}

static ovl_status set_up(ovl_context *context, ovl_context_config *config) {
    const ovl_group *world = &context->world;
    OVL_TRY(ovl_context_choose(context, config));
    if (context->check)
        OVL_TRY(ovl_order_open(&context->order, world));
    bool reports;
    OVL_TRY(ovl_report_is_asked(context, &reports));
    bool timed = config->timers ? config->timers == OVL_SWITCH_ON : reports;
    OVL_TRY(ovl_group_agree(world, equip(context, timed)));
    context->connected = world->size > 1 || context->loopback || context->simulation.ranks > 1;
    if (context->connected)
        OVL_TRY(ovl_group_agree(world, context->transport.ops->open(&context->transport)));
    if (reports)
        OVL_TRY(ovl_report_open(context));
    if (world->size == 1 || !(reports || context->transport.ops->ends_together))
        return OVL_OK;
    return ovl_group_copy(OVL_WAITER(context), world->comm, &context->closing);
}

/* The watch comes first, as even the first collective call may wait in vain. */
static ovl_status meet(ovl_context *context, MPI_Comm comm, ovl_context_config *config,
                       bool allocated) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    ovl_status chosen = ovl_context_choose_timeout(config);
    ovl_status opened = ovl_watch_open(&context->watch, config, rank);
    OVL_TRY(ovl_group_copy(OVL_WAITER(context), comm, &context->world));
    ovl_status status = opened ? opened : chosen;
    OVL_TRY(ovl_group_agree(&context->world, status ? status : OVL_ALLOCATED(allocated)));
    return ovl_group_node(&context->world, &context->node);
}

static void close_device(ovl_context *context) {
    ovl_device *device = &context->device;
    ovl_memory_release(device, &context->staging);
    ovl_memory_release(device, &context->idle_reducer.results);
    ovl_memory_release(device, &context->timers.clock);
    if (context->event)
        device->ops->event_destroy(device, context->event);
    if (context->edge)
        device->ops->stream_destroy(device, context->edge);
    if (context->bulk)
        device->ops->stream_destroy(device, context->bulk);
    if (device->ops)
        device->ops->close(device);
}

/* False if a thread or a request that was given up may still use the context. After a failure
 * the communicators stay, or MPI would give their unpaired messages to a later one. */
static bool close_all(ovl_context *context) {
    if (context->staging.data)
        ovl_teardown_settle(context);
    if (context->connected && context->transport.ops->leave)
        context->transport.ops->leave(&context->transport);
    ovl_teardown_meet(context);
    ovl_report_close(context);
    if (context->connected)
        context->transport.ops->close(&context->transport);
    ovl_transport_release(&context->transport, &context->idle_reducer.accumulator);
    ovl_mailbox_close(&context->transport, &context->idle_reducer.mailbox);
    ovl_transport_free_buffers(&context->transport);
    if (!context->device.abandoned)
        close_device(context);
    ovl_watch_close(&context->watch);
    if (context->device.abandoned || context->order.unfinished)
        return false;
    ovl_order_close(&context->order);
    if (!context->watch.expired)
        ovl_group_close(&context->node);
    if (!ovl_context_has_failed(context))
        ovl_group_close(&context->world);
    return true;
}

static ovl_status check_mpi(MPI_Comm comm) {
    int started, ended, between_groups;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    OVL_REQUIRE(started && !ended, "MPI is not running; call MPI_Init before ovl_context_create");
    OVL_REQUIRE(comm != MPI_COMM_NULL, "`comm` is MPI_COMM_NULL");
    OVL_TRY(OVL_MPI(MPI_Comm_test_inter, comm, &between_groups));
    OVL_REQUIRE(!between_groups, "`comm` is an intercommunicator");
    return OVL_OK;
}

ovl_status ovl_context_create(const ovl_context_config *given, ovl_context **context) {
    OVL_NOT_NULL(context);
    *context = NULL;
    ovl_context_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given ? given : OVL_CONTEXT()));
    MPI_Comm comm = config.comm ? config.comm : MPI_COMM_WORLD;
    OVL_TRY(check_mpi(comm));

    ovl_context stand_in = {0}; /* to tell the other ranks that there is no memory */
    ovl_context *made = calloc(1, sizeof *made);
    ovl_status status = meet(made ? made : &stand_in, comm, &config, made);
    if (!made) {
        close_all(&stand_in);
        return status;
    }
    made->references = 1;
    if (!status)
        status = set_up(made, &config);
    if (!status) {
        *context = made;
        return OVL_OK;
    }
    char cause[OVL_MESSAGE_BYTES]; /* closing a transport that has failed may fail too */
    snprintf(cause, sizeof cause, "%s", ovl_error_message());
    ovl_context_destroy(made);
    return OVL_FAIL(status, "%s", cause);
}

ovl_status ovl_context_describe(const ovl_context *context, ovl_context_info *info) {
    OVL_NOT_NULL(context);
    const ovl_placement *place = &context->place;
    bool gpu = context->device.ops->kind == OVL_DEVICE_GPU;
    ovl_context_info ours = {
        .comm = context->world.comm,
        .rank = context->world.rank,
        .ranks = context->world.size,
        .gpus = place->gpus,
        .threads = context->device.threads,
        .device = context->device.ops->kind,
        .transport = context->transport.ops->kind,
        .loopback = context->loopback,
        .check = context->check,
        .gpu_aware = context->transport.ops->kind == OVL_TRANSPORT_MPI &&
                     context->transport.place == OVL_ON_DEVICE,
        .timers = context->timers.clock.data,
        .delay = context->simulation.delay,
        .bandwidth = context->simulation.bandwidth,
        .timeout = context->watch.timeout,
        .simulate = context->simulation.ranks,
        .nodes = place->nodes,
        .shared_gpus = place->shared_gpus,
        .shared_cores = place->shared_cores,
        .host = place->host,
        .cores = place->cores,
        .model = context->device.model,
        .gpu_id = gpu ? place->gpu_id : NULL,
        .gpu_bus = gpu ? context->device.identity.bus : NULL,
    };
    return ovl_sized_export(info, &ours, sizeof ours);
}

bool ovl_context_has_failed(const ovl_context *context) {
    return context->watch.expired || context->transport.failure;
}

ovl_status ovl_context_idle(const ovl_context *context) {
    OVL_REQUIRE(!context->busy,
                "a callback may only describe the objects of the context that called it");
    return ovl_watch_status(&context->watch);
}

void ovl_callback_begin(ovl_context *context) {
    context->device.ops->enter(&context->device);
    context->busy = true;
    context->errors = ovl_error_count();
}

ovl_status ovl_callback_end(ovl_context *context, const char *name, int result) {
    bool explained = ovl_error_count() != context->errors;
    context->busy = false;
    if (!result)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_CALLBACK, "your `%s` function returned %d%s%s", name, result,
                    explained ? ": " : "", explained ? ovl_error_message() : "");
}

ovl_status ovl_context_agree(ovl_context *context, ovl_status status) {
    OVL_NOT_NULL(context);
    return ovl_group_agree(&context->world, status);
}

void ovl_context_destroy(ovl_context *context) {
    if (context && !--context->references && close_all(context))
        free(context);
}
