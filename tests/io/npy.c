/* .npy files of every kind of field, byte by byte against the format. */
#include "../support/arrays.h"
#include "../support/scratch.h"

#include <math.h>
#include <overlap_io.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TRIALS = 60, HEADER_BYTES = 128, POISON = 0xee };

static const char *const descriptions[] = {"<f8", "<f4", "<i4", "|u1"};
static const char *path;

static int64_t length(const ovl_box *box, int axis) {
    return box->hi[axis] - box->lo[axis];
}

static void locate(const ovl_box *box, int64_t index, bool fortran, int64_t cell[OVL_AXES]) {
    for (int i = 0; i < OVL_AXES; i++) {
        int a = fortran ? OVL_AXES - 1 - i : i;
        cell[a] = box->lo[a] + index % length(box, a);
        index /= length(box, a);
    }
}

/* It fits every type, and is never the poison. */
static double code(const int64_t cell[OVL_AXES], int component) {
    return (double)((1000 + cell[0] + 17 * cell[1] + 59 * cell[2] + 101 * (int64_t)component) %
                    223);
}

/* The file that NumPy would write for the codes. Returns its length. */
static size_t model_file(const ovl_field_info *f, ovl_type type, bool fortran, char **bytes) {
    static const size_t element_bytes[] = {8, 4, 4, 1};
    int64_t cells = elements_in(&f->framed, 1), cell[OVL_AXES];
    size_t total = HEADER_BYTES + cells * f->components * element_bytes[type];
    char *at = *bytes = malloc(total);
    memcpy(at, (char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - 10, 0}, 10);
    at += 10 + sprintf(at + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': (",
                       descriptions[type], fortran ? "True" : "False");
    for (int a = f->axes - 1; a >= 0; a--)
        at += sprintf(at, "%d%s", (int)length(&f->framed, a), a ? ", " : "");
    if (f->components > 1)
        at += sprintf(at, ", %d", f->components);
    at += sprintf(at, "%s), }", f->axes == 1 && f->components == 1 ? "," : "");
    memset(at, ' ', *bytes + HEADER_BYTES - at);
    (*bytes)[HEADER_BYTES - 1] = '\n';
    for (int64_t i = 0; i < cells; i++) {
        locate(&f->framed, i, fortran, cell);
        for (int c = 0; c < f->components; c++)
            put_element(*bytes + HEADER_BYTES, fortran ? c * cells + i : i * f->components + c,
                        type, code(cell, c));
    }
    return total;
}

static void write_model(const ovl_field_info *f, ovl_type type, bool fortran) {
    OK(ovl_context_agree(context, OVL_OK));
    if (world.rank == 0) {
        char *bytes;
        size_t total = model_file(f, type, fortran, &bytes);
        write_bytes(path, bytes, total);
        free(bytes);
    }
    OK(ovl_context_agree(context, OVL_OK));
}

static void check_save(ovl_field *field, const ovl_field_info *f) {
    OK(ovl_file_check_save(field, path, NULL));
    OK(ovl_file_save(field, path, NULL));
    char *wanted;
    size_t total = model_file(f, f->type, false, &wanted), bytes;
    char *saved = read_file(path, &bytes);
    ck_assert(bytes == total && memcmp(saved, wanted, total) == 0);
    free(saved);
    free(wanted);

    ovl_file_info info = OVL_INIT(ovl_file_info);
    OK(ovl_file_describe(context, path, &info));
    int extra = f->components > 1, axes = f->axes + extra;
    int64_t cells[OVL_AXES + 1] = {f->components, 1, 1, 1};
    for (int a = 0; a < f->axes; a++)
        cells[a + extra] = length(&f->framed, a);
    for (int a = axes - 1; a >= 0 && axes > 2; a--) {
        if (cells[a] == 1) {
            memmove(cells + a, cells + a + 1, (OVL_AXES - a) * sizeof *cells);
            cells[OVL_AXES] = 1;
            axes--;
        }
    }
    ck_assert(info.type == f->type && info.axes == axes);
    ck_assert(memcmp(info.cells, cells, sizeof cells) == 0);
}

/* Whether a load sets a stored cell, which then becomes the cell that it stands for. */
static bool is_loaded(const ovl_field_info *f, const bool periodic[], int64_t cell[OVL_AXES]) {
    ovl_box held = held_box(f);
    if (!is_inside(&held, cell))
        return false;
    for (int a = 0; a < OVL_AXES; a++)
        if (periodic[a])
            cell[a] %= f->cells.hi[a];
    return true;
}

static void check_load(ovl_field *field, const ovl_field_info *f, const bool periodic[]) {
    int64_t cells = elements_in(&f->stored, 1), cell[OVL_AXES];
    size_t total = cells * f->components * f->element_bytes;
    char *loaded = memset(malloc(total), POISON, total),
         *wanted = memset(malloc(total), POISON, total);
    for (int64_t i = 0; i < cells; i++) {
        locate(&f->stored, i, false, cell);
        if (is_loaded(f, periodic, cell))
            for (int c = 0; c < f->components; c++)
                put_element(wanted, i * f->components + c, f->type, code(cell, c));
    }
    OK(ovl_field_write(field, &f->stored, loaded));
    OK(ovl_file_load(field, path));
    OK(ovl_field_read(field, &f->stored, loaded));
    ck_assert(memcmp(loaded, wanted, total) == 0);
    free(loaded);
    free(wanted);
}

