/* The tuner. Its trials really run, but their times are made up, so that its path is known. */
#include "stencil/tuning.h"

#include "scene.h"

#include <math.h>
#include <stdlib.h>

#define AMPLE 1e9           /* seconds */
enum { LARGE_SIDE = 2048 }; /* of a tile that is tried without `tune` */

static double (*step_seconds)(const ovl_stencil *stencil);
static double spread, clock_offset;
static int timed;
static ovl_status third_trial;
static int64_t used_bytes, peak_bytes, most_bytes = INT64_MAX;

/* The last record is kept here, so that no run of the tests finds that of another. */
static struct {
    ovl_key key;
    ovl_record record;
} kept;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for wrapped functions */
__typeof__(ovl_trial_time) __real_ovl_trial_time, __wrap_ovl_trial_time;
__typeof__(ovl_cache_load) __real_ovl_cache_load, __wrap_ovl_cache_load;
__typeof__(ovl_cache_store) __real_ovl_cache_store, __wrap_ovl_cache_store;
__typeof__(ovl_memory_allocate) __real_ovl_memory_allocate, __wrap_ovl_memory_allocate;
__typeof__(ovl_memory_release) __real_ovl_memory_release, __wrap_ovl_memory_release;
double __real_MPI_Wtime(void), __wrap_MPI_Wtime(void);

double __wrap_MPI_Wtime(void) {
    return __real_MPI_Wtime() + clock_offset;
}

ovl_status __wrap_ovl_memory_allocate(ovl_device *device, ovl_place where, size_t bytes,
                                      ovl_memory *block) {
    *block = (ovl_memory){0};
    if (used_bytes + (int64_t)bytes > most_bytes)
        return ovl_error_set(OVL_ERR_MEMORY, "no room for %zu bytes", bytes);
    used_bytes += (int64_t)bytes;
    peak_bytes = ovl_max(peak_bytes, used_bytes);
    return __real_ovl_memory_allocate(device, where, bytes, block);
}

void __wrap_ovl_memory_release(ovl_device *device, ovl_memory *block) {
    used_bytes -= (int64_t)block->bytes;
    __real_ovl_memory_release(device, block);
}

/* Only the last rank's clock goes on, so the others must learn of it. */
ovl_status __wrap_ovl_trial_time(ovl_stencil *stencil, double most, ovl_timing *timing) {
    if (++timed == 3 && third_trial)
        return ovl_error_set(third_trial, "the third trial fails");
    bool brief = grid_info(stencil->grid).cells.hi[0] >= LARGE_SIDE; /* only the warm-up runs */
    OK(__real_ovl_trial_time(stencil, brief ? 0 : AMPLE, timing));
    ck_assert(brief ? timing->median == 0 : timing->low > 0);
    ck_assert(timing->low <= timing->median && timing->median <= timing->high);
    double seconds = step_seconds(stencil);
    *timing = (ovl_timing){seconds * (1 - spread), seconds, seconds * (1 + spread)};
    if (world.rank == world.ranks - 1)
        clock_offset += ovl_trial_seconds(stencil, seconds);
    return OVL_OK;
}

bool __wrap_ovl_cache_load(ovl_key key, ovl_blob *entry) {
    if (memcmp(&key, &kept.key, sizeof key) != 0)
        return __real_ovl_cache_load(key, entry);
    OK(ovl_blob_allocate(entry, sizeof kept.record));
    memcpy(entry->data, &kept.record, sizeof kept.record);
    return true;
}

