/* Bad arrays, plans, kernels and reductions get an error that names the argument, on two ranks or
 * more, and leave the objects usable. */
#include "../support/exchange_model.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

static exchange_case plain;
static trial t;
static ovl_field *u;

static void open_plain(ovl_context *in) {
    plain = plain_case(OVL_GRID(.periodic = {true}, .layout = {world.ranks}, .cells = {24, 6}),
                       (ovl_sides)OVL_ALL_SIDES(2), true);
    OK(open_trial(&t, in, &plain, false));
    u = t.arrays[0].field;
}

static void check_and_close(void) {
    start_afresh(&t);
    OK(ovl_halo_exchange(t.halo, NULL));
    expect_state(&t, AFTER);
    close_trial(&t);
}

TEST(bad_cuts_and_cells) {
    ovl_grid *grid;
    int n = world.ranks, owner;
    int64_t cuts[MOST_RANKS + 1] = {0};
    for (int i = 1; i <= n; i++)
        cuts[i] = 4L * i;
    ovl_grid_config config = *OVL_GRID(.cells = {4L * n}, .cuts = {cuts});
    BAD(ovl_grid_create(context, &config, &grid), "needs `layout[0]`");
    config.layout[0] = n;
    cuts[1] = 0;
    BAD(ovl_grid_create(context, &config, &grid), "`cuts[0]` leaves tile 0");
    cuts[1] = 1 + world.rank % 2;
    BAD(ovl_grid_create(context, &config, &grid), "disagree on the cuts");
    cuts[1] = 1;
    config.cells[0]++;
    BAD(ovl_grid_create(context, &config, &grid), "`cuts[0]` must be");
    config.cells[0]--;
    grid = new_grid(context, &config);
    BAD(ovl_grid_owner(grid, (int64_t[]){-1, 0, 0}, &owner), "`cell`");
    BAD(ovl_grid_owner(grid, NULL, &owner), "`cell`");
    ovl_grid_destroy(grid);
}

TEST(bad_arrays) {
    open_plain(context);
    ovl_field *made;
    char *data = t.arrays[0].info.data;
#define WRAP(data, ...) ovl_field_wrap(t.grid, OVL_FIELD(__VA_ARGS__), data, &made)
    BAD(WRAP(world.rank ? data : NULL), "rank 0: the argument `data` is null");
    BAD(WRAP(data + 4), "`data` is not aligned");
    BAD(WRAP((void *)4096), "`data`");
    BAD(WRAP(data, .stride = {0, 16}), "`stride[1]` (the pitch) is 16 bytes, which is too small");
    BAD(WRAP(data, .stride = {0, 201}), "counts bytes");
    BAD(WRAP(data, .stride = {-8}), "`stride[0]` is negative");
    BAD(WRAP(data, .stride = {0, INT64_MAX - 7}), "too large");
    BAD(WRAP(data, .components = 2, .stride = {8}), "`stride[0]`");
    BAD(WRAP(data, .components = 2, .planar = true, .component_stride = 64), "`component_stride`");
    BAD(WRAP(data, .components = 2, .component_stride = 4096), "needs `planar`");
    BAD(WRAP(data, .components = -1), "`components`");
    BAD(WRAP(data, .type = OVL_BYTES), "`element_bytes`");
    BAD(WRAP(data, .element_bytes = 4), "`element_bytes`");
    BAD(WRAP(data, .centring = OVL_Z_FACE), "`centring`");
    BAD(WRAP(data, .centring = world.rank % 2), "disagree on the field's centring");
    BAD(ovl_field_create(t.grid, OVL_FIELD(.stride = {8}), &made), "`stride`");
    ck_assert_ptr_null(made);
    BAD(ovl_field_rebind(u, NULL), "`data`");
    BAD(ovl_field_rebind(NULL, data), "`field`");
    if (world.device == OVL_DEVICE_GPU) {
        static double on_the_host[1024];
        BAD(WRAP(on_the_host), "`data` is host memory");
        BAD(ovl_field_rebind(u, on_the_host), "`data` is host memory");
    }
    double values[1];
    BAD(ovl_field_gather(u, NULL, world.ranks, values), "`root`");
    BAD(ovl_field_gather(u, NULL, world.rank, values), "disagree on `root`");
    BAD(ovl_field_scatter(u, NULL, 0, NULL), "`values`");
    BAD(ovl_field_gather(u, &(ovl_box){{-1}, {1, 1, 1}}, 0, values), "`box`");
    BAD(ovl_field_gather(u, &(ovl_box){.hi = {world.rank, 1, 1}}, 0, values), "disagree on `box`");
    check_and_close();
}

