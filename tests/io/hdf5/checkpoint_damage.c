/* A checkpoint that is truncated, altered, newer or mismatched is refused by name. On one rank. */
#include "saving.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static ovl_grid *grid;
static ovl_named_field fields[] = {{"u"}, {"v"}};
static ovl_checkpoint_config config;
static char *good;
static size_t bytes;

static double not_a_number(const int64_t cell[OVL_AXES], int component, void *user) {
    return NAN;
}

static void begin(void) {
    static const ovl_attribute attributes[] = {{"app", "test"}};
    make_folder();
    grid = new_grid(context, OVL_GRID(.cells = {4, 2}));
    fields[0].field = new_field(grid, OVL_FIELD(.type = OVL_U8));
    fields[1].field = new_field(grid, OVL_FIELD(.type = OVL_F32, .ghosts = {{1}}));
    OK(ovl_field_fill(fields[0].field, numbered, &(int){0}));
    OK(ovl_field_fill(fields[1].field, not_a_number, NULL));
    config = *OVL_CHECKPOINT(.fields = fields, 2, .step = 7, attributes, COUNT(attributes));
    OK(ovl_checkpoint_save(context, path, &config));
    good = read_file(path, &bytes);
}

static void end(int files) {
    free(good);
    for (int f = 0; f < COUNT(fields); f++)
        ovl_field_destroy(fields[f].field);
    ovl_grid_destroy(grid);
    remove_folder(files);
}

static void expect_refusal(const char *words) {
    BAD(restore(context, path, &config), words);
    ck_assert_ptr_nonnull(strstr(ovl_error_message(), path));
}

TEST(a_flipped_bit_is_found_wherever_it_is) {
    enum { TEXT = 5, U = 8, V = 40 };
    begin();
    size_t values = bytes - TEXT - U - V;
    int fd = open(path, O_WRONLY);
    for (size_t at = 0; at < bytes; at += at < 100 || at + 20 > values ? 1 : 7) {
        forget_notes();
        note("byte %zu of %zu\n", at, bytes);
        ck_assert_int_eq(pwrite(fd, &(char){(char)(good[at] ^ 1 << at % 8)}, 1, (off_t)at), 1);
        expect_refusal(at < 100                 ? "checkpoint"
                       : at < values            ? "altered or damaged: its metadata"
                       : at < values + TEXT     ? "'/attributes/app' fail their checksum"
                       : at < values + TEXT + U ? "'/fields/u' fail their checksum"
                                                : "'/fields/v' fail their checksum");
        ck_assert_int_eq(pwrite(fd, good + at, 1, (off_t)at), 1);
    }
    close(fd);
    OK(restore(context, path, &config));
    end(1);
}

TEST(a_file_of_another_length_is_refused) {
    begin();
    const size_t lengths[] = {0, 9, 511, 512, bytes / 2, bytes - 1};
    for (int i = 0; i < COUNT(lengths); i++) {
        write_bytes(path, good, lengths[i]);
        expect_refusal("is truncated");
    }
    write_bytes(path, good, bytes + 1);
    expect_refusal("altered");
    end(1);
}

TEST(a_newer_format_and_other_files_are_named) {
    begin();
    *strchr(good, '2') = '3';
    write_bytes(path, good, bytes);
    expect_refusal("format version 3, which is newer");
    OK(ovl_file_save(fields[0].field, path, OVL_SAVE(.flags = OVL_OVERWRITE)));
    expect_refusal("an HDF5 file but no checkpoint");
    write_bytes(path, "1 2\n", 4);
    expect_refusal("is no checkpoint");
    unlink(path);
    expect_refusal("No such file");
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    expect_refusal("not a regular file");
    BAD(restore(context, NULL, &config), "path is empty");
    BAD(ovl_checkpoint_open(context, path, NULL), "null");
    end(2);
}

static void expect_mismatch(const ovl_grid_config *shape, const ovl_field_config *kind,
                            const char *name, const char *words) {
    ovl_named_field both[] = {fields[0], {name}};
    ovl_grid *other = new_grid(context, shape);
    both[1].field = new_field(other, kind);
    BAD(restore(context, path, OVL_CHECKPOINT(.fields = both, 2)), words);
    ovl_field_destroy(both[1].field);
    ovl_grid_destroy(other);
}

TEST(a_mismatch_is_named_before_any_field_changes) {
    begin();
    OK(ovl_field_fill(fields[0].field, numbered, &(int){1}));
    uint64_t before = checksum_with_frame(fields[0].field);
    const ovl_grid_config *same = OVL_GRID(.cells = {4, 2});
    const ovl_field_config *alike = OVL_FIELD(OVL_F32, {{1}});
    expect_mismatch(same, alike, "w", "has no field 'w'");
    expect_mismatch(OVL_GRID(.cells = {2, 4}), alike, "v", "the size 4x2, and this run's has 2x4");
    expect_mismatch(OVL_GRID(.cells = {4, 2, 1}), alike, "v", "`axes` 2");
    expect_mismatch(same, OVL_FIELD(OVL_I32, {{1}}), "v", "the type f32, and this run's has i32");
    expect_mismatch(same, OVL_FIELD(OVL_F32, {.hi = {1}}), "v", "a low frame of 1x0");
    expect_mismatch(same, OVL_FIELD(OVL_F32, .centring = OVL_X_FACE), "v", "`centring` 0");
    expect_mismatch(same, OVL_FIELD(OVL_F32, {{1}}, .components = 2), "v", "`components` 1");
    ck_assert_uint_eq(checksum_with_frame(fields[0].field), before);
    end(1);
}
