/* Between runs a stencil's fields are ordinary fields: shared, wrapped, exchanged and rebound. */
#include "scene.h"

#include <math.h>
#include <stdlib.h>

#define u(dx, dy) CELL(0, dx, dy)
#define u_next NEXT(0)
#define v_next NEXT(1)
#define v(dx, dy) CELL(1, dx, dy)
#define u_prev(dx, dy) CELL(1, dx, dy)
#define w(dx, dy) CELL(2, dx, dy)
#define h o->numbers[0]

/* clang-format off */
TWIN_RULE(slope, u_next = v(1, 0) + v(-1, 0) + v(0, 1) + v(0, -1) - 4 * v(0, 0) - v(0, 0) * v(1, 1);)
TWIN_RULE(stage, u_next = v(0, 0) + h * w(0, 0);)
TWIN_RULE(gain, u_next = u(0, 0) + h * v(0, 0);)
TWIN_RULE(drift, u_next = 0.4 * u(-2, 1) + 0.3 * u(1, -2) + 0.29 * u(2, 2) + 0.01 * v(-1, 0);)
TWIN_RULE(fade, u_next = 0.5 * u(1, 1) + 0.3 * u_prev(-1, -1);)
TWIN_RULE(halve, u_next = 0.5 * u(0, 0);)
TWIN_RULE(follow, v_next = 0.5 * v(0, 0) + u(1, 1);)
/* clang-format on */

enum { REACH = 2, DEPTH = 3 };

static const recipe drifting = {{.rule = drift_text, .reach = OVL_ALL_SIDES(REACH), .fuse = DEPTH},
                                drift,
                                .members = {{"u"}, {"v", INPUT}}};

static twin_field with_drawn_walls(const domain *d, const char *name) {
    field_design design = {OVL_F64, LIBRARYS, OVL_ALL_SIDES(REACH)};
    for (int side = 0; side < 4; side++)
        design.walls[side / 2][side % 2] = draw_wall(OVL_F64);
    return open_field(d, name, design);
}

enum { SLOPE, STAGE, GAIN, DRIFT, STENCILS };

/* The midpoint method, and then fused steps of another rule. */
static void take_stages(twin t[STENCILS]) {
    for (int half = 0; half < 2; half++) {
        twin_set(&t[STAGE], 0, half * 0.01);
        twin_run(&t[STAGE], 1, false);
        twin_run(&t[SLOPE], 1, false);
    }
    twin_run(&t[GAIN], draw(1, 5), false);
    twin_run(&t[DRIFT], draw(0, 1) ? draw(1, 2 * DEPTH) : 10 * DEPTH + 1, true);
}

TEST(runge_kutta_stages_share_fields_whatever_the_order_of_planning) {
    const recipe recipes[STENCILS] = {{{.rule = slope_text, .reach = OVL_ALL_SIDES(1), .fuse = 1},
                                       slope,
                                       .members = {{"u"}, {"v", INPUT}}},
                                      {{.rule = stage_text, .fuse = 1},
                                       stage,
                                       .members = {{"u"}, {"v", INPUT}, {"w", INPUT}},
                                       {{"h"}}},
                                      {{.rule = gain_text, .fuse = 2},
                                       gain,
                                       .members = {{"u"}, {"v", INPUT}},
                                       {{"h", OVL_F64, 0.02}}},
                                      drifting};
    draw_seed(1);
    for (int round = 0; round < 2 * STENCILS; round++) {
        forget_notes();
        domain d = open_domain(2, (bool[]){round % 2, round % 3}, (int[]){30, 20}, (int[]){90, 40});
        twin_field state = with_drawn_walls(&d, "state"), k = with_drawn_walls(&d, "k");
        twin_field middle = with_drawn_walls(&d, "middle");
        twin_field *const fields[][3] = {
            {&k, &middle}, {&middle, &state, &k}, {&state, &k}, {&state, &k}};
        twin t[STENCILS];
        for (int i = 0; i < STENCILS; i++) {
            int s = (round < STENCILS ? round + i : round - i) % STENCILS;
            t[s] = twin_open(&d, &recipes[s], fields[s]);
            ck_assert_int_eq(twin_plan(&t[s]), recipes[s].config.fuse);
            twin_run(&t[s], 9 * recipes[s].config.fuse,
                     false); /* before the next plan moves them */
        }
        for (int step = 0; step < 3; step++)
            take_stages(t);
        for (int i = 0; i < STENCILS; i++)
            twin_close(&t[i]);
        twin_field *all[] = {&state, &k, &middle};
        for (int f = 0; f < 3; f++) {
            compare_field(all[f]);
            close_field(all[f]);
        }
        ovl_grid_destroy(d.grid);
    }
}

