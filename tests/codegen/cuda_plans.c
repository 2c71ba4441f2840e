/* How the GPU's sweeps are shaped and their launches are cut, for drawn rules and tiles. That takes
 * neither a GPU nor a compiler. */
#include "../rule/described.h"
#include "codegen/cuda/blocks.h"
#include "codegen/cuda/model.h"
#include "gpus.h"
#include "stencil/stencil.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Check records each assertion that holds, which is too slow for every patch. */
#define EXPECT(condition) ((condition) ? (void)0 : fail_at(__LINE__, #condition))

static void fail_at(int line, const char *condition) {
    ck_abort_msg("line %d: %s", line, condition);
}

static ovl_box draw_tile(int columns, int rows) {
    int width = draw(1, columns);
    return (ovl_box){.hi = {width, draw(1, rows), 1}};
}

/* One rank's stencil, with as much as the library needs to find its boxes. */
static ovl_stencil stencil;
static ovl_field fields[3];
static const ovl_rule *rule;
static ovl_sweep_config *const config = &stencil.build.config;

/* Sets the rule, and the config to some limits. */
static void draw_rule(void) {
    int farthest = draw(0, 1) ? 1 : draw(2, 4), reach[4], corner = draw(0, 1);
    bool even = draw(0, 1), remembers = !draw(0, 3), has_input = !draw(0, 3);
    for (int side = 0; side < 4; side++)
        reach[side] = even ? farthest : draw(0, farthest);
    char text[128];
    snprintf(text, sizeof text, "u_next = u(%d, %d) + u(%d, 0) + u(0, %d) + u(0, %d)%s%s%s;",
             -reach[0], -reach[2] * corner, reach[1], -reach[2], reach[3],
             remembers ? " - u_prev(0, 0)" : "", has_input ? " + f(0, 0)" : "",
             draw(0, 5) ? "" : " + x");
    ovl_type type = draw(OVL_F64, draw(0, 1) ? OVL_F32 : OVL_U8), input = draw_type(OVL_U8);
    ovl_rule_spec spec = spec_of(OVL_STENCIL(.rule = text), type);
    if (remembers)
        ovl_spec_add_field(&spec, "u", (ovl_rule_field){.role = OVL_REMEMBERS, .type = type});
    if (has_input)
        ovl_spec_add_field(&spec, "f", (ovl_rule_field){.role = OVL_IS_INPUT, .type = input});
    ovl_rule_destroy(rule);
    stencil = (ovl_stencil){.codegen = &ovl_cuda_codegen, spec, .rule = rule = describe(spec)};
    config->tested = !draw(0, 2);
    config->depth = draw(1, draw(0, 1) ? 8 : OVL_MOST_STEPS);
    config->lane_cells = draw(0, 1) ? 0 : draw(1, 30);
    config->warp_steps = draw(0, 1) ? 0 : draw(1, 8);
    forget_notes();
    note("%s u is %s, f is %s; residual %d; at most %d steps in %dx%d\n", text, ovl_type_name(type),
         ovl_type_name(input), config->tested, config->depth, config->lane_cells,
         config->warp_steps);
}

/* ---- Configs ---- */

/* Against the limits in `config`. */
static void check_config(const ovl_sweep_config *c, int shared_bytes) {
    EXPECT(c->depth >= 1 && c->depth <= config->depth);
    EXPECT(c->seconds > 0 && isfinite(c->seconds));
    EXPECT(c->tested == config->tested && c->only_tiled == config->only_tiled);
    if (c->depth == 1 || config->only_tiled) {
        EXPECT(!c->lane_cells && !c->warp_steps);
        EXPECT(ovl_tiled_bytes(rule, c->depth, 1, 1) <= shared_bytes);
        return;
    }
    EXPECT(ovl_fused_fits(rule, c) && ovl_fused_layout_of(rule, c).shared_bytes <= shared_bytes);
    EXPECT(!config->lane_cells ||
           c->lane_cells <= ovl_max(config->lane_cells, ovl_cuda_chunk(rule)));
    EXPECT(c->warp_steps <= c->depth &&
           (!config->warp_steps || c->warp_steps <= config->warp_steps));
}

