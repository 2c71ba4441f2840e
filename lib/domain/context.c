#include "domain/context.h"

#include "core/settings.h"
#include "core/sized.h"

#include <stdlib.h>

enum { STAGING_BYTES = 4 << 20, MOST_THREADS = 4096 };

static ovl_status read_settings(ovl_context_config *config) {
    int device = config->device, transport = config->transport;
    OVL_TRY(ovl_setting_choice("OVERLAP_DEVICE", ovl_device_name, "device", &device));
    OVL_TRY(ovl_setting_choice("OVERLAP_TRANSPORT", ovl_transport_name, "transport", &transport));
    config->device = device;
    config->transport = transport;
    if (!config->loopback)
        OVL_TRY(ovl_setting_switch("OVERLAP_LOOPBACK", &config->loopback));
    if (!config->check)
        OVL_TRY(ovl_setting_switch("OVERLAP_CHECK", &config->check));
    OVL_TRY(ovl_setting_tristate("OVERLAP_GPU_AWARE_MPI", "gpu_aware", &config->gpu_aware));
    if (!config->threads)
        OVL_TRY(ovl_setting_number("OVERLAP_THREADS", 1, &config->threads));
    OVL_REQUIRE(config->threads >= 0 && config->threads <= MOST_THREADS,
                "`threads` or OVERLAP_THREADS must be between 1 and %d", MOST_THREADS);
    if (transport == OVL_TRANSPORT_NCCL && device == OVL_DEVICE_CPU)
        return OVL_FAIL(
            OVL_ERR_UNAVAILABLE,
            "the nccl transport needs the gpu device; use the mpi transport on the CPU");
    return OVL_OK;
}

/* Leaves the context without a device if the choice is open and no rank has a GPU. Where only some
 * have one, the job was placed wrongly, and running it on the CPU would waste the allocation. */
static ovl_status try_gpu(ovl_context *context, const ovl_context_config *config) {
    ovl_device *device = &context->device;
    device->ops = &ovl_cuda_device;
    ovl_status status = device->ops->open(device, ovl_binding_seat(&context->node));
    int any = status != OVL_ERR_UNAVAILABLE;
    OVL_TRY(ovl_group_reduce(&context->world, &any, 1, MPI_INT, MPI_MAX));
    if (any || config->device == OVL_DEVICE_GPU)
        return ovl_group_agree(&context->world, status);
    if (config->transport == OVL_TRANSPORT_NCCL)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE, "the nccl transport needs GPUs, but %s",
                        ovl_error_message());
    device->ops->close(device);
    *device = (ovl_device){0};
    return OVL_OK;
}

static ovl_status open_cpu(ovl_context *context, const ovl_context_config *config) {
    ovl_device *device = &context->device;
    ovl_status status = ovl_binding_threads(&context->node, &device->threads);
    const char *cap = ovl_setting_text("OMP_NUM_THREADS");
    if (cap && strtol(cap, NULL, 10) > 0)
        device->threads = (int)ovl_min(device->threads, strtol(cap, NULL, 10));
    if (config->threads)
        device->threads = (int)config->threads;
    device->ops = &ovl_cpu_device;
    if (!status)
        status = device->ops->open(device, ovl_binding_seat(&context->node));
    return ovl_group_agree(&context->world, status);
}

static ovl_status count_gpus(ovl_context *context, bool *shared) {
    const ovl_group *node = &context->node;
    ovl_gpu_identity *all = calloc(node->size, sizeof *all);
    ovl_status status = ovl_group_agree(&context->world, OVL_ALLOCATED(all));
    if (!status)
        status = ovl_group_gather(node, &context->device.identity, sizeof *all, all);
    int counts[2] = {0};
    if (!status && node->rank == 0) {
        counts[0] = ovl_binding_distinct(all, node->size);
        counts[1] = ovl_binding_shared(all, node->size);
    }
    free(all);
    OVL_TRY(status);
    OVL_TRY(ovl_group_reduce(&context->world, counts, 2, MPI_INT, MPI_SUM));
    context->gpus = counts[0];
    *shared = counts[1];
    return OVL_OK;
}

static ovl_status choose_transport(ovl_context *context, ovl_transport_kind wanted) {
    context->transport =
        (ovl_transport){&ovl_mpi_transport, &context->world, &context->device, OVL_ON_HOST};
    if (context->device.ops->kind == OVL_DEVICE_CPU)
        return OVL_OK;
    bool shared;
    OVL_TRY(count_gpus(context, &shared));
    if (wanted == OVL_TRANSPORT_MPI || (wanted == OVL_TRANSPORT_AUTO && shared))
        return OVL_OK;
    ovl_status status =
        ovl_group_agree(&context->world, ovl_nccl_transport.probe(&context->device, shared));
    if (!status) {
        context->transport.ops = &ovl_nccl_transport;
        context->transport.place = OVL_ON_DEVICE;
    }
    return wanted == OVL_TRANSPORT_AUTO ? OVL_OK : status;
}

/* Asking for a GPU-aware MPI says nothing against a transport or device that needs none. */
static ovl_status choose_mpi_memory(ovl_context *context, ovl_switch wanted) {
    if (context->device.ops->kind == OVL_DEVICE_CPU || context->transport.place == OVL_ON_DEVICE ||
        wanted == OVL_SWITCH_OFF)
        return OVL_OK;
    int aware = ovl_mpi_knows_gpus();
    OVL_TRY(ovl_group_reduce(&context->world, &aware, 1, MPI_INT, MPI_MIN));
    if (!aware && wanted == OVL_SWITCH_ON)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "`gpu_aware` or OVERLAP_GPU_AWARE_MPI asks for GPU-aware MPI, but this MPI "
                        "says that it takes no device memory; switch that on in the MPI, or leave "
                        "the setting out");
    context->gpu_aware = aware;
    context->transport.place = aware ? OVL_ON_DEVICE : OVL_ON_HOST;
    return OVL_OK;
}

static ovl_status equip(ovl_context *context) {
    ovl_device *device = &context->device;
    OVL_TRY(device->ops->stream_create(device, false, &context->bulk));
    OVL_TRY(device->ops->stream_create(device, true, &context->edge));
    OVL_TRY(device->ops->event_create(device, &context->event));
    return ovl_memory_allocate(device, OVL_ON_HOST, STAGING_BYTES, &context->staging);
}

static ovl_status set_up(ovl_context *context, ovl_context_config *config) {
    const ovl_group *world = &context->world;
    OVL_TRY(ovl_group_agree(world, read_settings(config)));
    ovl_fact facts[] = {{"the device", config->device},
                        {"the transport", config->transport},
                        {"loop-back", config->loopback},
                        {"the checking mode", config->check},
                        {"GPU-aware MPI", config->gpu_aware}};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    context->loopback = config->loopback;
    context->check = config->check;
    if (context->check)
        OVL_TRY(ovl_order_open(&context->order, world));

    if (config->device != OVL_DEVICE_CPU)
        OVL_TRY(try_gpu(context, config));
    if (!context->device.ops)
        OVL_TRY(open_cpu(context, config));
    OVL_TRY(choose_transport(context, config->transport));
    OVL_TRY(choose_mpi_memory(context, config->gpu_aware));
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
        .gpu_aware = context->gpu_aware,
        .model = context->device.model,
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