void __wrap_ovl_cache_store(ovl_key key, const ovl_blob *entry) {
    if (entry->bytes != sizeof kept.record) {
        __real_ovl_cache_store(key, entry);
        return;
    }
    kept.key = key;
    memcpy(&kept.record, entry->data, sizeof kept.record);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void pretend(double (*seconds)(const ovl_stencil *)) {
    step_seconds = seconds;
    spread = timed = third_trial = 0;
    kept.key = (ovl_key){0};
}

static double best_at_six_exchange_first(const ovl_stencil *stencil) {
    return 1 + abs(stencil->build.exchange.interval - 6) +
           (stencil->build.exchange.schedule != OVL_SCHEDULE_EXCHANGE_FIRST);
}

static double best_in_another_config(const ovl_stencil *stencil) {
    static ovl_sweep_config first;
    ovl_sweep_config config = stencil->build.config;
    if (timed == 1)
        first = config;
    return ovl_same_config(&config, &first) ? 2 : 1;
}

static double slow_at_first(const ovl_stencil *stencil) {
    return timed == 1 ? 2 : 1;
}

static double constant(const ovl_stencil *stencil) {
    return 1;
}

#define u(...) CELL(0, __VA_ARGS__)
#define u_prev(...) CELL(1, __VA_ARGS__)
#define k(...) CELL(2, __VA_ARGS__)
#define u_next NEXT(0)
TWIN_RULE(wave, u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1)) * k(0, 0) -
                         0.5 * u_prev(0, 0) + (double)((x + y + step) % 3);)

TEST(tuning_leaves_values_frames_steps_and_probes_as_they_were) {
    static const ovl_sides centre;
    draw_seed(1);
    for (int round = 0; round < 4; round++) {
        recipe r = {{.rule = wave_text,
                     .reach = OVL_ALL_SIDES(1),
                     .residual = round % 2,
                     .fuse = round % 2 ? 3 : 1,
                     .lane_cells = 2,
                     .warp_steps = 1,
                     .tune = AMPLE},
                    wave,
                    .members = {{"u", EVOLVING, OVL_F64, .probed = true},
                                {"u_prev", REMEMBERED, OVL_F64, &centre},
                                {"k", INPUT, OVL_F64, &centre}}};
        pretend(best_at_six_exchange_first);
        play(&r, SMALL);
        ck_assert_int_gt(timed, 0);
    }
}

TWIN_RULE(drift, u_next = 0.3 * u(1, 0, -1) + 0.4 * u(0, -1, 0) + 0.29 * u(-1, 1, 1) +
                          (double)((z + step) % 3);)

TEST(so_does_tuning_in_a_volume) {
    draw_seed(2);
    recipe r = {{.rule = drift_text, .reach = OVL_ALL_SIDES(1), .fuse = 2, .tune = AMPLE},
                drift,
                .members = {{"u", EVOLVING, OVL_F64, .probed = true}},
                .axes = 3};
    for (int round = 0; round < 2; round++) {
        pretend(round ? best_in_another_config : best_at_six_exchange_first);
        play(&r, SMALL);
        ck_assert_int_gt(timed, 0);
    }
}

static double ripple(const int64_t cell[OVL_AXES], int component, void *user) {
    return sin(0.37 * (double)cell[0] + 1.1 * (double)cell[1]);
}

static uint64_t checksum;
static ovl_wall x_walls;

/* Plans and runs on tiles of so many rows, which exchange through the transport. */
static ovl_stencil_info plan_for(int rows, ovl_stencil_config config, ovl_status expected) {
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    config.size = sizeof config;
    config.rule = "v_next = 0.25 * (v(1, 0) + v(-1, 0) + v(0, 1) + v(0, -1));";
    config.reach = (ovl_sides)OVL_ALL_SIDES(1);
    ovl_grid *grid =
        new_grid(context, OVL_GRID(.periodic = {false, true}, .layout = {1, world.ranks},
                                   .cells = {70, (int64_t)rows * world.ranks}));
    ovl_field *field = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    OK(ovl_field_set_walls(field, OVL_X_SIDES, x_walls, NULL));
    OK(ovl_field_fill(field, ripple, NULL));
    ovl_stencil *stencil = new_stencil(grid, &config);
    OK(ovl_stencil_evolve(stencil, "v", field));
    ck_assert_int_eq(ovl_stencil_plan(stencil), expected);
    if (expected)
        OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_describe(stencil, &info));
    ck_assert_int_eq(info.step, 0);
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 75), NULL));
    OK(ovl_field_checksum(field, NULL, &checksum));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return info;
}

