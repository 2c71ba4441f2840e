/* overlap-lbm: the University of Bristol's D2Q9 lattice Boltzmann problem, and the same in D3Q19.
 */
#include "common/obstacles.h"
#include "common/rule.h"
#include "common/text.h"

#include <math.h>

enum { LINKS = 9, LINKS_3D = 19 };

/* The links are at rest, east, north, west, south, and then NE, NW, SW and SE. */
/* clang-format off */
#define PUSH OVL_RULE(                                                                             \
    real e = f[1](0, 0) + push1, ne = f[5](0, 0) + push2, se = f[8](0, 0) + push2;                 \
    real w = f[3](0, 0) - push1, nw = f[6](0, 0) - push2, sw = f[7](0, 0) - push2;                 \
    bool pushed = !solid(0, 0) & (f[0](0, 0) > 0) & (f[2](0, 0) > 0) & (f[4](0, 0) > 0) &          \
                  (e > 0) & (ne > 0) & (se > 0) & (w > 0) & (nw > 0) & (sw > 0);                   \
    f_next[1] = pushed ? e : f[1](0, 0);                                                           \
    f_next[3] = pushed ? w : f[3](0, 0);                                                           \
    f_next[5] = pushed ? ne : f[5](0, 0);                                                          \
    f_next[6] = pushed ? nw : f[6](0, 0);                                                          \
    f_next[7] = pushed ? sw : f[7](0, 0);                                                          \
    f_next[8] = pushed ? se : f[8](0, 0);)

/* The populations that have come `d` cells along their links, and their moments. Corrected by its
 * remainder, a product with the reciprocal has the bits of the quotient, and saves a division. */
#define MOMENTS(d) OVL_RULE(                                                                       \
    real f0 = f[0](0, 0), f1 = f[1](-(d), 0), f2 = f[2](0, -(d)), f3 = f[3](d, 0);                 \
    real f4 = f[4](0, d), f5 = f[5](-(d), -(d)), f6 = f[6](d, -(d)), f7 = f[7](d, d);              \
    real f8 = f[8](-(d), d);                                                                       \
    real rho = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8, inverse = 1.0 / rho;                    \
    real jx = (f1 + f5 + f8) - (f3 + f6 + f7), ux = jx * inverse;                                  \
    real jy = (f2 + f5 + f6) - (f4 + f7 + f8), uy = jy * inverse;                                  \
    ux = fma(fma(-rho, ux, jx), inverse, ux);                                                      \
    uy = fma(fma(-rho, uy, jy), inverse, uy);)

/* Link k and its opposite, with their weight and the velocity along k. */
#define PAIR(k, back, weight, velocity) OVL_RULE({                                                 \
    real along = (velocity), share = (weight) * rho, t = 4.5 * along;                              \
    real ahead = f##k + omega * (share * (still + along * (t + 3.0)) - f##k);                      \
    real behind = f##back + omega * (share * (still + along * (t - 3.0)) - f##back);               \
    f_next[k] = wall ? f##back : ahead;                                                            \
    f_next[back] = wall ? f##k : behind;})

#define STREAM_AND_COLLIDE MOMENTS(1) OVL_RULE(                                                    \
    bool wall = solid(0, 0);                                                                       \
    real still = 1.0 - 1.5 * (ux * ux + uy * uy), rest = f0 + omega * (w0 * rho * still - f0);     \
    f_next[0] = wall ? f0 : rest;)                                                                 \
    PAIR(1, 3, w1, ux) PAIR(2, 4, w1, uy) PAIR(5, 7, w2, ux + uy) PAIR(6, 8, w2, uy - ux)

#define SPEED MOMENTS(0) OVL_RULE(                                                                 \
    double length = sqrt((double)ux * ux + (double)uy * uy);                                       \
    speed_next = solid(0, 0) ? 0 : length;)

/* A volume has those links, and then +z and -z, and the diagonals of the xz and the yz planes. */
#define LINK(k, dx, dy, dz, d) OVL_RULE(real f##k = f[k](-(d) * (dx), -(d) * (dy), -(d) * (dz));)
#define MOMENTS_3D(d)                                                                              \
    LINK(0, 0, 0, 0, d)                                                                            \
    LINK(1, 1, 0, 0, d)  LINK(2, 0, 1, 0, d)   LINK(3, -1, 0, 0, d)   LINK(4, 0, -1, 0, d)         \
    LINK(5, 1, 1, 0, d)  LINK(6, -1, 1, 0, d)  LINK(7, -1, -1, 0, d)  LINK(8, 1, -1, 0, d)         \
    LINK(9, 0, 0, 1, d)  LINK(10, 0, 0, -1, d)                                                     \
    LINK(11, 1, 0, 1, d) LINK(12, -1, 0, 1, d) LINK(13, -1, 0, -1, d) LINK(14, 1, 0, -1, d)        \
    LINK(15, 0, 1, 1, d) LINK(16, 0, -1, 1, d) LINK(17, 0, -1, -1, d) LINK(18, 0, 1, -1, d)        \
    OVL_RULE(                                                                                      \
    real east = f1 + f5 + f8 + f11 + f14, west = f3 + f6 + f7 + f12 + f13;                         \
    real rho = (east + west) + (f0 + f2 + f4 + f9 + f10) + (f15 + f16 + f17 + f18);                \
    real inverse = 1.0 / rho, ux = (east - west) * inverse;                                        \
    real uy = ((f2 + f5 + f6 + f15 + f18) - (f4 + f7 + f8 + f16 + f17)) * inverse;                 \
    real uz = ((f9 + f11 + f12 + f15 + f16) - (f10 + f13 + f14 + f17 + f18)) * inverse;)

