/* A run that is saved and restarted ends with the bits of an unbroken one. */
#include "wave.h"

#include <stdio.h>
#include <stdlib.h>

static wave_result unbroken(bool one_frame) {
    wave w;
    wave_create(&w, context, (wave_options){.fuse = 1, .one_frame = one_frame});
    return wave_finish(&w);
}

static const struct {
    int ranks;
    wave_options options;
} splits[] = {{4, {{2, 2}, 3}}, {1, {{1, 1}, 3}}, {3, {{3, 1}, 1}}, {2, {{1, 2}, 3}}};

/* Null if this rank has no part. With too few ranks, the layout is the library's. */
static ovl_context *create_split(wave *w, int split, bool blank) {
    split %= COUNT(splits);
    wave_options options = splits[split].options;
    if (splits[split].ranks > world.ranks)
        options.layout[0] = options.layout[1] = 0;
    options.blank = options.one_frame = blank;
    ovl_context *some = first_ranks(splits[split].ranks);
    if (some)
        wave_create(w, some, options);
    return some;
}

/* Or no test here could see a frame that was lost. */
TEST(the_result_depends_on_the_second_frame) {
    ck_assert_uint_ne(unbroken(false).checksums[0], unbroken(true).checksums[0]);
}

TEST(a_run_goes_on_from_one_split_to_the_next) {
    static const int64_t stops[] = {0, 3, 5, 6, 10, 11};
    wave_result expected = unbroken(false);
    make_folder();
    for (int leg = 0; leg <= COUNT(stops); leg++) {
        wave w;
        ovl_context *some = create_split(&w, leg, leg > 0);
        if (some && leg > 0)
            wave_load(&w, path);
        if (some && leg < COUNT(stops)) {
            wave_run_to(&w, stops[leg]);
            OK(wave_save(&w, path));
        }
        if (some) {
            note("leg %d\n", leg);
            wave_result got = wave_finish(&w);
            wave_compare(&got, &expected);
        }
        leave_ranks(some);
    }
    remove_folder(1);
}

TEST(a_stencil_that_has_run_goes_back_to_the_files_step_and_frames) {
    make_folder();
    for (int one_frame = 0; one_frame < 2; one_frame++) {
        wave_result expected = unbroken(one_frame);
        wave w;
        wave_create(&w, context, (wave_options){.fuse = 3, .one_frame = one_frame});
        wave_run_to(&w, 4 + one_frame);
        OK(wave_save(&w, path));
        wave_destroy(&w);
        wave_create(&w, context, (wave_options){.fuse = 3, .blank = true});
        wave_run_to(&w, 7 + one_frame);
        OK(ovl_stencil_run(w.stencil, OVL_RUN(.steps = 2), NULL));
        wave_load(&w, path);
        wave_result got = wave_finish(&w);
        wave_compare(&got, &expected);
    }
    remove_folder(1);
}

static void zero_row(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    memset(values, 0, count * sizeof *values);
}

TEST(an_input_that_was_zeroed_by_rows_is_not_taken_for_unset) {
    make_folder();
    wave w;
    wave_create(&w, context, (wave_options){.fuse = 3});
    OK(wave_save(&w, path));
    wave_destroy(&w);
    wave_create(&w, context, (wave_options){.fuse = 3, .blank = true});
    OK(ovl_field_fill_rows(w.fields[2], zero_row, NULL));
    BAD(restore(context, path, OVL_CHECKPOINT(.stencil = w.stencil)), "input 'c' has other values");
    wave_destroy(&w);
    remove_folder(1);
}

TEST(the_file_does_not_depend_on_the_split) {
    char *files[2] = {0};
    size_t bytes[2] = {0};
    make_folder();
    for (int split = 0; split < 2; split++) {
        wave w;
        ovl_context *some = create_split(&w, split, false);
        if (some) {
            wave_run_to(&w, 5);
            OK(wave_save(&w, path));
            wave_destroy(&w);
        }
        leave_ranks(some);
        files[split] = read_file(path, &bytes[split]);
    }
    ck_assert_uint_eq(bytes[0], bytes[1]);
    ck_assert_int_eq(memcmp(files[0], files[1], bytes[0]), 0);
    free(files[0]);
    free(files[1]);
    remove_folder(1);
}

/* Only the second has the parameter. */
TEST(a_file_of_each_version_restarts) {
    for (int version = 1; version <= 2; version++) {
        char old[4096];
        snprintf(old, sizeof old, "%s/tests/io/hdf5/version%d.h5", getenv("SOURCE"), version);
        wave w;
        wave_create(&w, context, (wave_options){.fuse = 1});
        OK(ovl_stencil_set_parameter(w.stencil, "gain", 0));
        wave_run_to(&w, 5);
        OK(ovl_stencil_set_parameter(w.stencil, "gain", version == 1 ? WAVE_GAIN : 0));
        wave_result expected = wave_finish(&w);
        wave_create(&w, context, (wave_options){.fuse = 3, .blank = true, .one_frame = true});
        wave_load(&w, old);
        ck_assert_int_eq(w.step, 5);
        wave_result got = wave_finish(&w);
        wave_compare(&got, &expected);
    }
}

static void expect_field(const wave *w, int index, const char *name, bool changes,
                         bool alternates) {
    ovl_stencil_field_info info = OVL_INIT(ovl_stencil_field_info);
    OK(ovl_stencil_describe_field(w->stencil, index, &info));
    ck_assert_str_eq(info.name, name);
    ck_assert_ptr_eq(info.field, w->fields[index]);
    ck_assert(info.changes == changes && info.alternates == alternates);
}

TEST(a_stencil_describes_its_fields_and_refuses_what_it_lacks) {
    wave w;
    wave_create(&w, context, (wave_options){.fuse = 3});
    expect_field(&w, 0, "u", true, true);
    expect_field(&w, 1, "u_prev", true, false);
    expect_field(&w, 2, "c", false, false);
    ovl_stencil_field_info info = OVL_INIT(ovl_stencil_field_info);
    BAD(ovl_stencil_describe_field(w.stencil, 3, &info), "has 3 fields");
    BAD(ovl_stencil_set_step(w.stencil, -1), "`step` is -1");
    BAD(ovl_stencil_swap_frames(w.stencil, "c"), "c");
    wave_destroy(&w);
}

/* A load sets both frames afterwards, so it would hide a fault here. */
TEST(frames_alternate_on_after_a_swap_back_and_a_change_of_step) {
    wave_result expected = unbroken(false);
    for (int one_frame = 0; one_frame < 2; one_frame++) {
        wave w;
        wave_create(&w, context, (wave_options){.fuse = 3, .one_frame = one_frame});
        wave_run_to(&w, 3);
        uint64_t before = checksum_with_frame(w.fields[0]);
        OK(ovl_stencil_set_step(w.stencil, 8));
        OK(ovl_stencil_swap_frames(w.stencil, "u"));
        ck_assert((checksum_with_frame(w.fields[0]) == before) == one_frame);
        OK(ovl_stencil_swap_frames(w.stencil, "u"));
        OK(ovl_stencil_set_step(w.stencil, 3));
        wave_result got = wave_finish(&w);
        wave_compare(&got, &expected);
        expected = unbroken(true);
    }
}
