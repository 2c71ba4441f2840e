/* A program that knows nothing of the report. It makes three exchanges in a context for each
 * argument, which says how that context ends: "destroy", "forget", or "reset" with the GPU. */
#include <dlfcn.h>
#include <overlap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *field;
    ovl_halo *halo;
} made[4];

static void check(ovl_status status) {
    if (!status)
        return;
    fprintf(stderr, "%s\n", ovl_error_message());
    MPI_Finalize();
    exit(2);
}

static void reset_gpu(void) {
    int (*get_device)(int *), (*reset)(int), gpu;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *calls[] = {dlsym(driver, "cuCtxGetDevice"), dlsym(driver, "cuDevicePrimaryCtxReset_v2")};
    memcpy(&get_device, &calls[0], sizeof *calls);
    memcpy(&reset, &calls[1], sizeof *calls);
    if (get_device(&gpu) || reset(gpu))
        abort();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc && i < 4; i++) {
        check(ovl_context_create(OVL_CONTEXT(), &made[i].context));
        check(ovl_grid_create(made[i].context, OVL_GRID(.cells = {10L * i, 40, 3}), &made[i].grid));
        check(
            ovl_field_create(made[i].grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &made[i].field));
        check(ovl_halo_create(OVL_HALO(.fields = &made[i].field, .count = 1), &made[i].halo));
        for (int turn = 0; turn < 3; turn++)
            check(ovl_halo_exchange(made[i].halo, NULL));
        if (strcmp(argv[i], "reset") == 0)
            reset_gpu();
        if (strcmp(argv[i], "destroy") != 0)
            continue;
        ovl_context_destroy(made[i].context);
        ovl_halo_destroy(made[i].halo);
        ovl_field_destroy(made[i].field);
        ovl_grid_destroy(made[i].grid);
    }
    int moved = chdir("/");
    printf("done\n");
    MPI_Finalize();
    return moved;
}
