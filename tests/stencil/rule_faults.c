/* A wrong rule is an error on all ranks: from planning where its text shows it, else from the run.
 */
#include "scene.h"

#include <stdio.h>

static ovl_status plan_text(const char *prelude, const char *rule) {
    recipe r = {{.rule = rule, .reach = {{1, 0}, {2, 1}}, .fuse = 1, .prelude = prelude},
                .members = {{"heat"}, {"heat_prev", REMEMBERED}, {"flow"}, {"mask", INPUT, OVL_U8}},
                {{"rate"}, {"SIZE", OVL_I32, 2, true}}};
    scene s;
    forget_notes();
    scene_open(&s, &r, SMALL);
    ovl_status status = ovl_stencil_plan(s.twin.stencil);
    for (int f = 0; f < s.twin.oracle.count; f++)
        compare_field(&s.fields[f]);
    scene_close(&s);
    return status;
}

#define WRONG(rule, words) REFUSED(plan_text(NULL, rule), OVL_ERR_COMPILE, words)

/* C compilers write "rule:3:", and NVRTC "rule(3)". */
static void expect_place(const char *text, int line) {
    char words[32];
    snprintf(words, sizeof words, world.gpus ? "%s(%d)" : "%s:%d:", text, line);
    ck_assert_msg(strstr(ovl_error_message(), words), "no '%s' in '%.900s'", words,
                  ovl_error_message());
}

TEST(the_compilers_message_names_the_line_of_the_rule_or_the_prelude) {
    const char *rule = "heat_next = twice(heat(0,\n 0)); /* one\n two */\nflow_next = missing;";
    draw_seed(1);
    REFUSED(plan_text("\n\nstatic real twice(real a) { return 2 * a; }\n", rule), OVL_ERR_COMPILE,
            "missing");
    expect_place("rule", 4);
    REFUSED(plan_text("static const real missing = 1;\nreal twice(real a) { return a * absent; }",
                      rule),
            OVL_ERR_COMPILE, "absent");
    expect_place("prelude", 2);
    WRONG("flow_next = 1;\nheat_next = unheard_of(1);", "unheard_of");
    expect_place("rule", 2);
}

TEST(only_outputs_can_be_assigned) {
    draw_seed(2);
    WRONG("heat_next = flow_next = 1; heat(0, 0) = 2;", "write `heat_next = ...;`");
    WRONG("heat_next = flow_next = 1; mask_next = 2;", "mask_next");
    WRONG("heat_next = flow_next = 1; heat_prev_next = 2;", "heat_prev_next");
    WRONG("heat_next = flow_next = 1; rate = 2;", "rule");
    WRONG("heat_next = flow_next = 1; SIZE = 2;", "rule");
}

TEST(a_literal_read_past_the_reach_fails_at_planning) {
    draw_seed(3);
    WRONG("heat_next = flow_next = heat(-2, 0);", "heat(-2, 0)");
    WRONG("heat_next = flow_next = flow(3, 0);", "flow(3, 0)");
    WRONG("heat_next = flow_next = mask( 0 , -1 );", "mask( 0 , -1 )");
    WRONG("heat_next = flow_next = heat_prev(2, +2);", "heat_prev(2, +2)");
    WRONG("heat_next = flow_next = heat(4294967296, 0);", "heat");
    OK(plan_text(NULL, "heat_next = flow_next = heat_prev(2, +1) + mask(-1, 0) * rate * SIZE;"));
}

TEST(text_that_c_would_bend_into_other_numbers_is_refused) {
    draw_seed(9);
    WRONG("heat_next = flow_next = heat(0.5, 0);", "heat(0.5, 0)");
    WRONG("heat_next = flow_next = heat(0);", "heat(dx, dy)");
    WRONG("heat_next = flow_next = heat(rate, 0);", "rule");
    const char *first = "static real first(const real *a) { return a[0]; }";
    REFUSED(plan_text(first, "heat_next = flow_next = first(x);"), OVL_ERR_COMPILE, "rule");
    REFUSED(plan_text(first, "float a[] = {1, 2}; heat_next = flow_next = first(a);"),
            OVL_ERR_COMPILE, "rule");
    REFUSED(plan_text("static half(real a) { return a / 2; }", "heat_next = flow_next = half(1);"),
            OVL_ERR_COMPILE, "prelude");
    REFUSED(plan_text("#define ADD(f, a) f##_next += a", "ADD(heat, 1); flow_next = 1;"),
            OVL_ERR_COMPILE, "heat_next");
}

TEST(an_output_that_is_never_assigned_fails_at_planning) {
    draw_seed(4);
    WRONG("heat_next = 1;", "flow_next");
    WRONG("flow_next = 1; /* heat_next = 1; */ real reheat_next = 1;", "heat_next");
    WRONG("", "_next");
}

enum { DEPTH = 3, STEPS = 10 * DEPTH + 1 };
typedef enum { NONE, FAR_READ, FAR_INPUT, VERY_FAR_READ, UNASSIGNED, EARLY_READ, FAULTS } fault;

/* The parameters say which fault happens in which one cell and step. */
static const char faulty[] =
    "int fault = x == at_x && y == at_y && step == at_step ? which : 0;\n"
    "real sum = heat(fault == 1 ? 2 : 1, 0) + heat(0, fault == 3 ? -1000000 : -1);\n"
    "if (fault != 5) heat_next = mask(-1, fault == 2) * 1e-9;\n"
    "heat_next = heat_next + 0.3 * sum;\n"
    "if (fault != 4) flow_next = 0.4 * (flow(-1, 0) + flow(1, 0));";

