/* .npy files of a table on rank 0's host. */
#include "../support/harness.h"
#include "../support/scratch.h"

#include <overlap_io.h>
#include <unistd.h>

static const double values[] = {1, 2, 3, -4, 5e-324, 6};
static const char *path;

/* Only rank 0 has a table. */
static ovl_status save(const double *table, int64_t rows, int64_t columns) {
    path = shared_path(world.comm, ".npy");
    return world.rank ? ovl_file_save_table(context, NULL, -1, -1, path)
                      : ovl_file_save_table(context, table, rows, columns, path);
}

static void check_file_and_remove_it(void) {
    double loaded[COUNT(values)];
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {3, 2}));
    ovl_field *field = new_field(grid, OVL_FIELD(.type = OVL_F64));
    OK(ovl_file_load(field, path));
    OK(ovl_field_gather(field, NULL, 0, loaded));
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    if (world.rank == 0) {
        ck_assert_mem_eq(loaded, values, sizeof values);
        ck_assert_int_eq(unlink(path), 0);
    }
}

TEST(a_table_loads_as_a_field_of_its_shape) {
    OK(save(NULL, 0, 3));
    OK(save(values, 2, 3));
    check_file_and_remove_it();
}

TEST(checks_and_unfit_tables_leave_the_old_file) {
    OK(save(values, 2, 3));
    OK(ovl_file_check_save_table(context, 7, 5, path));
    BAD(ovl_file_check_save_table(context, 7, 5, "missing/a.npy"), "No such");
    BAD(ovl_file_check_save_table(NULL, 7, 5, path), "null");
    BAD(save(NULL, 2, 3), "`values` is null");
    BAD(save(values, 2, -3), "cannot hold");
    BAD(save(values, INT64_MAX / 8, 2), "cannot hold");
    check_file_and_remove_it();
}
