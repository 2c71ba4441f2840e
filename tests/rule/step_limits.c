/* A step works at each of its limits, and is refused past it. */
#include "step.h"

#include <stdio.h>

enum { STAGES = 16, BOXES = 32, TOTALS = 8, COMPONENTS = 32, REACH = 32 };

/* Stage s has the columns 2s and 2s + 1, and adds element 1 of table s. */
static double boxed(int64_t x, int64_t y, int component) {
    int64_t stage = x / 2;
    return start_at(x, y, 0) + (double)(stage < STAGES ? stage + 1 : 0);
}

TEST(the_most_stages_boxes_tables_and_totals) {
    char name[16], text[64];
    begin(OVL_STENCIL(.fuse = 1), false);
    evolve("u", 1);
    for (int64_t s = 0; s < STAGES; s++) {
        const ovl_box boxes[] = {{{2 * s, 0}, {2 * s + 1, NY, 1}},
                                 {{2 * s + 1, 0}, {2 * s + 2, NY, 1}},
                                 {{0}, {1, 1, 1}}};
        snprintf(name, sizeof name, "t%d", (int)s);
        snprintf(text, sizeof text, "u_next = u(0, 0) + %s[1];", name);
        if (s + 1 == STAGES)
            BAD(STAGE(text, boxes, 3), "32 boxes");
        OK(STAGE(text, boxes, BOXES / STAGES));
        OK(ovl_stencil_table(stencil, name, OVL_I32, (double[]){0, (double)s + 1}, 2));
    }
    BAD(STAGE(text), "16 stages");
    BAD(ovl_stencil_table(stencil, "more", OVL_F64, (double[]){0}, 1), "16 tables");
    for (int t = 0; t < TOTALS; t++) {
        snprintf(name, sizeof name, "sum%d", t);
        snprintf(text, sizeof text, "u(0, 0) + %d", t);
        OK(TOTAL(name, OVL_SUM, text, .records = 1));
    }
    BAD(TOTAL("more", OVL_SUM, "1"), "8 totals");
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[0], 1, boxed);
    double sum = reduce_one((ovl_quantity){OVL_SUM, {fields[0]}});
    for (int t = 0; t < TOTALS; t++) {
        double total;
        int64_t records;
        snprintf(name, sizeof name, "sum%d", t);
        OK(ovl_stencil_gather_total(stencil, name, &total, &records));
        ck_assert(records == 1 && total == sum + t * NX * NY);
    }
    end();
}

static double reversed(int64_t x, int64_t y, int component) {
    return start_at(x + 1, y, COMPONENTS - 1 - component);
}

TEST(the_most_components_in_one_field) {
    begin(
        OVL_STENCIL(.rule = "for (int c = 0; c < 32; c++) f_next[c] = f[31 - c](1, 0);", .fuse = 1),
        false);
    BAD(ovl_stencil_evolve(stencil, "f", make(OVL_FIELD(.components = COMPONENTS + 1))), "32");
    evolve("f", COMPONENTS);
    BAD(TEMPORARY("more"),
        "32 fields, temporaries and totals, counting each component; it has 32, and this adds 1");
    BAD(TOTAL("more", OVL_SUM, "1"), "32");
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[1], COMPONENTS, reversed);
    end();
}

static double shifted(int64_t x, int64_t y, int component) {
    return start_at(x, y + 1, 0) + 29 + NX - 1;
}

TEST(temporaries_and_totals_count_among_the_components) {
    begin(OVL_STENCIL(.rule = "for (int c = 0; c < 30; c++) g_next[c] = u(0, 0) + c;", .fuse = 1),
          false);
    OK(STAGE("u_next = g[29](0, 1) + last;"));
    evolve("u", 1);
    OK(TOTAL("last", OVL_MAX, "x"));
    BAD(TEMPORARY("g", .components = COMPONENTS - 1), "32");
    OK(TEMPORARY("g", .components = COMPONENTS - 2));
    BAD(ovl_stencil_input(stencil, "more", make(OVL_FIELD())), "32");
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[0], 1, shifted);
    end();
}

static double far(int64_t x, int64_t y, int component) {
    return start_at(x + REACH, y - REACH, 0);
}

static ovl_status plan_far(const char *last) {
    begin(OVL_STENCIL(.rule = "u_next = u(16, -16);"), false);
    OK(STAGE("u_next = u(16, -16);"));
    OK(STAGE(last));
    evolve("u", 1);
    return ovl_stencil_plan(stencil);
}

TEST(the_farthest_that_a_step_reads) {
    OK(plan_far("u_next = u(0, 0);"));
    OK(RUN(1));
    expect_values(fields[0], 1, far);
    end();
    BAD(plan_far("u_next = u(1, 0);"), "32");
    end();
}
