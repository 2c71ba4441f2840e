#include "twin_field.h"

#include <math.h>
#include <stdlib.h>

domain open_domain(int axes, const bool periodic[], const int least[], const int most[]) {
    domain d = {.axes = axes, .cells = {1, 1, 1}, .reach = FARTHEST};
    ovl_grid_config config = *OVL_GRID();
    draw_layout(axes, config.layout);
    for (int a = 0; axes == 3 && world.ranks == BLOCK_RANKS && a < axes; a++)
        config.layout[a] = 2;
    memcpy(d.layout, config.layout, sizeof d.layout);
    for (int a = 0; a < axes; a++) {
        note(periodic[a] ? "axis %d is periodic, and cut at" : "axis %d is cut at", a);
        for (int i = 0; i < config.layout[a]; i++) {
            d.cuts[a][i + 1] = d.cells[a] = (int)d.cuts[a][i] + draw(least[a], most[a]);
            note(" %d", d.cells[a]);
        }
        note("\n");
        config.cuts[a] = d.cuts[a];
        config.cells[a] = d.cells[a];
        config.periodic[a] = d.periodic[a] = periodic[a];
        d.seams[a] = periodic[a] || config.layout[a] > 1;
    }
    d.grid = new_grid(context, &config);
    return d;
}

static double value_from(double share, ovl_type type) {
    if (type == OVL_U8)
        return floor(256 * share);
    return converted((2 * share - 1) * (type >= OVL_I32 ? LARGEST_I32 : 1), type);
}

double draw_value(ovl_type type) {
    return value_from(draw_real(), type);
}

wall draw_wall(ovl_type type) {
    switch (draw(0, 6)) {
    case 0:
        return (wall){OVL_WALL_CONSTANT, draw_value(type)};
    case 1:
        return (wall){OVL_WALL_COPY};
    case 2:
        return (wall){OVL_WALL_MIRROR, 1};
    case 3:
        return (wall){OVL_WALL_MIRROR, type == OVL_U8 ? 1 : -1};
    default:
        return (wall){OVL_WALL_UNTOUCHED};
    }
}

wall draw_numbers(ovl_wall kind, ovl_type type) {
    wall w = {kind, 1};
    if (kind == OVL_WALL_CONSTANT || kind == OVL_WALL_LINEAR)
        w.value = draw_value(type == OVL_F32 ? OVL_F64 : type);
    else if (kind >= OVL_WALL_MIRROR && type != OVL_U8 && draw(0, 1))
        w.value = -1;
    w.addend = kind == OVL_WALL_LINEAR ? draw_value(OVL_F64) : 0;
    return w;
}

void send_walls(const twin_field *f) {
    static const char *const kinds[] = {"", "constant", "copy", "mirror", "cell mirror", "linear"};
    for (int side = 0; side < 2 * f->sheet.axes; side++) {
        ovl_wall kind = f->sheet.walls[side / 2][side % 2].kind;
        if (!kind)
            continue;
        double numbers[2 * MOST_SHEETS] = {0};
        int count = 0;
        for (const sheet *s = f->sheets; s < f->sheets + f->components; s++) {
            numbers[count++] = s->walls[side / 2][side % 2].value;
            if (kind == OVL_WALL_LINEAR)
                numbers[count++] = s->walls[side / 2][side % 2].addend;
        }
        note("  %s's %s %c: %s %g\n", f->name, side % 2 ? "high" : "low", 'x' + side / 2,
             kinds[kind], numbers[0]);
        const double *values = kind == OVL_WALL_COPY ? NULL : numbers;
        OK(f->owner ? ovl_stencil_set_walls(f->owner, f->name, 1 << side, kind, values)
                    : ovl_field_set_walls(f->array.field, 1 << side, kind, values));
    }
}

static void renumber_sheet(sheet *s) {
    for (int side = 0; side < 2 * s->axes; side++) {
        wall *w = &s->walls[side / 2][side % 2];
        *w = draw_numbers(w->kind, s->type);
    }
}

void renumber_walls(twin_field *f) {
    for (int c = 0; c < f->components; c++)
        renumber_sheet(&f->sheets[c]);
    send_walls(f);
}

static sheet open_sheet(const domain *d, const field_design *design) {
    sheet s = {.type = design->type, .axes = d->axes, .cells = {1, 1, 1}};
    for (int a = 0; a < d->axes; a++) {
        s.periodic[a] = d->periodic[a];
        s.faces[a] = design->centring >> a & 1;
        s.cells[a] = d->cells[a] + (s.faces[a] && !s.periodic[a]);
        s.margin[a] = larger(d->reach, larger(design->ghosts.lo[a], design->ghosts.hi[a])) + 1;
        for (int side = 0; side < 2; side++)
            s.walls[a][side] = d->periodic[a] ? (wall){0} : design->walls[a][side];
    }
    sheet_allocate(&s);
    return s;
}

void note_sides(const ovl_sides *sides, int axes) {
    for (int a = 0; a < axes; a++)
        note(" %d %d", sides->lo[a], sides->hi[a]);
    note("\n");
}

