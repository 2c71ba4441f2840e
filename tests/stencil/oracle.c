#include "oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AROUND = 1 << OVL_AXES };

void sheet_allocate(sheet *s) {
    int64_t count = 1;
    s->origin = 0;
    for (int a = 0; a < OVL_AXES; a++) {
        s->stride[a] = count;
        s->origin += s->margin[a] * count;
        count *= s->cells[a] + 2 * s->margin[a];
    }
    s->values = calloc(count, sizeof(double));
    s->spare = calloc(count, sizeof(double));
    s->before = calloc(count, sizeof(double));
    s->next = calloc(count, sizeof(double));
}

void sheet_free(sheet *s) {
    free(s->values);
    free(s->spare);
    free(s->before);
    free(s->next);
}

bool sheet_derives(const sheet *s, const int64_t cell[OVL_AXES]) {
    for (int a = 0; a < s->axes; a++)
        if ((cell[a] < 0 || cell[a] >= s->cells[a]) && s->walls[a][cell[a] >= 0].kind)
            return true;
    return false;
}

double converted(double value, ovl_type type) {
    switch (type) {
    case OVL_F32:
        return (float)value;
    case OVL_I64:
    case OVL_I32:
        return (int32_t)value;
    case OVL_U8:
        return (uint8_t)(int32_t)value;
    default:
        return value;
    }
}

/* Ghost k, from 1, on one side of the line of cells that starts at `line`. */
static void set_ghost(const sheet *s, int axis, int side, int k, double *line) {
    int n = s->cells[axis];
    int64_t stride = s->stride[axis];
    wall w = s->walls[axis][side];
    double *ghost = &line[(side ? n - 1 + k : -k) * stride];
    int shown = w.kind == OVL_WALL_COPY                            ? 0
                : w.kind == OVL_WALL_MIRROR_CELL || s->faces[axis] ? k
                                                                   : k - 1;
    double inner = line[(side ? n - 1 - shown : shown) * stride];
    double value = converted(w.value, s->type), addend = converted(w.addend, s->type);
    if (s->periodic[axis])
        *ghost = line[(side ? k - 1 : n - k) * stride];
    else if (w.kind == OVL_WALL_CONSTANT)
        *ghost = value;
    else if (w.kind == OVL_WALL_COPY)
        *ghost = inner;
    else if (w.kind == OVL_WALL_LINEAR)
        *ghost = converted(converted(value * inner, s->type) + addend, s->type);
    else if (w.kind != OVL_WALL_UNTOUCHED)
        *ghost = converted(value * inner, s->type);
}

/* Of all lines along the axis, those among the other axes' ghosts too. */
static void set_layer(const sheet *s, int axis, int side, int k, int reach) {
    int lo[OVL_AXES], hi[OVL_AXES];
    for (int a = 0; a < OVL_AXES; a++) {
        bool across = a != axis && a < s->axes;
        lo[a] = across ? -reach : 0;
        hi[a] = across ? s->cells[a] + reach : 1;
    }
    for (int z = lo[2]; z < hi[2]; z++)
        for (int y = lo[1]; y < hi[1]; y++)
            for (int x = lo[0]; x < hi[0]; x++)
                set_ghost(s, axis, side, k, sheet_at(s, x, y, z));
}

/* Periodic axes first, then the walls of x, of y and of z. */
static void set_ghosts(const sheet *s, int reach) {
    for (int turn = 0; turn < 2 * s->axes; turn++) {
        int axis = turn % s->axes;
        if (s->periodic[axis] != (turn < s->axes))
            continue;
        for (int k = 1; k <= reach; k++)
            for (int side = 0; side < 2; side++)
                set_layer(s, axis, side, k, reach);
    }
}

static void copy_cells(const sheet *s, double *to, const sheet *from, const double *values) {
    for (int z = 0; z < s->cells[2]; z++)
        for (int y = 0; y < s->cells[1]; y++)
            memcpy(&to[sheet_index(s, 0, y, z)], &values[sheet_index(from, 0, y, z)],
                   s->cells[0] * sizeof *to);
}

/* The values around a point, x fastest. Returns their number. */
static int surround(const sheet *s, const double *point, int64_t *indices, double *weights) {
    int count = 0;
    for (int corner = 0; corner < 1 << s->axes; corner++) {
        int64_t index = s->origin;
        double weight = 1;
        bool takes_part = true;
        for (int a = 0; a < s->axes; a++) {
            int above = corner >> a & 1;
            double fraction = point[a] - floor(point[a]);
            takes_part &= !above || fraction > 0;
            index += ((int)point[a] + above) % s->cells[a] * s->stride[a];
            weight *= above ? fraction : 1 - fraction;
        }
        if (takes_part) {
            indices[count] = index;
            weights[count++] = weight;
        }
    }
    return count;
}

double sheet_interpolate(const sheet *s, const double *point) {
    int64_t indices[MOST_AROUND];
    double weights[MOST_AROUND], sum = -0.0;
    for (int i = 0, count = surround(s, point, indices, weights); i < count; i++)
        sum += weights[i] * s->values[indices[i]];
    return sum;
}

static void add_sources(const sheet *s, const oracle_sources *sources, int64_t step) {
    if (step < sources->first || step >= sources->first + sources->steps)
        return;
    const double *samples = &sources->samples[(step - sources->first) * sources->count];
    int64_t indices[MOST_AROUND * MOST_POINTS];
    double terms[MOST_AROUND * MOST_POINTS];
    int count = 0;
    const double *point = sources->points;
    for (int p = 0; p < sources->count; p++, point += s->axes)
        for (int left = surround(s, point, indices + count, terms + count); left--;)
            terms[count++] *= samples[p];
    for (int i = 0; i < count; i++) {
        double sum = 0;
        bool is_first = true;
        for (int j = 0; j < count; j++) {
            sum += indices[j] == indices[i] ? terms[j] : 0;
            is_first &= j >= i || indices[j] != indices[i];
        }
        double *value = &s->values[indices[i]];
        if (is_first)
            *value = converted(*value + converted(sum, s->type), s->type);
    }
}