typedef struct {
    domain domain;
    twin_field fields[2];
    twin twin;
} torus;

static void open_torus(torus *t, memory how, int u_ghosts, int v_ghosts) {
    forget_notes();
    t->domain = open_domain(2, (bool[]){true, true}, (int[]){40, 20}, (int[]){140, 40});
    t->fields[0] =
        open_field(&t->domain, "u", (field_design){OVL_F64, how, OVL_ALL_SIDES(u_ghosts)});
    t->fields[1] =
        open_field(&t->domain, "v", (field_design){OVL_F64, how, OVL_ALL_SIDES(v_ghosts)});
    t->twin = twin_open(&t->domain, &drifting, (twin_field *[]){&t->fields[0], &t->fields[1]});
}

static void close_torus(torus *t) {
    twin_close(&t->twin);
    close_field(&t->fields[0]);
    close_field(&t->fields[1]);
    ovl_grid_destroy(t->domain.grid);
}

static void expect_ghosts(const twin_field *f) {
    const int *cells = f->sheet.cells;
    ovl_box box = f->array.info.tile;
    for (int a = 0; a < 2; a++) {
        box.lo[a] -= REACH;
        box.hi[a] += REACH;
    }
    double *values = calloc(elements_in(&box, 1), sizeof *values);
    OK(ovl_field_read(f->array.field, &box, values));
    for (place p = first_place(&box, 1); !p.done; next_place(&p))
        if (values[p.index] != *sheet_at(&f->sheet, (p.cell[0] + cells[0]) % cells[0],
                                         (p.cell[1] + cells[1]) % cells[1], 0))
            ck_abort_msg("%s(%d, %d) is wrong", f->name, (int)p.cell[0], (int)p.cell[1]);
    free(values);
}

static double greatest_of(const sheet *s) {
    double greatest = -INFINITY;
    for (int y = 0; y < s->cells[1]; y++)
        for (int x = 0; x < s->cells[0]; x++)
            greatest = fmax(greatest, *sheet_at(s, x, y, 0));
    return greatest;
}

static double sheets_value(const int64_t cell[OVL_AXES], int component, void *user) {
    return *sheet_at(user, cell[0], cell[1], 0);
}

TEST(halos_and_reductions_made_before_planning_follow_the_fields) {
    draw_seed(2);
    torus t;
    open_torus(&t, LIBRARYS, REACH, REACH);
    ovl_field *both[] = {t.fields[0].array.field, t.fields[1].array.field};
    ovl_halo *halos[2];
    halos[0] = new_halo(OVL_HALO(.fields = both, .count = 2));
    ovl_reduction *reduction = new_reduction((ovl_quantity){OVL_MAX, {both[0]}});
    ck_assert_int_eq(twin_plan(&t.twin), DEPTH);
    halos[1] = new_halo(OVL_HALO(.fields = both, .count = 2));
    for (int run = 0; run < 8; run++) {
        twin_run(&t.twin, draw(1, 3 * DEPTH), run % 3);
        OK(ovl_halo_exchange(halos[run % 2], NULL));
        expect_ghosts(&t.fields[0]);
        expect_ghosts(&t.fields[1]);
        double greatest;
        OK(ovl_reduction_run(reduction, &greatest, NULL));
        ck_assert(greatest == greatest_of(&t.fields[0].sheet));
        twin_field *changed = &t.fields[run / 2 % 2];
        *sheet_at(&changed->sheet, 0, changed->sheet.cells[1] - 1, 0) = 5 + run;
        OK(ovl_field_fill(changed->array.field, sheets_value, &changed->sheet));
    }
    ovl_reduction_destroy(reduction);
    ovl_halo_destroy(halos[0]);
    ovl_halo_destroy(halos[1]);
    close_torus(&t);
}

