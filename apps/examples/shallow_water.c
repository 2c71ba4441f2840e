/* A hump of water collapses in a closed basin: the shallow-water equations on an Arakawa C grid,
 * with upwind differences. A C compiler builds it for CPUs, and `nvcc -x cu` for GPUs as well.
 * With -ffp-contract=off and --fmad=false, all devices and numbers of ranks give the same bits. */
#include <inttypes.h>
#include <overlap.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __CUDACC__
#define SHARED static __host__ __device__
#define DEVICES OVL_DEVICE_AUTO
#else
#define SHARED static
#define DEVICES OVL_DEVICE_CPU
#endif

#define GRAVITY 9.81
#define DT 0.1 /* seconds; a cell is a metre wide */

enum { H, U, V, FIELDS }; /* the depth of each cell, and the velocities on its x and y faces */
typedef struct {
    ovl_field_info now[FIELDS], next[FIELDS];
    bool gpu, flowing; /* a step first accelerates the water, and then lets it flow */
} model;

#define NOW(f, dx, dy) OVL_AT(double, m->now[f], x + (dx), y + (dy), 0)
#define NEXT(f, dx, dy) OVL_AT(double, m->next[f], x + (dx), y + (dy), 0)

/* Advances the velocity f on a face whose normal is (i, j). `along` is the other velocity. */
SHARED void accelerate(const model *m, int f, int along, int i, int j, int64_t x, int64_t y) {
    double a = NOW(f, 0, 0);
    double b =
        (NOW(along, 0, 0) + NOW(along, j, i) + NOW(along, -i, -j) + NOW(along, j - i, i - j)) / 4;
    double carried = a * (a > 0 ? a - NOW(f, -i, -j) : NOW(f, i, j) - a) +
                     b * (b > 0 ? a - NOW(f, -j, -i) : NOW(f, j, i) - a);
    NEXT(f, 0, 0) = a - DT * (carried + GRAVITY * (NOW(H, 0, 0) - NOW(H, -i, -j)));
}

/* What leaves a cell through its two faces of that normal, at their next velocities. */
SHARED double outflow(const model *m, int f, int i, int j, int64_t x, int64_t y) {
    double lo = NEXT(f, 0, 0), hi = NEXT(f, i, j), h = NOW(H, 0, 0);
    return hi * (hi > 0 ? h : NOW(H, i, j)) - lo * (lo > 0 ? NOW(H, -i, -j) : h);
}

SHARED void update(const model *m, int64_t x, int64_t y) {
    if (m->flowing) {
        NEXT(H, 0, 0) = NOW(H, 0, 0) - DT * (outflow(m, U, 1, 0, x, y) + outflow(m, V, 0, 1, x, y));
        return;
    }
    /* The boxes span both kinds of face: a row more than U has, and a column more than V. */
    if (y < m->now[U].tile.hi[1])
        accelerate(m, U, V, 1, 0, x, y);
    if (x < m->now[V].tile.hi[0])
        accelerate(m, V, U, 0, 1, x, y);
}

#ifdef __CUDACC__
static __global__ void update_box(model m, ovl_box box) {
    int64_t x = box.lo[0] + blockIdx.x * 32 + threadIdx.x;
    int64_t y = box.lo[1] + blockIdx.y * 8 + threadIdx.y;
    if (x < box.hi[0] && y < box.hi[1])
        update(&m, x, y);
}

static void cuda_must(cudaError_t error) {
    if (error)
        ovl_must(ovl_error_set(OVL_ERR_DEVICE, "%s", cudaGetErrorString(error)));
}
#endif

static int launch(const ovl_box *box, void *stream, void *user) {
    const model *m = (const model *)user;
#ifdef __CUDACC__
    if (m->gpu) {
        dim3 blocks((box->hi[0] - box->lo[0] + 31) / 32, (box->hi[1] - box->lo[1] + 7) / 8);
        update_box<<<blocks, dim3(32, 8), 0, (cudaStream_t)stream>>>(*m, *box);
        cuda_must(cudaGetLastError());
        return 0;
    }
#endif
    for (int64_t y = box->lo[1]; y < box->hi[1]; y++)
        for (int64_t x = box->lo[0]; x < box->hi[0]; x++)
            update(m, x, y);
    return 0;
}

