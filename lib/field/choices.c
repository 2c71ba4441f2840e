/* Settles a context's device and transport, from its config, the variables and what is there. */
#include "core/settings.h"
#include "field/context.h"

#include <stdlib.h>

enum { MOST_THREADS = 4096, USUAL_TIMEOUT = 600 };

ovl_status ovl_context_choose_timeout(ovl_context_config *config) {
    double given = config->timeout;
    config->timeout = given > 0 ? given : USUAL_TIMEOUT;
    OVL_REQUIRE(given >= 0, "`timeout` is negative or not a number; INFINITY means no limit");
    if (given == 0)
        OVL_TRY(ovl_setting_seconds("OVERLAP_TIMEOUT", &config->timeout));
    if (config->timeout == 0)
        config->timeout = INFINITY;
    return OVL_OK;
}

static ovl_status read_settings(ovl_context *context, ovl_context_config *config) {
    int device = config->device, transport = config->transport;
    OVL_TRY(ovl_setting_choice("OVERLAP_DEVICE", ovl_device_name, "device", &device));
    OVL_TRY(ovl_setting_choice("OVERLAP_TRANSPORT", ovl_transport_name, "transport", &transport));
    config->device = device;
    config->transport = transport;
    if (!config->loopback)
        OVL_TRY(ovl_setting_switch("OVERLAP_LOOPBACK", &config->loopback));
    if (!config->check)
        OVL_TRY(ovl_setting_switch("OVERLAP_CHECK", &config->check));
    OVL_TRY(ovl_setting_tristate("OVERLAP_GPU_AWARE", "gpu_aware", &config->gpu_aware));
    if (!config->threads)
        OVL_TRY(ovl_setting_number("OVERLAP_THREADS", 1, &config->threads));
    OVL_REQUIRE(config->threads >= 0 && config->threads <= MOST_THREADS,
                "`threads` or OVERLAP_THREADS must be between 1 and %d", MOST_THREADS);
    OVL_TRY(ovl_setting_tristate("OVERLAP_TIMERS", "timers", &config->timers));
    OVL_TRY(ovl_simulation_choose(config, context->world.size, &context->simulation));
    return OVL_OK;
}

static void close_device(ovl_device *device) {
    device->ops->close(device);
    *device = (ovl_device){0};
}

/* The driver starts threads of its own. */
static ovl_status open_gpu(ovl_device *device, ovl_seat seat) {
    device->ops = &ovl_cuda_device;
    cpu_set_t pinned = ovl_binding_unpin();
    ovl_status status = device->ops->open(device, seat);
    ovl_binding_pin(&pinned);
    return status;
}

/* Ranks that only found the first GPU's context current move to GPUs of their own. */
static ovl_status spread_over_gpus(ovl_context *context, ovl_seat seat) {
    ovl_gpu_identity *gpus;
    ovl_status status = ovl_placement_gpus(context, &gpus);
    seat.decides = !status && ovl_binding_is_leftover(gpus, context->node.size, context->node.rank);
    free(gpus);
    if (seat.decides) {
        close_device(&context->device);
        status = open_gpu(&context->device, seat);
    }
    return ovl_group_agree(&context->world, status);
}

/* Leaves the context without a device if the choice is open and no rank has a GPU. Where only some
 * have one, the job was placed wrongly, and running it on the CPU would waste the allocation. */
static ovl_status try_gpu(ovl_context *context, const ovl_context_config *config) {
    ovl_seat seat = ovl_binding_seat(&context->node);
    ovl_status status = open_gpu(&context->device, seat);
    int any = status != OVL_ERR_UNAVAILABLE;
    OVL_TRY(ovl_group_reduce(&context->world, &any, 1, MPI_INT, MPI_MAX));
    if (any || config->device == OVL_DEVICE_GPU) {
        OVL_TRY(ovl_group_agree(&context->world, status));
        return spread_over_gpus(context, seat);
    }
    if (config->transport && config->transport != OVL_TRANSPORT_MPI)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE, "the %s transport needs GPUs, but %s",
                        ovl_transport_name(config->transport), ovl_error_message());
    close_device(&context->device);
    return OVL_OK;
}

