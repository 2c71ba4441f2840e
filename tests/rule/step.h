/* One stencil at a time, on fields of f64 that start as whole numbers. */
#ifndef TESTS_STEP_H
#define TESTS_STEP_H

#include "../support/arrays.h"

#include <stdlib.h>

#define STAGE(...) ovl_stencil_stage(stencil, OVL_STAGE(__VA_ARGS__))
#define TEMPORARY(name, ...) ovl_stencil_temporary(stencil, name, OVL_FIELD(__VA_ARGS__))
#define TOTAL(name, ...) ovl_stencil_total(stencil, name, OVL_TOTAL(__VA_ARGS__))
#define RUN(count) ovl_stencil_run(stencil, OVL_RUN(.steps = (count)), NULL)

enum { NX = 40, NY = 72 };

static ovl_grid *grid;
static ovl_stencil *stencil;
static ovl_field *fields[8];
static int field_count;

/* Both axes wrap. */
static inline double start_at(int64_t x, int64_t y, int component) {
    int64_t i = (x + NX) % NX, j = (y + NY) % NY;
    return (double)((i * i + 7 * j * (i + component + 1) + component) % 101);
}

static inline double starting(const int64_t cell[OVL_AXES], int component, void *user) {
    return start_at(cell[0], cell[1], component);
}

/* In slabs of rows. Axis 1 is periodic, and axis 0 too unless it has walls. */
static inline void begin(const ovl_stencil_config *config, bool walls) {
    grid =
        new_grid(context, OVL_GRID(.cells = {NX, NY}, .periodic = {!walls, true}, .layout = {1}));
    stencil = new_stencil(grid, config);
}

/* Its walls, if there are any, copy. */
static inline ovl_field *make(const ovl_field_config *config) {
    ovl_field *field = fields[field_count++] = new_field(grid, config);
    OK(ovl_field_fill(field, starting, NULL));
    OK(ovl_field_set_walls(field, OVL_X_SIDES, OVL_WALL_COPY, NULL));
    return field;
}

static inline void evolve(const char *name, int components) {
    OK(ovl_stencil_evolve(stencil, name, make(OVL_FIELD(.components = components))));
}

static inline void end(void) {
    ovl_stencil_destroy(stencil);
    while (field_count)
        ovl_field_destroy(fields[--field_count]);
    ovl_grid_destroy(grid);
}

static inline void expect_values(ovl_field *field, int components,
                                 double (*wanted)(int64_t x, int64_t y, int component)) {
    ovl_box tile = field_info(field).tile;
    double *values = malloc(elements_in(&tile, components) * sizeof *values);
    OK(ovl_field_read(field, &tile, values));
    for (place p = first_place(&tile, components); !p.done; next_place(&p))
        if (values[p.index] != wanted(p.cell[0], p.cell[1], p.component))
            ck_abort_msg("component %d of (%d, %d) is %.17g, not %.17g", p.component,
                         (int)p.cell[0], (int)p.cell[1], values[p.index],
                         wanted(p.cell[0], p.cell[1], p.component));
    free(values);
}

#endif
