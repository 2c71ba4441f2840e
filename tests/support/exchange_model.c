#include "exchange_model.h"

#include <math.h>
#include <stdlib.h>

static void negate(ovl_type type, char *element) {
    double value = get_element(element, 0, type);
    if (type == OVL_I64)
        *(uint64_t *)element = -*(uint64_t *)element;
    else
        put_element(element, 0, type, type == OVL_I32 && value == INT32_MIN ? value : -value);
}

void element_of(const ovl_field_info *info, uint64_t code, char *element) {
    for (int i = 0; i < info->element_bytes; i++)
        element[i] = (char)((code >> i % 7 * 8) + i);
    if (info->type == OVL_F64 || info->type == OVL_F32)
        put_element(element, 0, info->type, ldexp((double)(int64_t)code, (int)(code % 16) - 63));
}

static int64_t index_in(const ovl_box *box, int components, const place *p) {
    int64_t index = 0;
    for (int a = OVL_AXES - 1; a >= 0; a--)
        index = index * (box->hi[a] - box->lo[a]) + p->cell[a] - box->lo[a];
    return index * components + p->component;
}

static void code_element(const trial *t, int f, place p, char *element) {
    for (int a = 0; a < t->tile.axes; a++)
        if (t->c->grid.periodic[a])
            p.cell[a] = (p.cell[a] + 16 * t->c->grid.cells[a]) % t->c->grid.cells[a];
    element_of(&t->arrays[f].info, code_of(t->seed + 1000L * f, p.cell, p.component), element);
}

static void apply_wall(const field_case *f, const ovl_field_info *info, int side,
                       const ovl_box *whole, char *elements) {
    int a = side / 2, size = info->element_bytes;
    ovl_wall wall = f->walls[side];
    bool reflects = wall >= OVL_WALL_MIRROR,
         about_last = info->centring >> a & 1 || wall == OVL_WALL_MIRROR_CELL;
    int64_t last = side % 2 ? info->cells.hi[a] - 1 : 0, inward = side % 2 ? -1 : 1;
    for (place p = first_place(whole, info->components); !p.done; next_place(&p)) {
        int64_t out = (last - p.cell[a]) * inward;
        if (out <= 0)
            continue;
        place source = p;
        source.cell[a] = last + reflects * inward * (out - !about_last);
        char *element = elements + p.index * size;
        double value = f->values[side][p.component], addend = f->addends[side][p.component];
        memcpy(element, elements + index_in(whole, info->components, &source) * size, size);
        if (wall == OVL_WALL_CONSTANT)
            put_element(memset(element, 0, size), 0, info->type, value);
        else if (wall == OVL_WALL_LINEAR && info->type == OVL_F32)
            *(float *)element = (float)value * *(float *)element + (float)addend;
        else if (wall == OVL_WALL_LINEAR)
            *(double *)element = value * *(double *)element + addend;
        else if (reflects && value < 0)
            negate(info->type, element);
    }
}

/* The field as one rank would hold it, with its ghosts wrapped and then its walls applied. */
static char *serial_array(const trial *t, int f, ovl_box *whole) {
    const ovl_field_info *info = &t->arrays[f].info;
    const field_case *field = &t->c->fields[f];
    *whole = t->tile.cells;
    for (int a = 0; a < info->axes; a++) {
        int most = (int)fmax(field->config.ghosts.lo[a], field->config.ghosts.hi[a]);
        whole->lo[a] -= most;
        whole->hi[a] += most + (info->centring >> a & 1);
    }
    char *elements = calloc(elements_in(whole, info->components) + 1, info->element_bytes);
    for (place p = first_place(whole, info->components); !p.done; next_place(&p))
        code_element(t, f, p, elements + p.index * info->element_bytes);
    for (int a = 0; a < info->axes; a++) /* mirrors that face each other settle in some rounds */
        for (int turn = 0;
             turn < 2 * (1 + (whole->hi[a] - whole->lo[a]) / (t->c->grid.cells[a] / 2 + 1)); turn++)
            if (field->walls[2 * a + turn % 2] && !t->c->grid.periodic[a])
                apply_wall(field, info, 2 * a + turn % 2, whole, elements);
    return elements;
}

bool is_in_the_plan(const field_case *f, const ovl_box *tile, const int64_t cell[OVL_AXES]) {
    int outside = 0;
    for (int a = 0; a < OVL_AXES; a++) {
        if (cell[a] < tile->lo[a] - f->depth.lo[a] || cell[a] >= tile->hi[a] + f->depth.hi[a])
            return false;
        outside += cell[a] < tile->lo[a] || cell[a] >= tile->hi[a];
    }
    return outside <= 1 || f->corners;
}

/* Whether a cell lies past a seam; or past that or a wall with a rule. */
static bool lies_past(const trial *t, int f, const int64_t cell[OVL_AXES], bool or_a_rule) {
    const ovl_box *tile = &t->arrays[f].info.tile;
    for (int side = 0; side < SIDES; side++) {
        int a = side / 2, wall = side % 2 ? t->tile.walls.hi[a] : t->tile.walls.lo[a];
        if ((side % 2 ? cell[a] >= tile->hi[a] : cell[a] < tile->lo[a]) &&
            (!wall || (or_a_rule && t->c->fields[f].walls[side])))
            return true;
    }
    return false;
}

bool is_filled(const trial *t, int f, const int64_t cell[OVL_AXES]) {
    return lies_past(t, f, cell, true) &&
           is_in_the_plan(&t->c->fields[f], &t->arrays[f].info.tile, cell);
}

