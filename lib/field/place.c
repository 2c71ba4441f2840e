#include "core/settings.h"
#include "field/context.h"

#include <stdio.h>
#include <stdlib.h>

enum { NODES, GPUS, SHARED_GPUS, SHARED_CORES, COUNTS };

/* Between nodes NCCL has a thread that spins, beside the rank's own. */
static int cores_needed(const ovl_context *context) {
    if (context->device.ops->is_host)
        return context->device.threads;
    return context->node.size < context->world.size ? 2 : 1;
}

/* Ranks that have cores enough still share one if OpenMP pins their first threads to it. */
static ovl_status count_threads(ovl_context *context, int wanted, int counts[COUNTS]) {
    ovl_device *device = &context->device;
    cpu_set_t all = ovl_binding_mask(), pinned = ovl_binding_thread_mask();
    double share = 1, own_share = 1;
    ovl_status status = ovl_binding_share(&context->node, &all, &share);
    if (!status)
        status = ovl_binding_share(&context->node, &pinned, &own_share);
    const char *cap = ovl_setting_text("OMP_NUM_THREADS");
    device->threads = share < 1 ? 1 : (int)share;
    if (cap && strtol(cap, NULL, 10) > 0)
        device->threads = (int)ovl_min(device->threads, strtol(cap, NULL, 10));
    if (wanted)
        device->threads = wanted;
    counts[SHARED_CORES] = share < cores_needed(context) || own_share < 1;
    return ovl_group_agree(&context->world, status);
}

ovl_status ovl_placement_gpus(ovl_context *context, ovl_gpu_identity **gpus) {
    *gpus = calloc(context->node.size, sizeof **gpus);
    OVL_TRY(ovl_group_agree(&context->world, OVL_ALLOCATED(*gpus)));
    return ovl_group_gather(&context->node, &context->device.identity, sizeof **gpus, *gpus);
}

static ovl_status count_gpus(ovl_context *context, int counts[COUNTS]) {
    const ovl_group *node = &context->node;
    ovl_gpu_identity *all;
    ovl_status status = ovl_placement_gpus(context, &all);
    if (!status && node->rank == 0) {
        counts[GPUS] = ovl_binding_distinct(all, node->size);
        counts[SHARED_GPUS] = ovl_binding_shared(all, node->size);
    }
    free(all);
    return status;
}

/* As nvidia-smi does. */
static void spell_gpu(const ovl_gpu_identity *gpu, char *text) {
    text += sprintf(text, "GPU");
    for (int i = 0; i < OVL_COUNT(gpu->uuid); i++) {
        bool dash = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        text += sprintf(text, "%s%02x", dash ? "-" : "", (unsigned char)gpu->uuid[i]);
    }
}

ovl_status ovl_placement_survey(ovl_context *context, int threads) {
    ovl_placement *place = &context->place;
    int counts[COUNTS] = {[NODES] = context->node.rank == 0}, length;
    MPI_Get_processor_name(place->host, &length);
    cpu_set_t cores = ovl_binding_mask();
    ovl_binding_spell(&cores, place->cores, sizeof place->cores);
    OVL_TRY(count_threads(context, threads, counts));
    if (context->device.ops->kind == OVL_DEVICE_GPU) {
        spell_gpu(&context->device.identity, place->gpu_id);
        OVL_TRY(count_gpus(context, counts));
    }
    OVL_TRY(ovl_group_reduce(&context->world, counts, COUNTS, MPI_INT, MPI_SUM));
    place->nodes = counts[NODES];
    place->gpus = counts[GPUS];
    place->shared_gpus = counts[SHARED_GPUS];
    place->shared_cores = counts[SHARED_CORES];
    return OVL_OK;
}
