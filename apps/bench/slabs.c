#include "slabs.h"

enum { UPWARD, DOWNWARD, LINES = 4 };

bool slabs_have_seams(const slabs *s) {
    return s->peers.below != MPI_PROC_NULL || s->peers.above != MPI_PROC_NULL;
}

static bool uses_transport(const slabs *s) {
    return slabs_have_seams(s) && (s->bench->info.ranks > 1 || s->bench->info.loopback);
}

/* NCCL refuses ranks that share a GPU, which the peer transport takes. */
static bool uses_nccl(const bench *b) {
    return b->info.transport == OVL_TRANSPORT_NCCL ||
           (b->info.transport == OVL_TRANSPORT_PEER && !b->info.shared_gpus);
}

ovl_status slabs_open(slabs *s, bench *b, const ovl_grid *grid, size_t bytes) {
    ovl_grid_info info = OVL_INIT(ovl_grid_info);
    TRY(ovl_grid_describe(grid, &info));
    int rank = b->info.rank, ranks = b->info.ranks, cut = info.axes - 1;
    *s = (slabs){b,
                 {info.walls.lo[cut] ? MPI_PROC_NULL : (rank + ranks - 1) % ranks,
                  info.walls.hi[cut] ? MPI_PROC_NULL : (rank + 1) % ranks}};
    if (!uses_transport(s))
        return OVL_OK;
    if (uses_nccl(b))
        return b->nccl ? OVL_OK : nccl_open(b->context, &b->nccl);
    if (!b->device.ops->pin || b->info.gpu_aware)
        return OVL_OK;
    return ovl_context_agree(b->context, b->device.ops->pin(bytes * LINES, &s->staging));
}

void slabs_close(slabs *s) {
    if (s->staging)
        s->bench->device.ops->unpin(s->staging);
}

static ovl_status copy(const slabs *s, void *to, const void *from, size_t bytes, void *stream) {
    return s->bench->device.ops->copy(&s->bench->device, to, from, bytes, stream);
}

static ovl_status swap_locally(const slabs *s, const line_swap *rows, int count, void *stream) {
    for (const line_swap *r = rows; r < rows + count; r++) {
        TRY(copy(s, r->low_ghosts, r->high, r->bytes, stream));
        TRY(copy(s, r->high_ghosts, r->low, r->bytes, stream));
    }
    return OVL_OK;
}

static ovl_status swap_by_mpi(const slabs *s, const line_swap *rows, int count) {
    MPI_Request requests[LINES * MOST_FIELDS], *next = requests;
    int below = s->peers.below, above = s->peers.above;
    for (const line_swap *r = rows; r < rows + count; r++) {
        int bytes = (int)r->bytes;
        MPI_Irecv(r->low_ghosts, bytes, MPI_BYTE, below, UPWARD, MPI_COMM_WORLD, next++);
        MPI_Irecv(r->high_ghosts, bytes, MPI_BYTE, above, DOWNWARD, MPI_COMM_WORLD, next++);
        MPI_Isend(r->high, bytes, MPI_BYTE, above, UPWARD, MPI_COMM_WORLD, next++);
        MPI_Isend(r->low, bytes, MPI_BYTE, below, DOWNWARD, MPI_COMM_WORLD, next++);
    }
    return ovl_context_wait_mpi(s->bench->context, requests, LINES * count,
                                "the baseline's exchange");
}

/* The wait also covers the last exchange's copies out of the staging memory. */
static ovl_status swap_staged(const slabs *s, const line_swap *rows, int count, void *stream) {
    line_swap staged[MOST_FIELDS] = {0};
    char *at = s->staging;
    for (int f = 0; f < count; at += LINES * rows[f++].bytes) {
        size_t bytes = rows[f].bytes;
        staged[f] = (line_swap){at, at + bytes, at + 2 * bytes, at + 3 * bytes, bytes};
        TRY(copy(s, staged[f].low, rows[f].low, bytes, stream));
        TRY(copy(s, staged[f].high, rows[f].high, bytes, stream));
    }
    TRY(ovl_context_wait(s->bench->context, stream));
    TRY(swap_by_mpi(s, staged, count));
    for (int f = 0; f < count; f++) {
        if (s->peers.below != MPI_PROC_NULL)
            TRY(copy(s, rows[f].low_ghosts, staged[f].low_ghosts, rows[f].bytes, stream));
        if (s->peers.above != MPI_PROC_NULL)
            TRY(copy(s, rows[f].high_ghosts, staged[f].high_ghosts, rows[f].bytes, stream));
    }
    return OVL_OK;
}

/* NCCL waits on the host for a peer to connect, or for room in the stream. */
static ovl_status swap_by_nccl(const slabs *s, const line_swap *rows, int count, void *stream) {
    const bench *b = s->bench;
    TRY(ovl_context_watch(b->context, "the baseline's exchange"));
    ovl_status status = nccl_swap(b->nccl, s->peers, rows, count, stream);
    ovl_status watched = ovl_context_watch(b->context, NULL);
    return status ? status : watched;
}

static ovl_status swap(const slabs *s, const line_swap *rows, int count, void *stream) {
    const bench *b = s->bench;
    if (uses_nccl(b))
        return swap_by_nccl(s, rows, count, stream);
    if (s->staging)
        return swap_staged(s, rows, count, stream);
    TRY(ovl_context_wait(b->context, stream));
    return swap_by_mpi(s, rows, count);
}

static double link_seconds(const slabs *s, const line_swap *rows, int count) {
    const ovl_context_info *link = &s->bench->info;
    int seams = (s->peers.below != MPI_PROC_NULL) + (s->peers.above != MPI_PROC_NULL);
    double bytes = (double)rows->bytes * count * seams;
    return link->delay + (link->bandwidth > 0 ? bytes / link->bandwidth : 0);
}

ovl_status slabs_exchange(const slabs *s, const line_swap *rows, int count, void *stream) {
    if (!uses_transport(s))
        return slabs_have_seams(s) ? swap_locally(s, rows, count, stream) : OVL_OK;
    double delay = link_seconds(s, rows, count);
    if (delay > 0)
        TRY(s->bench->device.ops->spin(delay, NULL, stream));
    return swap(s, rows, count, stream);
}