TEST(bad_walls_and_plans) {
    open_plain(context);
    ovl_halo *halo;
    ovl_field *bytes = new_field(t.grid, OVL_FIELD(.type = OVL_BYTES, .element_bytes = 3));
    ovl_field *deep = new_field(t.grid, OVL_FIELD(.ghosts = {{0, 7}})),
              *twin = new_field(t.grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    BAD(ovl_field_set_walls(u, OVL_Y_LO, OVL_WALL_COPY, NULL), "set its walls first");
    BAD(ovl_field_set_walls(deep, 0, OVL_WALL_COPY, NULL), "`sides`");
    BAD(ovl_field_set_walls(deep, OVL_Y_LO, 7, NULL), "`wall`");
    BAD(ovl_field_set_walls(deep, OVL_Y_LO, OVL_WALL_MIRROR, (double[]){2}), "`values[0]`");
    BAD(ovl_field_set_walls(deep, OVL_Y_LO, OVL_WALL_CONSTANT, (double[]){world.rank}), "disagree");
    BAD(ovl_field_set_walls(bytes, OVL_Y_LO, OVL_WALL_MIRROR, (double[]){-1}), "no sign");
    OK(ovl_field_set_walls(deep, OVL_Y_LO, OVL_WALL_MIRROR, NULL));
#define PLAN(...) ovl_halo_create(OVL_HALO(__VA_ARGS__), &halo)
    BAD(PLAN(.fields = &deep, .count = 1), "field 0 mirrors");
    BAD(PLAN(.count = 1), "`fields`");
    BAD(PLAN(.fields = &u, .count = -1), "`count`");
    BAD(PLAN(.fields = (ovl_field *[]){u, NULL}, .count = 2), "`fields[1]`");
    BAD(PLAN(.fields = (ovl_field *[]){u, u}, .count = 2), "the same field");
    BAD(PLAN(.fields = &bytes, .count = 1, .reverse = true), "`reverse`");
    BAD(PLAN(.entries = &(ovl_halo_entry){u, OVL_ALL_SIDES(3)}, .count = 1), "`entries[0].depth`");
    bool odd = world.rank % 2;
    BAD(PLAN(.entries = &(ovl_halo_entry){u, OVL_ALL_SIDES(odd)}, .count = 1), "the depth");
    BAD(PLAN(.fields = (ovl_field *[]){u, twin}, .count = 1 + odd), "the number of fields");
    BAD(PLAN(.fields = odd ? &u : &bytes, .count = 1), "types");
    BAD(PLAN(.fields = odd ? &u : &twin, .count = 1), "the fields, or their order");
    BAD(ovl_halo_end(t.halo, NULL), "`halo` has no exchange to end");
    BAD(ovl_halo_exchange(NULL, NULL), "`halo`");
    ovl_field_destroy(bytes);
    ovl_field_destroy(deep);
    ovl_field_destroy(twin);
    check_and_close();
}

TEST(walls_that_cannot_be_worked_out_are_refused) {
    ovl_grid *grid =
        new_grid(context, OVL_GRID(.cells = {2, 1, 4L * world.ranks}, .layout = {1, 1}));
    ovl_field *real = new_field(grid, OVL_FIELD(.ghosts = {{3}})),
              *whole = new_field(grid, OVL_FIELD(.type = OVL_I32));
    ovl_halo *halo;
    BAD(ovl_field_set_walls(whole, OVL_X_LO, OVL_WALL_LINEAR, NULL), "f32 or f64, not i32");
    BAD(ovl_field_set_walls(real, OVL_Y_HI, OVL_WALL_MIRROR_CELL, NULL), "two values along y");
    BAD(ovl_field_set_walls(real, OVL_X_HI, OVL_WALL_MIRROR_CELL, (double[]){2}), "a sign");
    BAD(ovl_field_set_walls(real, OVL_X_HI, OVL_WALL_LINEAR, (double[]){2, world.rank}),
        "disagree");
    for (int linear = OVL_X_LO; linear <= OVL_X_HI; linear++) {
        OK(ovl_field_set_walls(real, OVL_X_SIDES, OVL_WALL_MIRROR, NULL));
        OK(ovl_field_set_walls(real, linear, OVL_WALL_LINEAR, NULL));
        BAD(PLAN(.fields = &real, .count = 1), "field 0 has a linear wall on axis 0");
    }
    ovl_wall wall;
    double numbers[2] = {7, 7};
    OK(ovl_field_describe_wall(real, OVL_X_HI, &wall, numbers));
    ck_assert(wall == OVL_WALL_LINEAR && numbers[0] == 1 && numbers[1] == 0);
    ovl_field_destroy(real);
    ovl_field_destroy(whole);
    ovl_grid_destroy(grid);
}

TEST(a_corner_may_not_mirror_a_frame_that_is_not_sent) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {1, 4L * world.ranks}, .layout = {1}));
    ovl_field *thin = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    ovl_halo *halo;
    OK(ovl_field_set_walls(thin, OVL_X_HI, OVL_WALL_MIRROR, NULL));
    BAD(PLAN(.entries = &(ovl_halo_entry){thin, {{0, 1}, {2, 1}}, true}, .count = 1), "full depth");
    ovl_field_destroy(thin);
    ovl_grid_destroy(grid);
}