TEST(listed_configs_fit_keep_their_limits_and_come_best_first) {
    draw_seed(1);
    for (int round = 0; round < 400; round++) {
        draw_rule();
        config->only_tiled = !draw(0, 7);
        const ovl_gpu_model *model = &gpus[round % GPUS];
        ovl_box tile = draw_tile(round % 5 ? 20000 : 50, round % 7 ? 20000 : 50);
        ovl_sweep_config listed[2][OVL_MOST_CONFIGS];
        for (int insist = 0; insist < 2; insist++) {
            const ovl_sweep_config *first = listed[insist];
            int count = ovl_cuda_configs(model, rule, config, &tile, insist, listed[insist]);
            EXPECT(count >= 1 && count <= OVL_MOST_CONFIGS);
            for (const ovl_sweep_config *c = first; c < first + count; c++) {
                check_config(c, model->shared_bytes);
                EXPECT(c == first || c[-1].seconds / c[-1].depth <= c->seconds / c->depth);
                EXPECT(!insist || (c->depth == first->depth && c->depth >= listed[0]->depth));
            }
        }
    }
}

TEST(rivals_differ_and_start_with_the_best) {
    draw_seed(3);
    int full = 0, unfused = 0;
    for (int round = 0; round < 100; round++) {
        draw_rule();
        config->lane_cells = config->warp_steps = 0;
        config->instructions.narrow = (float)(round % 4 * 15);
        const ovl_gpu_model *model = &gpus[round % GPUS];
        ovl_box tile = {.hi = {4000, 5000, 1}};
        ovl_sweep_config listed[OVL_MOST_CONFIGS], rivals[OVL_MOST_CONFIGS];
        ovl_cuda_configs(model, rule, config, &tile, false, listed);
        int count = ovl_cuda_rivals(model, rule, config, &tile, rivals);
        EXPECT(count >= 1 && count <= (round % 4 ? OVL_MOST_RIVALS : 3));
        EXPECT(ovl_same_config(rivals, listed) && rivals->seconds == listed->seconds);
        for (int r = 0; r < count; r++) {
            check_config(&rivals[r], model->shared_bytes);
            for (int other = 0; other < r; other++)
                EXPECT(!ovl_same_config(&rivals[r], &rivals[other]));
        }
        full += count == OVL_MOST_RIVALS;
        unfused += count > 1 && rivals[count - 1].depth == 1;
    }
    ck_assert(full > 0 && unfused > 0);
}

static void draw_config(const ovl_gpu_model *model, const ovl_box *tile) {
    ovl_sweep_config listed[OVL_MOST_CONFIGS];
    int count = ovl_cuda_configs(model, rule, config, tile, true, listed);
    *config = listed[draw(0, count - 1)];
    note("%d steps in %dx%d\n", config->depth, config->lane_cells, config->warp_steps);
}

TEST(a_config_that_spills_is_lightened_to_one_that_fits_or_to_single_steps) {
    draw_seed(2);
    for (int round = 0; round < 1000; round++) {
        draw_rule();
        draw_config(&gpus[round % GPUS], &(ovl_box){.hi = {9000, 9000, 1}});
        while (config->depth > 1) {
            ovl_fit fit = {config->depth, config->lane_cells, config->warp_steps, true};
            ovl_fused_lighten(rule, config, draw(0, 1) * draw(0, 900), &fit);
            EXPECT(fit.fast &&
                   fit.lane_cells * fit.warp_steps < config->lane_cells * config->warp_steps);
            ovl_sweep_config lighter = {fit.depth,      fit.lane_cells,
                                        fit.warp_steps, config->shared_bytes,
                                        config->tested, .seconds = 1};
            note("then %d steps in %dx%d\n", fit.depth, fit.lane_cells, fit.warp_steps);
            check_config(&lighter, gpus[round % GPUS].shared_bytes);
            *config = lighter;
        }
    }
}

TEST(a_slight_spill_costs_a_few_cells_and_no_depth) {
    const ovl_rule *star = describe(
        spec_of(OVL_STENCIL(.rule = "u_next = u(-2, 0) + u(2, 0) + u(0, -2) + u(0, 2);"), OVL_F64));
    ovl_fit fit = {8, 18, 1, true};
    ovl_fused_lighten(star, &(ovl_sweep_config){8, 18, 1, gpus[H100].shared_bytes}, 24, &fit);
    ck_assert(fit.depth == 8 && fit.lane_cells == 14 && fit.warp_steps == 1 && fit.fast);
    ovl_rule_destroy(star);
}

