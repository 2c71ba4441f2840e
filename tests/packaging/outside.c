/* A user's program, in what C, C++ and CUDA have in common. It uses each config macro and both
 * libraries. It moves a field one row up with its own kernel, and one column along with a rule. */
#include <overlap_io.h>
#include <stdio.h>
#include <stdlib.h>

enum { NX = 7, NY = 6 };

static void require(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void must(ovl_status status) {
    require(!status, ovl_error_message());
}

static double start(const int64_t cell[OVL_AXES], int component, void *user) {
    (void)component, (void)user;
    return (double)(cell[0] % NX + cell[1] % NY * NX);
}

static double *cell_of(const ovl_field_info *field, int64_t x, int64_t y) {
    char *row = (char *)field->data + (y - field->stored.lo[1]) * field->stride[1];
    return (double *)row + (x - field->stored.lo[0]);
}

typedef struct {
    ovl_field_info from, to;
    bool on_gpu;
} arrays;

#ifdef __CUDACC__
static __global__ void copy(const double *from, double *to) {
    to[threadIdx.x] = from[threadIdx.x];
}
#endif

static int move_up(const ovl_box *box, void *stream, void *user) {
    const arrays *a = (const arrays *)user;
    int width = (int)(box->hi[0] - box->lo[0]), failed = 0;
    for (int64_t y = box->lo[1]; y < box->hi[1]; y++) {
        const double *from = cell_of(&a->from, box->lo[0], y + 1);
        double *to = cell_of(&a->to, box->lo[0], y);
        for (int x = 0; x < width && !a->on_gpu; x++)
            to[x] = from[x];
#ifdef __CUDACC__
        if (a->on_gpu) {
            copy<<<1, width, 0, (cudaStream_t)stream>>>(from, to);
            failed |= cudaGetLastError();
        }
#endif
    }
    (void)stream;
    return failed;
}

static void move_by_kernel(ovl_field *from, ovl_field *to, bool on_gpu) {
    arrays a = {OVL_INIT(ovl_field_info), OVL_INIT(ovl_field_info), on_gpu};
    ovl_halo *halo;
    must(ovl_field_describe(from, &a.from));
    must(ovl_field_describe(to, &a.to));
    must(ovl_halo_create(OVL_HALO(.fields = &from, .count = 1), &halo));
    must(ovl_halo_overlap(halo, OVL_KERNEL(.launch = move_up, .user = &a), NULL));
    must(ovl_context_wait(a.to.context, NULL));
    ovl_halo_destroy(halo);
}

static void move_by_rule(ovl_grid *grid, ovl_field *field) {
    const char *rule = OVL_RULE(u_next = u(1, 0););
    ovl_stencil *stencil;
    must(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1)), &stencil));
    must(ovl_stencil_evolve(stencil, "u", field));
    must(ovl_stencil_plan(stencil));
    must(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    ovl_stencil_destroy(stencil);
}

static double sum_of(ovl_field *field) {
    ovl_quantity total = {OVL_SUM, {field, NULL, NULL}, 0, 0, 0, 0, NULL};
    ovl_reduction *reduction;
    double sum;
    must(ovl_reduction_create(OVL_REDUCTION(.quantities = &total, .count = 1), &reduction));
    must(ovl_reduction_run(reduction, &sum, NULL));
    ovl_reduction_destroy(reduction);
    return sum;
}

int main(int argc, char **argv) {
    ovl_context *context;
    ovl_context_info job = OVL_INIT(ovl_context_info);
    ovl_grid *grid;
    ovl_field *u, *v;
    MPI_Init(&argc, &argv);
    must(ovl_context_create(OVL_CONTEXT(), &context));
    must(ovl_context_describe(context, &job));
    must(ovl_grid_create(context, OVL_GRID(.periodic = {true, true}, .cells = {NX, NY}), &grid));
    must(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &u));
    must(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &v));
    must(ovl_field_fill(u, start, NULL));

    move_by_kernel(u, v, job.device == OVL_DEVICE_GPU);
    move_by_rule(grid, v);
    must(ovl_file_save(v, "moved.npy", NULL));
    must(ovl_file_load(u, "moved.npy"));

    double all[NY][NX], sum = 0;
    must(ovl_field_gather(u, NULL, 0, all));
    for (int y = 0; y < NY; y++)
        for (int x = 0; x < NX; x++) {
            int64_t source[OVL_AXES] = {x + 1, y + 1, 0};
            require(job.rank != 0 || all[y][x] == start(source, 0, NULL), "a cell is wrong");
            sum += start(source, 0, NULL);
        }
    require(sum_of(u) == sum, "the sum is wrong");
    if (job.rank == 0)
        printf("%s on %d ranks, %s\n", ovl_version(), job.ranks, ovl_device_name(job.device));

    ovl_field_destroy(v);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