/* As PAIR. The push follows the collision, so that a step is one stage. */
#define PAIR_3D(k, back, weight, velocity, push) OVL_RULE({                                        \
    real along = (velocity), share = (weight) * relaxing;                                          \
    real even = share * fma(4.5 * along, along, still), odd = fma(3.0 * share, along, push);       \
    f_next[k] = wall ? f##back : fma(stays, f##k, even + odd);                                     \
    f_next[back] = wall ? f##k : fma(stays, f##back, even - odd);})

#define STREAM_AND_COLLIDE_3D MOMENTS_3D(1) OVL_RULE(                                              \
    bool wall = solid(0, 0, 0), driven = y == ny - 2;                                              \
    real p1 = driven ? push1 : 0.0, p2 = driven ? push2 : 0.0;                                     \
    real still = fma(-1.5, fma(ux, ux, fma(uy, uy, uz * uz)), 1.0);                                \
    real relaxing = omega * rho, stays = 1.0 - omega;                                              \
    f_next[0] = wall ? f0 : fma(stays, f0, w0 * relaxing * still);)                                \
    PAIR_3D(1, 3, w1, ux, p1)         PAIR_3D(2, 4, w1, uy, 0.0) PAIR_3D(9, 10, w1, uz, 0.0)       \
    PAIR_3D(5, 7, w2, ux + uy, p2)    PAIR_3D(8, 6, w2, ux - uy, p2)                               \
    PAIR_3D(11, 13, w2, ux + uz, p2)  PAIR_3D(14, 12, w2, ux - uz, p2)                             \
    PAIR_3D(15, 17, w2, uy + uz, 0.0) PAIR_3D(18, 16, w2, uy - uz, 0.0)

#define SPEED_3D MOMENTS_3D(0) OVL_RULE(                                                           \
    double length = sqrt((double)ux * ux + (double)uy * uy + (double)uz * uz);                     \
    speed_next = solid(0, 0, 0) ? 0 : length;)
/* clang-format on */

static struct {
    double density, forcing, omega;
    const char *obstacles;
    ovl_stencil *speeds; /* of one step, which draws the picture */
} lbm = {.density = 0.1, .forcing = 0.005, .omega = 1.85};

static double weight(int link, const app_options *options) {
    bool diagonal = link > 4 && link != 9 && link != 10;
    if (diagonal)
        return 1.0 / 36;
    return options->axes == 3 ? (link ? 1.0 / 18 : 1.0 / 3) : (link ? 1.0 / 9 : 4.0 / 9);
}

static double at_rest(double i, double j, double k, int link, const app_options *options) {
    return lbm.density * weight(link, options);
}

/* Populations far from equilibrium would blow up. */
static double stirred(double i, double j, double k, int link, const app_options *options) {
    return at_rest(i, j, k, link, options) * (0.95 + 0.1 * app_random(i, j, k, link, options));
}

static double ring(double i, double j, double k, int component, const app_options *options) {
    const double at[] = {j, i, k};
    for (int axis = 0; axis < OVL_AXES && options->size[axis]; axis++)
        if (at[axis] == 0 || at[axis] == (double)options->size[axis] - 1)
            return 1;
    return 0;
}

static double truth(double value, void *unused) {
    return value != 0;
}

static void make_mask(app *a, ovl_field *solid) {
    app_map(a, solid, NULL, truth, NULL);
    if (app_reduce(a, OVL_MIN, solid, NULL) > 0)
        APP_REFUSE(a, "'%s' leaves no fluid: all its cells are solid", lbm.obstacles);
}

static ovl_field *add_obstacles(app *a) {
    const ovl_field_config *mask = OVL_FIELD(.type = OVL_U8);
    ovl_field *solid =
        lbm.obstacles ? app_load(a, mask, "solid", lbm.obstacles, make_mask) : app_field(a, mask);
    if (!lbm.obstacles)
        app_fill(a, solid, ring);
    a->saves_state_alone = !lbm.obstacles;
    app_require(a, ovl_stencil_input(a->stencil, "solid", solid));
    return solid;
}

