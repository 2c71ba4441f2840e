/* Sod's shock tube, along the grid's longer side: Euler's equations with Rusanov's flux. The
 * fastest signal sets each step's length, without a trip to the host. */
#include <inttypes.h>
#include <overlap_io.h>
#include <stdio.h>
#include <stdlib.h>

/* The components of q are the density, the momenta along x and y, and the energy. */
/* clang-format off */
static const char gas[] = OVL_RULE(
    static real pressure(real density, real mx, real my, real energy) {
        return 0.4 * (energy - 0.5 * (mx * mx + my * my) / density);
    }
    static real signal_speed(real density, real mx, real my, real energy) {
        real sound = sqrt(1.4 * pressure(density, mx, my, energy) / density);
        return fmax(fabs(mx), fabs(my)) / density + sound;
    }
    static real time_step(real h, real fastest, real left) {
        return fmin(0.4 * h / fastest, left);
    });

static const char primitives[] = OVL_RULE(
    real density = q[0](0, 0), here = pressure(density, q[1](0, 0), q[2](0, 0), q[3](0, 0));
    v_next[0] = q[1](0, 0) / density;
    v_next[1] = q[2](0, 0) / density;
    p_next = here;
    c_next = sqrt(1.4 * here / density););

/* Through the cell's low face on one axis. The cell beyond that face is at (dx, dy). */
#define FLUX(f, axis, dx, dy) OVL_RULE({                                                           \
    real low = v[axis](dx, dy), high = v[axis](0, 0);                                              \
    real speed = fmax(fabs(low) + c(dx, dy), fabs(high) + c(0, 0));                                \
    real push = p(dx, dy) + p(0, 0), work = p(dx, dy) * low + p(0, 0) * high;                      \
    for (int k = 0; k < 4; k++) {                                                                  \
        real carried = q[k](dx, dy) * (low + speed) + q[k](0, 0) * (high - speed);                 \
        real forced = k == 3 ? work : k == (axis) + 1 ? push : 0;                                  \
        f##_next[k] = 0.5 * (carried + forced);                                                    \
    }                                                                                              \
})

static const char fluxes[] = FLUX(fx, 0, -1, 0) FLUX(fy, 1, 0, -1);

static const char update[] = OVL_RULE(
    real ratio = time_step(h, fastest, end - now) / h;
    for (int k = 0; k < 4; k++)
        q_next[k] = q[k](0, 0) - ratio * (fx[k](1, 0) - fx[k](0, 0) + fy[k](0, 1) - fy[k](0, 0)););

/* One cell of t keeps the time, and the total `now` shows it to all others. */
static const char tick[] = OVL_RULE(t_next = now + time_step(h, fastest, end - now););
/* clang-format on */

enum { BATCH = 50 }; /* steps between two looks at the time; those past the end change nothing */

