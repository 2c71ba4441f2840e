#include "common/report.h"

#include "common/json.h"
#include "common/stop.h"
#include "common/util.h"
#include "common/values.h"

#include <inttypes.h>
#include <math.h>

enum { TIME_DIGITS = 9, ALL_DIGITS = 17 };

#define ROW(name)                                                                                  \
    { #name, offsetof(ovl_timers_report, name) }

static const struct {
    const char *name;
    size_t offset;
} rows[] = {ROW(span), ROW(pack),   ROW(transfer),  ROW(unpack),   ROW(edges), ROW(interior),
            ROW(wait), ROW(reduce), ROW(exchanges), ROW(messages), ROW(bytes)};

enum { TIMER_ROWS = sizeof rows / sizeof *rows, TIMES = 8 };

static ovl_spread spread_of(const ovl_timers_report *timers, int row) {
    return *(const ovl_spread *)((const char *)timers + rows[row].offset);
}

static void print_timers(const ovl_timers_report *timers) {
    printf("%-10s %12s %12s %12s\n", "timers", "min", "mean", "max");
    for (int i = 0; i < TIMER_ROWS; i++) {
        ovl_spread s = spread_of(timers, i);
        int digits = i < TIMES ? 6 : 0;
        printf("%-10s %12.*f %12.*f %12.*f%s\n", rows[i].name, digits, s.min, digits, s.mean,
               digits, s.max, i < TIMES ? " s" : "");
    }
    if (!isnan(timers->hidden))
        printf("hidden     %.0f%% of the exchange\n", 100 * timers->hidden);
}

/* As in the library's report. */
static void json_timers(const ovl_timers_report *timers) {
    json_open("timers", '{');
    for (int i = 0; i < TIMER_ROWS; i++) {
        ovl_spread s = spread_of(timers, i);
        json_open(rows[i].name, '{');
        json_number("min", s.min, 15);
        json_number("mean", s.mean, 15);
        json_number("max", s.max, 15);
        json_close('}');
    }
    json_number("hidden", timers->hidden, 9);
    json_close('}');
}

static double gcells_per_second(const app_outcome *o) {
    double updates = (double)box_cells(&o->grid.cells) * (double)o->sweeps;
    return o->seconds > 0 ? updates / o->seconds / 1e9 : 0;
}

/* The samples time a second run on one GPU. We make none, so that column is not measured.
 * The line cannot say that a run is unfinished or simulated, so such a run has none. */
static void print_csv(const char *name, const app_options *options, const app_outcome *o) {
    if (!o->finished || is_simulated(&o->context))
        return;
    printf("%s, %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %d, 1, %f, nan\n", name,
           options->size[0], options->size[1] + 2, options->steps - o->first_step,
           options->check_every, o->context.ranks, o->seconds);
}

static void print_figure(const app_figure *figure) {
    printf("%-10s %.*g\n", figure->key, exact_digits(figure->value), figure->value);
}

static void print_steps(const app_options *options, const app_outcome *o) {
    if (options->restart)
        printf("restart    from step %" PRId64 " of %s\n", o->first_step, options->restart);
    printf("steps      %" PRId64, o->step);
    if (!o->finished)
        printf(" of %" PRId64 ", unfinished: stopped by %s", options->steps, stop_name(o->stop));
    else if (options->tolerance != UNSET)
        printf(", %sconverged", o->converged ? "" : "not ");
    printf("\n");
    if (options->checkpoint)
        printf("checkpoint %s\n", options->checkpoint);
}

static void print_plan(const ovl_stencil_info *plan, double tune) {
    printf("passes     fuse %d, interval %d, ", plan->fuse, plan->interval);
    if (plan->lane_cells)
        printf("shape %dx%d, ", plan->lane_cells, plan->warp_steps);
    printf("%s%s\n", ovl_schedule_name(plan->schedule), plan->graph ? ", CUDA graph" : "");
    if (plan->origin == OVL_TUNED)
        printf("tuning     %d trial%s", plan->trials, plural(plan->trials));
    else if (plan->origin == OVL_CACHED)
        printf("tuning     cached");
    else if (tune > 0)
        printf("tuning     no time for a trial\n");
    if (plan->origin)
        printf(": %.4g us a step, against the model's %.4g\n", 1e6 * plan->chosen_seconds,
               1e6 * plan->modelled_seconds);
}

static void print_simulation(const app_outcome *o) {
    const ovl_context_info *c = &o->context;
    const int64_t *cells = o->grid.cells.hi,
                  tile[] = {cells[0], cells[1], o->grid.axes == 3 ? cells[2] : 0};
    if (c->simulate)
        printf("simulated  the %s tile of a job of %" PRId64 " rank%s, whose values mean nothing\n",
               COUNTS_TEXT(tile), c->simulate, plural(c->simulate));
    if (c->delay == 0 && c->bandwidth == 0)
        return;
    printf("link       simulated: %g us", 1e6 * c->delay);
    if (c->bandwidth > 0)
        printf(", %g GB/s", c->bandwidth / 1e9);
    printf("\n");
}

static const int64_t *layout_of(const ovl_grid_info *grid, int64_t layout[OVL_AXES]) {
    for (int axis = 0; axis < OVL_AXES; axis++)
        layout[axis] = axis < grid->axes ? grid->layout[axis] : 0;
    return layout;
}

static void print_text(const char *problem, const app_options *options, const app_outcome *o) {
    const ovl_context_info *c = &o->context;
    int64_t layout[OVL_AXES];
    printf("problem    %s, %s, %s\n", problem, COUNTS_TEXT(options->size),
           ovl_type_name(options->type));
    printf("ranks      %d, as %s\n", c->ranks, COUNTS_TEXT(layout_of(&o->grid, layout)));
    if (c->device == OVL_DEVICE_GPU)
        printf("device     gpu, %d x %s%s\n", c->gpus, c->model,
               c->gpus < c->ranks ? " (shared, so the time says little)" : "");
    else
        printf("device     cpu, %d thread%s a rank\n", c->threads, plural(c->threads));
    printf("transport  %s%s%s%s\n", ovl_transport_name(c->transport),
           c->gpu_aware ? ", GPU-aware" : "", c->loopback ? ", loop-back" : "",
           c->check ? ", checking mode" : "");
    print_simulation(o);
    print_plan(&o->plan, options->tune);
    print_steps(options, o);
    if (o->step)
        printf("residual   %.9g\n", o->residual);
    for (int i = 0; i < MOST_FIGURES && o->figures[i].key; i++)
        print_figure(&o->figures[i]);
    printf("start-up   %.4g s\n", o->startup_seconds);
    printf("time       %.4g s, %.4g Gcell/s\n", o->seconds, gcells_per_second(o));
    if (!c->simulate)
        printf("checksum   %016" PRIx64 "\n", o->checksum);
    if (c->timers)
        print_timers(&o->timers);
}

static void json_result(const app_options *options, const app_outcome *o) {
    char checksum[17];
    snprintf(checksum, sizeof checksum, "%016" PRIx64, o->checksum);
    json_count("steps", o->step);
    json_count("first_step", o->first_step);
    json_truth("finished", o->finished);
    json_text("restart", options->restart);
    json_text("checkpoint", options->checkpoint);
    for (int i = 0; i < MOST_FIGURES && o->figures[i].key; i++)
        json_number(o->figures[i].key, o->figures[i].value, ALL_DIGITS);
    json_number("residual", o->residual, ALL_DIGITS);
    json_truth("converged", o->converged);
    json_number("seconds", o->seconds, TIME_DIGITS);
    json_number("gcells_per_s", gcells_per_second(o), TIME_DIGITS);
    json_number("startup_seconds", o->startup_seconds, TIME_DIGITS);
    json_text("checksum", o->context.simulate ? NULL : checksum);
}

static void json_machine(const ovl_context_info *c, const ovl_grid_info *grid) {
    json_count("ranks", c->ranks);
    json_counts("layout", layout_of(grid, (int64_t[OVL_AXES]){0}), grid->axes);
    json_count("gpus", c->gpus);
    json_count("threads", c->threads);
    json_text("device", ovl_device_name(c->device));
    json_text("transport", ovl_transport_name(c->transport));
    json_truth("gpu_aware", c->gpu_aware);
    json_truth("loopback", c->loopback);
    json_truth("check", c->check);
    json_simulated(c);
}

static void json_plan(const ovl_stencil_info *plan) {
    json_count("fuse", plan->fuse);
    json_count("interval", plan->interval);
    if (plan->lane_cells)
        json_pair("shape", plan->lane_cells, plan->warp_steps);
    else
        json_null("shape");
    json_text("schedule", ovl_schedule_name(plan->schedule));
    json_truth("graph", plan->graph);
    json_text("origin", origin_name(plan->origin));
    json_count("trials", plan->trials);
    json_number("modelled_seconds", plan->origin ? plan->modelled_seconds : NAN, ALL_DIGITS);
    json_number("chosen_seconds", plan->origin ? plan->chosen_seconds : NAN, ALL_DIGITS);
}

/* docs/apps.md describes the keys. */
static void print_json(const char *problem, const app_options *options, const app_outcome *o) {
    json_open(NULL, '{');
    json_text("problem", problem);
    json_text("type", ovl_type_name(options->type));
    json_counts("size", options->size, options->axes);
    json_result(options, o);
    json_machine(&o->context, &o->grid);
    json_plan(&o->plan);
    if (o->context.timers)
        json_timers(&o->timers);
    else
        json_null("timers");
    json_text("version", ovl_version());
    json_close('}');
}

void report_print(const app_spec *spec, const app_options *options, const app_outcome *outcome) {
    const char *problem = spec->problem_name(options->problem);
    if (options->json)
        print_json(problem, options, outcome);
    else if (options->csv)
        print_csv(spec->name, options, outcome);
    else
        print_text(problem, options, outcome);
}