/* ---- Launches ---- */

/* The cells of a pass, and which of them have been made. */
static ovl_box target;
static char *made;

static struct { int plain, careful, walled, ragged, tiled, early; } seen;

static void draw_field(int f, const int halo[2][2]) {
    ovl_field *field = &fields[f];
    *field = (ovl_field){.element_bytes = rule->fields[f].bytes,
                         .tile.hi = {stencil.plan.pass.size[0], stencil.plan.pass.size[1], 1}};
    stencil.in_place[f] = !draw(0, 4);
    stencil.fields[f] = field;
    for (int side = 0; side < 4; side++) {
        int a = side / 2, ghosts = draw(0, 5);
        if (!stencil.plan.pass.wall[a][side % 2])
            ghosts += halo[a][side % 2];
        *(side % 2 ? &field->ghosts.hi[a] : &field->ghosts.lo[a]) = ghosts;
    }
    field->storage.margin = field->ghosts;
}

static void draw_surroundings(const ovl_gpu_model *model, ovl_box tile) {
    static const ovl_device_ops device = {.kind = OVL_DEVICE_GPU};
    static const ovl_transport_ops transport = {.kind = OVL_TRANSPORT_NCCL};
    static ovl_context rank = {.device.ops = &device, .transport.ops = &transport};
    static ovl_grid grid;
    grid = (ovl_grid){.context = &rank, .split = {2, {1, 1, 1}, {0}, {1, 1, 1}}};
    stencil.grid = &grid;
    stencil.build.exchange.interval = draw(1, 4);
    stencil.build.exchange.schedule = draw(OVL_SCHEDULE_EDGES_FIRST, OVL_SCHEDULE_EXCHANGE_FIRST);
    ovl_pass *pass = &stencil.plan.pass;
    pass->cells[2] = pass->size[2] = 1;
    int halo[2][2], place[2];
    for (int a = 0; a < 2; a++) {
        int tiles = grid.split.layout[a] = draw(0, 1) ? 1 : 3;
        bool periodic = grid.split.periodic[a] = !draw(0, 3);
        place[a] = draw(0, tiles - 1);
        pass->size[a] = (int)tile.hi[a];
        for (int side = 0; side < 2; side++) {
            pass->wall[a][side] = !periodic && place[a] == side * (tiles - 1);
            halo[a][side] = stencil.build.exchange.interval * config->depth *
                            ovl_on_side(&rule->reach, 2 * a + side);
            if (periodic || tiles > 1)
                pass->size[a] = (int)ovl_max(pass->size[a], halo[a][side]);
        }
        pass->first[a] = (int64_t)place[a] * pass->size[a];
        pass->cells[a] = grid.split.cells[a] = (int64_t)tiles * pass->size[a];
    }
    rank.world.rank = place[0] + place[1] * grid.split.layout[0];
    for (int f = 0; f < rule->field_count; f++)
        draw_field(f, halo);
    stencil.plan.round = (ovl_round){rule,
                                     {.hi = {pass->size[0], pass->size[1], 1}},
                                     ovl_grid_seams(&grid, &(ovl_sides)OVL_ALL_SIDES(1)),
                                     config->depth,
                                     stencil.build.exchange.interval,
                                     stencil.build.exchange.schedule,
                                     ovl_cuda_grain(rule, config->depth),
                                     ovl_cuda_marching(model, rule, config),
                                     draw(0, 1)};
    note("%dx%d, walls %d %d %d %d, interval %d\n", pass->size[0], pass->size[1], pass->wall[0][0],
         pass->wall[0][1], pass->wall[1][0], pass->wall[1][1], stencil.build.exchange.interval);
}

static void make(const ovl_box *patch) {
    EXPECT(ovl_box_cells(patch) > 0 && ovl_box_contains(&target, patch));
    for (int64_t y = patch->lo[1]; made && y < patch->hi[1]; y++) {
        char *row =
            made + (y - target.lo[1]) * ovl_box_length(&target, 0) + patch->lo[0] - target.lo[0];
        EXPECT(!memchr(row, 1, ovl_box_length(patch, 0)));
        memset(row, 1, ovl_box_length(patch, 0));
    }
}

