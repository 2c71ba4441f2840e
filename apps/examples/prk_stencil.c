/* The Stencil of the Parallel Research Kernels, on GPUs or CPUs. `in` starts as x + y. A sweep adds
 * a star of differences of `in` to `out`, then adds 1 to `in`. After s sweeps, every cell of `out`
 * at least the radius from the edge holds 2s.
 *
 * A plane hides some faults of an exchange, so NOISE adds up to that much to each starting cell. */
#include "prk_stencil.h"
#ifdef HAVE_CONFIG_H
#include "config.h"
#endif

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int64_t radius, size, sweeps, noise;
    ovl_box active; /* the cells that the star updates */
} problem;

typedef struct {
    int (*add_star)(const ovl_box *box, void *stream, void *state);
    int (*add_one)(const ovl_box *box, void *stream, void *state);
} kernels;

static int cpu_add_star(const ovl_box *box, void *stream, void *state) {
    for (int64_t y = box->lo[1]; y < box->hi[1]; y++)
        for (int64_t x = box->lo[0]; x < box->hi[0]; x++)
            prk_add_star(state, x, y);
    return 0;
}

static int cpu_add_one(const ovl_box *box, void *stream, void *state) {
    for (int64_t y = box->lo[1]; y < box->hi[1]; y++)
        for (int64_t x = box->lo[0]; x < box->hi[0]; x++)
            prk_add_one(state, x, y);
    return 0;
}

static kernels load_kernels(ovl_device_kind device) {
#ifdef HAVE_CUDA
    if (device == OVL_DEVICE_GPU) {
        int error = prk_gpu_load();
        if (error)
            ovl_must(
                ovl_error_set(OVL_ERR_DEVICE, "loading the kernels gave CUDA error %d", error));
        return (kernels){prk_gpu_add_star, prk_gpu_add_one};
    }
#endif
    return (kernels){cpu_add_star, cpu_add_one};
}

static double noise_at(const problem *p, int64_t x, int64_t y) {
    return (double)(p->noise * ((x * x + 3 * y * y + 5 * x * y) % 127)) / 128;
}

static double start(const int64_t cell[OVL_AXES], int component, void *p) {
    return (double)(cell[0] + cell[1]) + noise_at(p, cell[0], cell[1]);
}

/* The star cancels a constant, so every sweep adds what the first one did. */
static double expected(const problem *p, int64_t x, int64_t y) {
    const ovl_box *active = &p->active;
    if (x < active->lo[0] || x >= active->hi[0] || y < active->lo[1] || y >= active->hi[1])
        return 0;
    double each = 2;
    for (int64_t k = 1; k <= p->radius; k++) {
        double along_x = noise_at(p, x + k, y) - noise_at(p, x - k, y);
        double along_y = noise_at(p, x, y + k) - noise_at(p, x, y - k);
        each += (along_x + along_y) / (double)(2 * k * p->radius);
    }
    return each * (double)p->sweeps;
}

static ovl_status verify(const problem *p, ovl_field *out, const ovl_box *tile) {
    int64_t width = tile->hi[0] - tile->lo[0], count = width * (tile->hi[1] - tile->lo[1]);
    double *values = malloc(count * sizeof *values);
    if (!values)
        return ovl_error_set(OVL_ERR_MEMORY, "no memory to verify %" PRId64 " cells", count);
    double tolerance = 1e-9 * (double)(p->sweeps * (1 + p->noise));
    ovl_status status = ovl_field_read(out, tile, values);
    for (int64_t i = 0; i < count && !status; i++) {
        int64_t x = tile->lo[0] + i % width, y = tile->lo[1] + i / width;
        if (!(fabs(values[i] - expected(p, x, y)) <= tolerance))
            status = ovl_error_set(OVL_ERR_CALLBACK,
                                   "cell (%" PRId64 ", %" PRId64 ") holds %.17g, not %.17g", x, y,
                                   values[i], expected(p, x, y));
    }
    free(values);
    return status;
}