static void add_stages(app *a) {
    const int64_t *cells = a->outcome.grid.cells.hi;
    const app_options *o = &a->options;
    if (lbm.forcing != 0 && o->axes == 2)
        app_stage(a, PUSH, &(ovl_box){{0, cells[1] - 2}, {cells[0], cells[1] - 1, 1}}, 1);
    if (lbm.forcing != 0 || o->axes == 3) {
        app_parameter(a, "push1", lbm.density * lbm.forcing * weight(1, o));
        app_parameter(a, "push2", lbm.density * lbm.forcing * weight(5, o));
    }
    app_stage(a, o->axes == 3 ? STREAM_AND_COLLIDE_3D : STREAM_AND_COLLIDE, NULL, 0);
    app_parameter(a, "omega", lbm.omega);
    app_parameter(a, "w0", weight(0, o));
    app_parameter(a, "w1", weight(1, o));
    app_parameter(a, "w2", weight(5, o));
}

static void close_speeds(void *unused) {
    ovl_stencil_destroy(lbm.speeds);
}

static void plan_speeds(app *a, ovl_field *solid) {
    a->close = close_speeds;
    app_require(a, ovl_stencil_create(a->grid,
                                      OVL_STENCIL(.rule = a->options.axes == 3 ? SPEED_3D : SPEED,
                                                  .real = a->options.type, .fuse = 1),
                                      &lbm.speeds));
    app_require(a, ovl_stencil_evolve(lbm.speeds, "speed", a->picture));
    app_require(a, ovl_stencil_input(lbm.speeds, "f", a->state));
    app_require(a, ovl_stencil_input(lbm.speeds, "solid", solid));
    app_plan_other(a, lbm.speeds);
}

static void draw_speeds(app *a) {
    app_check(a, ovl_stencil_run(lbm.speeds, OVL_RUN(.steps = 1), NULL));
}

static const char *problem_name(int index) {
    return index ? NULL : "bristol";
}

/* clang-format off */
static const option own[] = {
    {"--obstacles", "FILE", "an array, which sets the size, or lines of X Y [Z] 1 (a ring)", ARRAY, &lbm.obstacles, "obstacles"},
    {"--density", "RHO", "of the fluid at the start (0.1)", MAGNITUDE, &lbm.density, "density"},
    {"--forcing", "A", "accelerates the last row but one along x (0.005)", REAL, &lbm.forcing, "forcing"},
    {"--omega", "W", "the rate of relaxation, below 2 (1.85)", MAGNITUDE, &lbm.omega, "omega"},
    {NULL},
};
/* clang-format on */

static const app_note notes[] = {
    {"--size", "cells along each axis, with the solid cells"},
    {"--input", "start from these populations, (NY, NX, 9) or (NZ, NY, NX, 19)"},
    {"--random", "start within 5% of the populations at rest"},
    {"--output", "write the last step's populations; in a .png, its speed"},
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-lbm",
    .summary = "D2Q9 or D3Q19 lattice Boltzmann flow past obstacles, on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {128, 128},
    .steps = 1000,
    .cost = 10,
    .components = {LINKS, LINKS_3D},
    .state_name = "f",
    .cure = "lower --omega or --forcing, or ",
    .notes = notes,
    .own = own,
    .volumes = true,
    .format = &(app_format){"--obstacles", text_is_plain, obstacles_load},
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    const app_options *o = &a->options;
    if (!lbm.obstacles && (o->size[0] < 3 || o->size[1] < 3 || (o->axes == 3 && o->size[2] < 3)))
        APP_REFUSE(
            a, "the size leaves no fluid inside the solid ring; this problem needs at least 3x3%s",
            o->axes == 3 ? "x3" : "");
    if (o->size[1] < 2)
        APP_REFUSE(a, "the forcing drives the last row but one, so this problem needs 2 rows");
    if (lbm.omega >= 2)
        APP_REFUSE(a, "--omega %g leaves no viscosity; it must be below 2", lbm.omega);
    if (fabs(lbm.forcing) >= 1 && !o->input)
        APP_REFUSE(a,
                   "--forcing %g would drive no cell, as it takes more than a population has; it "
                   "must be between -1 and 1",
                   lbm.forcing);
    app_check_range(a, "density", lbm.density);
    const int links = spec.components[o->axes - 2];
    app_grid(a, (bool[]){true, true, true}, 0, 2 * links + (o->type == OVL_F32 ? 4 : 2));
    a->picture = app_field(a, OVL_FIELD(.type = OVL_F64));
    a->draw = draw_speeds;
    app_rule(a, OVL_FIELD(.type = o->type, .components = links, .planar = true), NULL, 1);
    ovl_field *solid = add_obstacles(a);
    add_stages(a);
    app_start(a, at_rest, stirred);
    app_plan(a);
    plan_speeds(a, solid);
    app_run_rule(a);
    draw_speeds(a);
    double fluid = (double)box_cells(&a->outcome.grid.cells) - app_reduce(a, OVL_SUM, solid, NULL);
    a->outcome.figures[0] =
        (app_figure){"mean_speed", app_reduce(a, OVL_SUM, a->picture, NULL) / fluid};
    return app_finish(a);
}