/* The chunks that hold these columns lie within every field's rows. */
static void check_chunks(int64_t lo, int64_t hi) {
    int chunk = ovl_cuda_chunk(rule);
    for (int f = 0; f < rule->field_count; f++) {
        int padding = stencil.in_place[f] ? 1 : OVL_CHUNK_BYTES / rule->fields[f].bytes;
        const ovl_sides *ghosts = &fields[f].ghosts;
        EXPECT(ovl_round_down(lo, chunk) >= -ovl_round_up(ghosts->lo[0], padding));
        EXPECT(-ovl_round_down(-hi, chunk) <=
               ovl_round_up(stencil.plan.pass.size[0] + ghosts->hi[0], padding));
    }
}

/* A ragged patch stores whole chunks. What is not its own must be nobody's. */
static void check_garbage(const ovl_box *patch) {
    int chunk = ovl_cuda_chunk(rule);
    EXPECT(patch->lo[0] % chunk == 0 || (patch->lo[0] < 0 && patch->lo[0] == target.lo[0]));
    EXPECT(patch->hi[0] % chunk == 0 || patch->hi[0] == target.hi[0]);
    seen.ragged += patch->lo[0] % chunk || patch->hi[0] % chunk;
}

/* As Strip::place_lanes, in kernels/fused2d/strips.cuh. */
static void check_strip(const ovl_sweep *sweep, const ovl_box *patch, bool careful) {
    const ovl_pass *pass = &sweep->pass;
    const int reach[] = {rule->reach.lo[0], rule->reach.hi[0]}, chunk = ovl_cuda_chunk(rule);
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    int64_t lo = patch->lo[0] - (int64_t)pass->steps * reach[0];
    int64_t hi = patch->hi[0] + (int64_t)pass->steps * reach[1];
    bool walled[] = {pass->wall[0][0] && lo < 0, pass->wall[0][1] && hi > pass->size[0]};
    EXPECT(ovl_box_contains(&sweep->fast_region, patch));
    EXPECT(!walled[0] || !walled[1]);
    int64_t west = ovl_round_down(patch->lo[0], chunk) - layout.rim;
    for (int side = 0; side < 2; side++) {
        if (!walled[side])
            continue;
        int64_t ghost = side ? pass->size[0] : -ovl_max(reach[0], reach[1]);
        ghost = ovl_round_down(ghost, chunk);
        west = ghost + ovl_round_down(west - ghost, config->lane_cells);
        EXPECT(careful);
        seen.walled++;
    }
    EXPECT(west <= lo && hi <= west + (int64_t)OVL_WARP * config->lane_cells);
    if (!careful && ovl_fused_sums(rule, pass->tested)) {
        EXPECT(patch->lo[0] == west + layout.rim && ovl_box_length(patch, 0) == layout.strip);
        EXPECT(patch->lo[0] >= 0 && patch->hi[0] <= pass->size[0]);
        EXPECT(patch->lo[0] % ovl_fused_sector(rule) == 0 ||
               ovl_box_length(sweep->boxes, 0) <= 8L * layout.strip || sweep->count > 1);
    }
    check_chunks(walled[0] ? 0 : lo, walled[1] ? pass->size[0] : hi);
    check_garbage(patch);
    ++*(careful ? &seen.careful : &seen.plain);
}

/* As Strip::find_patch. Returns the block's load, in plain rows. */
static double march(const ovl_sweep *sweep, const ovl_blocks *work, int block) {
    double load = 0;
    for (const ovl_strip_group *c = work->group; c < work->group + work->group_count; c++) {
        int length = c->gap + c->area.hi[1] - c->area.lo[1];
        int64_t start = (block - c->first) * c->rows - c->used;
        for (int64_t i = ovl_max(start, 0) / length; i < c->strips && i * length < start + c->rows;
             i++) {
            int64_t x = ovl_round_down(c->area.lo[0], ovl_cuda_chunk(rule)) + i * c->width;
            int64_t y = start - i * length - c->gap + c->area.lo[1];
            ovl_box patch = {
                {ovl_max(x, c->area.lo[0]), ovl_max(y, c->area.lo[1])},
                {ovl_min(x + c->width, c->area.hi[0]), ovl_min(y + c->rows, c->area.hi[1]), 1}};
            if (patch.lo[1] >= patch.hi[1])
                continue;
            make(&patch);
            check_strip(sweep, &patch, c->careful);
            load += (double)(ovl_box_length(&patch, 1) + ovl_fused_layout_of(rule, config).gap) *
                    (c->careful ? ovl_cuda_cost_of_care(rule, config) : 1);
        }
    }
    return load;
}