static void step(ovl_halo *halo, ovl_field *now[FIELDS], ovl_field *next[FIELDS], bool gpu) {
    model m;
    m.gpu = gpu;
    m.flowing = false;
    for (int f = 0; f < FIELDS; f++) {
        m.now[f].size = m.next[f].size = sizeof(ovl_field_info);
        ovl_must(ovl_field_describe(now[f], &m.now[f]));
        ovl_must(ovl_field_describe(next[f], &m.next[f]));
    }
    ovl_must(ovl_halo_overlap(halo,
                              OVL_KERNEL(.launch = launch, .user = &m, .reach = OVL_ALL_SIDES(1),
                                         .centring = OVL_X_FACE | OVL_Y_FACE),
                              NULL));
    m.flowing = true; /* no exchange: both ranks at a seam have computed the velocities on it */
    launch(&m.now[H].tile, NULL, &m);
    for (int f = 0; f < FIELDS; f++)
        ovl_must(ovl_field_swap(now[f], next[f]));
}

/* Walls mirror each field, and reverse the velocity through them, so that it stays 0 there. */
static void create_fields(ovl_grid *grid, ovl_field *fields[FIELDS]) {
    const int centring[FIELDS] = {OVL_CELL, OVL_X_FACE, OVL_Y_FACE};
    const double reversed = -1;
    for (int f = 0; f < FIELDS; f++) {
        ovl_must(ovl_field_create(
            grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1), .centring = centring[f]), &fields[f]));
        ovl_must(ovl_field_set_walls(fields[f], OVL_EVERY_SIDE, OVL_WALL_MIRROR, NULL));
    }
    ovl_must(ovl_field_set_walls(fields[U], OVL_X_SIDES, OVL_WALL_MIRROR, &reversed));
    ovl_must(ovl_field_set_walls(fields[V], OVL_Y_SIDES, OVL_WALL_MIRROR, &reversed));
}

static double hump(const int64_t cell[OVL_AXES], int component, void *user) {
    const int64_t *size = (const int64_t *)user;
    double x = ((double)cell[0] + 0.5) / (double)size[0] - 0.4;
    double y = ((double)cell[1] + 0.5) / (double)size[1] - 0.3;
    double rise = 1 - 25 * (x * x + y * y);
    return rise > 0 ? 1 + 0.5 * rise * rise : 1;
}

static int64_t whole(const char *name, const char *text, int least, int most) {
    char *end;
    int64_t n = strtoll(text, &end, 10);
    if (end == text || *end || n < least || n > most)
        ovl_must(ovl_error_set(OVL_ERR_ARGUMENT,
                               "%s must be a whole number from %d to %d, not '%s'", name, least,
                               most, text));
    return n;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc != 4)
        ovl_must(ovl_error_set(OVL_ERR_ARGUMENT, "usage: shallow-water NX NY STEPS"));
    int64_t size[] = {whole("NX", argv[1], 2, 500000), whole("NY", argv[2], 2, 500000)};
    int64_t steps = whole("STEPS", argv[3], 0, INT32_MAX);

    ovl_context *context;
    ovl_context_info job = OVL_INIT(ovl_context_info);
    ovl_grid *grid;
    ovl_field *now[FIELDS], *next[FIELDS];
    ovl_halo *halo;
    ovl_must(ovl_context_create(OVL_CONTEXT(.device = DEVICES), &context));
    ovl_must(ovl_context_describe(context, &job));
    ovl_must(ovl_grid_create(context, OVL_GRID(.cells = {size[0], size[1]}), &grid));
    create_fields(grid, now);
    create_fields(grid, next);
    ovl_must(ovl_field_fill(now[H], hump, size));
    ovl_must(ovl_halo_create(OVL_HALO(.fields = now, .count = FIELDS), &halo));
#ifdef __CUDACC__
    cudaFuncAttributes unused; /* loads the kernel now: later, that could wait for an exchange */
    if (job.device == OVL_DEVICE_GPU)
        cuda_must(cudaFuncGetAttributes(&unused, update_box));
#endif

    double before, after;
    uint64_t checksum;
    ovl_must(ovl_field_reduce(now[H], OVL_SUM, &before));
    for (int64_t t = 0; t < steps; t++)
        step(halo, now, next, job.device == OVL_DEVICE_GPU);
    ovl_must(ovl_field_reduce(now[H], OVL_SUM, &after));
    ovl_must(ovl_field_checksum(now[H], NULL, &checksum));
    if (job.rank == 0)
        printf("device   %s\nmass     %.17g\ngained   %.3g\nchecksum %016" PRIx64 "\n",
               ovl_device_name(job.device), after, after - before, checksum);

    ovl_halo_destroy(halo);
    for (int f = 0; f < FIELDS; f++) {
        ovl_field_destroy(now[f]);
        ovl_field_destroy(next[f]);
    }
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    MPI_Finalize();
}
