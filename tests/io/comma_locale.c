/* A program whose locale writes 1234.5 as 1.234,5 reads and writes the same numbers. */
#include "../support/harness.h"
#include "../support/scratch.h"

#include "common/values.h"

#include <locale.h>
#include <overlap_io.h>
#include <stdlib.h>
#include <unistd.h>

TEST(options_keep_their_point) {
    double real;
    int64_t count;
    ck_assert(parse_real("1234.5", &real) && real == 1234.5);
    ck_assert(!parse_real("1234,5", &real));
    ck_assert(parse_count("1.234e3", &count) && count == 1234);
    ck_assert(!parse_count("1.234", &count));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

static bool file_has(const char *path, const char *words, size_t length) {
    size_t bytes;
    char *content = read_file(path, &bytes);
    bool found = memmem(content, bytes, words, length);
    free(content);
    return found;
}
#define FILE_HAS(path, words) file_has(path, words, sizeof(words) - 1)

static double constant(const int64_t cell[OVL_AXES], int component, void *user) {
    return 1234.5;
}

TEST(files_and_messages_keep_their_point) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {1200, 2}));
    ovl_field *real = new_field(grid, OVL_FIELD(.type = OVL_F64));
    ovl_field *whole = new_field(grid, OVL_FIELD(.type = OVL_I32));
    OK(ovl_field_fill(real, constant, NULL));
    const char *array = "tests/locales/u.npy", *picture = "tests/locales/u.png";
    OK(ovl_file_save(real, array, NULL));
    ck_assert(FILE_HAS(array, "(2, 1200)"));
    OK(ovl_file_load(real, array));
    BAD(ovl_file_load(whole, array), "the value 1234.5,");
    ovl_status status = ovl_file_save(real, picture, NULL);
    ck_assert(status == OVL_ERR_UNAVAILABLE || (!status && FILE_HAS(picture, "Minimum\0001234.5")));
    unlink(array);
    unlink(picture);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    ovl_field_destroy(real);
    ovl_field_destroy(whole);
    ovl_grid_destroy(grid);
}

int main(void) {
    return use_decimal_commas() ? run_mpi_tests() : SKIP;
}