/* With one config, so with little to compile. */
#define SHALLOW(...)                                                                               \
    (ovl_stencil_config) {                                                                         \
        .fuse = 2, .lane_cells = 2, .warp_steps = 1, __VA_ARGS__                                   \
    }
#define PLAN(...) plan_for(24, SHALLOW(__VA_ARGS__), OVL_OK)

static bool same_settings(ovl_stencil_info a, ovl_stencil_info b) {
    return a.fuse == b.fuse && a.interval == b.interval && a.schedule == b.schedule &&
           a.graph == b.graph && a.lane_cells == b.lane_cells && a.warp_steps == b.warp_steps;
}

TEST(the_best_pace_is_found_and_cached_for_plans_that_tune) {
    pretend(best_at_six_exchange_first);
    ovl_stencil_info modelled = PLAN();
    uint64_t wanted = checksum;
    ck_assert(modelled.origin == OVL_MODELLED && !modelled.trials && !timed);

    ovl_stencil_info tuned = PLAN(.tune = AMPLE);
    ck_assert(tuned.origin == OVL_TUNED && tuned.trials > 2 && checksum == wanted);
    ck_assert(tuned.interval == 6 && tuned.schedule == OVL_SCHEDULE_EXCHANGE_FIRST);
    ck_assert(tuned.chosen_seconds == 1 && tuned.modelled_seconds > 1);

    timed = 0;
    ovl_stencil_info again = PLAN(.tune = 2 * AMPLE);
    ck_assert(again.origin == OVL_CACHED && !again.trials && !timed && checksum == wanted);
    ck_assert(same_settings(again, tuned) && again.chosen_seconds == 1);
    ck_assert(same_settings(PLAN(), modelled));
}

TEST(what_was_asked_for_stays) {
    pretend(best_at_six_exchange_first);
    ovl_stencil_info info = PLAN(.tune = AMPLE, .interval = 3, .graph = OVL_SWITCH_OFF);
    ck_assert(info.fuse == 2 && info.interval == 3 && !info.graph && info.trials == 3);
    ck_assert_int_eq(info.schedule, OVL_SCHEDULE_EXCHANGE_FIRST);
    info = PLAN(.tune = AMPLE, .schedule = OVL_SCHEDULE_SERIAL, .graph = OVL_SWITCH_OFF);
    ck_assert(info.origin == OVL_TUNED && info.interval == 6);
    ck_assert_int_eq(info.schedule, OVL_SCHEDULE_SERIAL);
}

TEST(a_record_of_another_grid_or_of_an_unlisted_config_is_ignored) {
    ovl_stencil_config fixed =
        SHALLOW(.tune = AMPLE, .interval = 1, .schedule = OVL_SCHEDULE_SERIAL);
    pretend(constant);
    ck_assert_int_eq(plan_for(24, fixed, OVL_OK).origin, OVL_TUNED);
    ck_assert_int_eq(plan_for(25, fixed, OVL_OK).origin, OVL_TUNED);
    ck_assert_int_eq(plan_for(25, fixed, OVL_OK).origin, OVL_CACHED);
    kept.record.settings.config.depth = 99;
    ck_assert_int_eq(plan_for(25, fixed, OVL_OK).origin, OVL_TUNED);
}

/* Only the last record is kept, so each plan differs from the one before in one thing. */
TEST(a_record_of_other_walls_work_or_links_is_ignored) {
    ovl_stencil_config fixed =
        SHALLOW(.tune = AMPLE, .interval = 1, .schedule = OVL_SCHEDULE_SERIAL);
    pretend(constant);
    plan_for(24, fixed, OVL_OK);
    x_walls = OVL_WALL_CONSTANT;
    ck_assert_int_eq(plan_for(24, fixed, OVL_OK).origin, OVL_TUNED);
    fixed.residual = true;
    ck_assert_int_eq(plan_for(24, fixed, OVL_OK).origin, OVL_TUNED);
    fixed.omit = OVL_OMIT_EXCHANGES;
    ck_assert_int_eq(plan_for(24, fixed, OVL_OK).origin, OVL_TUNED);
    context->simulation.delay = 1e-6;
    ck_assert_int_eq(plan_for(24, fixed, OVL_OK).origin, OVL_TUNED);
    ck_assert_int_eq(plan_for(24, fixed, OVL_OK).origin, OVL_CACHED);
    context->simulation.delay = 0;
    x_walls = OVL_WALL_UNTOUCHED;
}

