#include "oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void sheet_allocate(sheet *s) {
    size_t count = (size_t)(s->cells[0] + 2 * s->margin) * (s->cells[1] + 2 * s->margin);
    s->values = calloc(count, sizeof(double));
    s->spare = calloc(count, sizeof(double));
}

void sheet_free(sheet *s) {
    free(s->values);
    free(s->spare);
}

bool sheet_derives(const sheet *s, int64_t x, int64_t y) {
    const int64_t cell[] = {x, y};
    for (int a = 0; a < 2; a++)
        if ((cell[a] < 0 || cell[a] >= s->cells[a]) && s->walls[a][cell[a] >= 0].kind)
            return true;
    return false;
}

double converted(double value, ovl_type type) {
    switch (type) {
    case OVL_F32:
        return (float)value;
    case OVL_I32:
        return (int32_t)value;
    case OVL_U8:
        return (uint8_t)(int32_t)value;
    default:
        return value;
    }
}

static double *on_line(const sheet *s, int axis, int index, int line) {
    return axis ? sheet_at(s, line, index) : sheet_at(s, index, line);
}

/* Ghost k, from 1, on one side of a line of cells. */
static void set_ghost(const sheet *s, int axis, int side, int k, int line) {
    int n = s->cells[axis];
    wall w = s->walls[axis][side];
    double *ghost = on_line(s, axis, side ? n - 1 + k : -k, line);
    if (s->periodic[axis])
        *ghost = *on_line(s, axis, side ? k - 1 : n - k, line);
    else if (w.kind == OVL_WALL_CONSTANT)
        *ghost = converted(w.value, s->type);
    else if (w.kind == OVL_WALL_COPY)
        *ghost = *on_line(s, axis, side ? n - 1 : 0, line);
    else if (w.kind == OVL_WALL_MIRROR)
        *ghost = converted(w.value * *on_line(s, axis, side ? n - k : k - 1, line), s->type);
}

/* Periodic axes first, then the walls of axis 0, then those of axis 1. */
static void set_ghosts(const sheet *s, int reach) {
    for (int turn = 0; turn < 4; turn++) {
        int axis = turn % 2;
        if (s->periodic[axis] != (turn < 2))
            continue;
        for (int line = -reach; line < s->cells[!axis] + reach; line++)
            for (int k = 1; k <= reach; k++)
                for (int side = 0; side < 2; side++)
                    set_ghost(s, axis, side, k, line);
    }
}

static void copy_cells(const sheet *to, const sheet *from, const double *values) {
    for (int y = 0; y < to->cells[1]; y++)
        memcpy(sheet_at(to, 0, y), &values[sheet_index(from, 0, y)], to->cells[0] * sizeof *values);
}

/* sum[1] collects what sum[0] rounds away, so that the two round as the exact sum does. */
static void add(double sum[2], double term) {
    double total = sum[0] + term, taken = total - sum[0];
    if (isfinite(total))
        sum[1] += (sum[0] - (total - taken)) + (term - taken);
    sum[0] = total;
}

static void convert_and_measure(const sheet *s, double sum[2]) {
    for (int y = 0; y < s->cells[1]; y++) {
        for (int x = 0; x < s->cells[0]; x++) {
            int64_t i = sheet_index(s, x, y);
            s->spare[i] = converted(s->spare[i], s->type);
            double change = s->spare[i] - s->values[i];
            if (s->type == OVL_F32)
                change = (float)change;
            add(sum, change * change);
        }
    }
}

static void advance(sheet *s) {
    double *next = s->spare;
    if (s->alternates) {
        s->spare = s->values;
        s->values = next;
    } else {
        copy_cells(s, s, next);
    }
}

double oracle_step(oracle *o) {
    o->step++;
    for (int f = 0; f < o->count; f++)
        set_ghosts(o->sheets[f], o->reach);
    for (int y = 0; y < o->sheets[0]->cells[1]; y++) {
        double *next[MOST_FIELDS];
        for (int f = 0; f < o->count; f++)
            next[f] = &o->sheets[f]->spare[sheet_index(o->sheets[f], 0, y)];
        o->update(o, y, next);
    }
    double sum[2] = {0};
    for (int f = 0; f < o->count; f++) {
        sheet *s = o->sheets[f];
        if (o->roles[f] != EVOLVING)
            continue;
        convert_and_measure(s, sum);
        if (f + 1 < o->count && o->roles[f + 1] == REMEMBERED)
            copy_cells(o->sheets[f + 1], s, s->values);
        advance(s);
    }
    return sqrt(sum[0] + sum[1]);
}
