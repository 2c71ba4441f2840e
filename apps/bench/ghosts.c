#include "ghosts.h"

#include <stdlib.h>

enum { SIDES = 4 };

static noise noise_of_field(int field, uint64_t seed) {
    return (noise){seed * MOST_FIELDS + field, -1, 1};
}

ovl_status ghosts_fill(void *a, uint64_t seed) {
    const arrays *it = a;
    for (int f = 0; f < it->config.count; f++)
        TRY(bench_fill(it->bench, it->fields[f], 0, noise_of_field(f, seed)));
    return OVL_OK;
}

static ovl_box line_of(const arrays *a, int axis, bool high) {
    ovl_box box = a->config.corners && a->config.periodic[!axis] ? a->stored : a->tile;
    box.lo[axis] = high ? a->tile.hi[axis] : a->tile.lo[axis] - 1;
    box.hi[axis] = box.lo[axis] + 1;
    return box;
}

/* Ghosts stand for the cells that their indices wrap to. */
static ovl_status check_line(const arrays *a, int f, const ovl_box *box, void *line) {
    const int64_t nx = a->config.size[0], ny = a->config.size[1];
    TRY(ovl_field_read(a->fields[f], box, line));
    int64_t i = 0;
    for (int64_t y = box->lo[1]; y < box->hi[1]; y++)
        for (int64_t x = box->lo[0]; x < box->hi[0]; x++, i++) {
            double wanted = noise_at(noise_of_field(f, 0), (x + nx) % nx, (y + ny) % ny, 0);
            if (a->config.type == OVL_F32 ? ((float *)line)[i] != (float)wanted
                                          : ((double *)line)[i] != wanted)
                return ovl_error_set(WRONG_RESULT, "a ghost of field %d is wrong after an exchange",
                                     f);
        }
    return OVL_OK;
}

static ovl_status visit_lines(const arrays *a, bool spoiling, void *line) {
    for (int f = 0; f < a->config.count; f++)
        for (int side = 0; side < SIDES; side++) {
            ovl_box box = line_of(a, side / 2, side % 2);
            if (a->config.periodic[side / 2])
                TRY(spoiling ? ovl_field_write(a->fields[f], &box, line)
                             : check_line(a, f, &box, line));
        }
    return OVL_OK;
}

static ovl_status visit_ghosts(const arrays *a, bool spoiling) {
    void *line = calloc(a->config.size[0] + a->config.size[1] + 2, sizeof(double));
    ovl_status status =
        line ? visit_lines(a, spoiling, line) : ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
    free(line);
    return ovl_context_agree(a->bench->context, status);
}

/* A fill gives the right values to the ghosts that do not wrap, so they are spoilt first. */
ovl_status ghosts_verify(task exchange) {
    arrays *a = exchange.user;
    TRY(bench_check(a->bench, ghosts_fill(a, 0)));
    TRY(visit_ghosts(a, true));
    TRY(run_to_verify(a->bench, exchange, 1));
    return visit_ghosts(a, false);
}