/* sum[1] collects what sum[0] rounds away, so that the two round as the exact sum does. */
static void add(double sum[2], double term) {
    double total = sum[0] + term, taken = total - sum[0];
    if (isfinite(total))
        sum[1] += (sum[0] - (total - taken)) + (term - taken);
    sum[0] = total;
}

static void measure(const sheet *s, double sum[2]) {
    for (int row = 0; row < s->cells[1] * s->cells[2]; row++) {
        int64_t first = sheet_index(s, 0, row % s->cells[1], row / s->cells[1]);
        for (int64_t i = first; i < first + s->cells[0]; i++) {
            double change = s->values[i] - s->before[i];
            if (s->type == OVL_F32)
                change = (float)change;
            add(sum, change * change);
        }
    }
}

static void set_all_ghosts(const oracle *o) {
    for (int f = 0; f < o->count; f++)
        set_ghosts(o->sheets[f], o->reach);
}

double oracle_reduce(oracle *o, const oracle_total *total) {
    ovl_operation how = total->config.operation;
    int cells[OVL_AXES];
    for (int a = 0; a < OVL_AXES; a++)
        cells[a] = o->cells[a] + (total->config.centring >> a & 1 && !o->sheets[0]->periodic[a]);
    double sum[2] = {0}, best = how == OVL_MIN ? INFINITY : -INFINITY;
    double *row = calloc(cells[0], sizeof *row);
    set_all_ghosts(o);
    o->user = total->user;
    o->width = cells[0];
    for (int i = 0; i < cells[1] * cells[2]; i++) {
        o->z = i / cells[1];
        total->update(o, i % cells[1], &row);
        for (int x = 0; x < cells[0]; x++) {
            bool is_less = row[x] < best || (row[x] == best && signbit(row[x]));
            add(sum, row[x]);
            best = is_less == (how == OVL_MIN) ? row[x] : best;
        }
    }
    free(row);
    return how == OVL_SUM ? sum[0] + sum[1] : best;
}

static void assign(const sheet *s, const ovl_box *box) {
    ovl_box in = {.hi = {1, 1, 1}};
    for (int a = 0; a < s->axes; a++) {
        in.lo[a] = box->lo[a] > 0 ? box->lo[a] : 0;
        in.hi[a] = box->hi[a] < s->cells[a] ? box->hi[a] : s->cells[a];
    }
    for (int64_t z = in.lo[2]; z < in.hi[2]; z++)
        for (int64_t y = in.lo[1]; y < in.hi[1]; y++)
            for (int64_t x = in.lo[0]; x < in.hi[0]; x++)
                *sheet_at(s, x, y, z) = converted(s->next[sheet_index(s, x, y, z)], s->type);
}

static void take_stage(oracle *o, const oracle_stage *stage) {
    ovl_box all = {0};
    for (int f = 0; f < o->count; f++)
        for (int a = 0; a < OVL_AXES; a++)
            if (stage->outputs >> f & 1 && o->sheets[f]->cells[a] > all.hi[a])
                all.hi[a] = o->sheets[f]->cells[a];
    set_all_ghosts(o);
    o->user = stage->user;
    o->width = (int)all.hi[0];
    for (o->z = 0; o->z < all.hi[2]; o->z++) {
        for (int y = 0; y < all.hi[1]; y++) {
            double *next[MOST_FIELDS];
            for (int f = 0; f < o->count; f++)
                next[f] = &o->sheets[f]->next[sheet_index(o->sheets[f], 0, y, o->z)];
            stage->update(o, y, next);
        }
    }
    for (int f = 0; f < o->count; f++)
        for (int b = 0; stage->outputs >> f & 1 && (!b || b < stage->box_count); b++)
            assign(o->sheets[f], stage->box_count ? &stage->boxes[b] : &all);
}

static void begin_step(oracle *o) {
    for (int i = 0; i < o->total_count; i++)
        if (o->totals[i].is_read)
            o->total_values[i] = oracle_reduce(o, &o->totals[i]);
    o->step++;
    for (int f = 0; f < o->count; f++) {
        const sheet *s = o->sheets[f];
        if (o->roles[f] == EVOLVING)
            copy_cells(s, s->before, s, s->values);
        if (o->roles[f] == TEMPORARY) /* its `before` stays zero */
            copy_cells(s, s->values, s, s->before);
    }
}

static void alternate(sheet *s) {
    double *next = s->spare;
    copy_cells(s, next, s, s->values);
    s->spare = s->values;
    s->values = next;
}

double oracle_step(oracle *o) {
    begin_step(o);
    for (int i = 0; i < o->stage_count; i++) {
        take_stage(o, &o->stages[i]);
        for (int f = 0; f < o->count; f++)
            if (o->sources[f].stage == i)
                add_sources(o->sheets[f], &o->sources[f], o->step);
    }
    double sum[2] = {0};
    for (int f = 0; f < o->count; f++) {
        sheet *s = o->sheets[f];
        const sheet *later = o->sheets[o->remembers[f]];
        if (o->roles[f] == EVOLVING)
            measure(s, sum);
        if (o->roles[f] == REMEMBERED)
            copy_cells(s, s->values, later, later->before);
        if (s->alternates)
            alternate(s);
    }
    return sqrt(sum[0] + sum[1]);
}