/* As find_band and find_patch, in kernels/common/entry.cuh. */
static void take_patch(const ovl_resources *kernel, const ovl_sweep *sweep, const ovl_blocks *work,
                       int block) {
    int b = work->band_count - 1;
    while (block < work->band[b].first)
        b--;
    const ovl_band *band = &work->band[b];
    int place[] = {(block - band->first) % band->across, (block - band->first) / band->across};
    ovl_box patch = {.hi = {0, 0, 1}};
    for (int a = 0; a < 2; a++) {
        patch.lo[a] = band->area.lo[a] + (int64_t)place[a] * band->patch[a];
        patch.hi[a] = ovl_min(patch.lo[a] + band->patch[a], band->area.hi[a]);
    }
    make(&patch);
    int64_t width = ovl_box_length(&patch, 0), height = ovl_box_length(&patch, 1);
    if (band->tiled) {
        EXPECT(ovl_tiled_bytes(rule, sweep->pass.steps, width, height) <= kernel->shared_bytes);
        seen.tiled++;
        return;
    }
    ovl_grain grain = ovl_cuda_grain(rule, 1);
    EXPECT(sweep->pass.steps == 1 && ovl_box_contains(&sweep->fast_region, &patch));
    EXPECT(patch.lo[0] % grain.chunk == 0 && width % grain.chunk == 0);
    EXPECT(height % grain.rows == 0 && height * grain.chunk <= OVL_MOST_TERMS);
}

typedef struct {
    int blocks; /* that march */
    double total, heaviest;
} loads;

static loads launch(ovl_resources kernel, ovl_sweep sweep, const ovl_box *boxes, int count) {
    sweep.boxes = boxes;
    sweep.of_edges = sweep.halves && boxes == sweep.halves->edges;
    sweep.count = count && ovl_box_cells(boxes) ? count : 0;
    kernel.fast &= ovl_blocks_can_be_fast(&kernel, &sweep);
    ovl_blocks work = {0};
    int64_t blocks = ovl_blocks_plan(&kernel, &sweep, &work);
    EXPECT(work.band_count <= OVL_MOST_BANDS && work.group_count <= OVL_MOST_STRIP_GROUPS);
    loads marches = {0};
    for (int block = 0; block < blocks; block++) {
        if (!work.group_count || block < work.group->first) {
            take_patch(&kernel, &sweep, &work, block);
            continue;
        }
        double load = march(&sweep, &work, block);
        marches = (loads){marches.blocks + 1, marches.total + load, fmax(marches.heaviest, load)};
    }
    bool beside =
        sweep.halves && sweep.halves->edge_count && ovl_box_cells(&sweep.halves->interior);
    EXPECT(marches.blocks <= kernel.slots || (kernel.waits_for_memory && !beside));
    return marches;
}

static ovl_resources kernel_on(const ovl_gpu_model *model, int multiprocessors, int resident) {
    ovl_resources kernel = {rule,
                            config,
                            true,
                            (int)ovl_tiled_bytes(rule, 1, 40, 40),
                            multiprocessors * resident,
                            multiprocessors};
    if (config->depth > 1) {
        ovl_resources_fuse(&kernel, model);
        kernel.shared_bytes = kernel.layout.shared_bytes;
    }
    note("%d slots on %d multiprocessors\n", kernel.slots, multiprocessors);
    return kernel;
}

static ovl_sweep sweep_of(int steps) {
    ovl_sweep sweep = {stencil.plan.pass, .fast_region = ovl_fast_region(
                                              &stencil, rule, steps > 1 ? config->depth : 1)};
    sweep.pass.steps = steps;
    sweep.pass.tested = draw(0, 1);
    return sweep;
}

