/* .npy files of a table on rank 0's host. */
#include "../support/harness.h"

#include <overlap_io.h>
#include <stdio.h>
#include <unistd.h>

static const double values[] = {1, 2, 3, -4, 5e-324, 6};
static char path[64];

/* Only rank 0 has a table. */
static ovl_status save(const double *table, int64_t rows, int64_t columns) {
    int process = getpid();
    MPI_Bcast(&process, 1, MPI_INT, 0, world.comm);
    snprintf(path, sizeof path, "tests/table-%d.npy", process);
    return world.rank ? ovl_file_save_table(context, NULL, -1, -1, path)
                      : ovl_file_save_table(context, table, rows, columns, path);
}

static void check_file_and_remove_it(void) {
    ovl_grid *grid;
    ovl_field *field;
    double loaded[COUNT(values)];
    OK(ovl_grid_create(context, OVL_GRID(.cells = {3, 2}), &grid));
    OK(ovl_field_create(grid, OVL_FIELD(.type = OVL_F64), &field));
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
    REFUSED(ovl_file_check_save_table(context, 7, 5, "missing/a.npy"), OVL_ERR_ARGUMENT, "No such");
    REFUSED(ovl_file_check_save_table(NULL, 7, 5, path), OVL_ERR_ARGUMENT, "null");
    REFUSED(save(NULL, 2, 3), OVL_ERR_ARGUMENT, "`values` is null");
    REFUSED(save(values, 2, -3), OVL_ERR_ARGUMENT, "cannot hold");
    REFUSED(save(values, INT64_MAX / 8, 2), OVL_ERR_ARGUMENT, "cannot hold");
    check_file_and_remove_it();
}
