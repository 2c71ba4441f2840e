/* How the GPU's sweeps are shaped and their launches are cut, for drawn rules and tiles. That takes
 * neither a GPU nor a compiler. */
#include "../support/harness.h"
#include "device/cuda_bands.h"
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

static ovl_rule draw_rule(void) {
    int farthest = draw(0, 1) ? 1 : draw(2, 4), reach[4], corner = draw(0, 1);
    bool even = draw(0, 1), remembers = !draw(0, 3), has_input = !draw(0, 3);
    for (int side = 0; side < 4; side++)
        reach[side] = even ? farthest : draw(0, farthest);
    char text[128];
    snprintf(text, sizeof text, "u_next = u(%d, %d) + u(%d, 0) + u(0, %d) + u(0, %d)%s%s%s;",
             -reach[0], -reach[2] * corner, reach[1], -reach[2], reach[3],
             remembers ? " - u_prev(0, 0)" : "", has_input ? " + f(0, 0)" : "",
             draw(0, 5) ? "" : " + x");
    ovl_rule rule = {0};
    ovl_type type = draw(OVL_F64, draw(0, 1) ? OVL_F32 : OVL_U8), input = draw(OVL_F64, OVL_U8);
    OK(ovl_rule_configure(&rule, OVL_STENCIL(.rule = text, .reach = OVL_ALL_SIDES(4))));
    ovl_rule_add_member(&rule, "u", OVL_EVOLVES, type);
    if (remembers)
        ovl_rule_add_member(&rule, "u", OVL_REMEMBERS, type);
    if (has_input)
        ovl_rule_add_member(&rule, "f", OVL_IS_INPUT, input);
    OK(ovl_rule_scan(&rule, (bool[OVL_MOST_MEMBERS][2]){0}));
    rule.spec.tested = !draw(0, 2);
    rule.spec.depth = draw(1, draw(0, 1) ? 8 : OVL_MOST_STEPS);
    rule.spec.cells = draw(0, 1) ? 0 : draw(1, 30);
    rule.spec.levels = draw(0, 1) ? 0 : draw(1, 8);
    forget_notes();
    note("%s u is %s, f is %s; residual %d; at most %d steps in %dx%d\n", text, ovl_type_name(type),
         ovl_type_name(input), rule.spec.tested, rule.spec.depth, rule.spec.cells,
         rule.spec.levels);
    return rule;
}

/* ---- Forms ---- */

static void check_form(const ovl_sweep_spec *limit, const ovl_form *form, int shared_bytes) {
    EXPECT(form->depth >= 1 && form->depth <= limit->depth);
    EXPECT(form->seconds > 0 && isfinite(form->seconds));
    if (form->depth == 1 || limit->staged) {
        EXPECT(!form->cells && !form->levels);
        EXPECT(ovl_staged_bytes(limit, form->depth, 1, 1) <= shared_bytes);
        return;
    }
    ovl_sweep_spec spec = *limit;
    ovl_plan_shape(&spec, form);
    EXPECT(ovl_march_fits(&spec) && ovl_march_shape_of(&spec).shared_bytes <= shared_bytes);
    EXPECT(!limit->cells || form->cells <= ovl_max(limit->cells, ovl_cuda_chunk(limit)));
    EXPECT(form->levels <= form->depth && (!limit->levels || form->levels <= limit->levels));
}

START_TEST(listed_forms_fit_keep_their_limits_and_come_best_first) {
    draw_seed(1);
    for (int round = 0; round < 400; round++) {
        ovl_rule rule = draw_rule();
        rule.spec.staged = !draw(0, 7);
        const ovl_gpu_model *model = &gpus[round % GPUS];
        ovl_box tile = draw_tile(round % 5 ? 20000 : 50, round % 7 ? 20000 : 50);
        ovl_form forms[2][OVL_MOST_FORMS];
        for (int insist = 0; insist < 2; insist++) {
            const ovl_form *first = forms[insist];
            int count = ovl_cuda_forms(model, &rule.spec, &tile, insist, forms[insist]);
            EXPECT(count >= 1 && count <= OVL_MOST_FORMS);
            for (const ovl_form *f = first; f < first + count; f++) {
                check_form(&rule.spec, f, model->shared_bytes);
                EXPECT(f == first || f[-1].seconds / f[-1].depth <= f->seconds / f->depth);
                EXPECT(!insist || (f->depth == first->depth && f->depth >= forms[0]->depth));
            }
        }
        ovl_rule_free(&rule);
    }
}
END_TEST

