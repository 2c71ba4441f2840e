#include "patterns.h"

#include <stdio.h>

static ovl_context *checking;

static int destroy_checking(MPI_Comm comm, int key, void *value, void *extra) {
    ovl_context_destroy(checking);
    return MPI_SUCCESS;
}

/* One for all tests, since NCCL takes seconds to start. MPI_Finalize begins by deleting the
 * attributes of MPI_COMM_SELF. */
static ovl_context *checking_context(void) {
    if (!checking) {
        checking = new_context(OVL_CONTEXT(.check = true));
        int key;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy_checking, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        MPI_Comm_free_keyval(&key);
    }
    return checking;
}

/* Ranks that share a GPU take turns on it, which costs milliseconds an exchange. */
static int trials_a_layout(void) {
    if (world.device == OVL_DEVICE_GPU && world.gpus < world.ranks)
        return world.ranks > 2 ? 1 : 2;
    return world.ranks > 1 ? 3 : 12;
}

/* The number of modes is odd, so that each comes to meet each set of periodic axes. */
static void try_pattern(ovl_grid_config config, int trial, void (*pattern)(simulation *sim)) {
    static const struct {
        const char *name;
        scheduling scheduling;
        bool check;
    } modes[] = {
        {"automatic", AUTOMATIC}, {"overlapped, checking", OVERLAPPED, true}, {"serial", SERIAL}};
    int mode = trial % COUNT(modes);
    for (int a = 0; a < OVL_AXES; a++)
        config.periodic[a] = config.cells[a] && (trial + 1) >> a & 1;

    simulation sim;
    simulation_open(&sim, modes[mode].check ? checking_context() : context, &config);
    sim.scheduling = modes[mode].scheduling;
    size_t used = strlen(sim.name);
    snprintf(sim.name + used, sizeof sim.name - used, ", %s", modes[mode].name);
    draw_seed(trial);
    pattern(&sim);
    simulation_check_and_close(&sim);
}

void on_every_layout(point cells, void (*pattern)(simulation *sim)) {
    int trial = 0;
    for (int px = 1; px <= world.ranks; px++) {
        for (int py = 1; px * py <= world.ranks; py++) {
            int pz = world.ranks / (px * py);
            if (px * py * pz != world.ranks || (pz > 1 && !cells.at[2]))
                continue;
            for (int i = 0; i < trials_a_layout(); i++)
                try_pattern(*OVL_GRID(.layout = {px, py, cells.at[2] ? pz : 0},
                                      .cells = {cells.at[0], cells.at[1], cells.at[2]}),
                            trial++, pattern);
        }
    }
}
