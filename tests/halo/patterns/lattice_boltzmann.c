/* Nine floats a cell, adjacent or in planes, and a mask of bytes in the same plan. The frame is the
 * user's, so a diagonal link beside a wall needs the neighbour's wall ghosts. */
#include "patterns.h"

enum { STEPS = 3 };

static void serial_step(serial_grid *s) {
    serial_fill_frame(s, POPULATIONS);
    serial_run(s, UPDATE(stream_and_collide), serial_box(s, OVL_CELL));
    swap_arrays(&s->job, POPULATIONS, NEW_POPULATIONS);
}

static void lattice_boltzmann(simulation *sim, bool planar) {
    for (int array = POPULATIONS; array <= NEW_POPULATIONS; array++)
        add_array(sim, array,
                  OVL_FIELD(.type = OVL_F32, .ghosts = OVL_ALL_SIDES(1), .components = LINKS,
                            .planar = planar),
                  0.1, 0.2);
    /* Rounded down, this makes one cell in five solid. */
    add_array(sim, SOLID, OVL_FIELD(.type = OVL_U8, .ghosts = OVL_ALL_SIDES(1)), 0, 1.25);
    ovl_field *fields[2];
    fields[0] = wrap_array(sim, SOLID);
    fields[1] = wrap_array(sim, POPULATIONS);
    ovl_halo *halo = new_halo(OVL_HALO(.fields = fields, .count = 2));
    for (int step = 0; step < STEPS; step++) {
        overlap(sim, halo, UPDATE(stream_and_collide), OVL_KERNEL(.reach = OVL_ALL_SIDES(1)));
        swap_arrays(&sim->job, POPULATIONS, NEW_POPULATIONS);
        rebind(sim, POPULATIONS, POPULATIONS);
        serial_step(&sim->serial);
    }
    ovl_halo_destroy(halo);
}

static void interleaved(simulation *sim) {
    lattice_boltzmann(sim, false);
}

static void in_planes(simulation *sim) {
    lattice_boltzmann(sim, true);
}

TEST(nine_populations_and_a_mask_cross_corners) {
    on_every_layout((point){{21, 16}}, interleaved);
    on_every_layout((point){{16, 21}}, in_planes);
}
