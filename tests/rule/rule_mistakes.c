/* Likely mistakes get a message in the user's own names, and the texts like them are taken. */
#include "step.h"

typedef struct {
    const char *text, *words, *prelude;
} sample;

/* The text is the second stage. Axis 0 has walls, of which the temporary `mu` has only the low. */
static void open_step(const char *text, const char *prelude) {
    begin(OVL_STENCIL(.rule = "mu_next = h_next = f_next[0] = k(0, 0);", .prelude = prelude,
                      .fuse = 1),
          true);
    OK(STAGE(text));
    evolve("h", 1);
    evolve("f", 3);
    OK(ovl_stencil_remember(stencil, "h", make(OVL_FIELD())));
    OK(ovl_stencil_input(stencil, "k", make(OVL_FIELD())));
    OK(TEMPORARY("mu"));
    OK(ovl_stencil_set_walls(stencil, "mu", OVL_X_LO, OVL_WALL_MIRROR, NULL));
    OK(ovl_stencil_table(stencil, "t", OVL_F64, (double[]){1, 2, 3}, 3));
    OK(ovl_stencil_parameter(stencil, "n", OVL_I32, 3));
}

static void expect_refusal(ovl_status status, const char *subject, const sample *s) {
    const char *said = ovl_error_message();
    ck_assert_msg(status == OVL_ERR_COMPILE && strstr(said, subject) && strstr(said, s->words) &&
                      !strstr(said, "ovl_total") && !strstr(said, "_ovl_"),
                  "'%s' gave %d and '%.500s'", s->text, status, said);
    end();
}

static void check_samples(const sample *samples, int count) {
    for (const sample *s = samples; s < samples + count; s++) {
        open_step(s->text, s->prelude);
        expect_refusal(ovl_stencil_plan(stencil), "stage 2", s);
    }
}

TEST(a_field_is_read_at_offsets_in_round_brackets) {
    static const sample samples[] = {
        {"h_next = h[1, 0];", "`h[1, 0]` has square brackets; write h(dx, dy)"},
        {"h_next = 0;\nh_next = h_prev[1][0];", "line 2 of stage 2, `h_prev[1][0]` has square"},
        {"h_next = 2 * k;", "write k(0, 0)"},
        {"h_next = TWICE(mu);", "write mu(0, 0)", "#define TWICE(a) (2 * (a))"},
        {"h_next = h(i + 1, j);", "offsets count from the cell; write h(1, 0)"},
        {"h_next = f[2](x, y - 1);", "offsets count from the cell; write f[2](0, -1)"},
        {"h_next = h(1);", "must read h(dx, dy)"},
        {"h_next = f[0](17, 0);", "reads f[0](17, 0), which is past"},
    };
    check_samples(samples, COUNT(samples));
}

TEST(an_output_is_this_cells_and_this_stages) {
    static const sample samples[] = {
        {"h_next = 1; mu_next = h_next(-1, 0);", "read h(-1, 0), in a later stage than the one"},
        {"h_next = f_next[1](0, 1);", "read f[1](0, 1)"},
        {"h_next(0, 0) = 1;", "write `h_next = ...;`"},
        {"h_next[0, 0] = 1;", "write h_next"},
        {"h(0, 0) = 1;", "write `h_next = ...;`"},
        {"f[1](0, 0) += 1;", "write `f_next[c] = ...;`"},
        {"h_next = mu_next;", "uses mu_next, which it does not set; read mu(0, 0)"},
        {"f_next[1] = f_next[0];", "uses f_next[0], which it does not set; read f[0](0, 0)"},
        {"k_next = 1;", "k is an input"},
        {"k(0, 0) = 1;", "k is an input"},
        {"h_prev_next = 1;", "assign h_next"},
        {"nu_next = 1;", "make nu an evolving field or a temporary"},
        {"real a = h(0, 0);", "sets nothing"},
    };
    check_samples(samples, COUNT(samples));
}

TEST(components_and_tables_take_one_subscript_within_their_range) {
    static const sample samples[] = {
        {"h_next = f(0, 0);", "has 3 components; write f[c](dx, dy)"},
        {"h_next = f(0, 0, 1);", "`f(0, 0, 1)` is not how to read f"},
        {"(void)\"\"; h_next = f(0, 0, 1);", "must read f[c](dx, dy)"},
        {"h_next = f[1];", "write f[c](dx, dy)"},
        {"h_next = f[1, 0](0, 0);", "write f[c](dx, dy)"},
        {"f_next = 1;", "write f_next[c]"},
        {"h_next = h[0](0, 0);", "h has only one; write h(dx, dy)"},
        {"h_next[0] = 1;", "h has one component"},
        {"h_next = f[3](0, 0);", "component 3, but those of f are 0 to 2"},
        {"if (n) for (int c = 0; c <= 3; c++) f_next[c] = 0;", "`f_next[c]` picks component 3"},
        {"h_next = f[k(0, 0)](0, 0);", "needs an integer"},
        {"h_next = t(x);", "write t[i]"},
        {"h_next = t[x][y];", "write t[i]"},
        {"h_next = t[x / 2.0];", "needs an integer"},
        {"h_next = t[-1];", "a table starts at 0"},
        {"h_next = t[0] = 1;", "t is a table"},
    };
    check_samples(samples, COUNT(samples));
}

