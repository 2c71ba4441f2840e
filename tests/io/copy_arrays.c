/* copy_arrays TYPE FILE...: loads each file into a 2D field of the size that it describes, and
 * saves that as FILE.copy.npy. TYPE is f64, f32, i32, u8, or "own" for the file's. Prints a line
 * for each: the status and the message. */
#include <overlap_io.h>
#include <stdio.h>
#include <string.h>

static ovl_type type_named(const char *name, ovl_type own) {
    for (int type = 0; ovl_type_name(type); type++)
        if (strcmp(name, ovl_type_name(type)) == 0)
            return type;
    return own;
}

static ovl_status copy(ovl_context *context, const char *type, const char *path) {
    ovl_file_info file = OVL_INIT(ovl_file_info);
    ovl_grid *grid = NULL;
    ovl_field *field = NULL;
    char target[8192];
    snprintf(target, sizeof target, "%s.copy.npy", path);
    ovl_status status = ovl_file_describe(context, path, &file);
    if (!status)
        status = ovl_grid_create(context, OVL_GRID(.cells = {file.cells[0], file.cells[1]}), &grid);
    if (!status)
        status = ovl_field_create(grid, OVL_FIELD(.type = type_named(type, file.type)), &field);
    if (!status)
        status = ovl_file_load(field, path);
    if (!status)
        status = ovl_file_save(field, target, NULL);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return status;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ovl_context *context = NULL;
    ovl_status created = ovl_context_create(OVL_CONTEXT(), &context);
    for (int i = 2; i < argc; i++) {
        ovl_status status = created ? created : copy(context, argv[1], argv[i]);
        if (rank == 0)
            printf("%d %s\n", status, status ? ovl_error_message() : "");
    }
    ovl_context_destroy(context);
    MPI_Finalize();
    return 0;
}