/* Each comparison reads the array itself, and checks the bytes in its gaps and around it. */
TEST(a_wrapped_array_has_the_result_after_any_number_of_passes) {
    draw_seed(3);
    for (memory how = DENSE; how <= ALIGNED; how++) {
        torus t;
        open_torus(&t, how, DEPTH * REACH, DEPTH * REACH);
        int depth = twin_plan(&t.twin);
        for (int steps = 0; steps <= 2 * depth + 2; steps++)
            twin_run(&t.twin, steps, false);
        for (int passes = 8; passes < 12; passes++)
            twin_run(&t.twin, (int64_t)passes * depth, passes > 9);
        close_torus(&t);
    }
}

TEST(the_depth_follows_the_ghosts_of_a_wrapped_array) {
    static const int cases[][3] = {{2, 1, 1}, {3, 9, 1}, {9, 1, 1},
                                   {5, 4, 2}, {6, 6, 3}, {9, 9, 3}};
    draw_seed(4);
    for (int i = 0; i < COUNT(cases); i++) {
        torus t;
        open_torus(&t, ALIGNED, cases[i][0], cases[i][1]);
        ck_assert_int_eq(twin_plan(&t.twin), cases[i][2]);
        twin_run(&t.twin, 2 * DEPTH + 1, true);
        close_torus(&t);
    }
}

TEST(a_plan_takes_the_array_that_a_field_is_bound_to_and_keeps_it) {
    draw_seed(5);
    torus t;
    open_torus(&t, ALIGNED, DEPTH * REACH, DEPTH * REACH);
    array *bound = &t.fields[0].array, first = *bound;
    *bound = open_array(t.domain.grid, *OVL_FIELD(.ghosts = first.config.ghosts), ALIGNED);
    ovl_field *field = first.field;
    first.field = bound->field;
    bound->field = field;
    OK(ovl_field_rebind(field, bound->info.data));
    scramble_field(&t.fields[0]);
    char *untouched = read_array(&first);
    ck_assert_int_eq(twin_plan(&t.twin), DEPTH);
    BAD(ovl_field_rebind(field, first.info.data), "planned stencil");
    twin_run(&t.twin, 9L * DEPTH, false);
    expect_elements(&first, untouched);
    free(untouched);
    close_torus(&t);
    close_array(&first);
}

/* In single steps three arrays go round, unless another plan has given one level more room. */
TEST(two_time_levels_converge_in_any_turn_of_their_arrays) {
    const recipe fading = {
        {.rule = fade_text, .reach = OVL_ALL_SIDES(1), .residual = true, .fuse = 1, .interval = 1},
        fade,
        .members = {{"u"}, {"u_prev", REMEMBERED}}};
    draw_seed(6);
    for (int deepened = 0; deepened < 2; deepened++) {
        torus t;
        open_torus(&t, LIBRARYS, 1, 1);
        twin_field other = with_drawn_walls(&t.domain, "other");
        twin_close(&t.twin);
        t.twin = twin_open(&t.domain, &drifting, (twin_field *[]){&other, &t.fields[1]});
        if (deepened)
            twin_plan(&t.twin);
        twin levels = twin_open(&t.domain, &fading, (twin_field *[]){&t.fields[0], &t.fields[1]});
        twin_plan(&levels);
        for (int least = 9; least <= 15; least++)
            ck_assert(twin_converge(&levels, least, 40, 1));
        twin_close(&levels);
        close_field(&other);
        close_torus(&t);
    }
}

/* Far from the box, u is only read. */
TEST(a_field_that_changes_only_in_a_box_has_its_alternating_frames_everywhere) {
    static const recipe boxed = {
        {.fuse = 2},
        .members = {{"u"}, {"v"}},
        .stage_count = 2,
        .stages = {{halve_text, halve, .outputs = 1, 1, {{{0, 0}, {3, 2, 1}}}},
                   {follow_text, follow, .outputs = 2}},
        .step_reach = 1};
    draw_seed(7);
    domain d = open_domain(2, (bool[]){false, false}, (int[]){80, 12}, (int[]){90, 14});
    field_design framed = {OVL_F64, LIBRARYS, OVL_ALL_SIDES(1)};
    twin_field fields[] = {open_field(&d, "u", framed), open_field(&d, "v", framed)};
    twin t = twin_open(&d, &boxed, (twin_field *[]){&fields[0], &fields[1]});
    ck_assert_int_eq(twin_plan(&t), 2);
    alternate_frame(&fields[0], t.stencil);
    twin_run(&t, 7, false);
    twin_close(&t);
    close_field(&fields[0]);
    close_field(&fields[1]);
    ovl_grid_destroy(d.grid);
}
