/* ovl_field_fill_rows, against ovl_field_fill. */
#include "../support/arrays.h"

#include <fenv.h>
#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { THREADS = 3 };

/* Inexact, and partly beyond the range of u8. */
static double value_at(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(code_of(5, cell, component) % 3001) / 7 - 100;
}

typedef struct {
    int components;
    atomic_llong cells;
    atomic_int team; /* threads, if there were several */
} census;

static void row_at(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    census *seen = user;
    seen->cells += count;
    if (omp_get_num_threads() > 1)
        seen->team = omp_get_num_threads();
    for (int64_t x = first[0]; x < first[0] + count; x++)
        for (int c = 0; c < seen->components; c++)
            *values++ = value_at((int64_t[]){x, first[1], first[2]}, c, NULL);
}

/* Returns the size of the team. Ghosts at seams and gaps must keep what they had. */
static int compare_fills(ovl_context *in, const ovl_grid_config *config, ovl_field_config shape,
                         memory how) {
    ovl_grid *grid = new_grid(in, config);
    array a = open_array(grid, shape, how);
    size_t bytes = elements_in(&a.info.stored, a.info.components) * a.info.element_bytes;
    char *before = memset(malloc(bytes), 0x55, bytes);
    write_array(&a, before);
    OK(ovl_field_fill(a.field, value_at, NULL));
    char *wanted = read_array(&a);
    write_array(&a, before);
    census seen = {a.info.components};
    OK(ovl_field_fill_rows(a.field, row_at, &seen));
    expect_elements(&a, wanted);
    ovl_box held = held_box(&a.info);
    ck_assert_int_eq(seen.cells, elements_in(&held, 1));
    free(before);
    free(wanted);
    close_array(&a);
    ovl_grid_destroy(grid);
    return seen.team;
}

TEST(drawn_fields_get_the_values_of_a_fill_by_cells) {
    draw_seed(1);
    for (int round = 0; round < rounds(120); round++) {
        drawn_grid grid;
        draw_grid(&grid, 1 + round % 3, 1);
        ovl_field_config shape = draw_field(1 + round % 3, 2, true);
        compare_fills(context, &grid.config, shape, draw(LIBRARYS, SHUFFLED));
    }
}

static ovl_context *open_threaded(void) {
    ovl_context *threaded =
        new_context(OVL_CONTEXT(.transport = OVL_TRANSPORT_MPI, .threads = THREADS));
    ovl_context_info info = context_info(threaded);
    ck_assert_int_eq(info.threads, THREADS);
    return threaded;
}

/* On a GPU the first takes three buffers' worth, and the second has rows longer than a buffer. */
TEST(large_tiles_are_shared_among_the_threads) {
    ovl_context *threaded = open_threaded();
    const struct {
        int64_t columns, rows;
        ovl_field_config shape;
    } cases[] = {
        {4099, 1100, *OVL_FIELD(.ghosts = OVL_ALL_SIDES(1))},
        {600, 1, *OVL_FIELD(.components = 4096, .centring = OVL_X_FACE)},
        {3001, 40, *OVL_FIELD(.type = OVL_F32, .components = 3, .planar = true)},
        {1, 70001, *OVL_FIELD(.type = OVL_U8, .centring = OVL_NODE)},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const ovl_grid_config *grid =
            OVL_GRID(.periodic = {i % 2}, .layout = {1},
                     .cells = {cases[i].columns, cases[i].rows * world.ranks});
        ck_assert_int_eq(compare_fills(threaded, grid, cases[i].shape, LIBRARYS), THREADS);
    }
    ovl_context_destroy(threaded);
}

TEST(all_threads_round_as_the_caller_does_and_then_as_before) {
    ovl_context *threaded = open_threaded();
    int changed = 0;
#pragma omp parallel num_threads(THREADS)
    fesetround(omp_get_thread_num() ? FE_DOWNWARD : FE_UPWARD);
    compare_fills(threaded, OVL_GRID(.cells = {1000, 1000L * world.ranks}),
                  *OVL_FIELD(.type = OVL_F32), LIBRARYS);
#pragma omp parallel num_threads(THREADS) reduction(+ : changed)
    {
        changed += fegetround() != (omp_get_thread_num() ? FE_DOWNWARD : FE_UPWARD);
        fesetround(FE_TONEAREST);
    }
    ck_assert_int_eq(changed, 0);
    ovl_context_destroy(threaded);
}

static void extremes(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    const double cycle[] = {NAN, -INFINITY, 1e300, -2.9, 2.9};
    for (int64_t i = 0; i < count; i++)
        values[i] = cycle[(first[0] + i) % COUNT(cycle)];
}

TEST(integers_are_truncated_and_kept_within_their_range) {
    const double wanted[2][5] = {{0, INT32_MIN, INT32_MAX, -2, 2}, {0, 0, 255, 0, 2}};
    ovl_grid *grid = new_grid(context, OVL_GRID(.layout = {1}, .cells = {5, world.ranks}));
    for (ovl_type type = OVL_I32; type <= OVL_U8; type++) {
        array a = open_array(grid, *OVL_FIELD(.type = type), LIBRARYS);
        OK(ovl_field_fill_rows(a.field, extremes, NULL));
        char *got = read_array(&a);
        for (int i = 0; i < 5; i++)
            ck_assert(get_element(got, i, type) == wanted[type - OVL_I32][i]);
        free(got);
        close_array(&a);
    }
    ovl_grid_destroy(grid);
}

static void meddle(const int64_t first[OVL_AXES], int64_t count, double *values, void *field) {
    BAD(ovl_field_fill_rows(field, extremes, NULL), "may only describe");
    extremes(first, count, values, NULL);
}

TEST(bad_calls_are_refused_on_all_ranks) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {12, 12}));
    array numbers = open_array(grid, *OVL_FIELD(), LIBRARYS);
    array bytes = open_array(grid, *OVL_FIELD(.type = OVL_BYTES, .element_bytes = 3), LIBRARYS);
    BAD(ovl_field_fill_rows(NULL, extremes, NULL), "`field`");
    BAD(ovl_field_fill_rows(numbers.field, world.rank ? extremes : NULL, NULL), "`row`");
    BAD(ovl_field_fill_rows(bytes.field, extremes, NULL), "no numbers");
    OK(ovl_field_fill_rows(numbers.field, meddle, numbers.field));
    close_array(&numbers);
    close_array(&bytes);
    ovl_grid_destroy(grid);
}
