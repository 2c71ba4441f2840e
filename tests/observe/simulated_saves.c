/* Nothing is saved from a job that is only simulated. */
#include "../support/harness.h"

#include <overlap_io.h>
#include <stdlib.h>
#include <unistd.h>

#define MEANINGLESS(call) REFUSED(call, OVL_ERR_ARGUMENT, "only simulates a larger job")

static void refuse_field(ovl_field *field, const char *path) {
    MEANINGLESS(ovl_file_check_save(field, path, NULL));
    MEANINGLESS(ovl_file_save(field, path, NULL));
}

static void refuse_all(ovl_context *simulating, ovl_field *field) {
    ovl_formats_info formats = OVL_INIT(ovl_formats_info);
    OK(ovl_formats_describe(&formats));
    refuse_field(field, "u.npy");
    MEANINGLESS(ovl_file_check_save_table(simulating, 1, 1, "t.npy"));
    MEANINGLESS(ovl_file_save_table(simulating, &(double){1}, 1, 1, "t.npy"));
    if (formats.png)
        refuse_field(field, "u.png");
    else
        GIVES(ovl_file_save(field, "u.png", NULL), OVL_ERR_UNAVAILABLE);
    const ovl_checkpoint_config *kept =
        OVL_CHECKPOINT(.fields = &(ovl_named_field){"u", field}, .field_count = 1);
    if (!formats.hdf5) {
        GIVES(ovl_checkpoint_save(simulating, "c.h5", kept), OVL_ERR_UNAVAILABLE);
        return;
    }
    refuse_field(field, "u.h5");
    MEANINGLESS(ovl_checkpoint_check_save(simulating, "c.h5", kept));
    MEANINGLESS(ovl_checkpoint_save(simulating, "c.h5", kept));
}

TEST(every_save_and_its_check_is_refused_and_leaves_nothing) {
    char folder[] = "tests/simulated-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    ovl_context *simulating = new_context(OVL_CONTEXT(.simulate = 4));
    ovl_grid *grid = new_grid(simulating, OVL_GRID(.cells = {16, 16}));
    ovl_field *field = new_field(grid, OVL_FIELD());
    refuse_all(simulating, field);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    ovl_context_destroy(simulating);
    ck_assert(chdir("../..") == 0 && rmdir(folder) == 0);
}

TEST(describing_the_formats_needs_a_sized_struct) {
    GIVES(ovl_formats_describe(NULL), OVL_ERR_ARGUMENT);
    BAD(ovl_formats_describe(&(ovl_formats_info){0}), "`size`");
}
