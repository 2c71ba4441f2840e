/* One line of ghosts an axis, on a side that differs by field, and three time levels that are
 * rotated by pointer. Both kernels have their outputs exchanged. */
#include "patterns.h"

enum { STEPS = 4, A_LEVEL = OLD_U - U };

static ovl_sides ghosts_of(int array) {
    static const ovl_sides like[] = {[U] = {.lo = {0, 1}, .hi = {1, 0}},
                                     [V] = {.lo = {1, 0}, .hi = {0, 1}},
                                     [HEIGHT] = {.lo = {1, 1}}};
    return array == VORTICITY ? (ovl_sides){.hi = {1, 1}} : like[array % A_LEVEL];
}

static void rotate_levels(job *j) {
    for (int i = 0; i < A_LEVEL; i++) {
        swap_arrays(j, OLD_U + i, U + i);
        swap_arrays(j, U + i, NEW_U + i);
    }
}

static void serial_step(serial_grid *s) {
    for (int array = U; array <= HEIGHT; array++)
        serial_fill_frame(s, array);
    serial_run(s, UPDATE(water_fluxes), serial_box(s, OVL_CELL));
    for (int array = U_FLUX; array <= VORTICITY; array++)
        serial_fill_frame(s, array);
    serial_run(s, UPDATE(water_leap), serial_box(s, OVL_CELL));
    rotate_levels(&s->job);
}

static ovl_halo *plan(simulation *sim, int first, int last) {
    for (int array = first; array <= last; array++) {
        wrap_array(sim, array);
        for (int a = 0; a < 2; a++)
            set_walls(sim, array, a, OVL_WALL_COPY, NULL);
    }
    return new_halo(OVL_HALO(.fields = &sim->fields[first], .count = last - first + 1));
}

static void shallow_water(simulation *sim) {
    for (int array = 0; array < WATER_ARRAYS; array++)
        add_array(sim, array, OVL_FIELD(.ghosts = ghosts_of(array)), 1, 2);
    ovl_halo *level = plan(sim, U, HEIGHT), *fluxes = plan(sim, U_FLUX, VORTICITY);
    OK(ovl_halo_exchange(level, sim->stream));
    for (int step = 0; step < STEPS; step++) {
        overlap(sim, fluxes, UPDATE(water_fluxes), OVL_KERNEL(.role = OVL_OUTPUTS));
        for (int i = 0; i < A_LEVEL; i++)
            rebind(sim, U + i, NEW_U + i);
        overlap(sim, level, UPDATE(water_leap), OVL_KERNEL(.role = OVL_OUTPUTS));
        rotate_levels(&sim->job);
        serial_step(&sim->serial);
    }
    ovl_halo_destroy(level);
    ovl_halo_destroy(fluxes);
}

TEST(one_sided_ghosts_follow_rotating_time_levels) {
    on_every_layout((point){{19, 14}}, shallow_water);
}
