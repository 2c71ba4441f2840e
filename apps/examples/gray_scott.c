/* Two chemicals react and diffuse on a periodic plane, and spots or stripes grow from a seed: the
 * Gray-Scott model as a rule, which the library compiles for the GPU or the CPU. */
#include <inttypes.h>
#include <overlap_io.h>
#include <stdio.h>
#include <stdlib.h>

static const char rule[] = OVL_RULE(
    real a = u(0, 0), b = v(0, 0), reaction = a * b * b;
    real spread_a = u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * a;
    real spread_b = v(-1, 0) + v(1, 0) + v(0, -1) + v(0, 1) - 4 * b;
    u_next = a + 0.16 * spread_a - reaction + feed * (1 - a);
    v_next = b + 0.08 * spread_b + reaction - (feed + kill) * b;);

static double seed(const int64_t cell[OVL_AXES], int component, void *outside_and_inside) {
    return ((const double *)outside_and_inside)[cell[0] < 12 && cell[1] < 8];
}

static double number(const char *name, const char *text, double least, double most, bool whole) {
    char *end;
    double n = strtod(text, &end);
    if (end == text || *end || !(n >= least && n <= most) || (whole && n != (double)(int64_t)n))
        ovl_must(ovl_error_set(OVL_ERR_ARGUMENT, "%s must be a %snumber from %g to %g, not '%s'",
                               name, whole ? "whole " : "", least, most, text));
    return n;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc != 5 && argc != 6)
        ovl_must(ovl_error_set(OVL_ERR_ARGUMENT,
                               "usage: gray-scott SIZE STEPS FEED KILL [V.npy|V.png]"));
    int64_t size = (int64_t)number("SIZE", argv[1], 16, 1e6, true);
    int64_t steps = (int64_t)number("STEPS", argv[2], 0, 1e15, true);
    double feed = number("FEED", argv[3], 0, 0.1, false),
           kill = number("KILL", argv[4], 0, 0.1, false);
    const char *output = argv[5];

    ovl_context *context;
    ovl_context_info job = OVL_INIT(ovl_context_info);
    ovl_grid *grid;
    ovl_field *u, *v;
    ovl_must(ovl_context_create(NULL, &context));
    ovl_must(ovl_context_describe(context, &job));
    ovl_must(
        ovl_grid_create(context, OVL_GRID(.periodic = {true, true}, .cells = {size, size}), &grid));
    ovl_must(ovl_field_create(grid, OVL_FIELD(.type = OVL_F64), &u));
    ovl_must(ovl_field_create(grid, OVL_FIELD(.type = OVL_F64), &v));
    ovl_must(ovl_field_fill(u, seed, (double[]){1, 0.5}));
    ovl_must(ovl_field_fill(v, seed, (double[]){0, 0.25}));
    if (output)
        ovl_must(ovl_file_check_save(v, output, NULL));

    ovl_stencil *stencil;
    uint64_t checksum;
    ovl_must(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule), &stencil));
    ovl_must(ovl_stencil_evolve(stencil, "u", u));
    ovl_must(ovl_stencil_evolve(stencil, "v", v));
    ovl_must(ovl_stencil_parameter(stencil, "feed", OVL_F64, feed));
    ovl_must(ovl_stencil_parameter(stencil, "kill", OVL_F64, kill));
    ovl_must(ovl_stencil_plan(stencil));
    ovl_must(ovl_stencil_run(stencil, OVL_RUN(.steps = steps), NULL));
    ovl_must(ovl_field_checksum(v, NULL, &checksum));
    if (output)
        ovl_must(ovl_file_save(v, output, NULL));
    if (job.rank == 0)
        printf("device   %s\nchecksum %016" PRIx64 "\n", ovl_device_name(job.device), checksum);

    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_field_destroy(v);
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    MPI_Finalize();
}
