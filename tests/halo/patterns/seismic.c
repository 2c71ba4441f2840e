/* In-place updates in three dimensions, and a point source that must land before the pack. The
 * first steps exchange what they write, and the later ones what they read. */
#include "patterns.h"

enum { STEPS = 4 };

/* Close enough to a seam to be sent, on every layout that splits x or y, or wraps z. */
static const ovl_box source = {{8, 7, 1}, {9, 8, 2}};

/* The ground moves only here. With six ranks along x, the last has none of it. */
static const ovl_box soft = {{1, 0, 0}, {13, 14, 12}};

static const ovl_sides stress_ghosts = {{2, 2, 2}, {1, 1, 1}};
static const ovl_sides velocity_ghosts = {{1, 1, 1}, {2, 2, 2}};

static bool has_source(const ovl_box *box) {
    for (int a = 0; a < OVL_AXES; a++)
        if (source.lo[a] < box->lo[a] || source.lo[a] >= box->hi[a])
            return false;
    return true;
}

static int launch_stress_and_source(const ovl_box *box, void *stream, void *user) {
    const simulation *sim = user;
    job inject = sim->job, update = sim->job;
    inject.kernel = UPDATE(wave_source);
    int failed = sim->launch(box, stream, &update);
    return failed || (has_source(box) && sim->launch(&source, stream, &inject));
}

static void step_on_inputs(simulation *sim, ovl_halo *stress, ovl_halo *velocity) {
    OK(ovl_halo_begin(velocity, sim->stream));
    run(sim, UPDATE(wave_damp), sim->info.tile);
    OK(ovl_halo_end(velocity, sim->stream));
    run(sim, UPDATE(wave_stress), sim->info.tile);
    int owner;
    OK(ovl_grid_owner(sim->grid, source.lo, &owner));
    if (owner == world.rank)
        run(sim, UPDATE(wave_source), source);
    overlap(sim, stress, UPDATE(wave_velocity), OVL_KERNEL(.reach = stress_ghosts, .clip = &soft));
}

/* Needs the velocity's ghosts, and leaves them filled. */
static void step_on_outputs(simulation *sim, ovl_halo *stress, ovl_halo *velocity) {
    run(sim, UPDATE(wave_damp), sim->info.tile);
    overlap(sim, stress, UPDATE(wave_stress),
            OVL_KERNEL(.launch = launch_stress_and_source, .user = sim, .role = OVL_OUTPUTS));
    overlap(sim, velocity, UPDATE(wave_velocity), OVL_KERNEL(.role = OVL_OUTPUTS, .clip = &soft));
}

static void serial_step(serial_grid *s) {
    serial_fill_frame(s, VELOCITY);
    serial_run(s, UPDATE(wave_damp), serial_box(s, OVL_CELL));
    serial_run(s, UPDATE(wave_stress), serial_box(s, OVL_CELL));
    serial_run(s, UPDATE(wave_source), source);
    serial_fill_frame(s, STRESS);
    serial_run(s, UPDATE(wave_velocity), soft);
}

static void add_fields(simulation *sim) {
    add_array(sim, STRESS, OVL_FIELD(.type = OVL_F32, .ghosts = stress_ghosts), -1, 1);
    add_array(sim, VELOCITY,
              OVL_FIELD(.type = OVL_F32, .ghosts = velocity_ghosts, .components = OVL_AXES), -1, 1);
    wrap_array(sim, STRESS);
    wrap_array(sim, VELOCITY);
    for (int a = 0; a < OVL_AXES; a++) {
        double signs[] = {1, 1, 1};
        signs[a] = -1;
        set_walls(sim, VELOCITY, a, OVL_WALL_MIRROR, signs);
        set_walls(sim, STRESS, a, OVL_WALL_MIRROR, NULL);
    }
}

static void seismic(simulation *sim) {
    add_fields(sim);
    ovl_halo *stress = new_halo(OVL_HALO(.fields = &sim->fields[STRESS], .count = 1));
    ovl_halo *velocity = new_halo(OVL_HALO(.fields = &sim->fields[VELOCITY], .count = 1));
    OK(ovl_halo_exchange(velocity, sim->stream));
    for (int step = 0; step < STEPS; step++) {
        sim->job.factor = sim->serial.job.factor = 1 + step;
        (step < STEPS / 2 ? step_on_outputs : step_on_inputs)(sim, stress, velocity);
        serial_step(&sim->serial);
    }
    ovl_halo_destroy(stress);
    ovl_halo_destroy(velocity);
}

TEST(in_place_updates_visit_cells_once_and_a_source_is_sent) {
    on_every_layout((point){{17, 14, 13}}, seismic);
}