static char *state_of(const trial *t, int f, moment when) {
    const ovl_field_info *info = &t->arrays[f].info;
    int size = info->element_bytes;
    ck_assert_int_gt(size, 0);
    ovl_box whole;
    char *serial = serial_array(t, f, &whole);
    char *elements = calloc(elements_in(&info->stored, info->components), size);
    for (place p = first_place(&info->stored, info->components); !p.done; next_place(&p)) {
        char *element = elements + p.index * size;
        field_case as_box = t->c->fields[f];
        as_box.corners |= t->checking;
        bool filled = when != BEFORE && is_filled(t, f, p.cell);
        bool poisoned = when != BEFORE && lies_past(t, f, p.cell, true) &&
                        is_in_the_plan(&as_box, &info->tile, p.cell);
        if (filled && when == AFTER)
            memcpy(element, serial + index_in(&whole, info->components, &p) * size, size);
        else if (poisoned || lies_past(t, f, p.cell, false))
            memset(element, poisoned ? 0xff : 0x77, size);
        else
            code_element(t, f, p, element);
    }
    free(serial);
    return elements;
}

void start_afresh(trial *t) {
    t->seed++;
    for (int f = 0; f < t->c->count; f++) {
        char *elements = state_of(t, f, BEFORE);
        write_array(&t->arrays[f], elements);
        free(elements);
    }
}

void expect_state(const trial *t, moment when) {
    for (int f = 0; f < t->c->count; f++) {
        char *wanted = state_of(t, f, when);
        expect_elements(&t->arrays[f], wanted);
        free(wanted);
    }
}

exchange_case plain_case(const ovl_grid_config *grid, ovl_sides ghosts, bool corners) {
    return (exchange_case){*grid, {{*OVL_FIELD(.ghosts = ghosts), PADDED, ghosts, corners}}, 1};
}

static void set_walls(ovl_field *field, const field_case *f) {
    for (int side = 0; side < SIDES; side++) {
        ovl_wall wall = f->walls[side];
        double pairs[2 * MOST_COMPONENTS];
        for (int i = 0; i < COUNT(pairs); i++)
            pairs[i] = (i % 2 ? f->addends : f->values)[side][i / 2];
        const double *values = wall == OVL_WALL_LINEAR ? pairs : f->values[side];
        if (wall)
            OK(ovl_field_set_walls(field, 1 << side, wall, wall == OVL_WALL_COPY ? NULL : values));
    }
}

ovl_status open_trial(trial *t, ovl_context *in, const exchange_case *c, bool reverse) {
    ovl_context_info info = context_info(in);
    *t = (trial){c, .checking = info.check};
    t->grid = new_grid(in, &c->grid);
    t->tile = grid_info(t->grid);
    ovl_halo_entry entries[MOST_FIELDS];
    for (int f = 0; f < c->count; f++) {
        const field_case *field = &c->fields[f];
        t->arrays[f] = open_array(t->grid, field->config, field->how);
        entries[f] = (ovl_halo_entry){t->arrays[f].field, field->depth, field->corners};
        set_walls(t->arrays[f].field, field);
    }
    start_afresh(t);
    return ovl_halo_create(OVL_HALO(.entries = entries, .count = c->count, .reverse = reverse),
                           &t->halo);
}

void close_trial(trial *t) {
    ovl_halo_destroy(t->halo);
    for (int f = 0; f < t->c->count; f++)
        close_array(&t->arrays[f]);
    ovl_grid_destroy(t->grid);
}

/* Whatever the ghosts hold, a gather shows the serial array's frame. */
static void expect_gathered(const trial *t, int f) {
    const ovl_field_info *info = &t->arrays[f].info;
    int size = info->element_bytes;
    ovl_box whole;
    char *serial = serial_array(t, f, &whole);
    char *gathered = calloc(elements_in(&info->framed, info->components), size);
    OK(ovl_field_gather(t->arrays[f].field, &info->framed, 0, gathered));
    for (place p = first_place(&info->framed, info->components); !world.rank && !p.done;
         next_place(&p))
        if (memcmp(gathered + p.index * size,
                   serial + index_in(&whole, info->components, &p) * size, size) != 0)
            ck_abort_msg("field %d is gathered wrongly at (%ld, %ld, %ld)", f, (long)p.cell[0],
                         (long)p.cell[1], (long)p.cell[2]);
    free(serial);
    free(gathered);
}

static void change_numbers(field_case *f) {
    bool has_sign = f->config.type != OVL_U8 && f->config.type != OVL_BYTES;
    for (int side = 0; side < SIDES; side++) {
        for (int c = 0; c < MOST_COMPONENTS; c++) {
            double *value = &f->values[side][c];
            if (f->walls[side] == OVL_WALL_CONSTANT)
                *value = trunc(*value / 2);
            else if (has_sign && (side + c) % 3)
                *value = -*value;
            f->addends[side][c] += 0.3;
        }
    }
}

void check_exchanges(ovl_context *in, const exchange_case *given) {
    trial t;
    OK(open_trial(&t, in, given, false));
    expect_gathered(&t, 0);
    expect_state(&t, BEFORE);
    OK(ovl_halo_begin(t.halo, NULL));
    if (t.checking)
        expect_state(&t, IN_FLIGHT_AND_CHECKED);
    OK(ovl_halo_end(t.halo, NULL));
    expect_state(&t, AFTER);
    exchange_case c = *given;
    t.c = &c;
    for (int f = 0; f < c.count; f++) {
        change_numbers(&c.fields[f]);
        set_walls(t.arrays[f].field, &c.fields[f]);
    }
    start_afresh(&t);
    OK(ovl_halo_exchange(t.halo, NULL));
    expect_state(&t, AFTER);
    close_trial(&t);
}
