/* Fields of every kind and attributes of every size come back as they were saved. */
#include "saving.h"

#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Bytes that depend on the place alone. As floats, some are NaNs with a payload. */
static unsigned char *noise(const ovl_field_info *info, size_t *bytes) {
    ovl_box box = held_box(info);
    const ovl_box *all = &info->framed;
    size_t in_cell = (size_t)info->components * info->element_bytes;
    *bytes = in_cell * elements_in(&box, 1);
    unsigned char *values = malloc(*bytes), *next = values;
    for (place p = first_place(&box, 1); !p.done; next_place(&p)) {
        uint64_t at =
            p.cell[0] % all->hi[0] + p.cell[1] % all->hi[1] * 5003 + p.cell[2] % all->hi[2] * 70001;
        for (size_t i = 0; i < in_cell; i++)
            *next++ = at % 5 == 0 && i % 4 >= 2 ? 0xff : (at * 977 + i) * 0x9e3779b97f4a7c15U >> 56;
    }
    return values;
}

static void save_or_check(ovl_context *within, ovl_grid_config shape, const ovl_field_config *kind,
                          bool saving) {
    ovl_named_field named = {"\u03c1 & <1>"};
    ovl_grid *grid = new_grid(within, &shape);
    named.field = new_field(grid, kind);
    ovl_field_info info = field_info(named.field);
    ovl_box box = held_box(&info);
    size_t bytes;
    unsigned char *values = noise(&info, &bytes), *loaded = malloc(bytes);
    const ovl_checkpoint_config *config = OVL_CHECKPOINT(.fields = &named, .field_count = 1);
    if (saving)
        OK(ovl_field_write(named.field, &box, values));
    OK(saving ? ovl_checkpoint_save(within, path, config) : restore(within, path, config));
    OK(ovl_field_read(named.field, &box, loaded));
    ck_assert_int_eq(memcmp(loaded, values, bytes), 0);
    free(values);
    free(loaded);
    ovl_field_destroy(named.field);
    ovl_grid_destroy(grid);
}

TEST(any_field_comes_back_on_another_layout) {
    make_folder();
    for (int seed = 0; seed < 15; seed++) {
        note("seed %d\n", seed);
        draw_seed(seed);
        int axes = 1 + seed % 3;
        ovl_grid_config shape = OVL_INIT(ovl_grid_config);
        ovl_field_config kind = {sizeof kind, seed % 5, .centring = draw(0, (1 << axes) - 1),
                                 .components = draw(1, 3), .planar = draw(0, 1)};
        kind.element_bytes = kind.type == OVL_BYTES ? draw(1, 12) : 0;
        for (int a = 0; a < axes; a++) {
            shape.cells[a] = draw(8, 12);
            shape.periodic[a] = draw(0, 1);
            kind.ghosts.lo[a] = draw(0, 2);
            kind.ghosts.hi[a] = draw(0, 2);
        }
        for (int saving = 1; saving >= 0; saving--, kind.planar ^= 1) {
            draw_layout(axes, shape.layout);
            save_or_check(context, shape, &kind, saving);
        }
    }
    remove_folder(1);
}

TEST(a_field_of_several_pieces_comes_back_on_more_ranks) {
    ovl_grid_config shape = *OVL_GRID(.periodic = {true}, .cells = {300, 301});
    const ovl_field_config *kind = OVL_FIELD(.centring = OVL_X_FACE, .components = 7);
    make_folder();
    ovl_context *one = first_ranks(1);
    for (int saving = 1; one && saving >= 0; saving--)
        save_or_check(one, shape, kind, saving);
    leave_ranks(one);
    save_or_check(context, shape, kind, false);
    remove_folder(1);
}

TEST(both_numbers_of_a_linear_wall_are_compared) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {8, 8}));
    ovl_named_field u = {"u", new_field(grid, OVL_FIELD(.components = 2))};
    const ovl_checkpoint_config *config = OVL_CHECKPOINT(.fields = &u, .field_count = 1);
    make_folder();
    for (int changed = -1; changed <= 4; changed++) {
        double numbers[] = {0.1, 0.2, 0.3, 0.4};
        for (int i = 0; i < COUNT(numbers); i++)
            numbers[i] += i == changed;
        OK(ovl_field_set_walls(u.field, OVL_Y_HI, OVL_WALL_LINEAR, numbers));
        if (changed < 0)
            OK(ovl_checkpoint_save(context, path, config));
        else if (changed < COUNT(numbers))
            BAD(restore(context, path, config), "another wall on the high y side");
        else
            OK(restore(context, path, config));
    }
    ovl_field_destroy(u.field);
    ovl_grid_destroy(grid);
    remove_folder(1);
}

static void expect_attribute(const ovl_attribute *got, const ovl_attribute *saved) {
    ck_assert_str_eq(got->name, saved->name);
    ck_assert_pstr_eq(got->text, saved->text);
    ck_assert_int_eq(got->count, saved->count);
    ck_assert(!got->count || memcmp(got->values, saved->values, got->count * sizeof(double)) == 0);
}

