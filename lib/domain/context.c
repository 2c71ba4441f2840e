#include "domain/context.h"

#include "core/sized.h"

#include <stdlib.h>

enum { STAGING_BYTES = 4 << 20 };

static ovl_status equip(ovl_context *context) {
    ovl_device *device = &context->device;
    OVL_TRY(device->ops->stream_create(device, false, &context->bulk));
    OVL_TRY(device->ops->stream_create(device, true, &context->edge));
    OVL_TRY(device->ops->event_create(device, &context->event));
    return ovl_memory_allocate(device, OVL_ON_HOST, STAGING_BYTES, &context->staging);
}

static ovl_status set_up(ovl_context *context, ovl_context_config *config) {
    const ovl_group *world = &context->world;
    OVL_TRY(ovl_context_choose(context, config));
    if (context->check)
        OVL_TRY(ovl_order_open(&context->order, world));
    OVL_TRY(ovl_group_agree(world, equip(context)));
    context->connected = world->size > 1 || context->loopback;
    if (!context->connected)
        return OVL_OK;
    return ovl_group_agree(world, context->transport.ops->open(&context->transport));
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
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    MPI_Comm comm = config.comm ? config.comm : MPI_COMM_WORLD;
    OVL_TRY(check_mpi(comm));

    ovl_group world = {0}, node = {0};
    ovl_status status = ovl_group_open(comm, &world, &node);
    ovl_context *made = calloc(1, sizeof *made);
    if (!status)
        status = ovl_group_agree(&world, OVL_ALLOCATED(made));
    if (status) {
        free(made);
        ovl_group_close(&node);
        ovl_group_close(&world);
        return status;
    }
    *made = (ovl_context){.references = 1, .world = world, .node = node};
    status = set_up(made, &config);
    if (status)
        ovl_context_destroy(made);
    else
        *context = made;
    return status;
}

ovl_status ovl_context_describe(const ovl_context *context, ovl_context_info *info) {
    OVL_NOT_NULL(context);
    ovl_context_info ours = {
        .comm = context->world.comm,
        .rank = context->world.rank,
        .ranks = context->world.size,
        .gpus = context->gpus,
        .threads = context->device.threads,
        .device = context->device.ops->kind,
        .transport = context->transport.ops->kind,
        .loopback = context->loopback,
        .check = context->check,
        .gpu_aware = context->transport.ops->kind == OVL_TRANSPORT_MPI &&
                     context->transport.place == OVL_ON_DEVICE,
        .model = context->device.model,
        .delay = context->delay,
    };
    return ovl_sized_export(info, &ours, sizeof ours);
}

ovl_status ovl_context_idle(const ovl_context *context) {
    OVL_REQUIRE(!context->busy,
                "a callback may only describe the objects of the context that called it");
    return OVL_OK;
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
    if (!context || --context->references)
        return;
    ovl_device *device = &context->device;
    if (context->connected)
        context->transport.ops->close(&context->transport);
    ovl_memory_release(device, &context->staging);
    if (context->event)
        device->ops->event_destroy(device, context->event);
    if (context->edge)
        device->ops->stream_destroy(device, context->edge);
    if (context->bulk)
        device->ops->stream_destroy(device, context->bulk);
    if (device->ops)
        device->ops->close(device);
    ovl_order_close(&context->order);
    ovl_group_close(&context->node);
    ovl_group_close(&context->world);
    free(context);
}
