#include "common/wavelet.h"

#include "common/job.h"
#include "common/list.h"
#include "common/text.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define DELAY 1.2 /* of Ricker's peak, in periods */
#define CUT 40.0  /* its squared phase, from which it is 0 */
#define KEPT "wavelet_samples"

/* Of the first column, if it rises evenly but for rounding; else 0. */
static double find_interval(const app_wavelet *w) {
    if (w->columns < 2 || w->length < 3)
        return 0;
    const double *first = w->samples, *last = first + (w->length - 1) * w->columns;
    double interval = (*last - *first) / (double)(w->length - 1);
    for (int64_t i = 0; i < w->length; i++)
        if (!(fabs(first[i * w->columns] - *first - (double)i * interval) < interval / 4))
            return 0;
    return interval;
}

/* The first row of numbers decides whether there are two columns. */
static ovl_status read_text(app_wavelet *w) {
    static const list_format formats[] = {
        {1, "sample", NULL,
         "one number, as in -0.25, alone or after its time; for more columns, save an array"},
        {2, "sample", NULL, "two numbers, like the lines before it"}};
    app_list list;
    w->columns = 2;
    ovl_status status = list_read(&list, &formats[1], w->path);
    if (!list.rows) {
        free(list.values);
        w->columns = 1;
        status = list_read(&list, &formats[0], w->path);
    }
    w->samples = list.values;
    w->length = list.rows;
    if (!status && w->columns == 1 && w->length > 9 && *w->samples == (double)w->length - 1)
        return REFUSE("'%s' starts with %g, which seems to be the count of its samples; delete it",
                      w->path, *w->samples);
    if (!status && w->columns == 2 && find_interval(w) == 0) /* it may have decimal commas */
        return REFUSE("'%s' has two columns, but the first is not evenly spaced times; write "
                      "decimals with a point, and save several sources' columns as an array",
                      w->path);
    return status;
}

static ovl_status refuse_shape(const app_wavelet *w, const char *fault, int64_t sources) {
    char each[64] = "";
    if (sources > 1)
        snprintf(each, sizeof each, " or (STEPS, %" PRId64 ")", sources);
    return REFUSE("'%s' has %s: the wavelet of %" PRId64 " source%s needs the shape (STEPS,)%s, "
                  "after any column of evenly spaced times",
                  w->path, fault, sources, plural(sources), each);
}

static ovl_status load_array(app_wavelet *w, int64_t sources, ovl_context *context, ovl_grid **grid,
                             ovl_field **field) {
    ovl_file_info file = OVL_INIT(ovl_file_info);
    TRY(ovl_file_describe(context, w->path, &file));
    bool is_line = file.cells[0] == 1 || (file.cells[1] == 1 && file.cells[0] != sources);
    int64_t count = file.cells[0] * file.cells[1];
    w->columns = is_line || file.axes < 2 ? 1 : file.cells[0];
    w->length = count / w->columns;
    if (file.axes > 2 || w->columns > sources + 1)
        return refuse_shape(w, file.axes > 2 ? "a third axis" : "too many columns", sources);
    if (count > INT_MAX || !(w->samples = calloc(count, sizeof *w->samples)))
        return ovl_error_set(OVL_ERR_MEMORY, "no memory for the samples in '%s'", w->path);
    TRY(ovl_grid_create(context, OVL_GRID(.cells = {file.cells[0], file.cells[1]}), grid));
    TRY(ovl_field_wrap(*grid, OVL_FIELD(.type = OVL_F64), w->samples, field));
    return ovl_file_load(*field, w->path);
}

/* In a context of this rank alone, as there may be fewer samples than ranks. */
static ovl_status read_array(app_wavelet *w, int64_t sources) {
    ovl_context *context;
    ovl_grid *grid = NULL;
    ovl_field *field = NULL;
    TRY(ovl_context_create(OVL_CONTEXT(.comm = MPI_COMM_SELF, .device = OVL_DEVICE_CPU,
                                       .transport = OVL_TRANSPORT_MPI, .threads = 1,
                                       .on_timeout = job_abort),
                           &context));
    ovl_status status = load_array(w, sources, context, &grid, &field);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    return status;
}

/* Takes off a column of times. One that counts the samples might be milliseconds. */
static ovl_status settle_columns(app_wavelet *w, int64_t sources, double dt) {
    double interval = find_interval(w);
    if (interval > 0) {
        if (fabs(interval - dt) * (double)(w->length - 1) > dt / 4)
            return REFUSE("the times in '%s' are %.9g s apart, but --dt is %.9g; give that --dt, "
                          "resample the wavelet, or delete the column if it is not in seconds",
                          w->path, interval, dt);
        w->columns--;
        for (int64_t i = 0; i < w->length * w->columns; i++)
            w->samples[i] = w->samples[i + i / w->columns + 1];
    }
    if (w->columns == 1 || w->columns == sources)
        return OVL_OK;
    return refuse_shape(w, w->columns > sources ? "too many columns" : "too few columns", sources);
}