static void draw_form(const ovl_gpu_model *model, ovl_sweep_spec *spec, const ovl_box *tile) {
    ovl_form forms[OVL_MOST_FORMS];
    int count = ovl_cuda_forms(model, spec, tile, true, forms);
    ovl_plan_shape(spec, &forms[draw(0, count - 1)]);
    note("%d steps in %dx%d\n", spec->depth, spec->cells, spec->levels);
}

START_TEST(a_form_that_spills_is_lightened_to_one_that_fits_or_to_single_steps) {
    draw_seed(2);
    for (int round = 0; round < 1000; round++) {
        ovl_rule rule = draw_rule();
        ovl_sweep_spec *spec = &rule.spec;
        draw_form(&gpus[round % GPUS], spec, &(ovl_box){.hi = {9000, 9000, 1}});
        while (spec->depth > 1) {
            ovl_fit fit = {spec->depth, spec->cells, spec->levels, true};
            ovl_march_lighten(spec, draw(0, 1) * draw(0, 900), &fit);
            EXPECT(fit.fast && fit.cells * fit.levels < spec->cells * spec->levels);
            ovl_form form = {fit.depth, fit.cells, fit.levels, spec->room, 1};
            note("then %d steps in %dx%d\n", form.depth, form.cells, form.levels);
            check_form(spec, &form, gpus[round % GPUS].shared_bytes);
            ovl_plan_shape(spec, &form);
        }
        ovl_rule_free(&rule);
    }
}
END_TEST

START_TEST(a_slight_spill_costs_a_few_cells_and_no_depth) {
    ovl_rule rule = {0};
    OK(ovl_rule_configure(&rule,
                          OVL_STENCIL(.rule = "u_next = u(-2, 0) + u(2, 0) + u(0, -2) + u(0, 2);",
                                      .reach = OVL_ALL_SIDES(2))));
    ovl_rule_add_member(&rule, "u", OVL_EVOLVES, OVL_F64);
    OK(ovl_rule_scan(&rule, (bool[OVL_MOST_MEMBERS][2]){0}));
    ovl_plan_shape(&rule.spec, &(ovl_form){8, 18, 1, gpus[H100].shared_bytes});
    ovl_fit fit = {8, 18, 1, true};
    ovl_march_lighten(&rule.spec, 24, &fit);
    ck_assert(fit.depth == 8 && fit.cells == 14 && fit.levels == 1 && fit.fast);
    ovl_rule_free(&rule);
}
END_TEST

/* ---- Launches ---- */

/* One rank's stencil, with as much as the library needs to find its boxes. */
static ovl_stencil stencil;
static ovl_field fields[3];
static ovl_sweep_spec *const spec = &stencil.rule.spec;

/* The cells of a pass, and which of them have been made. */
static ovl_box target;
static char *made;

static struct { int plain, careful, walled, ragged, staged; } seen;

static void draw_field(int m, const int halo[2][2], bool fixed) {
    ovl_field *field = &fields[m];
    *field = (ovl_field){.element_bytes = spec->members[m].bytes};
    stencil.members[m] = (ovl_member){field, .in_place = !draw(0, 4)};
    for (int side = 0; side < 4; side++) {
        int a = side / 2, ghosts = draw(0, 5);
        field->walls[side] = draw(OVL_WALL_UNTOUCHED, fixed ? OVL_WALL_CONSTANT : OVL_WALL_MIRROR);
        if (!stencil.pass.wall[a][side % 2])
            ghosts += halo[a][side % 2];
        *(side % 2 ? &field->ghosts.hi[a] : &field->ghosts.lo[a]) = ghosts;
    }
    field->storage.margin = field->ghosts;
}