/* Tiles of four rows, and lanes of two cells, leave few configs. */
TEST(another_config_is_taken_if_it_is_faster) {
    ovl_stencil_config config = {
        .schedule = OVL_SCHEDULE_SERIAL, .interval = 1, .lane_cells = 2, .graph = OVL_SWITCH_OFF};
    pretend(best_in_another_config);
    ovl_stencil_info modelled = plan_for(4, config, OVL_OK);
    uint64_t wanted = checksum;
    config.tune = AMPLE;
    ovl_stencil_info tuned = plan_for(4, config, OVL_OK);
    ck_assert(!same_settings(tuned, modelled) && checksum == wanted);
    ck_assert(same_settings(plan_for(4, config, OVL_OK), tuned) && checksum == wanted);
}

TEST(a_gain_within_the_noise_or_one_that_does_not_repeat_is_none) {
    ovl_stencil_info modelled = PLAN();
    pretend(best_at_six_exchange_first);
    spread = 0.9;
    ck_assert(same_settings(PLAN(.tune = AMPLE), modelled));
    pretend(slow_at_first);
    ovl_stencil_info info = PLAN(.tune = AMPLE);
    ck_assert(same_settings(info, modelled) && info.chosen_seconds == info.modelled_seconds);
}

/* A step is said to take a second, so the real time hardly counts. */
TEST(the_search_keeps_to_its_time_and_is_repeated_if_there_is_more) {
    pretend(constant);
    ovl_stencil_info info = PLAN(.tune = 1e-9);
    ck_assert(info.origin == OVL_MODELLED && !timed && info.chosen_seconds == 0);
    ovl_stencil_config config = SHALLOW(.interval = 12, .graph = OVL_SWITCH_OFF);
    const double trial = 6 * 12 * 2; /* with its warm-up; two are kept back to confirm a winner */
    config.tune = 4.9 * trial;
    ck_assert_int_eq(plan_for(24, config, OVL_OK).trials, 2);
    ck_assert_int_eq(plan_for(24, config, OVL_OK).origin, OVL_CACHED);
    config.tune = 5.9 * trial;
    ck_assert_int_eq(plan_for(24, config, OVL_OK).trials, 3);
}

TEST(a_candidate_without_memory_loses_and_any_other_failure_is_reported) {
    PLAN();
    uint64_t wanted = checksum;
    for (int fatal = 0; fatal < 2; fatal++) {
        pretend(constant);
        third_trial = fatal ? OVL_ERR_DEVICE : OVL_ERR_MEMORY;
        ovl_stencil_config config = SHALLOW(.tune = AMPLE, .interval = 2, .graph = OVL_SWITCH_OFF);
        ck_assert_int_eq(plan_for(24, config, fatal ? third_trial : OVL_OK).trials, 2 + fatal);
        ck_assert_uint_eq(checksum, wanted);
    }
}

TEST(what_fits_in_memory_untuned_also_fits_after_trials_of_deeper_halos) {
    peak_bytes = 0;
    plan_for(240, SHALLOW(.schedule = OVL_SCHEDULE_SERIAL), OVL_OK);
    int64_t needed = peak_bytes;
    uint64_t wanted = checksum;
    for (int spare = 0; spare < 8; spare++) {
        most_bytes = needed + 3000L * spare;
        pretend(best_at_six_exchange_first);
        plan_for(240, SHALLOW(.tune = AMPLE, .schedule = OVL_SCHEDULE_SERIAL), OVL_OK);
        ck_assert_uint_eq(checksum, wanted);
    }
    most_bytes = INT64_MAX;
}

