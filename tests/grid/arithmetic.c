/* The parts that need neither MPI nor a device: boxes, layouts, binding and exact sums. */
#include "../support/harness.h"
#include "comm/binding.h"
#include "grid/split.h"
#include "grid/storage.h"
#include "kernels/builtin/digits.h"

#include <float.h>
#include <math.h>

static ovl_split split_of(int64_t nx, int64_t ny, bool periodic_y, int ranks) {
    ovl_split split;
    OK(ovl_split_plan(OVL_GRID(.periodic = {false, periodic_y}, .cells = {nx, ny}), ranks,
                      OVL_USUAL_WEIGHTS, &split));
    return split;
}

TEST(tiles_cover_each_cell_once) {
    for (int ranks = 1; ranks <= 12; ranks++) {
        ovl_split split = split_of(13, 11, false, ranks);
        int owners[11][13] = {0};
        for (int rank = 0; rank < ranks; rank++) {
            ovl_box tile = ovl_split_tile(&split, rank);
            ck_assert_int_gt(ovl_box_cells(&tile), 0);
            for (int64_t y = tile.lo[1]; y < tile.hi[1]; y++)
                for (int64_t x = tile.lo[0]; x < tile.hi[0]; x++)
                    owners[y][x]++;
        }
        for (int i = 0; i < 11 * 13; i++)
            ck_assert_int_eq(owners[i / 13][i % 13], 1);
    }
}

TEST(layouts_are_slabs_until_blocks_cost_less) {
    ck_assert_int_eq(split_of(16382, 16384, true, 4).layout[0], 1);
    ck_assert_int_eq(split_of(16384, 16384, false, 32).layout[0], 4);
    ck_assert_int_eq(split_of(64, 1, false, 4).layout[0], 4);
    ck_assert_int_eq(split_of(1, 64, false, 4).layout[1], 4);
    ck_assert_int_eq(split_of(2, 2, false, 4).layout[0], 2);
    ovl_split split;
    REFUSED(ovl_split_plan(OVL_GRID(.cells = {1, 1}), 4, OVL_USUAL_WEIGHTS, &split),
            OVL_ERR_ARGUMENT, "no layout");
}

TEST(the_weights_of_halos_decide_between_slabs_and_blocks) {
    const struct {
        ovl_halo_weights weights;
        int ranks, columns;
    } cases[] = {{{1, 2}, 8, 1}, {{1, 1.2}, 8, 2}, {{1, 2}, 64, 8}, {{2, 1}, 64, 4}};
    for (int c = 0; c < COUNT(cases); c++) {
        ovl_split split;
        OK(ovl_split_plan(OVL_GRID(.periodic = {false, true}, .cells = {16384, 16384}),
                          cases[c].ranks, cases[c].weights, &split));
        ck_assert_int_eq(split.layout[0], cases[c].columns);
    }
}

TEST(offsets_pass_32_bits) {
    ovl_split split = split_of(100000, 100000, false, 4);
    ovl_box tile = ovl_split_tile(&split, 3), whole = ovl_split_whole(&split);
    ovl_storage storage = ovl_storage_plan(&tile, &(ovl_sides){{16, 16}, {16, 16}}, 8);
    ck_assert_int_eq(ovl_box_cells(&tile), 2500000000);
    ck_assert_int_eq(ovl_box_index(&whole, tile.lo), 5000050000);
    ck_assert_int_eq(storage.bytes, (int64_t)50032 * 50032 * 8);
}

TEST(pieces_walk_a_box_in_memory_order) {
    ovl_box box = {{-1, 2, 0}, {6, 7, 3}};
    for (int most = 1; most < 120; most++) {
        int64_t next = 0;
        for (ovl_box piece = {0}; ovl_box_next_piece(&box, most, &piece);) {
            int64_t last[] = {piece.hi[0] - 1, piece.hi[1] - 1, piece.hi[2] - 1};
            ck_assert_int_le(ovl_box_cells(&piece), most);
            ck_assert_int_eq(ovl_box_index(&box, piece.lo), next);
            next += ovl_box_cells(&piece);
            ck_assert_int_eq(ovl_box_index(&box, last), next - 1);
        }
        ck_assert_int_eq(next, ovl_box_cells(&box));
    }
}

/* Each of four ranks sees the GPUs that its string names. */
static void check_binding(const char *const seen[4], int distinct) {
    ovl_gpu_identity taken[4] = {0};
    for (int rank = 0; rank < 4; rank++)
        *taken[rank].uuid = *taken[rank].bus =
            seen[rank][ovl_binding_gpu(rank, (int)strlen(seen[rank]))];
    ck_assert_int_eq(ovl_binding_distinct(taken, 4), distinct);
    ck_assert_int_eq(ovl_binding_shared(taken, 4), distinct < 4);
}