static ovl_stencil *plan(ovl_grid *grid, ovl_field *q, ovl_field *t, double h, double end) {
    const char *speed = "signal_speed(q[0](0, 0), q[1](0, 0), q[2](0, 0), q[3](0, 0))";
    const ovl_box first_cell = {.hi = {1, 1, 1}};
    ovl_stencil *s;
    ovl_must(ovl_stencil_create(grid, OVL_STENCIL(.prelude = gas), &s));
    ovl_must(ovl_stencil_stage(s, OVL_STAGE(.rule = primitives)));
    ovl_must(ovl_stencil_stage(s, OVL_STAGE(.rule = fluxes)));
    ovl_must(ovl_stencil_stage(s, OVL_STAGE(.rule = update)));
    ovl_must(ovl_stencil_stage(s, OVL_STAGE(.rule = tick, .boxes = &first_cell, .count = 1)));
    ovl_must(ovl_stencil_evolve(s, "q", q));
    ovl_must(ovl_stencil_evolve(s, "t", t));
    ovl_must(ovl_stencil_temporary(s, "v", OVL_FIELD(.components = 2)));
    ovl_must(ovl_stencil_temporary(s, "p", OVL_FIELD(.components = 1)));
    ovl_must(ovl_stencil_temporary(s, "c", OVL_FIELD(.components = 1)));
    ovl_must(ovl_stencil_temporary(s, "fx", OVL_FIELD(.centring = OVL_X_FACE, .components = 4)));
    ovl_must(ovl_stencil_temporary(s, "fy", OVL_FIELD(.centring = OVL_Y_FACE, .components = 4)));
    ovl_must(ovl_field_set_walls(q, OVL_EVERY_SIDE, OVL_WALL_COPY, NULL)); /* the gas may leave */
    ovl_must(ovl_stencil_set_walls(s, "v", OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    ovl_must(ovl_stencil_set_walls(s, "p", OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    ovl_must(ovl_stencil_set_walls(s, "c", OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    ovl_must(ovl_stencil_total(s, "fastest", OVL_TOTAL(.operation = OVL_MAX, .expression = speed)));
    ovl_must(ovl_stencil_total(
        s, "now", OVL_TOTAL(.operation = OVL_MAX, .expression = "t(0, 0)", .records = BATCH)));
    ovl_must(ovl_stencil_parameter(s, "h", OVL_F64, h));
    ovl_must(ovl_stencil_parameter(s, "end", OVL_F64, end));
    ovl_must(ovl_stencil_plan(s));
    return s;
}

/* Returns the number of steps that it took. */
static int64_t run_until(ovl_stencil *stencil, double end) {
    for (int64_t steps = 0, records;; steps += BATCH) {
        double times[BATCH];
        ovl_must(ovl_stencil_run(stencil, OVL_RUN(.steps = BATCH), NULL));
        ovl_must(ovl_stencil_gather_total(stencil, "now", times, &records));
        for (int i = 0; i < records; i++)
            if (!(times[i] < end))
                return steps + i + 1;
    }
}

static double at_rest(const int64_t cell[OVL_AXES], int component, void *user) {
    static const double dense[] = {1, 0, 0, 2.5}, thin[] = {0.125, 0, 0, 0.25};
    const int64_t *size = user;
    int axis = size[1] > size[0];
    return (2 * cell[axis] < size[axis] ? dense : thin)[component];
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
    if (argc != 5)
        ovl_must(ovl_error_set(OVL_ERR_ARGUMENT, "usage: euler NX NY TIME Q.npy"));
    int64_t size[] = {(int64_t)number("NX", argv[1], 2, 1e6, true),
                      (int64_t)number("NY", argv[2], 2, 1e6, true)};
    double end = number("TIME", argv[3], 1e-6, 1000, false);
    double h = 1 / (double)size[size[1] > size[0]];

    ovl_context *context;
    ovl_context_info job = OVL_INIT(ovl_context_info);
    ovl_grid *grid;
    ovl_field *q, *t;
    ovl_must(ovl_context_create(NULL, &context));
    ovl_must(ovl_context_describe(context, &job));
    ovl_must(ovl_grid_create(context, OVL_GRID(.cells = {size[0], size[1]}), &grid));
    ovl_must(ovl_field_create(grid, OVL_FIELD(.components = 4, .planar = true), &q));
    ovl_must(ovl_field_create(grid, OVL_FIELD(.type = OVL_F64), &t));
    ovl_must(ovl_field_fill(q, at_rest, size));
    ovl_must(ovl_file_check_save(q, argv[4], NULL));

    ovl_stencil *stencil = plan(grid, q, t, h, end);
    int64_t steps = run_until(stencil, end);
    ovl_must(ovl_file_save(q, argv[4], NULL));
    if (job.rank == 0)
        printf("device %s\nsteps  %" PRId64 "\n", ovl_device_name(job.device), steps);

    ovl_stencil_destroy(stencil);
    ovl_field_destroy(q);
    ovl_field_destroy(t);
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    MPI_Finalize();
}
