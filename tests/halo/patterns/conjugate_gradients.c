/* Each iteration has one exchange and two sums, which the host never sees. The preconditioner has
 * one deep exchange, and then sweeps boxes that shrink back to the tile. */
#include "patterns.h"

enum { ITERATIONS = 3, DEPTH = 3 };
_Static_assert(DEPTH % 2 == 1, "the last sweep must write SMOOTHED");

typedef struct {
    ovl_halo *shallow, *deep;
    ovl_reduction *alignment, *curvature;
} solver;

static void choose_sweep(job *j, int sweep) {
    j->from = sweep % 2 ? SMOOTHED : HALF_SMOOTHED;
    j->to = sweep % 2 ? HALF_SMOOTHED : SMOOTHED;
}

static void choose_ratio(job *j, const double *numerator, const double *denominator) {
    j->numerator = numerator;
    j->denominator = denominator;
}

static ovl_box grown_at_seams(const simulation *sim, int by) {
    ovl_box box = sim->info.tile;
    for (int a = 0; a < sim->info.axes; a++) {
        box.lo[a] -= sim->info.walls.lo[a] ? 0 : by;
        box.hi[a] += sim->info.walls.hi[a] ? 0 : by;
    }
    return box;
}

/* `sums` has room for this iteration's two, and `before` has those of the last. */
static void iterate(simulation *sim, const solver *cg, double *sums, const double *before) {
    overlap(sim, cg->deep, UPDATE(cg_first_sweep),
            OVL_KERNEL(.reach = OVL_ALL_SIDES(1), .grow = OVL_ALL_SIDES(DEPTH - 1)));
    for (int sweep = 1; sweep < DEPTH; sweep++) {
        choose_sweep(&sim->job, sweep);
        run(sim, UPDATE(cg_sweep), grown_at_seams(sim, DEPTH - 1 - sweep));
    }
    OK(ovl_reduction_queue(cg->alignment, &sums[0], sim->stream));
    choose_ratio(&sim->job, &sums[0], &before[0]);
    run(sim, UPDATE(cg_turn), sim->info.tile);
    overlap(sim, cg->shallow, UPDATE(cg_multiply), OVL_KERNEL(.role = OVL_INPUTS));
    OK(ovl_reduction_queue(cg->curvature, &sums[1], sim->stream));
    choose_ratio(&sim->job, &sums[0], &sums[1]);
    run(sim, UPDATE(cg_descend), sim->info.tile);
}

static void serial_iterate(serial_grid *s, double *sums, const double *before) {
    ovl_box all = serial_box(s, OVL_CELL);
    serial_fill_frame(s, RESIDUAL);
    serial_run(s, UPDATE(cg_first_sweep), all);
    for (int sweep = 1; sweep < DEPTH; sweep++) {
        choose_sweep(&s->job, sweep);
        serial_fill_frame(s, s->job.from);
        serial_run(s, UPDATE(cg_sweep), all);
    }
    sums[0] = serial_sum(s, RESIDUAL, SMOOTHED);
    choose_ratio(&s->job, &sums[0], &before[0]);
    serial_run(s, UPDATE(cg_turn), all);
    serial_fill_frame(s, DIRECTION);
    serial_run(s, UPDATE(cg_multiply), all);
    sums[1] = serial_sum(s, DIRECTION, PRODUCT);
    choose_ratio(&s->job, &sums[0], &sums[1]);
    serial_run(s, UPDATE(cg_descend), all);
}

static void add_fields(simulation *sim) {
    static const struct {
        int ghosts;
        double least, most;
    } arrays[] = {[SOLUTION] = {0, 0, 0},
                  [RESIDUAL] = {DEPTH, -1, 1},
                  [DIRECTION] = {1, -0.1, 0.1},
                  [PRODUCT] = {0, 0, 0},
                  [DIAGONAL] = {DEPTH - 1, 4, 4.5},
                  [SMOOTHED] = {DEPTH - 1, 0, 0},
                  [HALF_SMOOTHED] = {DEPTH - 1, 0, 0}};
    for (int array = 0; array < COUNT(arrays); array++)
        add_array(sim, array, OVL_FIELD(.ghosts = OVL_ALL_SIDES(arrays[array].ghosts)),
                  arrays[array].least, arrays[array].most);
    for (int array = RESIDUAL; array <= SMOOTHED; array++)
        wrap_array(sim, array);
    for (int a = 0; a < 2; a++) {
        set_walls(sim, RESIDUAL, a, OVL_WALL_CONSTANT, NULL);
        set_walls(sim, DIRECTION, a, OVL_WALL_CONSTANT, NULL);
    }
}

static ovl_reduction *plan_dot(simulation *sim, int one, int other) {
    ovl_quantity dot = {OVL_DOT, {sim->fields[one], sim->fields[other]}};
    return new_reduction(dot);
}

static void conjugate_gradients(simulation *sim) {
    add_fields(sim);
    solver cg;
    ovl_field *deep[] = {sim->fields[RESIDUAL], sim->fields[DIAGONAL]};
    cg.deep = new_halo(OVL_HALO(.fields = deep, .count = 2));
    cg.shallow = new_halo(OVL_HALO(.fields = &sim->fields[DIRECTION], .count = 1));
    cg.alignment = plan_dot(sim, RESIDUAL, SMOOTHED);
    cg.curvature = plan_dot(sim, DIRECTION, PRODUCT);

    double wanted[2 * ITERATIONS], *sums = allocate_results(sim, COUNT(wanted));
    for (int i = 0; i < COUNT(wanted); i += 2) {
        int before = i ? i - 2 : 0;
        iterate(sim, &cg, &sums[i], &sums[before]);
        serial_iterate(&sim->serial, &wanted[i], &wanted[before]);
    }
    check_and_free_results(sim, sums, wanted, COUNT(wanted));
    ovl_reduction_destroy(cg.alignment);
    ovl_reduction_destroy(cg.curvature);
    ovl_halo_destroy(cg.shallow);
    ovl_halo_destroy(cg.deep);
}

TEST(sums_stay_on_the_device_and_sweeps_grow_into_a_deep_halo) {
    on_every_layout((point){{22, 19}}, conjugate_gradients);
}
