/* The first values: from a file, a seed or a formula. */
#include "common/app.h"

app_source app_bind(app *a, const ovl_field *field, app_formula formula) {
    ovl_field_info info = app_describe(a, field);
    return (app_source){formula, &a->options, info.framed, info.components};
}

double app_evaluate(const int64_t cell[OVL_AXES], int component, void *source) {
    const app_source *s = source;
    return s->formula((double)(cell[1] - s->framed.lo[1]), (double)(cell[0] - s->framed.lo[0]),
                      (double)(cell[2] - s->framed.lo[2]), component, s->options);
}

static void evaluate_row(const int64_t first[OVL_AXES], int64_t count, double *values,
                         void *source) {
    const app_source s = *(const app_source *)source;
    const double i = (double)(first[1] - s.framed.lo[1]), k = (double)(first[2] - s.framed.lo[2]);
    const int64_t start = first[0] - s.framed.lo[0];
    for (int c = 0; c < s.components; c++)
        for (int64_t n = 0; n < count; n++)
            values[n * s.components + c] = s.formula(i, (double)(start + n), k, c, s.options);
}

void app_fill(app *a, ovl_field *field, app_formula formula) {
    app_source source = app_bind(a, field, formula);
    app_require(a, ovl_field_fill_rows(field, evaluate_row, &source));
}

#define GOLDEN_STEP 0x9e3779b97f4a7c15
#define PLANE_STEP 0xd1342543de82ef95 /* any large odd number */

/* The finaliser of SplitMix64, after one of its steps. */
static uint64_t scramble(uint64_t z) {
    z += GOLDEN_STEP;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

double app_random(double i, double j, double k, int component, const app_options *options) {
    const double most = 1 - 0x1p-24; /* still below 1 as a float */
    uint64_t place = ((uint64_t)i << 32) + (uint64_t)j + (uint64_t)k * PLANE_STEP +
                     (uint64_t)component * GOLDEN_STEP;
    double value = (double)(scramble(scramble(options->random.value) + place) >> 11) * 0x1p-53;
    return value < most ? value : most;
}

double app_zero(double i, double j, double k, int component, const app_options *options) {
    return 0;
}

void app_start_field(app *a, ovl_field *field, const char *path, app_formula start,
                     app_formula random) {
    if (path)
        app_load_start(a, app_model(a, field), path);
    else if (!a->restart)
        app_fill(a, app_model(a, field), a->options.random.is_set ? random : start);
    if (!a->restart)
        app_embed(a, field);
}

void app_start(app *a, app_formula start, app_formula random) {
    app_start_field(a, a->state, a->options.input, start, random);
}