/* With an exchange that takes from none to all of a round's time. */
static ovl_halves draw_halves(const ovl_resources *kernel, int *later) {
    ovl_round round = stencil.plan.round;
    bool before = round.schedule == OVL_SCHEDULE_EDGES_FIRST;
    int split = before ? 1 : draw(1, round.interval), pass = draw(0, split - 1);
    ovl_round_costs costs = {OVL_DEVICE_GPU, 1e-4, 0, split * 1e-6 * draw(0, 100), draw(0, 16)};
    ovl_halves halves[OVL_MOST_SPLIT];
    round.marching.multiprocessors = kernel->multiprocessors;
    ovl_round_seconds(&round, &costs, split, halves);
    *later = before ? 0 : round.interval - 1 - pass;
    return halves[pass];
}

static void check_pass(ovl_resources kernel, bool halved) {
    ovl_sweep sweep = sweep_of(draw(0, 1) ? config->depth : draw(1, config->depth));
    int later = draw(0, stencil.build.exchange.interval - 1);
    ovl_halves halves = halved ? draw_halves(&kernel, &later) : (ovl_halves){0};
    target = ovl_round_grown(&stencil.plan.round, config->depth * later);
    note("a pass of %d steps, halved %d, columns %d to %d\n", sweep.pass.steps, halved,
         (int)target.lo[0], (int)target.hi[0]);
    made = calloc(ovl_box_cells(&target), 1);
    if (halved) {
        int resident = kernel.slots / kernel.multiprocessors;
        sweep.halves = &halves;
        int outer = launch(kernel, sweep, halves.edges, halves.edge_count).blocks;
        int inner = launch(kernel, sweep, &halves.interior, 1).blocks;
        EXPECT(!outer || !inner ||
               (outer <= resident * halves.shares.edges &&
                inner <= resident * halves.shares.interior));
        seen.early += inner && halves.shares.early;
    } else {
        launch(kernel, sweep, &target, 1);
    }
    EXPECT(!memchr(made, 0, ovl_box_cells(&target)));
    free(made);
    made = NULL;
}

TEST(launches_make_each_cell_once_in_patches_that_suit_their_sweep) {
    draw_seed(3);
    for (int round = 0; round < 3000; round++) {
        const ovl_gpu_model *model = &gpus[round % GPUS];
        draw_rule();
        ovl_box tile = draw_tile(draw(0, 1) ? 2500 : 150, draw(0, 2) ? 700 : 30);
        draw_config(model, &tile);
        draw_surroundings(model, tile);
        int multiprocessors = draw(1, draw(0, 1) ? 4 : 200);
        ovl_resources kernel = kernel_on(model, multiprocessors, draw(1, 4));
        kernel.fast = draw(0, 19);
        check_pass(kernel, false);
        check_pass(kernel, true);
    }
    ck_assert(seen.plain && seen.careful && seen.walled && seen.ragged && seen.tiled && seen.early);
}

/* No block has more than 3% over an even share of whole waves, and the start of one march. */
TEST(large_tiles_load_any_number_of_multiprocessors_evenly) {
    draw_seed(4);
    for (int round = 0; round < 300; round++) {
        const ovl_gpu_model *model = &gpus[round % GPUS];
        draw_rule();
        ovl_box tile = draw_tile(20000, 20000);
        tile.hi[0] += 8191;
        tile.hi[1] += 8191;
        draw_config(model, &tile);
        draw_surroundings(model, tile);
        int multiprocessors = draw(0, 1) ? model->multiprocessors : draw(1, 200);
        ovl_resources kernel = kernel_on(model, multiprocessors, draw(1, 3));
        target = ovl_round_grown(&stencil.plan.round, 0);
        ovl_sweep sweep = sweep_of(config->depth);
        if (config->depth > 1 && ovl_box_contains(&sweep.fast_region, &target)) {
            loads marches = launch(kernel, sweep, &target, 1);
            double start =
                ovl_fused_layout_of(rule, config).gap * ovl_cuda_cost_of_care(rule, config);
            double slots = (double)ovl_round_up(marches.blocks, kernel.slots);
            ck_assert_double_le(marches.heaviest, 1.03 * marches.total / slots + start);
        }
    }
}

int main(void) {
    return run_unit_tests();
}
