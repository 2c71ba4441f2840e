#include "serial.h"
#include "../../support/harness.h"
#include "kernels.h"

#include <stdlib.h>

double get_value(const view *array, ovl_type type, point cell, int component) {
    const void *at = element(array, cell, component);
    if (type == OVL_U8)
        return *(const uint8_t *)at;
    return type == OVL_F32 ? *(const float *)at : *(const double *)at;
}

void set_value(const view *array, ovl_type type, point cell, int component, double value) {
    void *at = element(array, cell, component);
    if (type == OVL_U8)
        *(uint8_t *)at = (uint8_t)value;
    else if (type == OVL_F32)
        *(float *)at = (float)value;
    else
        *(double *)at = value;
}

ovl_box centred(const serial_grid *s, ovl_box box, int centring) {
    for (int a = 0; a < s->axes; a++)
        box.hi[a] += centring >> a & 1;
    return box;
}

ovl_box widened(const serial_grid *s, ovl_box box, ovl_sides by) {
    for (int a = 0; a < s->axes; a++) {
        box.lo[a] -= by.lo[a];
        box.hi[a] += by.hi[a];
    }
    return box;
}

ovl_box serial_box(const serial_grid *s, int centring) {
    return centred(s, (ovl_box){.hi = {s->cells[0], s->cells[1], s->cells[2]}}, centring);
}

static ovl_box framed(const serial_grid *s, int array) {
    return widened(s, serial_box(s, s->shapes[array].centring), s->shapes[array].ghosts);
}

static void wrap_axis(serial_grid *s, int array, int axis) {
    const array_shape *shape = &s->shapes[array];
    const view *values = &s->job.arrays[array];
    ovl_box box = framed(s, array);
    for (int64_t n = 0; n < volume(&box); n++) {
        point cell = nth_cell(&box, n), source = cell;
        source.at[axis] = (cell.at[axis] + s->cells[axis]) % s->cells[axis];
        for (int c = 0; c < shape->components; c++)
            set_value(values, shape->type, cell, c, get_value(values, shape->type, source, c));
    }
}

static void apply_walls(serial_grid *s, int array, int axis) {
    const array_shape *shape = &s->shapes[array];
    const view *values = &s->job.arrays[array];
    ovl_box box = framed(s, array);
    int64_t on_wall = shape->centring >> axis & 1, last = s->cells[axis] - 1 + on_wall;
    for (int64_t n = 0; n < volume(&box); n++) {
        point cell = nth_cell(&box, n), source = cell;
        int64_t at = cell.at[axis];
        if (at >= 0 && at <= last)
            continue;
        if (shape->walls[axis] == OVL_WALL_MIRROR)
            source.at[axis] = (at < 0 ? 0 : 2 * s->cells[axis]) - at - 1 + on_wall;
        else
            source.at[axis] = at < 0 ? 0 : last;
        for (int c = 0; c < shape->components; c++) {
            double value = get_value(values, shape->type, source, c);
            if (shape->walls[axis] == OVL_WALL_MIRROR)
                value *= shape->wall_values[axis][c];
            if (shape->walls[axis] == OVL_WALL_CONSTANT)
                value = shape->wall_values[axis][c];
            set_value(values, shape->type, cell, c, value);
        }
    }
}

void serial_fill_frame(serial_grid *s, int array) {
    for (int a = 0; a < s->axes; a++)
        if (s->periodic[a])
            wrap_axis(s, array, a);
    for (int a = 0; a < s->axes; a++)
        if (!s->periodic[a] && s->shapes[array].walls[a] != OVL_WALL_UNTOUCHED)
            apply_walls(s, array, a);
}

void serial_allocate(serial_grid *s, int array, double least, double most) {
    const array_shape *shape = &s->shapes[array];
    view *values = &s->job.arrays[array];
    ovl_box box = framed(s, array);
    int64_t bytes = (int64_t)shape->bytes * shape->components;
    *values = (view){.first = nth_cell(&box, 0), .component_stride = shape->bytes};
    for (int a = 0; a < OVL_AXES; a++) {
        values->stride[a] = bytes;
        bytes *= box.hi[a] - box.lo[a];
    }
    values->data = malloc(bytes);
    for (int64_t n = 0; n < volume(&box); n++)
        for (int c = 0; c < shape->components; c++)
            set_value(values, shape->type, nth_cell(&box, n), c,
                      least + (most - least) * draw_real());
    serial_fill_frame(s, array); /* on a periodic axis, the last face is the first */
}

void serial_run(serial_grid *s, int kernel, ovl_box box) {
    s->job.kernel = kernel;
    for (int64_t n = 0; n < volume(&box); n++)
        update_cell(&s->job, nth_cell(&box, n));
}

/* In fixed point, which is exact for the terms of these tests, and asserts that it is. */
double serial_sum(const serial_grid *s, int array, int other) {
    const job *j = &s->job;
    ovl_box box = serial_box(s, s->shapes[array].centring);
    for (int a = 0; a < s->axes; a++)
        if (s->periodic[a])
            box.hi[a] = s->cells[a];
    __int128 sum = 0;
    for (int64_t n = 0; n < volume(&box); n++) {
        point cell = nth_cell(&box, n);
        double term = HERE(array) * (other == NO_ARRAY ? 1 : HERE(other)) * 0x1p108;
        if (term != trunc(term) || fabs(term) * (double)volume(&box) >= 0x1p127)
            ck_abort_msg("the serial sum has no room for %a", term * 0x1p-108);
        sum += (__int128)term;
    }
    return (double)sum * 0x1p-108;
}