TEST(numbers_do_not_change_while_an_exchange_is_in_flight) {
    open_plain(context);
    OK(ovl_halo_begin(t.halo, NULL));
    BAD(ovl_field_set_walls(u, OVL_Y_LO, OVL_WALL_UNTOUCHED, NULL), "end that first");
    OK(ovl_halo_end(t.halo, NULL));
    check_and_close();
}

static int exchange_within(const ovl_box *box, void *stream, void *user) {
    BAD(ovl_halo_begin(t.halo, stream), "callback");
    BAD(ovl_field_rebind(u, t.arrays[0].info.data), "callback");
    return 0;
}

static int fail_at_walls(const ovl_sides *walls, void *stream, void *user) {
    return -3;
}

TEST(bad_kernels) {
    open_plain(context);
#define RUN(...) ovl_halo_overlap(t.halo, OVL_KERNEL(.launch = exchange_within, __VA_ARGS__), NULL)
    BAD(ovl_halo_overlap(t.halo, NULL, NULL), "`kernel`");
    BAD(ovl_halo_overlap(t.halo, OVL_KERNEL(), NULL), "`launch`");
    BAD(RUN(.reach = OVL_ALL_SIDES(-1)), "`reach`");
    BAD(RUN(.role = 2), "`role`");
    BAD(RUN(.schedule = OVL_SCHEDULE_EDGES_FIRST), "`schedule` does not fit");
    BAD(RUN(.role = OVL_OUTPUTS, .schedule = OVL_SCHEDULE_EXCHANGE_FIRST), "does not fit");
    BAD(RUN(.grow = OVL_ALL_SIDES(3)), "`grow`");
    BAD(RUN(.role = OVL_OUTPUTS, .grow = OVL_ALL_SIDES(1)), "`grow`");
    BAD(RUN(.clip = &(ovl_box){{1}}), "`clip`");
    OK(RUN());
    OK(ovl_halo_begin(t.halo, NULL));
    BAD(RUN(), "end it first");
    OK(ovl_halo_end(t.halo, NULL));

    ovl_halo *halo;
    OK(PLAN(.fields = &u, .count = 1, .fill_walls = fail_at_walls));
    for (int twice = 0; twice < 2; twice++)
        REFUSED(ovl_halo_exchange(halo, NULL), OVL_ERR_CALLBACK,
                "`fill_walls` function returned -3");
    ovl_halo_destroy(halo);
    check_and_close();
}

