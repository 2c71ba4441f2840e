#include "comm/binding.h"

#include "core/settings.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ovl_seat ovl_binding_seat(const ovl_group *node) {
    static const char *const launchers[][2] = {
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    };
    for (int i = 0; i < OVL_COUNT(launchers); i++) {
        int64_t rank = -1, ranks = 0;
        if (!ovl_setting_number(launchers[i][0], 0, &rank) &&
            !ovl_setting_number(launchers[i][1], 1, &ranks) && rank >= 0 && ranks > node->size)
            return (ovl_seat){(int)rank, (int)ranks};
    }
    return (ovl_seat){node->rank, node->size};
}

int ovl_binding_gpu(int node_rank, int visible) {
    return node_rank % visible;
}

static bool are_one_gpu(const ovl_gpu_identity *a, const ovl_gpu_identity *b) {
    return memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
}

bool ovl_binding_is_leftover(const ovl_gpu_identity *gpus, int ranks, int rank) {
    bool shared = false;
    for (int r = 0; r < ranks; r++) {
        if (gpus[r].origin == OVL_GPU_CHOSEN)
            return false;
        shared |= r != rank && are_one_gpu(&gpus[r], &gpus[rank]);
    }
    return shared && gpus[rank].origin == OVL_GPU_FIRST;
}

int ovl_binding_distinct(const ovl_gpu_identity *gpus, int ranks) {
    int distinct = 0;
    for (int i = 0; i < ranks; i++) {
        int first = 0;
        while (!are_one_gpu(&gpus[first], &gpus[i]))
            first++;
        distinct += first == i;
    }
    return distinct;
}

bool ovl_binding_shared(const ovl_gpu_identity *gpus, int ranks) {
    for (int i = 0; i < ranks; i++)
        for (int j = 0; j < i; j++)
            if (strcmp(gpus[i].bus, gpus[j].bus) == 0)
                return true;
    return false;
}

double ovl_binding_cores(const cpu_set_t *masks, int ranks, int rank) {
    double share = 1e-6; /* so that thirds add up to a whole core */
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &masks[rank]))
            continue;
        int users = 0;
        for (int r = 0; r < ranks; r++)
            users += CPU_ISSET(core, &masks[r]) != 0;
        share += 1.0 / users;
    }
    return share;
}

/* A container may see every core of its host and be allowed the time of a few. */
static double quota_in_cores(void) {
    char line[64] = "", *rest;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = 0;
        fclose(file);
    }
    long quota = strtol(line, &rest, 10), period = strtol(rest, NULL, 10);
    return quota > 0 && period > 0 ? (double)quota / (double)period : INFINITY;
}

cpu_set_t ovl_binding_thread_mask(void) {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        CPU_ZERO(&mask);
    return mask;
}

static bool threads_are_spread(void) {
    omp_proc_bind_t policy = omp_get_proc_bind();
    return policy == omp_proc_bind_true || policy == omp_proc_bind_close ||
           policy == omp_proc_bind_spread;
}

cpu_set_t ovl_binding_mask(void) {
    cpu_set_t mask = ovl_binding_thread_mask();
    for (int place = 0; threads_are_spread() && place < omp_get_num_places(); place++) {
        int cores[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, cores);
        for (int i = 0; i < count; i++)
            CPU_SET(cores[i], &mask);
    }
    return mask;
}

cpu_set_t ovl_binding_unpin(void) {
    cpu_set_t all = ovl_binding_mask(), pinned = ovl_binding_thread_mask();
    ovl_binding_pin(&all);
    return pinned;
}

void ovl_binding_pin(const cpu_set_t *mask) {
    if (threads_are_spread())
        sched_setaffinity(0, sizeof *mask, mask);
}

void ovl_binding_spell(const cpu_set_t *mask, char *text, size_t room) {
    *text = 0;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        bool follows = core > 0 && CPU_ISSET(core - 1, mask);
        bool leads = core + 1 < CPU_SETSIZE && CPU_ISSET(core + 1, mask);
        size_t used = strlen(text);
        if (CPU_ISSET(core, mask) && !(follows && leads))
            snprintf(text + used, room - used, "%s%d", follows ? "-" : used ? "," : "", core);
    }
}

ovl_status ovl_binding_share(const ovl_group *node, const cpu_set_t *mine, double *cores) {
    cpu_set_t *masks = calloc(node->size, sizeof *masks);
    ovl_status status = ovl_group_agree(node, OVL_ALLOCATED(masks));
    if (!status)
        status = ovl_group_gather(node, mine, sizeof *mine, masks);
    if (!status) {
        /* Ranks outside the communicator are taken to run on the same cores. */
        double all = ovl_binding_cores(masks, node->size, node->rank) * node->size;
        *cores = fmin(all, quota_in_cores()) / ovl_binding_seat(node).ranks;
    }
    free(masks);
    return status;
}
