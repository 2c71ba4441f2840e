/* Reductions against a serial model. Its sums are exact by other means than the library's: it keeps
 * a list of doubles that do not overlap, as Shewchuk's algorithm does. */
#include "../support/arrays.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    double parts[1024];
    int count;
} expansion;

static void expand(expansion *e, double x) {
    int kept = 0;
    for (int i = 0; i < e->count; i++) {
        bool larger = fabs(x) > fabs(e->parts[i]);
        double big = larger ? x : e->parts[i], small = larger ? e->parts[i] : x;
        x = big + small;
        if (small - (x - big) != 0)
            e->parts[kept++] = small - (x - big);
    }
    if (kept == COUNT(e->parts))
        ck_abort_msg("the model has no room");
    e->parts[kept] = x;
    e->count = kept + 1;
}

/* From the largest part down to the first error; a tie there is broken by what lies below. */
static double rounded(const expansion *e) {
    double sum = 0, error = 0;
    int i = e->count;
    while (i > 0 && error == 0) {
        double before = sum;
        sum += e->parts[--i];
        error = e->parts[i] - (sum - before);
    }
    if (i > 0 && (error < 0) == (e->parts[i - 1] < 0) && sum + 2 * error - sum == 2 * error)
        sum += 2 * error;
    return sum;
}

typedef struct {
    ovl_type type;
    uint64_t seed;
    int decades; /* either way */
} data;

static double value_at(const int64_t cell[OVL_AXES], int component, void *user) {
    const data *d = user;
    uint64_t bits = code_of(d->seed, cell, component);
    if (d->type == OVL_I64)
        return (double)(int64_t)bits;
    if (d->type == OVL_U8 || d->type == OVL_I32)
        return d->type == OVL_U8 ? (double)(uint8_t)bits : (double)(int32_t)bits;
    int power = (int)(bits % (2 * d->decades + 1)) - d->decades;
    double value = ldexp((double)(int64_t)bits, power * 10 / 3 - 63);
    return d->type == OVL_F32 ? (float)value : value;
}

static double term_of(const ovl_quantity *q, double x, double y, double z) {
    if (q->operation == OVL_ERROR_NORM)
        x /= q->atol + q->rtol * fmax(fabs(y), fabs(z));
    return q->operation == OVL_SUM ? x : x * (q->operation == OVL_DOT ? y : x);
}

static double model(const ovl_quantity *q, const ovl_field_info *info, data d[3]) {
    expansion sum = {0};
    double least = INFINITY, most = -INFINITY, values = 0;
    int past = q->components ? q->first_component + q->components : info->components;
    for (place p = first_place(&info->cells, info->components); !p.done; next_place(&p)) {
        if (p.component < q->first_component || p.component >= past ||
            (q->clip && !is_inside(q->clip, p.cell)))
            continue;
        double x = value_at(p.cell, p.component, &d[0]);
        expand(&sum, term_of(q, x, value_at(p.cell, p.component, &d[1]),
                             value_at(p.cell, p.component, &d[2])));
        least = fmin(least, x);
        most = fmax(most, x);
        values++;
    }
    const double results[] = {
        [OVL_SUM] = rounded(&sum),
        [OVL_DOT] = rounded(&sum),
        [OVL_MIN] = least,
        [OVL_MAX] = most,
        [OVL_L2_NORM] = sqrt(rounded(&sum)),
        [OVL_MAX_NORM] = fmax(fmax(most, -least), 0),
        [OVL_ERROR_NORM] = values ? sqrt(rounded(&sum) / values) : 0,
    };
    return results[q->operation];
}

enum { OPERATIONS = OVL_ERROR_NORM + 1 };

static ovl_reduction *reduce_all_ways(ovl_quantity quantities[OPERATIONS], ovl_field *fields[3]) {
    for (int operation = 0; operation < OPERATIONS; operation++) {
        ovl_quantity *q = &quantities[operation];
        q->operation = operation;
        q->atol = 1e-3;
        q->rtol = 0.1;
        int count = operation == OVL_ERROR_NORM ? 3 : operation == OVL_DOT ? 2 : 1;
        memcpy(q->fields, fields, count * sizeof(ovl_field *));
    }
    ovl_reduction *reduction;
    OK(ovl_reduction_create(OVL_REDUCTION(.quantities = quantities, .count = OPERATIONS),
                            &reduction));
    return reduction;
}

/* The results are left on the device, in a field of their own. */
static void run_on_the_device(ovl_grid *grid, ovl_reduction *reduction, double *results) {
    array kept = open_array(grid, *OVL_FIELD(.components = OPERATIONS), LIBRARYS);
    OK(ovl_reduction_queue(reduction, kept.info.data, NULL));
    const int64_t *lo = kept.info.tile.lo;
    OK(ovl_field_read(
        kept.field, &(ovl_box){{lo[0], lo[1], lo[2]}, {lo[0] + 1, lo[1] + 1, lo[2] + 1}}, results));
    close_array(&kept);
}