static void open_faulty(scene *s, int depth, extent size) {
    recipe r = {{.rule = faulty, .reach = {{1, 1}, {1, 0}}, .residual = true, .fuse = depth},
                .members = {{"heat", .mirrors = {MAYBE_MIRRORED, NEVER_MIRRORED}},
                            {"flow"},
                            {"mask", INPUT, OVL_U8, .mirrors = {NEVER_MIRRORED, NEVER_MIRRORED}}},
                {{"at_x", OVL_I32}, {"at_y", OVL_I32}, {"at_step", OVL_I32}, {"which", OVL_I32}}};
    forget_notes();
    scene_open(s, &r, size);
    ck_assert_int_eq(twin_plan(&s->twin), depth);
}

static void aim(scene *s, fault which, int x, int y, int step) {
    const int values[] = {x, y, step, which};
    for (int i = 0; i < COUNT(values); i++)
        twin_set(&s->twin, i, values[i]);
}

/* Beside a wall, beside a seam, or anywhere. */
static int draw_place(const scene *s, int axis) {
    ovl_box tiles[MOST_RANKS];
    gather_boxes(&s->fields[0].array.info.tile, tiles);
    const ovl_box *tile = &tiles[draw(0, world.ranks - 1)];
    int first = (int)tile->lo[axis], last = (int)tile->hi[axis] - 1;
    return draw(0, 2) ? draw(first, last) : draw(0, 1) ? first : last;
}

TEST(a_fault_in_one_cell_and_step_fails_the_run_and_names_the_field) {
    static const char *const names[] = {NULL, "heat", "mask", "heat", "flow", "heat"};
    draw_seed(5);
    for (int round = 0; round < rounds(60); round++) {
        fault which = FAR_READ + round % (FAULTS - FAR_READ);
        scene s;
        open_faulty(&s, round % 3 ? DEPTH : 1, round % 2 ? LARGE : SMALL);
        int x = draw_place(&s, 0), y = draw_place(&s, 1);
        aim(&s, which, x, y, draw(0, 3) ? draw(1, STEPS) : STEPS);
        ovl_run_report report = OVL_INIT(ovl_run_report);
        REFUSED(ovl_stencil_run(s.twin.stencil, OVL_RUN(.steps = STEPS, .check_every = draw(0, 1)),
                                round % 4 < 2 ? &report : NULL),
                OVL_ERR_COMPILE, names[which]);
        scene_close(&s);
    }
}

TEST(a_fault_in_a_cell_outside_the_grid_never_happens) {
    draw_seed(6);
    for (int round = 0; round < 4; round++) {
        scene s;
        open_faulty(&s, round ? DEPTH : 1, round % 2 ? LARGE : SMALL);
        const int *cells = s.domain.cells;
        const int outside[][2] = {{-1, 9}, {cells[0], 9}, {9, -1}, {9, cells[1]}};
        for (int i = 0; i < COUNT(outside); i++) {
            aim(&s, draw(FAR_READ, EARLY_READ), outside[i][0], outside[i][1], i * DEPTH + 1);
            OK(ovl_stencil_run(s.twin.stencil, OVL_RUN(.steps = DEPTH), NULL));
        }
        scene_close(&s);
    }
}

TEST(a_fault_after_the_step_that_converges_never_happens) {
    draw_seed(7);
    for (int stop = 1; stop <= DEPTH + 1; stop++) {
        scene s;
        open_faulty(&s, DEPTH, SMALL);
        aim(&s, UNASSIGNED, 1, 1, stop + 1);
        ovl_run_report report = OVL_INIT(ovl_run_report);
        OK(ovl_stencil_run(s.twin.stencil,
                           OVL_RUN(.steps = STEPS, .tolerance = 1e9, .check_every = stop),
                           &report));
        ck_assert_int_eq(report.steps, stop);
        REFUSED(ovl_stencil_run(s.twin.stencil, OVL_RUN(.steps = 1), NULL), OVL_ERR_COMPILE,
                "flow");
        scene_close(&s);
    }
}

#define u(dx, dy) CELL(0, dx, dy)
#define u_next NEXT(0)

/* Only the garbage in ghosts, in padding and in fresh memory is 0, NaN or large. */
/* clang-format off */
TWIN_RULE(picky,
    double product = u(-1, -1) * u(1, 1) * u(0, 0);
    int far = product != 0 ? 1 : 2;
    if (product >= -1 && product <= 1)
        u_next = 0.3 * u(far, 0) + 0.3 * u(0, -far) + 0.2;)
/* clang-format on */

TEST(a_fault_for_values_that_never_occur_is_none) {
    draw_seed(8);
    recipe r = {{.rule = picky_text, .reach = OVL_ALL_SIDES(1)}, picky, .members = {{"u"}}};
    for (int round = 0; round < 4; round++) {
        r.config.fuse = round ? DEPTH : 1;
        ck_assert_int_eq(play_both(&r), r.config.fuse);
    }
}

/* clang-format off */
TWIN_RULE(accumulating,
    for (int k = -1; k <= 1; k++)
        if (k > -1)
            u_next += 0.3 * u(k, 0);
        else
            u_next = 0.4 * u(0, k);)
/* clang-format on */

TEST(a_loop_may_read_an_output_above_its_assignment) {
    draw_seed(9);
    recipe r = {{.rule = accumulating_text, .reach = OVL_ALL_SIDES(1), .fuse = 2},
                accumulating,
                .members = {{"u"}}};
    ck_assert_int_eq(play(&r, SMALL), 2);
}