/* The array of a wider field, so that a wrapped one has gaps on any device. */
static ovl_field *wrap_wider(ovl_grid *grid, ovl_field_config config, ovl_field **wider) {
    ovl_field_config roomy = config;
    roomy.ghosts = (ovl_sides)OVL_ALL_SIDES(3);
    OK(ovl_field_create(grid, &roomy, wider));
    ovl_field_info info = field_info(*wider);
    memcpy(config.stride, info.stride, info.axes * sizeof *info.stride);
    config.component_stride = config.planar ? info.component_stride : 0;
    ovl_field *field;
    OK(ovl_field_wrap(grid, &config, info.data, &field));
    return field;
}

static void try_field(const ovl_grid_config *shape, const ovl_field_config *config, bool wrapped) {
    ovl_field *field, *wider = NULL;
    ovl_grid *grid = new_grid(context, shape);
    if (wrapped)
        field = wrap_wider(grid, *config, &wider);
    else
        field = new_field(grid, config);
    ovl_field_info info = field_info(field);
    for (int fortran = 0; fortran < 2; fortran++) {
        write_model(&info, draw(OVL_F64, OVL_U8), fortran);
        check_load(field, &info, shape->periodic);
    }
    check_save(field, &info);
    check_load(field, &info, shape->periodic);
    ovl_field_destroy(field);
    ovl_field_destroy(wider);
    ovl_grid_destroy(grid);
}

static void remove_file(void) {
    OK(ovl_context_agree(context, OVL_OK));
    ck_assert(world.rank || unlink(path) == 0);
}

TEST(any_field_loads_from_any_type_and_order_and_saves_as_numpy_would) {
    path = shared_path(world.comm, ".npy");
    for (int trial = 0; trial < TRIALS; trial++) {
        draw_seed(trial);
        int axes = draw(1, OVL_AXES);
        ovl_grid_config shape = OVL_INIT(ovl_grid_config);
        ovl_field_config config = OVL_INIT(ovl_field_config);
        draw_layout(axes, shape.layout);
        config.type = draw(OVL_F64, OVL_U8);
        config.components = draw(1, 3);
        config.planar = draw(0, 1);
        for (int a = 0; a < axes; a++) {
            shape.cells[a] = shape.layout[a] + draw(0, 7);
            shape.periodic[a] = draw(0, 1);
            config.centring |= draw(0, 1) << a;
            config.ghosts.lo[a] = draw(0, 2);
            config.ghosts.hi[a] = draw(0, 2);
        }
        try_field(&shape, &config, draw(0, 1));
    }
    remove_file();
}

TEST(components_keep_their_place_across_many_pieces) {
    path = shared_path(world.comm, ".npy");
    try_field(OVL_GRID(.cells = {130 * (int64_t)world.ranks, 457}, .periodic = {true}),
              OVL_FIELD(.type = OVL_U8, .components = 11, .planar = true, .centring = OVL_NODE),
              false);
    remove_file();
}

TEST(unfit_fields_shapes_and_values_are_refused) {
    path = shared_path(world.comm, ".npy");
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {8, 6}));
    ovl_field *opaque = new_field(grid, OVL_FIELD(.type = OVL_BYTES, .element_bytes = 8));
    ovl_field *real = new_field(grid, OVL_FIELD(.type = OVL_F64));
    ovl_field *pair = new_field(grid, OVL_FIELD(.components = 2));
    ovl_field *small = new_field(grid, OVL_FIELD(.type = OVL_U8));
    BAD(ovl_file_check_save(opaque, path, NULL), "OVL_BYTES");
    BAD(ovl_file_save(opaque, path, NULL), "OVL_BYTES");
    const double unfit[] = {-1, 256, 0.5, NAN};
    for (int i = 0; i < COUNT(unfit); i++) {
        double values[6][8] = {[5][7] = unfit[i]};
        OK(ovl_field_scatter(real, NULL, 0, values));
        OK(ovl_file_save(real, path, NULL));
        BAD(ovl_file_load(small, path), "a field of u8 cannot hold");
    }
    BAD(ovl_file_load(opaque, path), "OVL_BYTES");
    BAD(ovl_file_load(pair, path), "(6, 8), but the field needs (6, 8, 2)");
    if (world.ranks > 1) {
        BAD(ovl_file_save(real, world.rank ? NULL : path, NULL), "on `path`");
        BAD(ovl_file_load(real, world.rank ? "other.npy" : path), "on `path`");
    }
    ovl_field_destroy(opaque);
    ovl_field_destroy(real);
    ovl_field_destroy(pair);
    ovl_field_destroy(small);
    ovl_grid_destroy(grid);
    remove_file();
}