static ovl_status open_cpu(ovl_context *context) {
    ovl_device *device = &context->device;
    device->ops = &ovl_cpu_device;
    return ovl_group_agree(&context->world,
                           device->ops->open(device, ovl_binding_seat(&context->node)));
}

static ovl_status choose_transport(ovl_context *context, ovl_transport_kind wanted) {
    ovl_transport *transport = &context->transport;
    *transport = (ovl_transport){&ovl_mpi_transport,
                                 &context->world,
                                 &context->device,
                                 OVL_ON_HOST,
                                 &context->watch,
                                 &context->node,
                                 context->place.nodes > 1 ||
                                     ovl_simulation_has_network(&context->simulation)};
    bool shared = context->place.shared_gpus, on_gpu = context->device.ops->map;
    if (wanted == OVL_TRANSPORT_MPI || (wanted == OVL_TRANSPORT_AUTO && (shared || !on_gpu)))
        return OVL_OK;
    if (!on_gpu)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the %s transport needs the gpu device; use the mpi transport on the CPU",
                        ovl_transport_name(wanted));
    const ovl_transport_ops *ops =
        wanted == OVL_TRANSPORT_PEER ? &ovl_peer_transport : &ovl_nccl_transport;
    ovl_status status = ovl_group_agree(&context->world, ops->probe(transport, shared));
    if (!status) {
        transport->ops = ops;
        transport->place = OVL_ON_DEVICE;
    }
    return wanted == OVL_TRANSPORT_AUTO ? OVL_OK : status;
}

bool ovl_context_sends_from_device(const ovl_context *context) {
    return context->transport.place == OVL_ON_DEVICE || context->device.ops->is_host;
}

bool ovl_context_sends_rows(const ovl_context *context) {
    const ovl_transport *transport = &context->transport;
    return ovl_context_sends_from_device(context) && !transport->peers &&
           !(transport->ops->on_stream && transport->networked);
}

/* Asking for a GPU-aware MPI says nothing against a transport or device that needs none. */
static ovl_status choose_mpi_memory(ovl_context *context, ovl_switch wanted) {
    if (ovl_context_sends_from_device(context) || wanted == OVL_SWITCH_OFF)
        return OVL_OK;
    int support = ovl_mpi_gpu_support();
    OVL_TRY(ovl_group_reduce(&context->world, &support, 1, MPI_INT, MPI_MIN));
    bool aware = support >= (wanted == OVL_SWITCH_ON ? OVL_GPUS_CLAIMED : OVL_GPUS_CERTAIN);
    if (!aware && wanted == OVL_SWITCH_ON)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "`gpu_aware` or OVERLAP_GPU_AWARE asks for GPU-aware MPI, but this MPI "
                        "says that it takes no device memory; switch that on in the MPI, or leave "
                        "the setting out");
    context->transport.place = aware ? OVL_ON_DEVICE : OVL_ON_HOST;
    return OVL_OK;
}

ovl_status ovl_context_choose(ovl_context *context, ovl_context_config *config) {
    const ovl_group *world = &context->world;
    OVL_TRY(ovl_group_agree(world, read_settings(context, config)));
    ovl_fact facts[] = {
        ovl_fact_word("the device", config->device, ovl_device_name(config->device)),
        ovl_fact_word("the transport", config->transport, ovl_transport_name(config->transport)),
        {"loop-back", config->loopback, OVL_AS_TRUTH},
        {"the checking mode", config->check, OVL_AS_TRUTH},
        ovl_fact_switch("GPU-aware MPI", config->gpu_aware),
        ovl_fact_switch("the timers", config->timers),
        ovl_fact_real("the delay", context->simulation.delay),
        ovl_fact_real("the bandwidth", context->simulation.bandwidth),
    };
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    context->loopback = config->loopback;
    context->check = config->check;

    if (config->device != OVL_DEVICE_CPU)
        OVL_TRY(try_gpu(context, config));
    if (!context->device.ops)
        OVL_TRY(open_cpu(context));
    OVL_TRY(ovl_placement_survey(context, (int)config->threads));
    OVL_TRY(choose_transport(context, config->transport));
    return choose_mpi_memory(context, config->gpu_aware);
}
