/* Components and tables in loops and macros give what plain C gives. */
#include "step.h"

enum { Q = 5 };

static const int cx[Q] = {0, 1, 0, -1, 0}, cy[Q] = {0, 0, 1, 0, -1}, back[Q] = {0, 3, 4, 1, 2};
static const double weights[Q] = {0.5, 0.125, 0.25, 0.375, 0.75};

static double streamed(int64_t x, int64_t y, int q) {
    return start_at(x - cx[q], y - cy[q], q);
}

static double collided(int64_t x, int64_t y, int q) {
    double density = 0;
    for (int other = 0; other < Q; other++)
        density += streamed(x, y, other);
    return weights[q] * density + streamed(x, y, back[q]);
}

static void check_collision(const char *prelude, const char *first, const char *second,
                            ovl_type whole, bool planar) {
    begin(OVL_STENCIL(.rule = first, .prelude = prelude, .reach = OVL_ALL_SIDES(1), .fuse = 2),
          false);
    if (second) {
        OK(STAGE(second));
        OK(TEMPORARY("g", .components = Q));
    }
    OK(ovl_stencil_evolve(stencil, "f", make(OVL_FIELD(.components = Q, .planar = planar))));
    OK(ovl_stencil_constant(stencil, "Q", whole, Q));
    OK(ovl_stencil_table(stencil, "w", OVL_F32, weights, Q));
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[0], Q, collided);
    end();
}

#define LATTICE                                                                                    \
    "static const int cx[] = {0, 1, 0, -1, 0}, cy[] = {0, 0, 1, 0, -1};\n"                         \
    "static int back(int q) { return q ? (q + 1) % 4 + 1 : 0; }\n"

TEST(loops_pick_components_and_a_local_may_have_the_fields_name) {
    check_collision(LATTICE,
                    "real f[Q], density = 0;"
                    "for (int q = 0; q < Q; q++) density += f[q] = f[q](-cx[q], -cy[q]);"
                    "int q = Q;"
                    "while (q--) { f_next[q] = w[q] * density; f_next[q] += f[back(q)]; }",
                    NULL, OVL_I32, false);
}

TEST(macros_pass_components_and_carry_over_to_later_stages) {
    check_collision(LATTICE "#define PULL(component, q) component(-cx[q], -cy[q])\n"
                            "#define SET(field, q) field##_next[q]\n",
                    "#define EACH(q) for (int q = 0; q < Q; q++)\n"
                    "EACH(q) SET(g, (q - Q) % Q) = PULL(f[q], q);",
                    "real density = 0; EACH(q) density += g[q](0, 0);\n"
                    "EACH(q) SET(f, q) = w[(q - Q) % Q] * density + g[back(q)](0, 0);",
                    OVL_INTEGER, true);
}

TEST(a_text_that_is_left_to_the_compiler_has_components_too) {
    check_collision(LATTICE "#ifdef __CUDACC__\n#define ZERO 0.0\n#else\n#define ZERO 0\n#endif\n"
                            "#define SET(field, q, value) field##_next[q] = value\n",
                    "real density = ZERO;"
                    "for (int q = 0; q < Q; q++) density += f[q](-cx[q], -cy[q]);"
                    "for (int q = 0; q < Q; q++)"
                    "    SET(f, q, w[q] * density + f[back(q)](cx[q], cy[q]));",
                    NULL, OVL_I32, true);
}

static double picked(int64_t x, int64_t y, int c) {
    int from = back[(int)start_at(x, y, 0) % Q];
    return c == 1 ? start_at(x + 1, y, from) + weights[(x + y) % Q] : start_at(x, y, c);
}

TEST(the_data_may_pick_and_a_component_that_is_not_assigned_keeps_its_values) {
    begin(OVL_STENCIL(.rule = "f_next[1] = f[back[(int)f[0](0, 0) % 5]](1, 0) + w[(x + y) % 5];"),
          false);
    evolve("f", Q);
    OK(ovl_stencil_table(stencil, "w", OVL_F64, weights, Q));
    OK(ovl_stencil_table(stencil, "back", OVL_U8, (double[]){0, 3, 4, 1, 2}, Q));
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[0], Q, picked);
    end();
}
