#include "twin_field.h"

#include <math.h>
#include <stdlib.h>

domain open_domain(const bool periodic[2], const int least[2], const int most[2]) {
    domain d = {0};
    int64_t cuts[2][MOST_RANKS + 1] = {0};
    ovl_grid_config config = *OVL_GRID(.cuts = {cuts[0], cuts[1]});
    draw_layout(2, config.layout);
    for (int a = 0; a < 2; a++) {
        note(periodic[a] ? "axis %d is periodic, and cut at" : "axis %d is cut at", a);
        for (int i = 0; i < config.layout[a]; i++) {
            cuts[a][i + 1] = d.cells[a] += draw(least[a], most[a]);
            note(" %d", d.cells[a]);
        }
        note("\n");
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
    return converted((2 * share - 1) * (type == OVL_I32 ? LARGEST_I32 : 1), type);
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

twin_field open_field(const domain *d, const char *name, field_design design) {
    static const char *const memories[] = {"allocated", "dense", "padded", "shuffled", "aligned"};
    static const char *const kinds[] = {"untouched", "constant", "copy", "mirror"};
    twin_field f = {name, {.type = design.type, .margin = FARTHEST}};
    f.array =
        open_array(d->grid, *OVL_FIELD(.type = design.type, .ghosts = design.ghosts), design.how);
    note("%s: %s, %s", name, ovl_type_name(design.type), memories[design.how]);
    for (int a = 0; a < 2; a++) {
        f.sheet.cells[a] = d->cells[a];
        f.sheet.periodic[a] = d->periodic[a];
        for (int side = 0; side < 2; side++) {
            int ghosts = side ? design.ghosts.hi[a] : design.ghosts.lo[a];
            if (ghosts > f.sheet.margin)
                f.sheet.margin = ghosts;
            note("; %d ghosts", ghosts);
            if (d->periodic[a] || !design.walls[a][side].kind)
                continue;
            wall w = f.sheet.walls[a][side] = design.walls[a][side];
            note(", %s %g", kinds[w.kind], w.value);
            OK(ovl_field_set_walls(f.array.field, 1 << (2 * a + side), w.kind,
                                   w.kind == OVL_WALL_COPY ? NULL : &w.value));
        }
    }
    note("\n");
    sheet_allocate(&f.sheet);
    scramble_field(&f);
    return f;
}

void close_field(twin_field *f) {
    close_array(&f->array);
    sheet_free(&f->sheet);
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

static bool holds(const twin_field *f, const int64_t cell[OVL_AXES]) {
    return is_inside(&f->array.info.owned, cell) && !sheet_derives(&f->sheet, cell[0], cell[1]);
}

void write_field(twin_field *f) {
    const ovl_field_info *info = locate(f);
    size_t bytes = elements_in(&info->stored, 1) * info->element_bytes;
    char *elements = memset(malloc(bytes), 0xff, bytes);
    for (place p = first_place(&info->stored, 1); !p.done; next_place(&p))
        if (holds(f, p.cell))
            put_element(elements, p.index, info->type, *sheet_at(&f->sheet, p.cell[0], p.cell[1]));
    write_array(&f->array, elements);
    free(elements);
}

static void randomise(const twin_field *f, double *values) {
    uint64_t seed = draw(0, 1 << 30);
    for (place p = first_place(&f->array.info.framed, 1); !p.done; next_place(&p))
        values[sheet_index(&f->sheet, p.cell[0], p.cell[1])] =
            value_from((double)(code_of(seed, p.cell, 0) >> 11) * 0x1p-53, f->sheet.type);
}

void scramble_field(twin_field *f) {
    randomise(f, f->sheet.values);
    write_field(f);
}

static double spare_value(const int64_t cell[OVL_AXES], int component, void *user) {
    const sheet *s = user;
    return s->spare[sheet_index(s, cell[0], cell[1])];
}

void alternate_frame(twin_field *f, ovl_stencil *stencil) {
    note("%s gets a second frame\n", f->name);
    randomise(f, f->sheet.spare);
    f->sheet.alternates = true;
    OK(ovl_stencil_alternate_frame(stencil, f->name, spare_value, &f->sheet));
}

bool same_bits(double a, double b) {
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

void compare_field(twin_field *f) {
    const ovl_field_info *info = locate(f);
    char *elements = read_array(&f->array);
    long wrong = 0, least[2] = {INT32_MAX, INT32_MAX}, most[2] = {INT32_MIN, INT32_MIN};
    for (place p = first_place(&info->stored, 1); !p.done; next_place(&p)) {
        if (!holds(f, p.cell))
            continue;
        double got = get_element(elements, p.index, info->type);
        double wanted = *sheet_at(&f->sheet, p.cell[0], p.cell[1]);
        if (same_bits(got, wanted))
            continue;
        if (!wrong++)
            note("%s(%ld, %ld) is %.17g, not %.17g\n", f->name, (long)p.cell[0], (long)p.cell[1],
                 got, wanted);
        for (int a = 0; a < 2; a++) {
            least[a] = p.cell[a] < least[a] ? p.cell[a] : least[a];
            most[a] = p.cell[a] > most[a] ? p.cell[a] : most[a];
        }
    }
    free(elements);
    ck_assert_msg(!wrong, "rank %d has %ld wrong cells of %s, from (%ld, %ld) to (%ld, %ld)",
                  world.rank, wrong, f->name, least[0], least[1], most[0], most[1]);
}