/* ---- Trials without `tune` ---- */

/* The CPU has no rivals of its own. */
static int first_three(const ovl_device *device, const ovl_rule *rule,
                       const ovl_sweep_config *limit, const ovl_box *tile,
                       ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    return (int)ovl_min(ovl_cpu_codegen.configs(device, rule, limit, tile, false, configs), 3);
}

#define DEAR "v_next = (v(1, 0) + v(-1, 0) + v(0, 1) + v(0, -1)) / (4 + v(0, 0) * v(0, 0));"

static ovl_stencil_info plan_dear(int side, ovl_stencil_config config, ovl_status expected) {
    static ovl_codegen with_rivals;
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    config.size = sizeof config;
    config.rule = config.rule ? config.rule : DEAR;
    ovl_grid *grid =
        new_grid(context, OVL_GRID(.periodic = {true, true}, .layout = {1, world.ranks},
                                   .cells = {side, (int64_t)side * world.ranks}));
    ovl_field *field = new_field(grid, OVL_FIELD(.type = OVL_F32));
    OK(ovl_field_fill(field, sloping, NULL));
    ovl_stencil *stencil = new_stencil(grid, &config);
    with_rivals = *stencil->codegen;
    with_rivals.rivals = with_rivals.rivals ? with_rivals.rivals : first_three;
    stencil->codegen = &with_rivals;
    OK(ovl_stencil_evolve(stencil, "v", field));
    ck_assert_int_eq(ovl_stencil_plan(stencil), expected);
    if (!expected) {
        OK(ovl_stencil_describe(stencil, &info));
        OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 9), NULL));
        OK(ovl_field_checksum(field, NULL, &checksum));
    }
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return info;
}

static bool is_untried(ovl_stencil_info info) {
    return info.origin == OVL_MODELLED && !timed;
}

TEST(a_large_tile_takes_the_fastest_rival_and_remembers_it) {
    pretend(best_in_another_config);
    ovl_stencil_info unfused = plan_dear(LARGE_SIDE, (ovl_stencil_config){.fuse = 1}, OVL_OK);
    uint64_t wanted = checksum;
    ck_assert(is_untried(unfused));
    ovl_stencil_info tried = plan_dear(LARGE_SIDE, (ovl_stencil_config){0}, OVL_OK);
    ck_assert(tried.origin == OVL_TUNED && tried.trials > 1 && checksum == wanted);
    ck_assert(tried.modelled_seconds == 2 && tried.chosen_seconds == 1);
    ck_assert_int_eq(tried.graph, unfused.graph);
    timed = 0;
    ovl_stencil_info again = plan_dear(LARGE_SIDE, (ovl_stencil_config){0}, OVL_OK);
    ck_assert(again.origin == OVL_CACHED && same_settings(again, tried) && !timed);
    ck_assert_uint_eq(checksum, wanted);
    pretend(constant);
    third_trial = OVL_ERR_DEVICE;
    plan_dear(LARGE_SIDE, (ovl_stencil_config){0}, OVL_ERR_DEVICE);
    timed = 2; /* so that the first fails */
    third_trial = OVL_ERR_MEMORY;
    ck_assert_int_eq(plan_dear(LARGE_SIDE, (ovl_stencil_config){0}, OVL_OK).origin, OVL_MODELLED);
    ck_assert_uint_eq(checksum, wanted);
}

/* On some values, the second would never end. */
TEST(a_small_tile_and_a_rule_that_needs_its_values_are_not_tried) {
    pretend(constant);
    ck_assert(is_untried(plan_dear(100, (ovl_stencil_config){0}, OVL_OK)));
    const char *looping = "real w = fabs(v(1, 0)) + 2; while (w > 1) w /= 16; v_next = w;";
    ck_assert(is_untried(plan_dear(LARGE_SIDE, (ovl_stencil_config){.rule = looping}, OVL_OK)));
}
