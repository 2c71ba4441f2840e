/* What a rule may say. Most rules here are also compiled into this program, as the oracle. */
#include "../stencil/scene.h"

#include <math.h>
#include <stdio.h>

typedef double real;
#define u(dx, dy) CELL(0, dx, dy)
#define u_next NEXT(0)
#define v(dx, dy) CELL(1, dx, dy)
#define v_next NEXT(1)

/* clang-format off */
TWIN_RULE(looping,
    real sum = 0;
    for (int j = -1; j <= 2; j++)
        for (int i = -2; i <= 1; i++)
            sum += (1 + 0.1 * i + 0.37 * j) * u(i, j);
    int k = 0;
    while (k < 2 && v(-k, k) > 0)
        k++;
    sum += v(-k, k);
    u_next = sum - floor(sum);)

TWIN_RULE(upwinding,
    int from_x = v(0, 0) > 0 ? -1 : 1, from_y = u(0, 0) > 0.5 ? -1 : 1;
    real carried = u(0, 0) + fabs(v(0, 0)) * (u(from_x, 0) - u(0, 0)) +
                   1.7 * u(v(1, 0) < v(0, 1) ? 0 : from_x, from_y);
    u_next = carried - floor(carried);
    v_next = v(from_x, -from_y);)

TWIN_RULE(returning,
    u_next = u(0, 0);
    if (v(0, 0) < -0.5) {
        v_next = v(1, 1);
        return;
    }
    u_next += u(-1, 0) + u(0, 1);
    u_next -= floor(u_next);
    switch ((x + 2 * y + step) % 3) {
    case 0:
        v_next = v(0, -1);
        return;
    case 1:
        v_next = -v(-1, 0);
        break;
    default:
        v_next = 2 * u_next - 1;
    }
    u_next = 1 - u_next;)
/* clang-format on */

TEST(loops_read_at_computed_offsets) {
    draw_seed(1);
    recipe r = {{.rule = looping_text, .reach = {{2, 1}, {1, 2}}, .fuse = 3},
                looping,
                .members = {{"u"}, {"v", INPUT}}};
    ck_assert_int_gt(play_both(&r), 1);
}

TEST(offsets_may_depend_on_the_values) {
    draw_seed(2);
    recipe r = {{.rule = upwinding_text, .reach = OVL_ALL_SIDES(1), .fuse = 4},
                upwinding,
                .members = {{"u"}, {"v"}}};
    ck_assert_int_gt(play_both(&r), 1);
}

TEST(a_rule_may_return_early_and_read_what_it_assigned) {
    draw_seed(3);
    recipe r = {{.rule = returning_text, .reach = OVL_ALL_SIDES(1), .fuse = 3},
                returning,
                .members = {{"u"}, {"v"}}};
    ck_assert_int_gt(play_both(&r), 1);
}

static void tabulated(const oracle *o, int64_t y, double *const next[]) {
    for (int64_t x = 0; x < o->sheets[0]->cells[0]; x++) {
        double sum = 0.6 * (u(1, 0) + u(-1, 0)) + 0.15 * (u(2, 0) + u(-2, 0)) -
                     0.9 * (v(0, 1) - v(0, -1)) + 0.3 * (u(0, 1) - u(0, -1));
        u_next = sum - floor(sum);
    }
}