static void compare(const ovl_grid_config *grid_config, ovl_field_config config, int decades,
                    bool drawn) {
    ovl_grid *grid = new_grid(context, grid_config);
    array arrays[3];
    ovl_field *fields[3];
    data d[3];
    for (int f = 0; f < 3; f++) {
        config.planar = draw(0, 1);
        arrays[f] = open_array(grid, config, drawn ? draw(LIBRARYS, SHUFFLED) : LIBRARYS);
        d[f] = (data){config.type, draw(0, 1 << 30), decades};
        fields[f] = arrays[f].field;
        OK(ovl_field_fill(fields[f], value_at, &d[f]));
    }
    ovl_quantity quantities[OPERATIONS] = {0};
    ovl_box clip = draw_box(&arrays[0].info.framed);
    for (int q = 0; q < OPERATIONS && drawn; q++) {
        quantities[q].clip = draw(0, 2) ? NULL : &clip;
        quantities[q].first_component = draw(0, 1) ? 0 : draw(0, config.components - 1);
        quantities[q].components = draw(0, config.components - quantities[q].first_component);
    }
    ovl_reduction *reduction = reduce_all_ways(quantities, fields);
    double on_host[OPERATIONS], on_device[OPERATIONS];
    OK(ovl_reduction_run(reduction, on_host, NULL));
    run_on_the_device(grid, reduction, on_device);
    for (int q = 0; q < OPERATIONS; q++) {
        double wanted = model(&quantities[q], &arrays[0].info, d);
        ck_assert_msg(on_host[q] == wanted && on_device[q] == wanted,
                      "operation %d on %s gave %a and %a, not %a", q, ovl_type_name(config.type),
                      on_host[q], on_device[q], wanted);
    }
    ovl_reduction_destroy(reduction);
    for (int f = 0; f < 3; f++)
        close_array(&arrays[f]);
    ovl_grid_destroy(grid);
}

TEST(sums_over_forty_decades_are_exact_on_every_layout) {
    for (int px = 1; px <= world.ranks; px++) {
        draw_seed(1);
        if (world.ranks % px == 0)
            compare(OVL_GRID(.layout = {px}, .cells = {97, 61}), *OVL_FIELD(), 20, false);
    }
}

TEST(drawn_fields_match) {
    draw_seed(2);
    for (int round = 0; round < rounds(40); round++) {
        drawn_grid grid = {0};
        draw_grid(&grid, 1 + round % 3, 1);
        ovl_field_config config = draw_field(1 + round % 3, 2, true);
        compare(&grid.config, config, config.type == OVL_F64 ? draw(0, 1) * 140 : draw(0, 30),
                true);
    }
}

TEST(long_rows_match) {
    draw_seed(3);
    const ovl_type types[] = {OVL_F64, OVL_F32, OVL_I32, OVL_U8, OVL_I64};
    for (int t = 0; t < COUNT(types); t++)
        compare(OVL_GRID(.layout = {1}, .cells = {5003, 3L * world.ranks}),
                *OVL_FIELD(.type = types[t], .ghosts = OVL_ALL_SIDES(1)), 3, false);
}

/* The results of all operations on a row that starts with these values and is otherwise `rest`. */
typedef struct {
    double first, last, rest, results[OPERATIONS];
    int64_t cells;
} special;

static double special_value(const int64_t cell[OVL_AXES], int component, void *user) {
    const special *s = user;
    return cell[0] == 0 ? s->first : cell[0] == s->cells - 1 ? s->last : s->rest;
}

static special reduce_row(double first, double last, double rest, int64_t cells) {
    special s = {first, last, rest, .cells = cells};
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {cells}));
    ovl_field *field = new_field(grid, OVL_FIELD());
    OK(ovl_field_fill(field, special_value, &s));
    ovl_quantity quantities[OPERATIONS] = {0};
    ovl_reduction *reduction = reduce_all_ways(quantities, (ovl_field *[]){field, field, field});
    OK(ovl_reduction_run(reduction, s.results, NULL));
    ovl_reduction_destroy(reduction);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return s;
}

TEST(nans_and_infinities_propagate) {
    special s = reduce_row(1, NAN, 2, 64);
    for (int q = 0; q < OPERATIONS; q++)
        ck_assert_double_nan(s.results[q]);
    s = reduce_row(1, -INFINITY, 2, 64);
    for (int q = 0; q < OPERATIONS; q++)
        ck_assert(s.results[q] == (q == OVL_MAX                   ? 2
                                   : q == OVL_SUM || q == OVL_MIN ? -INFINITY
                                                                  : INFINITY));
    ck_assert_double_nan(reduce_row(INFINITY, -INFINITY, 0, 64).results[OVL_SUM]);
}