static void report(const problem *p, const ovl_context_info *job, ovl_field *out, double seconds) {
    double sum, cells = pow((double)(p->size - 2 * p->radius), 2);
    uint64_t checksum;
    ovl_must(ovl_field_reduce(out, OVL_SUM, &sum));
    ovl_must(ovl_field_checksum(out, NULL, &checksum));
    if (job->rank == 0)
        printf("device    %s\ntransport %s\nranks     %d\nmean      %.17g\n"
               "checksum  %016" PRIx64 "\nsweep     %.3g s\nverified  every cell\n",
               ovl_device_name(job->device), ovl_transport_name(job->transport), job->ranks,
               sum / cells, checksum, seconds / (double)p->sweeps);
}

static void solve(ovl_context *context, problem *p) {
    ovl_context_info job = OVL_INIT(ovl_context_info);
    ovl_grid_info mine = OVL_INIT(ovl_grid_info);
    ovl_grid *grid;
    ovl_field *in, *out;
    ovl_halo *halo;
    int radius = (int)p->radius;
    ovl_must(ovl_context_describe(context, &job));
    ovl_must(ovl_grid_create(context, OVL_GRID(.cells = {p->size, p->size}), &grid));
    ovl_must(ovl_grid_describe(grid, &mine));
    ovl_must(
        ovl_field_create(grid, OVL_FIELD(.type = OVL_F64, .ghosts = OVL_ALL_SIDES(radius)), &in));
    ovl_must(ovl_field_create(grid, OVL_FIELD(.type = OVL_F64), &out));
    ovl_must(ovl_field_fill(in, start, p));
    ovl_halo_entry star = {in, OVL_ALL_SIDES(radius)};
    ovl_must(ovl_halo_create(OVL_HALO(.entries = &star, .count = 1), &halo));
    prk_state state = {OVL_INIT(ovl_field_info), OVL_INIT(ovl_field_info), radius};
    ovl_must(ovl_field_describe(in, &state.in));
    ovl_must(ovl_field_describe(out, &state.out));
    kernels run = load_kernels(job.device);

    double began = MPI_Wtime();
    for (int64_t sweep = 0; sweep < p->sweeps; sweep++) {
        ovl_must(ovl_halo_overlap(
            halo, OVL_KERNEL(.launch = run.add_star, .user = &state, .clip = &p->active), NULL));
        int error = run.add_one(&mine.tile, NULL, &state);
        if (error)
            ovl_must(ovl_error_set(OVL_ERR_DEVICE, "a launch gave CUDA error %d", error));
    }
    ovl_must(ovl_context_wait(context, NULL));
    double seconds = MPI_Wtime() - began;

    ovl_must(ovl_context_agree(context, verify(p, out, &mine.tile)));
    report(p, &job, out, seconds);
    ovl_halo_destroy(halo);
    ovl_field_destroy(out);
    ovl_field_destroy(in);
    ovl_grid_destroy(grid);
}

static bool read_problem(int argc, char **argv, problem *p) {
    int64_t *numbers[] = {&p->radius, &p->size, &p->sweeps, &p->noise};
    if (argc < 4 || argc > 5)
        return false;
    for (int i = 1; i < argc; i++) {
        char *end;
        int64_t number = *numbers[i - 1] = strtoll(argv[i], &end, 10);
        if (end == argv[i] || *end || number < 0 || number > 10000000)
            return false;
    }
    int64_t lo = p->radius, hi = p->size - p->radius;
    p->active = (ovl_box){{lo, lo, 0}, {hi, hi, 1}};
    return p->radius > 0 && lo < hi && p->sweeps > 0;
}

int main(int argc, char **argv) {
    problem p = {0};
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool usable = read_problem(argc, argv, &p);
    if (usable) {
        ovl_context *context;
        ovl_must(ovl_context_create(NULL, &context));
        solve(context, &p);
        ovl_context_destroy(context);
    } else if (rank == 0) {
        fputs("usage: prk-stencil RADIUS SIZE SWEEPS [NOISE]\n"
              "Whole numbers up to 10000000, with RADIUS > 0, SIZE > 2 RADIUS and SWEEPS > 0.\n",
              stderr);
    }
    MPI_Finalize();
    return usable ? 0 : 2;
}
