/* Fifteen fields in four shapes, mirrored at the walls, and six exchanges a step. */
#include "patterns.h"

enum { STEPS = 2, GHOSTS = 2 };

enum { NO_PLAN = -1, STATE, FORCES, MOTION, VOLUMES, MASSES, MOMENTA, PLANS };

static const struct {
    int depth;
    bool corners;
    int count, arrays[4];
} plans[PLANS] = {
    [STATE] = {1, true, 2, {PRESSURE, SOUND}},
    [FORCES] = {1, true, 2, {VISCOSITY, DENSITY}},
    [MOTION] = {1, false, 2, {NEW_X_SPEED, NEW_Y_SPEED}},
    [VOLUMES] = {2, false, 4, {DENSITY, ENERGY, X_VOLUME, Y_VOLUME}},
    [MASSES] = {1, true, 4, {NEW_DENSITY, NEW_ENERGY, X_MASS, Y_MASS}},
    [MOMENTA] = {2, false, 2, {NEW_X_SPEED, NEW_Y_SPEED}},
};

typedef struct {
    int kernel, centring, plan;
    ovl_role role;
    ovl_sides reach;
} stage;

static const stage stages[] = {
    {UPDATE(hydro_state), OVL_CELL, STATE, OVL_OUTPUTS},
    {UPDATE(hydro_viscosity), OVL_CELL, FORCES, OVL_OUTPUTS},
    {UPDATE(hydro_accelerate), OVL_NODE, MOTION, OVL_OUTPUTS},
    {UPDATE(hydro_x_volume), OVL_X_FACE, NO_PLAN},
    {UPDATE(hydro_y_volume), OVL_Y_FACE, NO_PLAN},
    {UPDATE(hydro_x_mass), OVL_X_FACE, VOLUMES, OVL_INPUTS, {.lo = {2}, .hi = {1}}},
    {UPDATE(hydro_y_mass), OVL_Y_FACE, NO_PLAN},
    {UPDATE(hydro_remap_cells), OVL_CELL, NO_PLAN},
    {NO_KERNEL, OVL_CELL, MASSES},
    {UPDATE(hydro_remap_nodes), OVL_NODE, MOMENTA, OVL_INPUTS},
    {UPDATE(hydro_finish), OVL_CELL, NO_PLAN},
};

static int centring_of(int array) {
    if (array < X_SPEED)
        return OVL_CELL;
    if (array < X_VOLUME)
        return OVL_NODE;
    return array < Y_VOLUME ? OVL_X_FACE : OVL_Y_FACE;
}

/* What flows along an axis changes sign in that axis's walls. */
static double sign_of(int array, int axis) {
    static const bool flows[2][HYDRO_ARRAYS] = {
        {[X_SPEED] = true, [NEW_X_SPEED] = true, [X_VOLUME] = true, [X_MASS] = true},
        {[Y_SPEED] = true, [NEW_Y_SPEED] = true, [Y_VOLUME] = true, [Y_MASS] = true}};
    return flows[axis][array] ? -1 : 1;
}

static void add_fields(simulation *sim) {
    for (int array = 0; array < HYDRO_ARRAYS; array++) {
        int centring = centring_of(array);
        add_array(sim, array, OVL_FIELD(.ghosts = OVL_ALL_SIDES(GHOSTS), .centring = centring),
                  centring == OVL_CELL ? 1 : -1, 2);
        wrap_array(sim, array);
        for (int a = 0; a < 2; a++)
            set_walls(sim, array, a, OVL_WALL_MIRROR, (double[]){sign_of(array, a)});
    }
}

static ovl_halo *create_plan(simulation *sim, int p) {
    ovl_halo_entry entries[COUNT(plans[p].arrays)];
    for (int i = 0; i < plans[p].count; i++)
        entries[i] = (ovl_halo_entry){sim->fields[plans[p].arrays[i]],
                                      OVL_ALL_SIDES(plans[p].depth), plans[p].corners};
    return new_halo(OVL_HALO(.entries = entries, .count = plans[p].count));
}

static void run_stage(simulation *sim, const stage *s, ovl_halo *const *halos) {
    if (s->plan == NO_PLAN)
        run(sim, s->kernel, tile_of(sim, s->centring));
    else if (s->kernel == NO_KERNEL)
        OK(ovl_halo_exchange(halos[s->plan], sim->stream));
    else
        overlap(sim, halos[s->plan], s->kernel,
                OVL_KERNEL(.reach = s->reach, .role = s->role, .centring = s->centring));
}

/* It fills every frame before every stage, and so owes nothing to the plans. */
static void serial_step(serial_grid *s) {
    for (int i = 0; i < COUNT(stages); i++) {
        for (int array = 0; array < HYDRO_ARRAYS; array++)
            serial_fill_frame(s, array);
        serial_run(s, stages[i].kernel, serial_box(s, stages[i].centring));
    }
}

static void check_that_sums_count_seams_once(simulation *sim) {
    const int arrays[] = {DENSITY, X_SPEED, X_MASS, Y_MASS};
    ovl_quantity quantities[COUNT(arrays)];
    for (int i = 0; i < COUNT(arrays); i++)
        quantities[i] = (ovl_quantity){OVL_SUM, {sim->fields[arrays[i]]}};
    ovl_reduction *totals;
    double sums[COUNT(arrays)];
    OK(ovl_reduction_create(OVL_REDUCTION(.quantities = quantities, .count = COUNT(arrays)),
                            &totals));
    OK(ovl_reduction_run(totals, sums, sim->stream));
    ovl_reduction_destroy(totals);
    for (int i = 0; i < COUNT(arrays); i++) {
        double wanted = serial_sum(&sim->serial, arrays[i], NO_ARRAY);
        ck_assert_msg(sums[i] == wanted, "%s: array %d sums to %a, not %a", sim->name, arrays[i],
                      sums[i], wanted);
    }
}

static void hydrodynamics(simulation *sim) {
    add_fields(sim);
    ovl_halo *halos[PLANS];
    for (int p = 0; p < PLANS; p++)
        halos[p] = create_plan(sim, p);
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < COUNT(stages); i++)
            run_stage(sim, &stages[i], halos);
    for (int step = 0; step < STEPS; step++)
        serial_step(&sim->serial);
    check_that_sums_count_seams_once(sim);
    for (int p = 0; p < PLANS; p++)
        ovl_halo_destroy(halos[p]);
}

TEST(staggered_fields_share_seams_and_mirror_at_walls) {
    on_every_layout((point){{23, 19}}, hydrodynamics);
}