TEST(the_ends_of_the_range_are_kept) {
    ck_assert(reduce_row(DBL_MAX, -DBL_MAX, -DBL_TRUE_MIN, 64).results[OVL_SUM] ==
              -62 * DBL_TRUE_MIN);
    ck_assert(reduce_row(DBL_MAX, DBL_MAX, 0, 64).results[OVL_SUM] == INFINITY);
    special zeros = reduce_row(0.0, -0.0, 0.0, 64);
    ck_assert(signbit(zeros.results[OVL_MIN]) && !signbit(zeros.results[OVL_MAX]));
}

static double whole_field(ovl_field *field, ovl_operation operation) {
    double result;
    OK(ovl_field_reduce(field, operation, &result));
    return result;
}

__extension__ typedef __int128 huge;

static void expect_exactly(ovl_field *field, ovl_operation operation, ovl_operation rest,
                           huge wanted) {
    double rounded = whole_field(field, operation);
    ck_assert(rounded == (double)wanted);
    ck_assert((huge)rounded + (huge)whole_field(field, rest) == wanted);
}

TEST(i64_results_are_rounded_once_and_keep_their_rest) {
    enum { CELLS = 3001 };
    static int64_t values[CELLS];
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {CELLS}));
    ovl_field *field = new_field(grid, OVL_FIELD(.type = OVL_I64));
    for (int round = 0; round < 5; round++) {
        huge sum = 0, least = INT64_MAX, most = INT64_MIN;
        for (int i = 0; i < CELLS; i++) {
            int64_t any = (int64_t)code_of(round, (int64_t[]){i, 0, 0}, 0);
            int64_t cancelling = i % 2 ? ~values[i - 1] : any;
            values[i] = (int64_t[]){any, any | INT64_MIN, cancelling, INT64_MIN, INT64_MAX}[round];
            sum += values[i];
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
        OK(ovl_field_scatter(field, NULL, 0, values));
        expect_exactly(field, OVL_SUM, OVL_SUM_REST, sum);
        expect_exactly(field, OVL_MIN, OVL_MIN_REST, least);
        expect_exactly(field, OVL_MAX, OVL_MAX_REST, most);
    }
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

static double three_and_four(const int64_t cell[OVL_AXES], int component, void *scale) {
    return (component ? -4 : 3) * *(double *)scale * (cell[0] == 17);
}

TEST(a_modulus_neither_overflows_nor_vanishes) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {64}));
    ovl_field *field = new_field(grid, OVL_FIELD(.meaning = OVL_COMPLEX));
    double scales[] = {1, 0x1p1020, 0x1p-1074};
    for (int s = 0; s < COUNT(scales); s++) {
        OK(ovl_field_fill(field, three_and_four, &scales[s]));
        ck_assert(whole_field(field, OVL_MAX_NORM) == 5 * scales[s]);
        ck_assert(whole_field(field, OVL_SUM) == 3 * scales[s]);
        ck_assert(whole_field(field, OVL_SUM_REST) == -4 * scales[s]);
    }
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

TEST(meanings_that_do_not_fit_are_refused) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {64}));
    ovl_field *pairs = new_field(grid, OVL_FIELD(.meaning = OVL_COMPLEX)), *none;
    ovl_field *reals = new_field(grid, OVL_FIELD(.components = 2));
    double result;
    BAD(ovl_field_reduce(pairs, OVL_MIN, &result), "no least");
    BAD(ovl_field_reduce(reals, OVL_SUM_REST, &result), "rest");
    BAD(ovl_reduce(&(ovl_quantity){OVL_DOT, {pairs, reals}}, &result, NULL), "differ");
    BAD(ovl_reduce(&(ovl_quantity){OVL_SUM, {pairs}, .components = 1}, &result, NULL), "even");
    BAD(ovl_field_create(grid, OVL_FIELD(.meaning = 3), &none), "`meaning`");
    BAD(ovl_field_create(grid, OVL_FIELD(.meaning = OVL_BOOL), &none), "u8");
    BAD(ovl_field_create(grid, OVL_FIELD(OVL_I32, .meaning = OVL_COMPLEX), &none), "f32 or f64");
    BAD(ovl_field_create(grid, OVL_FIELD(.components = 3, .meaning = OVL_COMPLEX), &none), "two");
    BAD(ovl_field_create(grid, OVL_FIELD(.planar = true, .meaning = OVL_COMPLEX), &none), "planar");
    ovl_field_destroy(pairs);
    ovl_field_destroy(reals);
    ovl_grid_destroy(grid);
}