TEST(bad_reductions) {
    open_plain(context);
    ovl_reduction *reduction;
    ovl_field *narrow = new_field(t.grid, OVL_FIELD(.type = OVL_F32));
#define REDUCE(...)                                                                                \
    ovl_reduction_create(OVL_REDUCTION(.quantities = &(ovl_quantity){__VA_ARGS__}, .count = 1),    \
                         &reduction)
    BAD(ovl_reduction_create(OVL_REDUCTION(), &reduction), "`quantities`");
    BAD(ovl_reduction_create(OVL_REDUCTION(.quantities = &(ovl_quantity){OVL_SUM, {u}}),
                             &reduction),
        "`count`");
    BAD(REDUCE(9, {u}), "`quantities[0].operation`");
    BAD(REDUCE(OVL_DOT, {u}), "`quantities[0].fields[1]` is null");
    BAD(REDUCE(OVL_SUM, {u, u}), "`quantities[0].fields[1]` is not null");
    BAD(REDUCE(OVL_DOT, {u, narrow}), "differ in");
    BAD(REDUCE(OVL_SUM, {u}, .first_component = 1), "first_component");
    BAD(REDUCE(OVL_ERROR_NORM, {u, u, u}, .atol = NAN), "atol");
    BAD(REDUCE(world.rank % 2 ? OVL_MIN : OVL_MAX, {u}), "disagree on a quantity's operation");
    OK(REDUCE(OVL_MAX_NORM, {narrow}));
    ovl_field_destroy(narrow);
    double result = 1;
    BAD(ovl_reduction_run(reduction, NULL, NULL), "`results`");
    if (world.device == OVL_DEVICE_GPU)
        BAD(ovl_reduction_queue(reduction, &result, NULL), "`results` is host memory");
    OK(ovl_reduction_run(reduction, &result, NULL));
    ck_assert(result == 0);
    ovl_reduction_destroy(reduction);
    check_and_close();
}

TEST(the_checking_mode_catches_different_orders_across_plans_and_contexts) {
    ovl_context *checking[2];
    for (int c = 0; c < 2; c++)
        checking[c] = new_context(OVL_CONTEXT(.check = true));
    open_plain(checking[0]);
    trial others[2];
    ovl_reduction *reduction;
    double result;
    bool odd = world.rank % 2;
    for (int c = 0; c < 2; c++) {
        OK(open_trial(&others[c], checking[c], &plain, false));
        BAD(ovl_halo_begin(odd ? t.halo : others[c].halo, NULL), "different orders");
        OK(ovl_halo_exchange(others[c].halo, NULL));
        expect_state(&others[c], AFTER);
        close_trial(&others[c]);
    }
    OK(REDUCE(OVL_SUM, {u}));
    BAD(odd ? ovl_halo_exchange(t.halo, NULL) : ovl_reduction_run(reduction, &result, NULL),
        "reduction 1 of context");
    BAD(ovl_reduction_run(reduction, odd ? NULL : &result, NULL), odd ? "`results`" : "refused");
    BAD(ovl_halo_overlap(t.halo, OVL_KERNEL(.launch = odd ? NULL : exchange_within), NULL),
        odd ? "`launch`" : "rank 1's call was refused");
    ovl_reduction_destroy(reduction);
    check_and_close();
    ovl_context_destroy(checking[0]);
    ovl_context_destroy(checking[1]);
}

TEST(gpu_aware_mpi_is_used_if_mpi_has_it_and_else_refused) {
    int (*query)(void);
    void *address = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    memcpy(&query, &address, sizeof query);
    bool gpu = world.device == OVL_DEVICE_GPU, offered = gpu && query && query();
    for (ovl_switch wanted = OVL_SWITCH_AUTO; wanted <= OVL_SWITCH_OFF; wanted++) {
        ovl_context *made;
        const ovl_context_config *config =
            OVL_CONTEXT(.transport = OVL_TRANSPORT_MPI, .gpu_aware = wanted);
        if (gpu && !offered && wanted == OVL_SWITCH_ON) {
            REFUSED(ovl_context_create(config, &made), OVL_ERR_UNAVAILABLE,
                    "takes no device memory");
            continue;
        }
        made = new_context(config);
        ovl_context_info info = context_info(made);
        if (wanted != OVL_SWITCH_AUTO || !offered) /* tests/device/cluster_gpus.c has the rest */
            ck_assert_int_eq(info.gpu_aware, offered && wanted == OVL_SWITCH_ON);
        open_plain(made);
        check_and_close();
        ovl_context_destroy(made);
    }
}
