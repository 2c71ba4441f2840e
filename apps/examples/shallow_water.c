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

enum { H, U, V, FIELDS }; /* the depth in cells, and the velocities on their x and y faces */
typedef struct {
    ovl_field_info now[FIELDS], next[FIELDS];
    bool gpu, flowing; /* a step first accelerates the water, and then lets it flow */
} model;

#define AT(f, x, y)                                                                                \
    (*(double *)((char *)(f).data + ((x) - (f).stored.lo[0]) * (f).stride[0] +                     \
                 ((y) - (f).stored.lo[1]) * (f).stride[1]))
#define NOW(f, dx, dy) AT(m->now[f], x + (dx), y + (dy))
#define NEXT(f, dx, dy) AT(m->next[f], x + (dx), y + (dy))

/* The next velocity on a face whose normal is (i, j). `along` is the one parallel to the face. */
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
    /* The boxes span the faces of both axes: one row more than U has, and one column more than V.
     */
    if (y < m->now[U].tile.hi[1])
        accelerate(m, U, V, 1, 0, x, y);
    if (x < m->now[V].tile.hi[0])
        accelerate(m, V, U, 0, 1, x, y);
}

#ifdef __CUDACC__
static __global__ void update_box(model m, ovl_box box) {
    int64_t x = box.lo[0] + blockIdx.x * 32 + threadIdx.x,
            y = box.lo[1] + blockIdx.y * 8 + threadIdx.y;
    if (x < box.hi[0] && y < box.hi[1])
        update(&m, x, y);
}
#endif

static int launch(const ovl_box *box, void *stream, void *user) {
    const model *m = (const model *)user;
#ifdef __CUDACC__
    if (m->gpu) {
        dim3 blocks((box->hi[0] - box->lo[0] + 31) / 32, (box->hi[1] - box->lo[1] + 7) / 8);
        update_box<<<blocks, dim3(32, 8), 0, (cudaStream_t)stream>>>(*m, *box);
        return cudaGetLastError();
    }
#endif
    (void)stream;
    for (int64_t y = box->lo[1]; y < box->hi[1]; y++)
        for (int64_t x = box->lo[0]; x < box->hi[0]; x++)
            update(m, x, y);
    return 0;
}

static double hump(const int64_t cell[OVL_AXES], int component, void *user) {
    const int64_t *size = (const int64_t *)user;
    double x = ((double)cell[0] + 0.5) / (double)size[0] - 0.4,
           y = ((double)cell[1] + 0.5) / (double)size[1] - 0.3;
    double rise = 1 - 25 * (x * x + y * y);
    (void)component;
    return rise > 0 ? 1 + 0.5 * rise * rise : 1;
}

static void must(ovl_status status) {
    if (status) {
        fprintf(stderr, "shallow-water: %s\n", ovl_error_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static int64_t whole(const char *name, const char *text, int least, int most) {
    char *end;
    int64_t n = strtoll(text, &end, 10);
    if (end == text || *end || n < least || n > most)
        must(ovl_error_set(OVL_ERR_ARGUMENT, "%s must be a whole number from %d to %d, not '%s'",
                           name, least, most, text));
    return n;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc != 4)
        must(ovl_error_set(OVL_ERR_ARGUMENT, "usage: shallow-water NX NY STEPS"));
    int64_t size[] = {whole("NX", argv[1], 2, 500000), whole("NY", argv[2], 2, 500000)};
    int64_t steps = whole("STEPS", argv[3], 0, INT32_MAX);

    ovl_context *context;
    ovl_context_info job = OVL_INIT(ovl_context_info);
    ovl_grid *grid;
    must(ovl_context_create(OVL_CONTEXT(.device = DEVICES), &context));
    must(ovl_context_describe(context, &job));
    must(ovl_grid_create(context, OVL_GRID(.cells = {size[0], size[1]}), &grid));

    const int centring[] = {OVL_CELL, OVL_X_FACE, OVL_Y_FACE};
    const double odd = -1;
    ovl_field *now[FIELDS], *next[FIELDS];
    model m = {.gpu = job.device == OVL_DEVICE_GPU};
    for (int f = 0; f < FIELDS; f++) {
        must(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1), .centring = centring[f]),
                              &now[f]));
        must(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1), .centring = centring[f]),
                              &next[f]));
        must(ovl_field_set_walls(now[f], OVL_EVERY_SIDE, OVL_WALL_MIRROR, NULL));
        m.now[f].size = m.next[f].size = sizeof(ovl_field_info);
        must(ovl_field_describe(now[f], &m.now[f]));
        must(ovl_field_describe(next[f], &m.next[f]));
    }
    must(ovl_field_set_walls(now[U], OVL_X_SIDES, OVL_WALL_MIRROR, &odd));
    must(ovl_field_set_walls(now[V], OVL_Y_SIDES, OVL_WALL_MIRROR, &odd));
    must(ovl_field_fill(now[H], hump, size));

    ovl_halo *halo;
    ovl_reduction *sum;
    ovl_quantity depths = {.operation = OVL_SUM, .fields = {now[H]}};
    double before, after;
#ifdef __CUDACC__
    cudaFuncAttributes unused; /* load the kernel now, as doing so may wait for an exchange */
    if (m.gpu && cudaFuncGetAttributes(&unused, update_box))
        must(ovl_error_set(OVL_ERR_DEVICE, "%s", cudaGetErrorString(cudaGetLastError())));
#endif
    must(ovl_halo_create(OVL_HALO(.fields = now, .count = FIELDS), &halo));
    must(ovl_reduction_create(OVL_REDUCTION(.quantities = &depths, .count = 1), &sum));
    must(ovl_reduction_run(sum, &before, NULL));
    for (int64_t step = 0; step < steps; step++) {
        m.flowing = false;
        must(ovl_halo_overlap(halo,
                              OVL_KERNEL(.launch = launch, .user = &m, .reach = OVL_ALL_SIDES(1),
                                         .centring = OVL_X_FACE | OVL_Y_FACE),
                              NULL));
        m.flowing = true;
        if (launch(&m.now[H].tile, NULL, &m))
            must(ovl_error_set(OVL_ERR_DEVICE, "the kernel did not start"));
        for (int f = 0; f < FIELDS; f++) {
            void *old = m.now[f].data;
            must(ovl_field_rebind(now[f], m.now[f].data = m.next[f].data));
            must(ovl_field_rebind(next[f], m.next[f].data = old));
        }
    }
    uint64_t checksum;
    must(ovl_reduction_run(sum, &after, NULL));
    must(ovl_field_checksum(now[H], NULL, &checksum));
    if (job.rank == 0)
        printf("device   %s\nmass     %.17g\ngained   %.3g\nchecksum %016" PRIx64 "\n",
               ovl_device_name(job.device), after, after - before, checksum);

    ovl_reduction_destroy(sum);
    ovl_halo_destroy(halo);
    for (int f = 0; f < FIELDS; f++) {
        ovl_field_destroy(now[f]);
        ovl_field_destroy(next[f]);
    }
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    MPI_Finalize();
}
