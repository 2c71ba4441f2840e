/* save_samples FOLDER: saves fields of many kinds there, for hdf5_outputs.py. */
#include <overlap_io.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ovl_context *context;

static void must(ovl_status status) {
    if (!status)
        return;
    fprintf(stderr, "%s\n", ovl_error_message());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static double value(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(cell[0] + 7 * cell[1] + 29 * cell[2] + 3 * (int64_t)component + 50);
}

static void save(const char *path, const ovl_grid_config *shape, const ovl_field_config *kind,
                 const ovl_save_config *config) {
    ovl_grid *grid;
    ovl_field *field;
    must(ovl_grid_create(context, shape, &grid));
    must(ovl_field_create(grid, kind, &field));
    must(ovl_field_fill(field, value, NULL));
    must(ovl_file_save(field, path, config));
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc != 2 || chdir(argv[1]) != 0)
        MPI_Abort(MPI_COMM_WORLD, 2);
    must(ovl_context_create(OVL_CONTEXT(), &context));
    const ovl_grid_config *plane = OVL_GRID(.cells = {6, 4});
    save("u_1.h5", plane, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), OVL_SAVE(.time = 0.1));
    save("u_2.H5", plane, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), OVL_SAVE(.time = 1e15));
    save("line.hdf5", OVL_GRID(.cells = {9}), OVL_FIELD(.type = OVL_U8), NULL);
    save("\u00e9dges.h5", plane, OVL_FIELD(.type = OVL_I32, .centring = OVL_X_FACE),
         OVL_SAVE(.name = "\u03c9"));
    save("box.h5", OVL_GRID(.cells = {5, 4, 3}), OVL_FIELD(.type = OVL_F32), NULL);
    save("vectors.h5", plane, OVL_FIELD(.type = OVL_F32, .components = 5, .planar = true), NULL);
    save(" <\u6ce2> & \"12:30\".h5", plane, OVL_FIELD(), OVL_SAVE(.name = "]]>\"<a&b> \u00e9"));
    ovl_context_destroy(context);
    MPI_Finalize();
    return 0;
}
