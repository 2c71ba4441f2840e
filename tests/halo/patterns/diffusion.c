#include "diffusion.h"

enum { STEPS_A_ROUND = 4, DELAY_MICROSECONDS = 100 };

static int launch_late(const ovl_box *box, void *stream, void *user) {
    return device.ops->spin(1e-6 * DELAY_MICROSECONDS, NULL, stream) ||
           launch_job(box, stream, user);
}

void open_geometry(simulation *sim, ovl_context *in, geometry shape) {
    bool torus = shape == TORUS;
    simulation_open(sim, in,
                    OVL_GRID(.periodic = {torus, true},
                             .layout = {torus ? world.ranks : 1, torus ? 1 : world.ranks},
                             .cells = {31 * (int64_t)world.ranks, 19 * (int64_t)world.ranks}));
    sim->dense = !torus;
    sim->launch = launch_late;
}

void diffusion_plan(diffusion *d) {
    simulation *sim = &d->sim;
    for (int array = HEAT; array <= NEW_HEAT; array++)
        add_array(sim, array, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), 1, 2);
    sim->job.from = sim->serial.job.from = HEAT;
    sim->job.to = sim->serial.job.to = NEW_HEAT;
    ovl_field *heat = wrap_array(sim, HEAT);
    d->halo = new_halo(OVL_HALO(.fields = &heat, .count = 1));
    ovl_quantity total = {OVL_SUM, {heat}};
    d->total = new_reduction(total);
    d->sum = allocate_results(sim, 1);
}

static void swap(simulation *sim) {
    swap_arrays(&sim->job, HEAT, NEW_HEAT);
    rebind(sim, HEAT, HEAT);
}

static void step_between_begin_and_end(simulation *sim, ovl_halo *halo) {
    ovl_box rest = sim->info.tile;
    OK(ovl_halo_begin(halo, sim->stream));
    run(sim, UPDATE(diffuse), widened(&sim->serial, rest, (ovl_sides)OVL_ALL_SIDES(-1)));
    OK(ovl_halo_end(halo, sim->stream));
    for (int a = 0; a < 2; a++) {
        ovl_box low = rest, high = rest;
        low.hi[a] = ++rest.lo[a];
        high.lo[a] = --rest.hi[a];
        run(sim, UPDATE(diffuse), low);
        run(sim, UPDATE(diffuse), high);
    }
}

void diffusion_queue(diffusion *d) {
    simulation *sim = &d->sim;
    overlap(sim, d->halo, UPDATE(diffuse), OVL_KERNEL(.role = OVL_INPUTS));
    swap(sim);

    step_between_begin_and_end(sim, d->halo);
    swap(sim);

    OK(ovl_halo_exchange(d->halo, sim->stream));
    rebind(sim, HEAT, NEW_HEAT);
    overlap(sim, d->halo, UPDATE(diffuse), OVL_KERNEL(.role = OVL_OUTPUTS));
    swap(sim);

    run(sim, UPDATE(diffuse), sim->info.tile);
    swap(sim);
    OK(ovl_reduction_queue(d->total, d->sum, sim->stream));
}

void diffusion_check_and_close(diffusion *d, int rounds) {
    serial_grid *s = &d->sim.serial;
    for (int step = 0; step < rounds * STEPS_A_ROUND; step++) {
        serial_fill_frame(s, HEAT);
        serial_run(s, UPDATE(diffuse), serial_box(s, OVL_CELL));
        swap_arrays(&s->job, HEAT, NEW_HEAT);
    }
    check_and_free_results(&d->sim, d->sum, (double[]){serial_sum(s, HEAT, NO_ARRAY)}, 1);
    ovl_reduction_destroy(d->total);
    ovl_halo_destroy(d->halo);
    simulation_check_and_close(&d->sim);
}
