/* A run whose residual is NaN or infinite stops at that very step, however deep its passes. */
#include "../support/harness.h"

#include <math.h>

enum { BAD_STEP = 37 };

typedef struct {
    ovl_grid *grid;
    ovl_field *field;
    ovl_stencil *stencil;
} problem;

static double zero(const int64_t cell[OVL_AXES], int component, void *user) {
    return 0;
}

/* Every cell counts the steps, until one of them jumps. */
static problem open_problem(ovl_type type) {
    problem p;
    p.grid = new_grid(context, OVL_GRID(.cells = {70, 90}));
    p.field = new_field(p.grid, OVL_FIELD(.type = type, .ghosts = OVL_ALL_SIDES(1)));
    const char *rule =
        OVL_RULE(u_next = u(0, 0) + (step == at && x == 33 && y == 80 ? 1 / a * b : 1););
    p.stencil =
        new_stencil(p.grid, OVL_STENCIL(.rule = rule, .real = type, .residual = true, .fuse = 8));
    OK(ovl_stencil_evolve(p.stencil, "u", p.field));
    OK(ovl_stencil_constant(p.stencil, "at", OVL_I32, BAD_STEP));
    OK(ovl_stencil_parameter(p.stencil, "a", type, 1));
    OK(ovl_stencil_parameter(p.stencil, "b", type, 1));
    OK(ovl_stencil_plan(p.stencil));
    return p;
}

static ovl_stencil *restart(const problem *p, double a, double b) {
    OK(ovl_field_fill(p->field, zero, NULL));
    OK(ovl_stencil_set_step(p->stencil, 0));
    OK(ovl_stencil_set_parameter(p->stencil, "a", a));
    OK(ovl_stencil_set_parameter(p->stencil, "b", b));
    return p->stencil;
}

static void expect_step(const problem *p, const ovl_run_report *report, int step) {
    ck_assert(!report->converged);
    ck_assert_int_eq(report->steps, step);
    ovl_field_info info = field_info(p->field);
    const int64_t *first = info.tile.lo;
    double value;
    OK(ovl_field_read(p->field, &(ovl_box){{first[0], first[1]}, {first[0] + 1, first[1] + 1, 1}},
                      &value));
    ck_assert(get_element(&value, 0, info.type) == step);
}

static void check_type(ovl_type type) {
    problem p = open_problem(type);
    ovl_run_report report = OVL_INIT(ovl_run_report);
    REFUSED(ovl_stencil_run(restart(&p, 0, 0), OVL_RUN(.steps = 500, .tolerance = 1), &report),
            OVL_ERR_DIVERGED, "step 37 is NaN");
    expect_step(&p, &report, BAD_STEP);
    REFUSED(ovl_stencil_run(restart(&p, 0, 1),
                            OVL_RUN(.steps = 500, .tolerance = INFINITY, .check_every = BAD_STEP),
                            &report),
            OVL_ERR_DIVERGED, "step 37 is infinite");
    expect_step(&p, &report, BAD_STEP);
    REFUSED(ovl_stencil_run(restart(&p, 0, 1), OVL_RUN(.steps = 500, .check_every = 25), &report),
            OVL_ERR_DIVERGED, "step 50 is NaN");
    expect_step(&p, &report, 50);
    REFUSED(ovl_stencil_run(restart(&p, 0, 0), OVL_RUN(.steps = 60), &report), OVL_ERR_DIVERGED,
            "step 60 is NaN");
    OK(ovl_stencil_run(restart(&p, 0, 0), OVL_RUN(.steps = 60), NULL));

    /* In f32 the sweep's own sum of this jump overflows, but the residual does not. */
    OK(ovl_stencil_run(restart(&p, 1, 1e30), OVL_RUN(.steps = 60, .tolerance = 1), &report));
    expect_step(&p, &report, 60);
    ovl_stencil_destroy(p.stencil);
    ovl_field_destroy(p.field);
    ovl_grid_destroy(p.grid);
}

TEST(a_run_stops_at_the_first_tested_step_that_is_not_finite) {
    check_type(OVL_F32);
    check_type(OVL_F64);
}
