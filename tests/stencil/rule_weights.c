/* Rules that the library writes from a table of weights. */
#include "scene.h"

#include <math.h>

enum { TAPS = 32, DELAY = 15 };

static double response[TAPS];

/* A windowed sinc, off centre so that a reversed table would differ. */
static void design_filter(double weights[TAPS]) {
    for (int k = 0; k < TAPS; k++) {
        double t = 0.7 * (k - 13.3);
        response[k] = 0.22 * sin(t) / t * (0.54 - 0.46 * cos(2 * M_PI * k / (TAPS - 1)));
        weights[TAPS - 1 - k] = response[k];
    }
}

static double add_product(double sum, double weight, double value, ovl_type type) {
    return type == OVL_F32 ? fmaf((float)weight, (float)value, (float)sum)
                           : fma(weight, value, sum);
}

/* out[n] is the sum of response[k] * in[n + DELAY - k], from the oldest sample. */
static void convolve(const oracle *o, int64_t y, double *const next[]) {
    const sheet *in = o->sheets[0];
    int axis = *(const int *)o->user;
    for (int64_t x = 0; x < in->cells[0]; x++) {
        double sum = -0.0;
        for (int k = TAPS - 1; k >= 0; k--) {
            int offset[OVL_AXES] = {0};
            offset[axis] = DELAY - k;
            sum = add_product(sum, response[k], *oracle_read(o, 0, x, y, offset), in->type);
        }
        next[0][x] = sum;
    }
}

static void filter_along(int axis, int axes, ovl_type type) {
    double weights[TAPS];
    design_filter(weights);
    recipe r = {{.real = type, .weights = weights},
                convolve,
                &axis,
                {{"signal", EVOLVING, type}},
                .axes = axes};
    r.config.reach.lo[axis] = TAPS - 1 - DELAY;
    r.config.reach.hi[axis] = DELAY;
    draw_seed(axis);
    play(&r, TINY);
    ck_assert_int_eq(play_both(&r), 1);
}

TEST(a_fir_filter_on_a_line_is_a_direct_convolution) {
    filter_along(0, 1, OVL_F32);
}

TEST(a_fir_filter_along_y_is_a_direct_convolution) {
    filter_along(1, 2, OVL_F64);
}

/* dx runs from -1 to 2, and dy from -2 to 1. The last weight is zero as a float. */
static const double table[4][4] = {
    {0, 0.1, 0, 0}, {1.0 / 3, 0, -0.0, -0.125}, {0, 0.3, 2e-3, 0}, {0.39, 0, 0, 1e-60}};

/* In a volume, its rows are those of dy from 0 to 1 and dz from -1 to 0. */
static const ovl_sides in_a_plane = {{1, 2}, {2, 1}}, in_a_volume = {{1, 0, 1}, {2, 1, 0}};

static void weigh(const oracle *o, int64_t y, double *const next[]) {
    ovl_type real = *(const ovl_type *)o->user;
    ovl_box offsets = offsets_within(o->axes == 3 ? &in_a_volume : &in_a_plane);
    for (int x = 0; x < o->width; x++)
        NEXT(0) = -0.0;
    for (place p = first_place(&offsets, 1); !p.done; next_place(&p)) {
        double weight = converted(table[p.index / 4][p.index % 4], real);
        const double *values = sheet_at(o->sheets[0], p.cell[0], y + p.cell[1], o->z + p.cell[2]);
        for (int x = 0; weight != 0 && x < o->width; x++)
            NEXT(0) = add_product(NEXT(0), weight, values[x], real);
    }
}

static recipe weighing(const ovl_type *real) {
    return (recipe){{.real = *real, .reach = in_a_plane, .fuse = 3, .weights = table[0]},
                    weigh,
                    real,
                    {{"u", EVOLVING, OVL_F32}}};
}

TEST(weights_are_rounded_to_real_and_summed_row_by_row) {
    draw_seed(2);
    recipe r = weighing(&(ovl_type){OVL_F32});
    ck_assert_int_gt(play_both(&r), 1);
}

TEST(the_weights_of_a_volume_are_summed_plane_by_plane) {
    draw_seed(2);
    recipe r = weighing(&(ovl_type){OVL_F64});
    r.axes = 3;
    r.config.reach = in_a_volume;
    r.config.fuse = 2;
    ck_assert_int_gt(play_both(&r), 1);
}

TEST(a_nan_does_not_spread_through_a_weight_of_zero) {
    draw_seed(3);
    recipe r = weighing(&(ovl_type){OVL_F32});
    scene s;
    scene_open(&s, &r, LARGE);
    *sheet_at(&s.fields[0].sheet, 40, 20, 0) = NAN;
    write_field(&s.fields[0]);
    twin_plan(&s.twin);
    twin_run(&s.twin, 1, true);
    ck_assert(isnan(*sheet_at(&s.fields[0].sheet, 39, 20, 0)));
    ck_assert(!isnan(*sheet_at(&s.fields[0].sheet, 41, 20, 0)));
    twin_run(&s.twin, 3, false);
    scene_close(&s);
}

static void clear(const oracle *o, int64_t y, double *const next[]) {
    memset(next[0], 0, o->sheets[0]->cells[0] * sizeof(double));
}

TEST(weights_that_are_all_zero_clear_the_field) {
    draw_seed(4);
    recipe r = {{.reach = OVL_ALL_SIDES(1), .fuse = 1, .weights = (double[9]){0}},
                clear,
                .members = {{"u"}}};
    play(&r, SMALL);
}

TEST(the_weights_are_copied) {
    draw_seed(5);
    double weights[4][4];
    recipe r = weighing(&(ovl_type){OVL_F32});
    r.config.weights = memcpy(weights, table, sizeof table);
    scene s;
    scene_open(&s, &r, SMALL);
    memset(weights, 0, sizeof weights);
    twin_plan(&s.twin);
    twin_run(&s.twin, 4, true);
    scene_close(&s);
}