twin_field open_field(const domain *d, const char *name, field_design design) {
    static const char *const memories[] = {"allocated", "dense", "padded", "shuffled", "aligned"};
    twin_field f = {name, .components = design.components ? design.components : 1};
    const ovl_sides *ghosts = &design.ghosts;
    note("%s: %d of %s, %s, centring %d, %s, ghosts", name, f.components,
         ovl_type_name(design.type), design.planar ? "planar" : "interleaved", design.centring,
         design.temporary ? "temporary" : memories[design.how]);
    note_sides(ghosts, d->axes);
    for (int c = 0; c < f.components; c++) {
        f.sheets[c] = open_sheet(d, &design);
        if (c)
            renumber_sheet(&f.sheets[c]);
    }
    f.array.config = *OVL_FIELD(.type = design.type, .ghosts = *ghosts, .centring = design.centring,
                                .components = f.components, .planar = design.planar);
    if (design.temporary)
        return f;
    f.array = open_array(d->grid, f.array.config, design.how);
    send_walls(&f);
    scramble_field(&f);
    return f;
}

void close_field(twin_field *f) {
    close_array(&f->array);
    for (int c = 0; c < f->components; c++)
        sheet_free(&f->sheets[c]);
}

/* Plans and runs move the library's arrays, but never a wrapped one. */
static const ovl_field_info *locate(twin_field *f) {
    ovl_field_info now = field_info(f->array.field);
    if (f->array.store) {
        ck_assert_ptr_eq(now.data, f->array.info.data);
        ck_assert_mem_eq(&now.stored, &f->array.info.stored, sizeof now.stored);
    } else {
        ck_assert_mem_eq(&now.framed, &f->array.info.framed, sizeof now.framed);
        f->array.info = now;
    }
    return &f->array.info;
}

/* On a periodic axis, the last face is the first. */
static int64_t index_of(const sheet *s, const int64_t cell[OVL_AXES]) {
    int64_t at[OVL_AXES];
    for (int a = 0; a < OVL_AXES; a++)
        at[a] = s->periodic[a] ? (cell[a] + s->cells[a]) % s->cells[a] : cell[a];
    return sheet_index(s, at[0], at[1], at[2]);
}

/* Null where this rank need hold nothing. */
static const double *value_at(const twin_field *f, const ovl_box *held, const place *p) {
    const sheet *s = &f->sheets[p->component];
    bool holds = is_inside(held, p->cell) && !sheet_derives(s, p->cell);
    return holds ? &s->values[index_of(s, p->cell)] : NULL;
}

void write_field(twin_field *f) {
    const ovl_field_info *info = locate(f);
    ovl_box held = held_box(info);
    size_t bytes = elements_in(&info->stored, f->components) * info->element_bytes;
    char *elements = memset(malloc(bytes), 0xff, bytes);
    for (place p = first_place(&info->stored, f->components); !p.done; next_place(&p)) {
        const double *value = value_at(f, &held, &p);
        if (value)
            put_element(elements, p.index, info->type, *value);
    }
    write_array(&f->array, elements);
    free(elements);
}

static void randomise(const twin_field *f, bool spare) {
    uint64_t seed = draw(0, 1 << 30);
    for (place p = first_place(&f->array.info.framed, f->components); !p.done; next_place(&p)) {
        const sheet *s = &f->sheets[p.component];
        (spare ? s->spare : s->values)[sheet_index(s, p.cell[0], p.cell[1], p.cell[2])] =
            value_from((double)(code_of(seed, p.cell, p.component) >> 11) * 0x1p-53, s->type);
    }
}

void scramble_field(twin_field *f) {
    randomise(f, false);
    write_field(f);
}

static double spare_value(const int64_t cell[OVL_AXES], int component, void *user) {
    const sheet *s = (const sheet *)user + component;
    return s->spare[index_of(s, cell)];
}

void alternate_frame(twin_field *f, ovl_stencil *stencil) {
    note("%s gets a second frame\n", f->name);
    randomise(f, true);
    for (int c = 0; c < f->components; c++)
        f->sheets[c].alternates = true;
    OK(ovl_stencil_alternate_frame(stencil, f->name, spare_value, f->sheets));
}

bool same_bits(double a, double b) {
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

void compare_field(twin_field *f) {
    const ovl_field_info *info = locate(f);
    char *elements = read_array(&f->array);
    long wrong = 0, least[OVL_AXES] = {0}, most[OVL_AXES] = {0};
    ovl_box held = held_box(info);
    for (place p = first_place(&info->stored, f->components); !p.done; next_place(&p)) {
        const double *wanted = value_at(f, &held, &p);
        double got = get_element(elements, p.index, info->type);
        if (!wanted || same_bits(got, *wanted))
            continue;
        if (!wrong)
            note("%s[%d](%ld, %ld, %ld) is %.17g, not %.17g\n", f->name, p.component,
                 (long)p.cell[0], (long)p.cell[1], (long)p.cell[2], got, *wanted);
        for (int a = 0; a < OVL_AXES; a++) {
            least[a] = !wrong || p.cell[a] < least[a] ? p.cell[a] : least[a];
            most[a] = !wrong || p.cell[a] > most[a] ? p.cell[a] : most[a];
        }
        wrong++;
    }
    free(elements);
    ck_assert_msg(
        !wrong, "rank %d has %ld wrong cells of %s, from (%ld, %ld, %ld) to (%ld, %ld, %ld)",
        world.rank, wrong, f->name, least[0], least[1], least[2], most[0], most[1], most[2]);
}