TEST(a_prelude_has_tables_macros_and_functions_that_see_constants) {
    draw_seed(4);
    char prelude[] = "static const real weights[TERMS] = {-0.9, 0.6, 0.15};\n"
                     "#define PAIR(field, k) (field(k, 0) + field(-(k), 0))\n"
                     "#define SLOPE(field) \\\n"
                     "    (field(0, 1) - field(0, -1))\n"
                     "#define SET(field, value) field##_next = (value)\n"
                     "typedef struct { real whole, part; } split;\n"
                     "static split cut(real a) { split s = {floor(a), a - floor(a)}; return s; }\n"
                     "static void add(real *sum, real a) { *sum += SHARE * a; } // no newline";
    char rule[] = "real sum = 0; /* u(9, 9) is not read */\n"
                  "for (int k = 1; k < TERMS; k++)\n"
                  "    sum += weights[k] * PAIR(u, k);\n"
                  "sum = sum + weights[0] * SLOPE(v);\n"
                  "add(&sum, SLOPE(u));\n"
                  "SET(u, cut(sum).part); // nor is v(9, 9)";
    recipe r = {{.rule = rule, .reach = {{2, 1}, {2, 1}}, .fuse = 2, .prelude = prelude},
                tabulated,
                .members = {{"u"}, {"v", INPUT}},
                {{"TERMS", OVL_I32, 3, true}, {"SHARE", OVL_F64, 0.3, true}}};
    ck_assert_int_gt(play_both(&r), 1);

    scene s;
    scene_open(&s, &r, SMALL);
    prelude[0] = rule[0] = '?'; /* the stencil has its own copies */
    twin_plan(&s.twin);
    twin_run(&s.twin, 3, true);
    scene_close(&s);
}

static void named_like_libc(const oracle *o, int64_t y, double *const next[]) {
    for (int64_t x = 0; x < o->sheets[0]->cells[0]; x++) {
        double k = 0.25 * u(1, 0) + 0.5 * u(0, -1) + (x % 3 == 0 ? 5 : 6) + v(0, 0) * v(0, 0);
        u_next = k - floor(k);
    }
}

TEST(a_preludes_names_are_its_own_and_its_constants_build_on_one_another) {
    const char *prelude = "const real y1 = 0.5, j1 = y1 * y1, lowest[] = {-INFINITY, j1};\n"
                          "const int index[] = {5, 6, 6};\n"
                          "real select(real a, real b) { return lowest[1] * a + y1 * b; }\n"
                          "typedef struct { real v; } holder; // see #4\n"
                          "#define SQUARE(v) ((v) * (v))\n"
                          "#define SET(f, a) f##_next = a; f##_next -= floor(a)\n";
    const char *rule = "holder h = {v(0, 0)};\n"
                       "real k = select(u(1, 0), u(0, -1)) + index[x % 3] + SQUARE(h.v);\n"
                       "#if ORDER == 4\n k += u(2, 0);\n#endif\n"
                       "SET(u, k);";
    draw_seed(9);
    recipe r = {{.rule = rule, .reach = OVL_ALL_SIDES(1), .fuse = 2, .prelude = prelude},
                named_like_libc,
                .members = {{"u"}, {"v", INPUT}},
                {{"ORDER", OVL_I32, 2, true}}};
    ck_assert_int_gt(play_both(&r), 1);
}

static void locate(const oracle *o, int64_t y, double *const next[]) {
    const int *cells = o->sheets[0]->cells;
    for (int64_t x = 0; x < cells[0]; x++)
        u_next =
            0.5 * (u(-1, 1) + u(1, -1)) +
            (double)((x - cells[0]) * 0x100000000 + (y - cells[1]) * 4099 + o->step * 3000000000);
}

/* Ghost cells that a pass computes across a periodic side must see their own position. */
TEST(position_size_and_step_are_global_and_of_64_bits) {
    draw_seed(5);
    recipe r = {{.rule = "u_next = 0.5 * (u(-1, 1) + u(1, -1)) +"
                         "((x - nx) * 65536 * 65536 + (y - ny) * 4099 + step * 30000 * 100000);",
                 .reach = OVL_ALL_SIDES(1),
                 .fuse = 4},
                locate,
                .members = {{"u"}}};
    for (int round = 0; round < 3; round++)
        ck_assert_int_gt(play_both(&r), 1);
}

#define u_prev(dx, dy) CELL(1, dx, dy)
#define c(dx, dy) CELL(2, dx, dy)
TWIN_RULE(wave, u_next = 2 * u(0, 0) - u_prev(0, 0) + 0.1 * u_prev(1, 1) - 0.1 * u_prev(-1, -1) +
                         0.3 * c(0, 0) * c(0, 0) *
                             (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) - 4 * u(0, 0));)

