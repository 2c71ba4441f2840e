#include "facts.h"

#include <stdlib.h>
#include <string.h>

const route routes[ROUTES] = {
    [CPU_MPI] = {OVL_DEVICE_CPU, OVL_TRANSPORT_MPI, false, "cpu, mpi"},
    [GPU_MPI] = {OVL_DEVICE_GPU, OVL_TRANSPORT_MPI, false, "gpu, mpi"},
    [GPU_NCCL] = {OVL_DEVICE_GPU, OVL_TRANSPORT_NCCL, false, "gpu, nccl"},
    [GPU_AWARE_MPI] = {OVL_DEVICE_GPU, OVL_TRANSPORT_MPI, true, "gpu, GPU-aware mpi"},
    [GPU_PEER] = {OVL_DEVICE_GPU, OVL_TRANSPORT_PEER, false, "gpu, peer"},
};

const char *outcome_name(outcome o) {
    static const char *const names[] = {"untried", "unfinished",  "ok",
                                        "failed",  "unavailable", "skipped"};
    return names[o];
}

static int by_host_and_gpu(const void *a, const void *b) {
    const place *p = ((const host *)a)->first, *q = ((const host *)b)->first;
    int order = strcmp(p->host, q->host);
    return order ? order : strcmp(p->gpu_bus, q->gpu_bus);
}

/* Each rank starts as a host of its own. GPUs count by their bus, as NCCL counts them. */
bool census_count_hosts(census *c, int ranks) {
    c->hosts = calloc(ranks, sizeof *c->hosts);
    if (!c->hosts)
        return false;
    for (int r = 0; r < ranks; r++)
        c->hosts[r].first = &c->places[r];
    qsort(c->hosts, ranks, sizeof *c->hosts, by_host_and_gpu);
    const char *bus = "";
    for (int r = 0; r < ranks; r++) {
        const place *p = c->hosts[r].first;
        if (!r || strcmp(p->host, c->hosts[c->host_count - 1].first->host) != 0) {
            c->hosts[c->host_count++] = (host){p};
            bus = "";
        }
        host *h = &c->hosts[c->host_count - 1];
        h->first = p < h->first ? p : h->first;
        h->ranks++;
        h->gpus += strcmp(p->gpu_bus, bus) != 0;
        bus = p->gpu_bus;
    }
    return true;
}

void census_free(census *c) {
    free(c->places);
    free(c->hosts);
}

int census_gpus(const census *c) {
    int gpus = 0;
    for (int h = 0; h < c->host_count; h++)
        gpus += c->hosts[h].gpus;
    return gpus;
}