TEST(c_has_no_sign_for_a_power) {
    static const sample samples[] = {
        {"h_next = 1 + h(0, 0)**2;", "`h(0, 0)**2` is no power in C; write pow(a, b)"},
        {"real a = 2; h_next = (a + 1) ** -a;", "write pow(a, b)"},
        {"h_next = h(0, 0)^2;", "write pow(a, b)"},
    };
    check_samples(samples, COUNT(samples));
}

TEST(a_temporary_is_read_after_its_stage_and_only_behind_its_walls) {
    static const sample early[] = {{"h_next = nu(0, 0);", "nu before any stage has set it"},
                                   {"nu_next = 1; h_next = nu(0, 1);",
                                    "nu, which it is the first to set; read it in a later"}};
    for (const sample *s = early; s < early + COUNT(early); s++) {
        open_step(s->text, NULL);
        OK(TEMPORARY("nu"));
        OK(STAGE("nu_next = 1;"));
        expect_refusal(ovl_stencil_plan(stencil), "stage 2", s);
    }
    open_step("h_next = mu(1, 0);", NULL);
    BAD(ovl_stencil_plan(stencil), "mu");
    ck_assert(strstr(ovl_error_message(), "wall"));
    end();

    open_step("h_next = 1;", NULL);
    OK(TEMPORARY("nu", .components = 2));
    expect_refusal(ovl_stencil_plan(stencil), "never sets", &(sample){"nu", "`nu_next[c] = ...;`"});
}

TEST(a_mistake_in_a_total_names_it) {
    static const sample samples[] = {
        {"h(0, 0)**2", "write pow(a, b)"}, {"h", "write h(0, 0)"},
        {"h_next", "read h(0, 0)"},        {"mu(0, 0)", "mu"},
        {"energy + 1", "energy"},
    };
    for (const sample *s = samples; s < samples + COUNT(samples); s++) {
        open_step("h_next = 1;", NULL);
        OK(TOTAL("energy", OVL_SUM, s->text, .records = 1));
        expect_refusal(ovl_stencil_plan(stencil), "the total energy", s);
    }
}

TEST(a_subscript_that_the_text_does_not_show_fails_the_run) {
    open_step("h_next = step == 1 ? f[n](0, 0) : step == 2 ? t[n] : 0;"
              "f_next[step == 3 ? n : 1] = f_next[0] = f_next[1] = f_next[2] = 0;",
              NULL);
    OK(ovl_stencil_plan(stencil));
    static const char *const words[] = {"component of f", "table t", "component of f"};
    for (int step = 0; step < COUNT(words); step++) {
        for (int n = -1; n <= 3; n++) {
            OK(ovl_stencil_set_step(stencil, step));
            OK(ovl_stencil_set_parameter(stencil, "n", n));
            if (n < 0 || n == 3)
                REFUSED(RUN(1), OVL_ERR_COMPILE, words[step]);
            else
                OK(RUN(1));
        }
    }
    end();
}

static double all_terms(int64_t x, int64_t y, int component) {
    return 4 + 4 + 3 + 2 + 7 + 3 + 5 + 2 * start_at(x, y, 0);
}

TEST(valid_c_that_looks_like_a_mistake_is_taken) {
    open_step("real a[] = {2, 0}, *p = a, sum = 2**p + *a * *p + ((p + 1 - a) ^ 2);"
              "{ real h[2] = {1, 2}, k_next = h[(void)0, 1]; sum += k_next; }"
              "{ real t[] = {7}; sum += t[0]; } { real t = t[2]; sum += t + k; }"
              "{ int i = -1, j = 0, x = -1, y = 0; sum += k(i + 1, j) + mu(x + 1, y); }"
              "if (x + y == -1) sum += h(x + 1, y);"
              "h_next = sum;",
              "static const real k = 5;");
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[0], 1, all_terms);
    end();
}

static double with_own_z(int64_t x, int64_t y, int component) {
    return 3 * start_at(x, y, 0) + 2;
}

TEST(z_and_nz_are_the_users_on_a_grid_of_two_axes) {
    begin(OVL_STENCIL(.rule = "z_next = nz * z(0, 0);", .fuse = 1), false);
    OK(STAGE("{ int z = 1; z_next = t[z + 1]; } z_next += z(0, 0);"));
    evolve("z", 1);
    OK(ovl_stencil_parameter(stencil, "nz", OVL_I32, 3));
    OK(ovl_stencil_table(stencil, "t", OVL_F64, (double[]){0, 1, 2}, 3));
    OK(ovl_stencil_plan(stencil));
    OK(RUN(1));
    expect_values(fields[0], 1, with_own_z);
    end();
}