static void draw_surroundings(ovl_box tile, bool fixed) {
    static const ovl_device_ops device = {.kind = OVL_DEVICE_GPU, .sweeps = &ovl_cuda_sweeps};
    static const ovl_transport_ops transport = {.kind = OVL_TRANSPORT_NCCL};
    static ovl_context rank = {.device.ops = &device, .transport.ops = &transport};
    static ovl_grid grid;
    grid = (ovl_grid){.context = &rank, .split = {2, {1, 1, 1}, {0}, {1, 1, 1}}};
    stencil.grid = &grid;
    stencil.pace.interval = draw(1, 4);
    stencil.pace.schedule = draw(OVL_SCHEDULE_EDGES_FIRST, OVL_SCHEDULE_EXCHANGE_FIRST);
    ovl_pass *pass = &stencil.pass;
    int halo[2][2], place[2];
    for (int a = 0; a < 2; a++) {
        int tiles = grid.split.layout[a] = draw(0, 1) ? 1 : 3;
        bool periodic = grid.split.periodic[a] = !draw(0, 3);
        place[a] = draw(0, tiles - 1);
        pass->size[a] = (int)tile.hi[a];
        for (int side = 0; side < 2; side++) {
            pass->wall[a][side] = !periodic && place[a] == side * (tiles - 1);
            halo[a][side] = stencil.pace.interval * spec->depth * spec->reach[a][side];
            if (periodic || tiles > 1)
                pass->size[a] = (int)ovl_max(pass->size[a], halo[a][side]);
        }
        pass->first[a] = (int64_t)place[a] * pass->size[a];
        pass->cells[a] = grid.split.cells[a] = (int64_t)tiles * pass->size[a];
    }
    rank.world.rank = place[0] + place[1] * grid.split.layout[0];
    for (int m = 0; m < spec->count; m++)
        draw_field(m, halo, fixed);
    ovl_boxes_divide(&stencil, ovl_cuda_grain(spec, spec->depth));
    note("%dx%d, walls %d %d %d %d, interval %d\n", pass->size[0], pass->size[1], pass->wall[0][0],
         pass->wall[0][1], pass->wall[1][0], pass->wall[1][1], stencil.pace.interval);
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

/* The chunks that hold these columns lie within every member's rows. */
static void check_chunks(int64_t lo, int64_t hi) {
    int chunk = ovl_cuda_chunk(spec);
    for (int m = 0; m < spec->count; m++) {
        int padding = stencil.members[m].in_place ? 1 : OVL_CHUNK_BYTES / spec->members[m].bytes;
        const ovl_sides *ghosts = &fields[m].ghosts;
        EXPECT(ovl_round_down(lo, chunk) >= -ovl_round_up(ghosts->lo[0], padding));
        EXPECT(-ovl_round_down(-hi, chunk) <=
               ovl_round_up(stencil.pass.size[0] + ghosts->hi[0], padding));
    }
}

/* A ragged patch stores whole chunks. What is not its own must be nobody's. */
static void check_garbage(const ovl_box *patch) {
    int chunk = ovl_cuda_chunk(spec);
    EXPECT(patch->lo[0] % chunk == 0 || (patch->lo[0] < 0 && patch->lo[0] == target.lo[0]));
    EXPECT(patch->hi[0] % chunk == 0 || patch->hi[0] == target.hi[0]);
    seen.ragged += patch->lo[0] % chunk || patch->hi[0] % chunk;
}

/* As Strip::survey, in kernels/strips.cuh. */
static void check_strip(const ovl_sweep *sweep, const ovl_box *patch, bool careful) {
    const ovl_pass *pass = &sweep->pass;
    const int *reach = spec->reach[0], chunk = ovl_cuda_chunk(spec);
    ovl_march_shape shape = ovl_march_shape_of(spec);
    int64_t lo = patch->lo[0] - (int64_t)pass->steps * reach[0];
    int64_t hi = patch->hi[0] + (int64_t)pass->steps * reach[1];
    bool walled[] = {pass->wall[0][0] && lo < 0, pass->wall[0][1] && hi > pass->size[0]};
    EXPECT(ovl_box_contains(&sweep->clear, patch));
    EXPECT(!walled[0] || !walled[1]);
    int64_t west = ovl_round_down(patch->lo[0], chunk) - shape.rim;
    for (int side = 0; side < 2; side++) {
        if (!walled[side])
            continue;
        int64_t ghost = side ? pass->size[0] : -ovl_max(reach[0], reach[1]);
        ghost = ovl_round_down(ghost, chunk);
        west = ghost + ovl_round_down(west - ghost, spec->cells);
        EXPECT(careful && ovl_clear_is_fixed(&stencil, side));
        seen.walled++;
    }
    EXPECT(west <= lo && hi <= west + (int64_t)OVL_WARP * spec->cells);
    if (!careful) {
        EXPECT(patch->lo[0] == west + shape.rim && ovl_box_length(patch, 0) == shape.strip);
        EXPECT(patch->lo[0] >= 0 && patch->hi[0] <= pass->size[0]);
    }
    check_chunks(walled[0] ? 0 : lo, walled[1] ? pass->size[0] : hi);
    check_garbage(patch);
    ++*(careful ? &seen.careful : &seen.plain);
}

/* As Strip::find_patch. Returns the block's load, in plain rows. */
static double march(const ovl_sweep *sweep, const ovl_bands *bands, int block) {
    double load = 0;
    for (const ovl_course *c = bands->course; c < bands->course + bands->course_count; c++) {
        int length = c->gap + c->area.hi[1] - c->area.lo[1];
        int64_t start = (block - c->first) * c->rows - c->used;
        for (int64_t i = ovl_max(start, 0) / length; i < c->strips && i * length < start + c->rows;
             i++) {
            int64_t x = ovl_round_down(c->area.lo[0], ovl_cuda_chunk(spec)) + i * c->width;
            int64_t y = start - i * length - c->gap + c->area.lo[1];
            ovl_box patch = {
                {ovl_max(x, c->area.lo[0]), ovl_max(y, c->area.lo[1])},
                {ovl_min(x + c->width, c->area.hi[0]), ovl_min(y + c->rows, c->area.hi[1]), 1}};
            if (patch.lo[1] >= patch.hi[1])
                continue;
            make(&patch);
            check_strip(sweep, &patch, c->careful);
            load += (double)(ovl_box_length(&patch, 1) + ovl_march_shape_of(spec).gap) *
                    (c->careful ? ovl_cuda_cost_of_care(spec) : 1);
        }
    }
    return load;
}

/* As find_band and find_patch, in kernels/entries.cuh. */
static void take_patch(const ovl_kernel_room *room, const ovl_sweep *sweep, const ovl_bands *bands,
                       int block) {
    int b = bands->band_count - 1;
    while (block < bands->band[b].first)
        b--;
    const ovl_band *band = &bands->band[b];
    int place[] = {(block - band->first) % band->across, (block - band->first) / band->across};
    ovl_box patch = {.hi = {0, 0, 1}};
    for (int a = 0; a < 2; a++) {
        patch.lo[a] = band->area.lo[a] + (int64_t)place[a] * band->patch[a];
        patch.hi[a] = ovl_min(patch.lo[a] + band->patch[a], band->area.hi[a]);
    }
    make(&patch);
    int64_t width = ovl_box_length(&patch, 0), height = ovl_box_length(&patch, 1);
    if (band->staged) {
        EXPECT(ovl_staged_bytes(spec, sweep->pass.steps, width, height) <= room->shared_bytes);
        seen.staged++;
        return;
    }
    ovl_grain grain = ovl_cuda_grain(spec, 1);
    EXPECT(sweep->pass.steps == 1 && ovl_box_contains(&sweep->clear, &patch));
    EXPECT(patch.lo[0] % grain.chunk == 0 && width % grain.chunk == 0);
    EXPECT(height % grain.rows == 0 && height * grain.chunk <= OVL_MOST_TERMS);
}

typedef struct {
    int blocks; /* that march */
    double total, heaviest;
} loads;

static loads launch(ovl_kernel_room room, ovl_sweep sweep, const ovl_box *boxes, int count) {
    sweep.boxes = boxes;
    sweep.count = count && ovl_box_cells(boxes) ? count : 0;
    room.fast &= ovl_bands_can_be_fast(spec, &sweep);
    ovl_bands bands = {0};
    int64_t blocks = ovl_bands_plan(spec, &room, &sweep, &bands);
    EXPECT(bands.probes == sweep.probes && bands.band_count <= OVL_MOST_BANDS &&
           bands.course_count <= OVL_MOST_COURSES);
    loads marches = {0};
    for (int block = bands.probes; block < blocks; block++) {
        if (!bands.course_count || block < bands.course->first) {
            take_patch(&room, &sweep, &bands, block);
            continue;
        }
        double load = march(&sweep, &bands, block);
        marches = (loads){marches.blocks + 1, marches.total + load, fmax(marches.heaviest, load)};
    }
    EXPECT(marches.blocks <= room.slots);
    return marches;
}

static ovl_kernel_room room_on(const ovl_gpu_model *model, int multiprocessors, int resident) {
    ovl_kernel_room room = {true, (int)ovl_staged_bytes(spec, 1, 40, 40),
                            multiprocessors * resident, multiprocessors};
    if (spec->depth > 1) {
        room.shared_bytes = ovl_march_shape_of(spec).shared_bytes;
        room.row_seconds = ovl_cuda_row_seconds(model, spec);
    }
    note("%d slots on %d multiprocessors\n", room.slots, multiprocessors);
    return room;
}

static ovl_sweep sweep_of(int steps) {
    ovl_sweep sweep = {stencil.pass,
                       .clear = ovl_clear_find(&stencil, steps > 1 ? spec->depth : 1)};
    sweep.pass.steps = steps;
    return sweep;
}

static void check_pass(ovl_kernel_room room, bool halved) {
    ovl_sweep sweep = sweep_of(draw(0, 1) ? spec->depth : draw(1, spec->depth));
    sweep.probes = draw(0, 1) ? 0 : draw(1, 12);
    int later = stencil.pace.schedule == OVL_SCHEDULE_EDGES_FIRST ? 0 : stencil.pace.interval - 1;
    target = ovl_boxes_grown(&stencil, halved ? later : draw(0, stencil.pace.interval - 1));
    note("a pass of %d steps, halved %d, columns %d to %d\n", sweep.pass.steps, halved,
         (int)target.lo[0], (int)target.hi[0]);
    made = calloc(ovl_box_cells(&target), 1);
    if (halved) {
        const ovl_halves *halves = sweep.halves = &stencil.halves;
        int blocks = launch(room, sweep, halves->edges, halves->edge_count).blocks;
        sweep.probes = 0;
        int inner = launch(room, sweep, &halves->interior, 1).blocks;
        bool in_turn = blocks <= room.slots && inner < room.slots && room.slots > 10;
        EXPECT(blocks + inner <= ovl_max(room.slots, 2) || in_turn);
    } else {
        launch(room, sweep, &target, 1);
    }
    EXPECT(!memchr(made, 0, ovl_box_cells(&target)));
    free(made);
    made = NULL;
}

START_TEST(launches_make_each_cell_once_in_patches_that_suit_their_sweep) {
    draw_seed(3);
    for (int round = 0; round < 3000; round++) {
        const ovl_gpu_model *model = &gpus[round % GPUS];
        stencil = (ovl_stencil){.rule = draw_rule()};
        ovl_box tile = draw_tile(draw(0, 1) ? 2500 : 150, draw(0, 2) ? 700 : 30);
        draw_form(model, spec, &tile);
        draw_surroundings(tile, draw(0, 3));
        int multiprocessors = draw(1, draw(0, 1) ? 4 : 200);
        ovl_kernel_room room = room_on(model, multiprocessors, draw(1, 4));
        room.fast = draw(0, 19);
        check_pass(room, false);
        check_pass(room, true);
        ovl_rule_free(&stencil.rule);
    }
    ck_assert(seen.plain && seen.careful && seen.walled && seen.ragged && seen.staged);
}
END_TEST

/* No block has more than 3% over an even share of all slots, and the start of one march. */
START_TEST(large_tiles_load_any_number_of_multiprocessors_evenly) {
    draw_seed(4);
    for (int round = 0; round < 300; round++) {
        const ovl_gpu_model *model = &gpus[round % GPUS];
        stencil = (ovl_stencil){.rule = draw_rule()};
        ovl_box tile = draw_tile(20000, 20000);
        tile.hi[0] += 8191;
        tile.hi[1] += 8191;
        draw_form(model, spec, &tile);
        draw_surroundings(tile, true);
        int multiprocessors = draw(0, 1) ? model->multiprocessors : draw(1, 200);
        ovl_kernel_room room = room_on(model, multiprocessors, draw(1, 3));
        target = ovl_boxes_grown(&stencil, 0);
        ovl_sweep sweep = sweep_of(spec->depth);
        if (spec->depth > 1 && ovl_box_contains(&sweep.clear, &target)) {
            loads marches = launch(room, sweep, &target, 1);
            double start = ovl_march_shape_of(spec).gap * ovl_cuda_cost_of_care(spec);
            ck_assert_double_le(marches.heaviest, 1.03 * marches.total / room.slots + start);
        }
        ovl_rule_free(&stencil.rule);
    }
}
END_TEST

int main(void) {
    const TTest *tests[] = {
        listed_forms_fit_keep_their_limits_and_come_best_first,
        a_form_that_spills_is_lightened_to_one_that_fits_or_to_single_steps,
        a_slight_spill_costs_a_few_cells_and_no_depth,
        launches_make_each_cell_once_in_patches_that_suit_their_sweep,
        large_tiles_load_any_number_of_multiprocessors_evenly,
        NULL,
    };
    return run_alone(tests);
}
