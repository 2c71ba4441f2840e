/* Numbers as people type them in options. */
#include "../support/harness.h"

#include "common/values.h"

TEST(counts_are_exact_in_any_notation) {
    const struct {
        const char *text;
        int64_t count;
    } cases[] = {
        {"0", 0},
        {"007", 7},
        {"+12", 12},
        {"1e6", 1000000},
        {"1E+06", 1000000},
        {"2.5e3", 2500},
        {".5e1", 5},
        {"100.", 100},
        {"100.00", 100},
        {"1200e-2", 12},
        {"0e99999999999999999999999", 0},
        {"0.0000000000000000000000000000001e31", 1},
        {"9007199254740993e0", 9007199254740993},
        {"9.223372036854775806e18", INT64_MAX - 1},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        int64_t count = -1;
        ck_assert_msg(parse_count(cases[i].text, &count) && count == cases[i].count, "%s",
                      cases[i].text);
    }
    uint64_t seed;
    ck_assert(parse_seed("18446744073709551615", &seed) && seed == UINT64_MAX);
    ck_assert(parse_seed("1e19", &seed) && seed == UINT64_C(10000000000000000000));
    ck_assert(!parse_seed("18446744073709551616", &seed) && !parse_seed("2e19", &seed));
}

TEST(fractions_overflows_and_other_notations_are_no_counts) {
    const char *texts[] = {"",
                           ".",
                           "e3",
                           "1e",
                           "1e+",
                           "-1",
                           "+-1",
                           "1.5",
                           "1e-1",
                           "1e-400",
                           "1e19",
                           "1.0000000000000000001",
                           "9223372036854775807",
                           "18446744073709551617",
                           "1e18446744073709551616",
                           "1,000",
                           "1 000",
                           "1.000.000",
                           "1k",
                           "0x10",
                           "inf",
                           "nan",
                           " 1",
                           "1 "};
    int64_t count;
    for (int i = 0; i < COUNT(texts); i++)
        ck_assert_msg(!parse_count(texts[i], &count), "'%s'", texts[i]);
}

TEST(sizes_have_up_to_three_counts) {
    const char *sizes[] = {"500x200", "500X200", "5e2x2e2", "500 x 200", "500\u00d7200"};
    int64_t counts[MOST_COUNTS];
    for (int i = 0; i < COUNT(sizes); i++) {
        ck_assert_msg(parse_counts(sizes[i], counts) == 2, "%s", sizes[i]);
        ck_assert_str_eq(COUNTS_TEXT(counts), "500x200");
    }
    ck_assert(parse_counts("4x5 X 6", counts) == 3 && counts[0] == 4 && counts[2] == 6);
    ck_assert(parse_counts("512", counts) == 1 && counts[0] == 512 && !counts[1] && !counts[2]);
    const char *others[] = {"",      "0",    "x",       "8x",   "x8",  "0x8", "8x0",   "8x8x",
                            "8x8x0", "8x-8", "8x8x8x8", "8xx8", "8,8", "8 8", "8.5x8", "8x1e19"};
    for (int i = 0; i < COUNT(others); i++)
        ck_assert_msg(!parse_counts(others[i], counts), "'%s'", others[i]);
}

TEST(a_slice_is_an_axis_and_perhaps_an_index) {
    int64_t slice[2];
    ck_assert(parse_slice("Z = 40", slice) && slice[0] == 2 && slice[1] == 40);
    ck_assert(parse_slice("x", slice) && slice[0] == 0 && slice[1] == -1);
    const char *others[] = {"", "40", "w=1", "y=", "y=-1", "y=1.5", "xy", "z40"};
    for (int i = 0; i < COUNT(others); i++)
        ck_assert_msg(!parse_slice(others[i], slice), "'%s'", others[i]);
}

TEST(reals_are_decimal_and_within_a_double) {
    double real, range[2];
    ck_assert(parse_real("-1.5e-3", &real) && real == -1.5e-3);
    ck_assert(parse_amount("5e-324", &real) && real == 0x1p-1074);
    ck_assert(parse_amount("0.0e-999", &real) && real == 0);
    ck_assert(!parse_amount("-1e-9", &real));
    const char *others[] = {"", "-", "1,5", "1e309", "1e-400", "0x1p3", "inf", "nan", "1f", "1d0"};
    for (int i = 0; i < COUNT(others); i++)
        ck_assert_msg(!parse_real(others[i], &real), "'%s'", others[i]);
    ck_assert(parse_range("-1,0.5", range) && range[0] == -1 && range[1] == 0.5);
    ck_assert(parse_range("-2e1 : -3", range) && range[0] == -20 && range[1] == -3);
    ck_assert(!parse_range("1,1", range) && !parse_range("0,5,1", range) &&
              !parse_range("1", range));
}

int main(void) {
    return run_unit_tests();
}
