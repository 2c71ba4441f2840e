#include "torus.h"

#include <inttypes.h>

int ranks_of(const ovl_context *context) {
    ovl_context_info job = OVL_INIT(ovl_context_info);
    MUST(ovl_context_describe(context, &job));
    return job.ranks;
}

int64_t wrap(int64_t index, int64_t count) {
    return index >= 0 && index < count ? index : (index % count + count) % count;
}

static ovl_status open_field(torus *t, ovl_context *context, const ovl_grid_config *grid,
                             ovl_sides ghosts) {
    *t = (torus){context, OVL_INIT(ovl_context_info), .info = OVL_INIT(ovl_field_info),
                 .ghosts = ghosts};
    TRY(ovl_context_describe(context, &t->job));
    TRY(ovl_grid_create(context, grid, &t->grid));
    TRY(ovl_field_create(t->grid, OVL_FIELD(.ghosts = ghosts), &t->field));
    return ovl_field_describe(t->field, &t->info);
}

ovl_status torus_open(torus *t, ovl_context *context, ovl_grid_config grid) {
    grid.periodic[0] = grid.periodic[1] = true;
    return open_field(t, context, &grid, (ovl_sides){0});
}

ovl_status torus_open_slabs(torus *t, ovl_context *context, slab_config slabs) {
    int64_t rows = 1 + slabs.both_ways;
    int ranks = ranks_of(context);
    TRY(open_field(t, context,
                   OVL_GRID(.periodic = {true, !slabs.open_ended || ranks == 1},
                            .layout = {1, ranks}, .cells = {slabs.columns, rows * ranks}),
                   (ovl_sides){{0, 1}, {0, slabs.both_ways}}));
    return ovl_halo_create(OVL_HALO(.fields = &t->field, .count = 1), &t->halo);
}

ovl_status torus_close(torus *t, ovl_status status) {
    ovl_stencil_destroy(t->stencil);
    ovl_halo_destroy(t->halo);
    ovl_field_destroy(t->field);
    ovl_grid_destroy(t->grid);
    return status;
}

/* Never 0. */
double torus_value(const torus *t, int64_t x, int64_t y) {
    const int64_t *cells = t->info.cells.hi;
    int64_t row = t->round * cells[1] + wrap(y, cells[1]);
    return (double)(row * cells[0] + wrap(x, cells[0]) + 1) / DIVISOR;
}

static void fill_row(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    for (int64_t i = 0; i < count; i++)
        values[i] = torus_value(user, first[0] + i, first[1]);
}

ovl_status torus_fill(torus *t) {
    return ovl_field_fill_rows(t->field, fill_row, t);
}

ovl_status torus_plan_shift(torus *t) {
    static const char rule[] = "u_next = u(1, -1);";
    TRY(torus_fill(t));
    TRY(ovl_stencil_create(t->grid, OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1)),
                           &t->stencil));
    TRY(ovl_stencil_evolve(t->stencil, "u", t->field));
    return ovl_stencil_plan(t->stencil);
}

ovl_status alone(const torus *t, ovl_status status) {
    if (status && t->job.ranks > 1)
        fprintf(stderr, "overlap-info: rank %d: %s\n", t->job.rank, ovl_error_message());
    return status;
}

ovl_status torus_expect_row(const torus *t, int64_t y, int64_t dx, int64_t dy, const char *what) {
    static double values[LONG_ROW];
    int64_t first = t->info.tile.lo[0], count = t->info.tile.hi[0] - first;
    count = count < LONG_ROW ? count : LONG_ROW;
    TRY(ovl_field_read(t->field, &(ovl_box){{first, y}, {first + count, y + 1, 1}}, values));
    for (int64_t i = 0; i < count; i++) {
        double wanted = torus_value(t, first + i + dx, y + dy);
        if (values[i] != wanted)
            return ovl_error_set(WRONG_VALUE, "%s gave %.17g on %s, not %.17g", what, values[i],
                                 t->job.host, wanted);
    }
    return OVL_OK;
}

ovl_status torus_expect_ghosts(const torus *t) {
    for (int side = 0; side < 1 + t->ghosts.hi[1]; side++) {
        char what[NAME_BYTES];
        snprintf(what, sizeof what, "an exchange of %" PRId64 " bytes with rank %d",
                 t->info.cells.hi[0] * t->info.element_bytes,
                 (int)wrap(t->job.rank + 2 * side - 1, t->job.ranks));
        TRY(torus_expect_row(t, side ? t->info.tile.hi[1] : t->info.tile.lo[1] - 1, 0, 0, what));
    }
    return OVL_OK;
}

ovl_status torus_expect_shift(const torus *t, int64_t steps) {
    for (int64_t y = t->info.tile.lo[1]; y < t->info.tile.hi[1]; y++)
        TRY(torus_expect_row(t, y, steps, -steps, "a rule"));
    return OVL_OK;
}