TEST(two_time_levels_keep_their_own_walls_in_single_and_fused_steps) {
    draw_seed(7);
    recipe r = {{.rule = wave_text, .reach = OVL_ALL_SIDES(1), .residual = true},
                wave,
                .members = {{"u", .probed = true}, {"u_prev", REMEMBERED}, {"c", INPUT}}};
    for (int round = 0; round < 12; round++) {
        forget_notes();
        r.config.fuse = 1 + round % 2;
        ck_assert_int_eq(play(&r, round < 10 ? SMALL : LARGE), r.config.fuse);
    }
}

/* All its terms are made before the first is used, which no count of operations in the text shows.
 */
/* clang-format off */
TWIN_RULE(hoarding,
    real terms[128], sum = 0;
    terms[0] = u(-1, 0) - u(0, 1);
    for (int k = 1; k < 128; k++)
        terms[k] = 0.9 * terms[k - 1] + u(1, 0);
    for (int k = 127; k >= 0; k--)
        sum = 0.7 * sum + terms[k] * u(0, -1);
    u_next = sum - floor(sum);)
/* clang-format on */

TEST(a_rule_that_would_spill_is_right_at_a_lesser_depth) {
    draw_seed(8);
    recipe r = {{.rule = hoarding_text, .reach = OVL_ALL_SIDES(1), .fuse = 2},
                hoarding,
                .members = {{"u"}}};
    int depth = play(&r, LARGE);
    ck_assert(world.device == OVL_DEVICE_CPU ? depth == r.config.fuse : depth < r.config.fuse);
}

enum { HALF = MOST_FIELDS / 2 };

static void couple(const oracle *o, int64_t y, double *const next[]) {
    for (int64_t x = 0; x < o->sheets[0]->cells[0]; x++) {
        for (int f = 0; f < HALF; f++) {
            const double *p = &o->numbers[4L * f];
            int g = (f + 1) % HALF;
            double sum = p[0] * CELL(f, 0, -2) + p[1] * CELL(g, 0, 2) + p[2] * CELL(g, -2, 1) +
                         p[3] * CELL(HALF + f, 1, 0) + CELL(f, 2, 0);
            NEXT(f) = sum - floor(sum);
        }
    }
}

TEST(a_rule_with_the_most_fields_and_numbers_is_right_at_a_lesser_depth) {
    draw_seed(6);
    char text[4096] = "real sum;", fields[MOST_FIELDS][16], numbers[MOST_NUMBERS][16];
    recipe r = {{.rule = text, .reach = OVL_ALL_SIDES(2), .fuse = 6}, couple};
    for (int f = 0; f < MOST_FIELDS; f++) {
        snprintf(fields[f], sizeof fields[f], "f%d", f);
        r.members[f] = (member){fields[f], f < HALF ? EVOLVING : INPUT,
                                .mirrors = {NEVER_MIRRORED, NEVER_MIRRORED}};
    }
    for (int i = 0; i < MOST_NUMBERS; i++) {
        snprintf(numbers[i], sizeof numbers[i], "p%d", i);
        r.numbers[i] = (number){numbers[i], OVL_F64, 1 + i / 70.0, i % 3 == 0};
    }
    for (int f = 0, p = 0; f < HALF; f++, p += 4)
        snprintf(text + strlen(text), sizeof text - strlen(text),
                 "sum = p%d * f%d(0, -2) + p%d * f%d(0, 2) + p%d * f%d(-2, 1) + p%d * f%d(1, 0) + "
                 "f%d(2, 0);\nf%d_next = sum - floor(sum);\n",
                 p, f, p + 1, (f + 1) % HALF, p + 2, (f + 1) % HALF, p + 3, HALF + f, f, f);
    int depth = play(&r, SMALL);
    ck_assert(world.device == OVL_DEVICE_CPU || depth < r.config.fuse);
    if (world.ranks == 1)
        play(&r, LARGE);
}
