/* The boxes of passes that overlap an exchange, and the model that chooses among schedules. */
#include "../support/harness.h"
#include "stencil/stencil.h"

static bool meet(const ovl_box *a, const ovl_box *b) {
    ovl_box both = ovl_box_clip(*a, b);
    return ovl_box_cells(&both) > 0;
}

static ovl_box cone_of(const ovl_round *round, const ovl_box *box) {
    ovl_sides reach = {0};
    for (int a = 0; a < OVL_AXES; a++) {
        reach.lo[a] = round->depth * round->rule->reach.lo[a];
        reach.hi[a] = round->depth * round->rule->reach.hi[a];
    }
    ovl_box all = ovl_round_grown(round, round->interval * round->depth);
    return ovl_box_clip(ovl_box_grow(*box, &reach), &all);
}

static ovl_round draw_round(ovl_rule *rule) {
    int axes = draw(1, OVL_AXES), chunk = 1 << draw(0, 2);
    *rule = (ovl_rule){.domain.axes = axes};
    ovl_round round = {rule, .tile.hi = {1, 1, 1}, .depth = draw(1, 6)};
    round.interval = draw(1, OVL_MOST_SPLIT);
    round.schedule = OVL_SCHEDULE_EXCHANGE_FIRST;
    round.grain = (ovl_grain){chunk, 1, chunk << draw(0, 2), draw(0, 1) ? 1 : 32};
    round.reads_late = draw(0, 1);
    for (int a = 0; a < axes; a++) {
        rule->reach.lo[a] = draw(0, 2);
        rule->reach.hi[a] = draw(0, 2);
        round.seams.lo[a] = draw(0, 3) > 0;
        round.seams.hi[a] = draw(0, 3) > 0;
        round.tile.hi[a] = 2 * round.depth * round.interval + draw(0, 600);
        if (a + 1 < axes)
            round.marching.patch[a] = draw(0, 3) * 32;
    }
    return round;
}

/* What the neighbours need, and so what an exchange reads, lies outside this. */
static ovl_box unsent(const ovl_round *round) {
    ovl_box box = round->tile;
    for (int a = 0, steps = round->interval * round->depth; a < OVL_AXES; a++) {
        box.lo[a] += (int64_t)round->seams.lo[a] * steps * round->rule->reach.hi[a];
        box.hi[a] -= (int64_t)round->seams.hi[a] * steps * round->rule->reach.lo[a];
    }
    return box;
}

TEST(an_interior_reads_only_the_last_one_and_overwrites_nothing_that_is_still_needed) {
    int deepest = 0;
    draw_seed(1);
    for (int trial = 0; trial < 3000; trial++) {
        ovl_rule rule;
        ovl_round round = draw_round(&rule);
        ovl_halves last = {round.tile};
        for (int p = 0; p < round.interval; p++) {
            ovl_halves halves = ovl_round_divide(&round, p);
            ovl_box whole = ovl_round_grown(&round, (round.interval - 1 - p) * round.depth);
            ovl_box read = cone_of(&round, &halves.interior), kept = unsent(&round);
            int64_t inner = ovl_box_cells(&halves.interior), cells = inner;
            bool safe = !inner || ovl_box_contains(&last.interior, &read);
            safe &= !inner || !p || !round.reads_late || ovl_box_contains(&kept, &halves.interior);
            for (int e = 0; e < last.edge_count; e++) {
                ovl_box needed = cone_of(&round, &last.edges[e]);
                safe &= !meet(&needed, &halves.interior);
            }
            for (int e = 0; e < halves.edge_count; e++)
                cells += ovl_box_cells(&halves.edges[e]);
            ck_assert_msg(safe && cells == ovl_box_cells(&whole), "trial %d, pass %d", trial, p);
            deepest = inner ? (int)ovl_max(deepest, p) : deepest;
            last = halves;
        }
    }
    ck_assert_int_eq(deepest, OVL_MOST_SPLIT - 1);
}

/* Laplace's rule in f32, 24 steps deep, on an H100. */
static const ovl_rule laplace = {
    .field_count = 1, {{.bytes = 4}}, .reach = {{1, 1}, {1, 1}}, .domain.axes = 2};