/* Collective. Rank 0 reads for all. */
static void read_file(app *a, app_wavelet *w, int64_t sources) {
    ovl_status status = OVL_OK;
    if (a->rank == 0)
        status = text_is_plain(w->path) ? read_text(w) : read_array(w, sources);
    if (a->rank == 0 && !status)
        status = settle_columns(w, sources, a->dt);
    app_require(a, ovl_context_agree(a->context, status));
    int64_t shape[] = {w->length, w->columns};
    app_check(a, job_reduce(a->context, shape, 2, MPI_INT64_T, MPI_MAX, "the wavelet's shape"));
    int64_t count = (w->length = shape[0]) * (w->columns = shape[1]);
    double *all = app_allocate(a, count, sizeof *all, "the wavelet");
    if (w->samples)
        memcpy(all, w->samples, count * sizeof *all);
    free(w->samples);
    w->samples = all;
    app_check(a, job_reduce(a->context, all, (int)count, MPI_DOUBLE, MPI_SUM, "the wavelet"));
}

static void recall(app *a, app_wavelet *w, int64_t sources) {
    const ovl_attribute *saved = ovl_checkpoint_attribute(a->restart, KEPT);
    const ovl_attribute *columns = ovl_checkpoint_attribute(a->restart, "wavelet_columns");
    if (!saved || saved->text || !columns || columns->text || columns->count != 1)
        APP_REFUSE(a, "'%s' lacks the samples of its wavelet", a->options.restart);
    int64_t bytes = saved->count * (int64_t)sizeof *w->samples;
    int64_t saved_columns = *columns->values == 1 ? 1 : sources;
    if (!app_is_named_again(a, w->path)) {
        w->columns = saved_columns;
        w->length = saved->count / w->columns;
        w->samples = memcpy(app_allocate(a, bytes, 1, "the wavelet"), saved->values, bytes);
        return;
    }
    read_file(a, w, sources);
    bool same = w->columns == saved_columns && w->length * w->columns == saved->count;
    for (int64_t i = 0; same && i < saved->count; i++)
        same = w->samples[i] == saved->values[i];
    if (!same && !a->options.accept_changes)
        app_refuse_change(a, w->path, "with the new values");
}

/* That of a Ricker wavelet whose second differences are as strong against its first. */
static double estimate_phase(const app_wavelet *w) {
    double first = 0, second = 0;
    for (int64_t column = 0; w->greatest > 0 && column < w->columns; column++) {
        double last = 0, last_rise = 0;
        for (int64_t index = 0; index < w->length; index++) {
            double sample = wavelet_sample(w, index, column) / w->greatest, rise = sample - last;
            first += rise * rise;
            second += (rise - last_rise) * (rise - last_rise);
            last = sample;
            last_rise = rise;
        }
    }
    return first > 0 ? sqrt(4.0 / 7 * second / first) : 0;
}

void wavelet_open(app *a, app_wavelet *w, int64_t sources, double start) {
    if (!w->path) {
        double end = (DELAY + sqrt(CUT) / M_PI) / w->frequency / a->dt + 1;
        w->length = end < (double)a->options.steps ? (int64_t)end : a->options.steps;
        w->greatest = 1;
        w->phase = 2 * M_PI * w->frequency * a->dt;
        w->dt = a->dt;
        w->start = start;
        return;
    }
    if (a->restart)
        recall(a, w, sources);
    else
        read_file(a, w, sources);
    for (int64_t i = 0; i < w->length * w->columns; i++) {
        if (!isfinite(w->samples[i]))
            APP_REFUSE(a, "'%s' has the value %g for step %" PRId64 "; samples must be finite",
                       w->path, w->samples[i], i / w->columns + 1);
        w->greatest = fmax(w->greatest, fabs(w->samples[i]));
    }
    w->phase = estimate_phase(w);
    static double columns;
    columns = (double)w->columns;
    app_store(a, (app_numbers){"wavelet_columns", &columns, 1});
    app_store(a, (app_numbers){KEPT, w->samples, w->length * w->columns});
}

double wavelet_sample(const app_wavelet *w, int64_t index, int64_t source) {
    if (w->path)
        return w->samples[index * w->columns + (w->columns > 1 ? source : 0)];
    double phase = M_PI * (w->frequency * (w->start + (double)index) * w->dt - DELAY);
    double a = phase * phase;
    return a < CUT ? (1 - 2 * a) * exp(-a) : 0;
}
