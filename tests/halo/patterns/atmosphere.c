/* Three Runge-Kutta stages along each axis in turn. One field of four planes is pointed at
 * whichever array a stage reads, and a kernel of the user's sets its walls. */
#include "patterns.h"

enum { STEPS = 2, GHOSTS = 2, STAGES = 3, STAGES_A_STEP = 2 * STAGES };

/* The axes swap places every step. */
static void choose_stage(job *j, int count) {
    int stage = count % STAGES;
    j->axis = (count / STAGES + count / STAGES_A_STEP) % 2;
    j->from = stage == 0 ? AIR : AIR_STAGE;
    j->to = stage == STAGES - 1 ? AIR : AIR_STAGE;
    j->factor = 0.05 / (STAGES - stage);
}

/* The ghosts behind one side of a box, along the job's axis. */
static ovl_box choose_wall(job *j, ovl_box box, bool high) {
    int a = j->axis;
    j->index = high ? box.hi[a] - 1 : box.lo[a];
    box.lo[a] = high ? box.hi[a] : box.lo[a] - GHOSTS;
    box.hi[a] = box.lo[a] + GHOSTS;
    return box;
}

static int launch_walls(const ovl_sides *walls, void *stream, void *user) {
    const simulation *sim = user;
    job wall = sim->job;
    wall.kernel = UPDATE(air_wall);
    int failed = 0;
    for (int high = 0; high < 2; high++) {
        ovl_box ghosts = choose_wall(&wall, sim->info.tile, high);
        if ((high ? walls->hi : walls->lo)[wall.axis])
            failed |= sim->launch(&ghosts, stream, &wall);
    }
    return failed;
}

static void serial_stage(serial_grid *s) {
    ovl_box all = serial_box(s, OVL_CELL);
    serial_fill_frame(s, s->job.from);
    for (int high = 0; high < 2 && !s->periodic[s->job.axis]; high++)
        serial_run(s, UPDATE(air_wall), choose_wall(&s->job, all, high));
    serial_run(s, UPDATE(air_tendency), all);
    serial_run(s, UPDATE(air_advance), all);
}

static void atmosphere(simulation *sim) {
    for (int array = AIR; array <= AIR_TENDENCY; array++)
        add_array(sim, array,
                  OVL_FIELD(.ghosts = OVL_ALL_SIDES(GHOSTS), .components = AIR_COMPONENTS,
                            .planar = true),
                  1, 2);
    ovl_field *air = wrap_array(sim, AIR);
    ovl_halo *along[2];
    for (int a = 0; a < 2; a++) {
        ovl_halo_entry entry = {air};
        entry.depth.lo[a] = entry.depth.hi[a] = GHOSTS;
        along[a] = new_halo(
            OVL_HALO(.entries = &entry, .count = 1, .fill_walls = launch_walls, .user = sim));
    }
    for (int count = 0; count < STEPS * STAGES_A_STEP; count++) {
        choose_stage(&sim->job, count);
        rebind(sim, AIR, sim->job.from);
        overlap(sim, along[sim->job.axis], UPDATE(air_tendency), OVL_KERNEL(.role = OVL_INPUTS));
        run(sim, UPDATE(air_advance), sim->info.tile);

        choose_stage(&sim->serial.job, count);
        serial_stage(&sim->serial);
    }
    for (int a = 0; a < 2; a++)
        ovl_halo_destroy(along[a]);
}

TEST(planes_travel_one_axis_at_a_time_and_the_user_sets_walls) {
    on_every_layout((point){{25, 17}}, atmosphere);
}