TEST(ranks_spread_over_the_gpus_they_see) {
    check_binding((const char *[]){"abcd", "abcd", "abcd", "abcd"}, 4);
    check_binding((const char *[]){"a", "b", "c", "d"}, 4);
    check_binding((const char *[]){"a", "a", "a", "a"}, 1);
    check_binding((const char *[]){"ab", "ab", "ab", "ab"}, 2);
    ovl_gpu_identity slices[] = {{"first", "one bus"}, {"second", "one bus"}};
    ck_assert_int_eq(ovl_binding_distinct(slices, 2), 2);
    ck_assert(ovl_binding_shared(slices, 2));
}

static int sixths_of_first(const unsigned bits[3]) {
    cpu_set_t masks[3];
    memset(masks, 0, sizeof masks);
    for (int i = 0; i < 3 * 32; i++)
        if (bits[i / 32] >> i % 32 & 1)
            CPU_SET(i % 32, &masks[i / 32]);
    return (int)(6 * ovl_binding_cores(masks, 3, 0));
}

TEST(ranks_share_the_cores_they_may_use) {
    ck_assert_int_eq(sixths_of_first((unsigned[]){0xfff, 0xfff, 0xfff}), 24);
    ck_assert_int_eq(sixths_of_first((unsigned[]){0x00f, 0x0f0, 0xf00}), 24);
    ck_assert_int_eq(sixths_of_first((unsigned[]){0x03f, 0x03f, 0xfc0}), 18);
    ck_assert_int_eq(sixths_of_first((unsigned[]){0x3, 0x3, 0x3}), 4);
}

/* As the GPU does; the CPU goes through all bins. */
static double round_within_digits(long long *bins) {
    int lowest = 0, highest = OVL_DIGIT_BINS - 1;
    while (highest && !bins[highest])
        highest--;
    while (lowest < highest && !bins[lowest])
        lowest++;
    return ovl_bins_round(bins, lowest, highest);
}

static double exact_sum(const double *values, int count) {
    long long bins[OVL_BINS] = {0};
    long long digits[OVL_DIGITS] = {0};
    ovl_digits sum = {digits, 1};
    for (int i = 0; i < count; i++) {
        ovl_digits_make_room(&sum, 1);
        ovl_digits_add(&sum, values[i]);
    }
    ovl_bins_add_special(bins, sum.special);
    for (int d = 0; d < OVL_DIGITS; d++)
        ovl_bins_add_digit(bins, d, digits[d], 0);
    return round_within_digits(bins);
}
#define SUM(...) exact_sum((double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))

TEST(exact_sums_round_once) {
    ck_assert(SUM(0) == 0);
    ck_assert(SUM(1, 0x1p-53) == 1);
    ck_assert(SUM(1, 0x1p-53, 0x1p-1074) == 1 + 0x1p-52);
    ck_assert(SUM(1 + 0x1p-52, 0x1p-53) == 1 + 0x1p-51);
    ck_assert(SUM(0x1p-1074, 0x1p-1074) == 0x1p-1073);
    ck_assert(SUM(DBL_MAX / 2, DBL_MAX / 2) == DBL_MAX);
    ck_assert(SUM(DBL_MAX, DBL_MAX) == INFINITY);
    ck_assert(SUM(1, INFINITY) == INFINITY);
    ck_assert(isnan(SUM(INFINITY, NAN)));
    ck_assert(SUM(-1, -0x1p-53, -0x1p-1074) == -1 - 0x1p-52);
    ck_assert(SUM(1, -0x1p-54) == 1);
    ck_assert(SUM(1, -0x1p-54, -0x1p-1074) == 1 - 0x1p-53);
    ck_assert(SUM(DBL_MAX, DBL_MAX, -0x1p-1074, -DBL_MAX, -DBL_MAX) == -0x1p-1074);
    ck_assert(SUM(0x1p900, 0x1p600, 0x1p300, 1, 0x1p-300, -1, -0x1p300, -0x1p600, -0x1p900) ==
              0x1p-300);
    ck_assert(SUM(-DBL_MAX, -DBL_MAX) == -INFINITY);
    ck_assert(SUM(1, -INFINITY) == -INFINITY);
    ck_assert(isnan(SUM(INFINITY, -INFINITY)));
}

TEST(full_digits_carry_at_every_exponent) {
    enum { TERMS = 8192 };
    static double values[TERMS];
    for (int exponent = -1074; exponent < 950; exponent++) {
        double value = ldexp(exponent % 2 ? 0x1p53 - 1 : 1 - 0x1p53, exponent);
        for (int i = 0; i < TERMS; i++)
            values[i] = value;
        if (exact_sum(values, TERMS) != value * TERMS)
            ck_abort_msg("wrong at 2^%d", exponent);
    }
}

TEST(exact_sums_ignore_order) {
    enum { TERMS = 5000 };
    static double values[TERMS], reversed[TERMS];
    draw_seed(1);
    long double rough = 0;
    for (int i = 0; i < TERMS; i++)
        rough += values[i] = reversed[TERMS - 1 - i] = ldexp(draw_real(), draw(-300, 20));
    ck_assert(exact_sum(values, TERMS) == exact_sum(reversed, TERMS));
    ck_assert_double_eq_tol(exact_sum(values, TERMS) / (double)rough, 1, 1e-14);
}

int main(void) {
    return run_unit_tests();
}