TEST(every_rank_gets_the_attributes_of_rank_0_in_their_order) {
    enum { LONG = 600000 };
    static double table[LONG] = {NAN, -0.0, INFINITY};
    static char essay[100000];
    memset(essay, 'a', sizeof essay - 1);
    for (int i = 3; i < LONG; i++)
        table[i] = 1.0 / i;
    const ovl_attribute saved[] = {{"step", "not the file's own"},
                                   {"traces", .values = table, LONG},
                                   {"no numbers"},
                                   {"..", ""},
                                   {"\u00e9", "any \xff\n bytes"},
                                   {"essay", essay},
                                   {"c", .values = table + 5, 1},
                                   {"b", "and more than"},
                                   {"a", "eight, which HDF5 stores in another way"}};
    make_folder();
    OK(ovl_checkpoint_save(context, path,
                           OVL_CHECKPOINT(.step = INT64_MAX,
                                          .attributes = world.rank ? NULL : saved,
                                          .attribute_count = world.rank ? -1 : COUNT(saved))));
    ovl_checkpoint *checkpoint;
    ovl_checkpoint_info info = OVL_INIT(ovl_checkpoint_info);
    OK(ovl_checkpoint_open(context, path, &checkpoint));
    OK(ovl_checkpoint_describe(checkpoint, &info));
    ck_assert(info.version == 2 && info.step == INT64_MAX && info.attribute_count == COUNT(saved));
    for (int i = 0; i < COUNT(saved); i++) {
        expect_attribute(&info.attributes[i], &saved[i]);
        ck_assert_ptr_eq(ovl_checkpoint_attribute(checkpoint, saved[i].name), &info.attributes[i]);
    }
    ck_assert_ptr_null(ovl_checkpoint_attribute(checkpoint, "absent"));
    ovl_checkpoint_close(checkpoint);
    remove_folder(1);
}

static ovl_status save_attribute(ovl_attribute first) {
    return ovl_checkpoint_save(
        context, path,
        OVL_CHECKPOINT(.attributes = (ovl_attribute[]){first, {"a", "b"}}, .attribute_count = 2));
}

static ovl_status save_fields(ovl_named_field first, ovl_named_field second) {
    return ovl_checkpoint_save(
        context, path,
        OVL_CHECKPOINT(.fields = (ovl_named_field[]){first, second}, .field_count = 2));
}

TEST(an_unfit_config_is_refused_on_all_ranks) {
    char long_name[257] = "";
    memset(long_name, 'n', 256);
    ovl_named_field u = {"u"};
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {8, 8}));
    u.field = new_field(grid, OVL_FIELD());
    make_folder();
    BAD(save_attribute((ovl_attribute){"a"}), "two attributes are named 'a'");
    BAD(save_attribute((ovl_attribute){NULL}), "has no name");
    BAD(save_attribute((ovl_attribute){long_name}), "longer than 255");
    BAD(save_attribute((ovl_attribute){"t", .count = 1}), "null `values`");
    BAD(save_attribute((ovl_attribute){"t", .count = INT64_MAX}), "2^40");
    BAD(save_fields(u, u), "two fields are named 'u'");
    BAD(save_fields(u, (ovl_named_field){"a/b", u.field}), "as a path");
    BAD(save_fields(u, (ovl_named_field){"v", world.rank ? u.field : NULL}), "is null");
    BAD(ovl_checkpoint_save(context, path, NULL), "null");
    BAD(ovl_checkpoint_save(context, NULL, OVL_CHECKPOINT()), "path is empty");
    BAD(ovl_checkpoint_save(NULL, path, OVL_CHECKPOINT()), "null");
    BAD(ovl_checkpoint_check_save(context, "absent/a.h5", OVL_CHECKPOINT()), "No such");
    BAD(ovl_file_save(u.field, path, OVL_SAVE(.name = "a:b")), "colon");
    BAD(ovl_file_save(u.field, path, OVL_SAVE(.name = "\xe9")), "not UTF-8");
    BAD(ovl_file_save(u.field, path, OVL_SAVE(.time = NAN)), "`time`");
    if (world.ranks > 1) {
        BAD(save_fields(u, (ovl_named_field){world.rank ? "v" : "w", u.field}),
            "the name of a field");
        BAD(ovl_checkpoint_save(context, path, OVL_CHECKPOINT(.step = world.rank)), "`step`");
    }
    OK(ovl_file_check_save(u.field, path, NULL));
    OK(ovl_checkpoint_check_save(
        context, path,
        OVL_CHECKPOINT(.attributes = &(ovl_attribute){"t", .count = 9}, .attribute_count = 1)));
    ovl_field_destroy(u.field);
    ovl_grid_destroy(grid);
    remove_folder(0);
}

static herr_t count_errors(hid_t stack, void *count) {
    ++*(int *)count;
    return 0;
}

TEST(the_programs_own_use_of_hdf5_is_undisturbed) {
    int errors = 0;
    ovl_named_field u = {"u"};
    const ovl_checkpoint_config *config = OVL_CHECKPOINT(.fields = &u, .field_count = 1);
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {8, 8}));
    u.field = new_field(grid, OVL_FIELD());
    make_folder();
    H5Eset_auto2(H5E_DEFAULT, count_errors, &errors);
    OK(ovl_file_save(u.field, path, NULL));
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(file, "u", H5P_DEFAULT);
    OK(ovl_file_load(u.field, path));
    snprintf(path + strlen(path), sizeof ":v", ":v");
    BAD(ovl_file_load(u.field, path), "no dataset 'v'");
    OK(ovl_checkpoint_save(context, path, config));
    OK(restore(context, path, config));
    ck_assert_int_eq(errors, 0);
    ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 2);
    ck_assert(H5Dclose(dataset) >= 0 && H5Dopen2(file, "v", H5P_DEFAULT) < 0 &&
              H5Fclose(file) >= 0);
    ck_assert_int_eq(errors, 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    ovl_field_destroy(u.field);
    ovl_grid_destroy(grid);
    remove_folder(3);
}