static ovl_grain grain(const ovl_rule *rule, int steps) {
    return (ovl_grain){4, 1, 8, 32};
}

static ovl_marching marching(const ovl_device *device, const ovl_rule *rule,
                             const ovl_sweep_config *config) {
    return (ovl_marching){132, {32 * config->lane_cells - 48}, 1, 61, OVL_ONE_WAVE};
}

TEST(the_interior_leaves_the_exchange_its_multiprocessors_in_every_schedule) {
    draw_seed(2);
    for (int trial = 0; trial < 500; trial++) {
        ovl_round round = {&laplace,
                           {.hi = {draw(2000, 20000), draw(500, 20000), 1}},
                           {{draw(0, 1), 1}, {0, 1}},
                           24,
                           draw(1, 4),
                           draw(OVL_SCHEDULE_EDGES_FIRST, OVL_SCHEDULE_EXCHANGE_FIRST),
                           grain(NULL, 0),
                           marching(NULL, NULL, &(ovl_sweep_config){24, 20})};
        round.marching.life = draw(OVL_WAVES_OF_BLOCKS, OVL_ONE_WAVE);
        ovl_round_costs costs = {OVL_DEVICE_GPU, 1e-6 * draw(30, 1000), 1e-6 * draw(0, 10),
                                 1e-6 * draw(5, 1000), draw(1, 16)};
        ovl_halves halves[OVL_MOST_SPLIT];
        int split;
        double seconds = ovl_round_best(&round, &costs, OVL_MOST_SPLIT, &split);
        ck_assert(seconds > costs.transfer &&
                  seconds == ovl_round_seconds(&round, &costs, split, halves));
        ck_assert_int_eq(halves->shares.exchange, costs.multiprocessors);
        for (const ovl_halves *h = halves; h < halves + split; h++)
            ck_assert(h->shares.interior + costs.multiprocessors <= 132 &&
                      h->shares.early < h->shares.interior);
    }
}

/* On a GPU that is its own neighbour along y, and perhaps along x, behind a link of that rate. */
static ovl_exchange_schedule modelled(int64_t columns, int64_t rows, bool cut_x,
                                      double pass_seconds, double rate) {
    ovl_context gpu = {
        .link = {10e-6, rate},
        .device.ops = &(ovl_device_ops){.kind = OVL_DEVICE_GPU},
        .transport = {&(ovl_transport_ops){0}, .place = OVL_ON_DEVICE, .multiprocessors = 8}};
    ovl_grid grid = {
        .context = &gpu, .split = {2, {columns, rows, 1}, {cut_x, true}, {1, 1, 1}}, .remote = 3};
    ovl_stencil stencil = {&grid, .codegen = &(ovl_codegen){.grain = grain, .marching = marching},
                           .spec.field_count = 1, .spec.changing = 1, .rule = &laplace};
    ovl_exchange_schedule exchange = {0};
    ovl_schedule_complete(&stencil,
                          &(ovl_sweep_config){24, columns > 2048 ? 20 : 8, .seconds = pass_seconds},
                          &exchange);
    return exchange;
}

TEST(the_model_exchanges_small_tiles_seldom_and_overlaps_where_that_pays) {
    ovl_exchange_schedule tiny = modelled(256, 256, true, 20e-6, 1e12);
    ck_assert(tiny.interval >= 4 && tiny.schedule == OVL_SCHEDULE_SERIAL);
    ovl_exchange_schedule flat = modelled(16384, 2048, false, 185e-6, 300e9);
    ck_assert(flat.interval >= 2 && flat.interval <= 4 &&
              flat.schedule == OVL_SCHEDULE_EXCHANGE_FIRST);
    ck_assert_int_eq(modelled(2048, 2048, true, 53e-6, 25e9).schedule, OVL_SCHEDULE_EXCHANGE_FIRST);
}

TEST(however_slow_the_link_halos_stay_within_their_share_of_memory) {
    ovl_exchange_schedule slow = modelled(16384, 2048, false, 185e-6, 1e6);
    double ghost_bytes = 2 * 8.0 * 16384 * 2 * 24 * slow.interval;
    ck_assert_double_le(ghost_bytes, 64e6 + 0.08 * 8 * 16384 * 2048);
}

int main(void) {
    return run_unit_tests();
}
