#include "common/report.h"

#include "common/phases.h"
#include "common/stop.h"
#include "common/terms.h"
#include "common/values.h"

#include <inttypes.h>

double report_gcells_per_second(const app_outcome *o) {
    double updates = (double)o->grid.cells.hi[0] * (double)o->grid.cells.hi[1] * (double)o->sweeps;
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
    if (c->simulate)
        printf("simulated  the %" PRId64 "x%" PRId64 " tile of a job of %" PRId64
               " rank%s, whose values mean nothing\n",
               o->grid.cells.hi[0], o->grid.cells.hi[1], c->simulate, plural(c->simulate));
    if (c->delay == 0 && c->bandwidth == 0)
        return;
    printf("link       simulated: %g us", 1e6 * c->delay);
    if (c->bandwidth > 0)
        printf(", %g GB/s", c->bandwidth / 1e9);
    printf("\n");
}

static void print_text(const char *problem, const app_options *options, const app_outcome *o) {
    const ovl_context_info *c = &o->context;
    printf("problem    %s, %" PRId64 "x%" PRId64 ", %s\n", problem, options->size[0],
           options->size[1], ovl_type_name(options->type));
    printf("ranks      %d, as %dx%d\n", c->ranks, o->grid.layout[0], o->grid.layout[1]);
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
    printf("time       %.4g s, %.4g Gcell/s\n", o->seconds, report_gcells_per_second(o));
    if (!c->simulate)
        printf("checksum   %016" PRIx64 "\n", o->checksum);
    if (c->timers)
        phases_print_text(&o->timers);
}

void report_print(const app_spec *spec, const app_options *options, const app_outcome *outcome) {
    const char *problem = spec->problem_name(options->problem);
    if (options->json)
        report_print_json(problem, options, outcome);
    else if (options->csv)
        print_csv(spec->name, options, outcome);
    else
        print_text(problem, options, outcome);
}
