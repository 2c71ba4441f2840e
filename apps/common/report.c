#include "common/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double gcells_per_second(const app_outcome *o) {
    double updates = (double)o->grid.cells.hi[0] * (double)o->grid.cells.hi[1] * (double)o->sweeps;
    return o->run.seconds > 0 ? updates / o->run.seconds / 1e9 : 0;
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void print_number(const char *key, double value) {
    if (isfinite(value))
        printf("\"%s\": %.17g, ", key, value);
    else
        printf("\"%s\": null, ", key);
}

static const char *origin_name(ovl_origin origin) {
    return (const char *[]){"modelled", "tuned", "remembered"}[origin];
}

static void print_json(const char *problem, const app_options *options, const app_outcome *o) {
    printf("{\"problem\": \"%s\", \"type\": \"%s\", \"size\": [%" PRId64 ", %" PRId64 "], ",
           problem, ovl_type_name(options->type), options->size[0], options->size[1]);
    printf("\"steps\": %" PRId64 ", ", o->run.steps);
    for (int i = 0; i < MOST_FIGURES && o->figures[i].key; i++)
        print_number(o->figures[i].key, o->figures[i].value);
    print_number("residual", o->run.residual);
    printf("\"converged\": %s, \"seconds\": %.9g, \"gcells_per_s\": %.9g, ",
           truth(o->run.converged), o->run.seconds, gcells_per_second(o));
    printf("\"startup_seconds\": %.9g, ", o->startup_seconds);
    printf("\"checksum\": \"%016" PRIx64 "\", \"ranks\": %d, \"layout\": [%d, %d], ", o->checksum,
           o->context.ranks, o->grid.layout[0], o->grid.layout[1]);
    printf("\"gpus\": %d, \"threads\": %d, \"device\": \"%s\", \"transport\": \"%s\", ",
           o->context.gpus, o->context.threads, ovl_device_name(o->context.device),
           ovl_transport_name(o->context.transport));
    printf("\"loopback\": %s, \"fuse\": %d, \"schedule\": \"%s\", \"graph\": %s, ",
           truth(o->context.loopback), o->plan.fuse, ovl_schedule_name(o->plan.schedule),
           truth(o->plan.graph));
    printf("\"interval\": %d, \"shape\": [%d, %d], ", o->plan.interval, o->plan.lane_cells,
           o->plan.warp_steps);
    printf("\"origin\": \"%s\", \"trials\": %d, ", origin_name(o->plan.origin), o->plan.trials);
    print_number("modelled_seconds", o->plan.origin ? o->plan.modelled_seconds : NAN);
    print_number("chosen_seconds", o->plan.origin ? o->plan.chosen_seconds : NAN);
    printf("\"gpu_aware\": %s, \"check\": %s, ", truth(o->context.gpu_aware),
           truth(o->context.check));
    printf("\"version\": \"%s\"}\n", ovl_version());
}

/* The samples time a second run on one GPU. We make none, so that column is not measured. */
static void print_csv(const char *name, const app_options *options, const app_outcome *o) {
    printf("%s, %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %d, 1, %f, nan\n", name,
           options->size[0], options->size[1] + 2, options->steps, options->check_every,
           o->context.ranks, o->run.seconds);
}

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

/* With 15 digits if they lose nothing, so that 0.00052 looks as it was typed. */
static void print_figure(const app_figure *figure) {
    char brief[32];
    snprintf(brief, sizeof brief, "%.15g", figure->value);
    printf("%-10s %.*g\n", figure->key, strtod(brief, NULL) == figure->value ? 15 : 17,
           figure->value);
}

static void print_plan(const ovl_stencil_info *plan, double tune) {
    printf("passes     fuse %d, interval %d, ", plan->fuse, plan->interval);
    if (plan->lane_cells)
        printf("shape %dx%d, ", plan->lane_cells, plan->warp_steps);
    printf("%s%s\n", ovl_schedule_name(plan->schedule), plan->graph ? ", CUDA graph" : "");
    if (plan->origin == OVL_TUNED)
        printf("tuning     %d trial%s", plan->trials, plural(plan->trials));
    else if (plan->origin == OVL_REMEMBERED)
        printf("tuning     remembered");
    else if (tune > 0)
        printf("tuning     no time for a trial\n");
    if (plan->origin)
        printf(": %.4g us a step, against the model's %.4g\n", 1e6 * plan->chosen_seconds,
               1e6 * plan->modelled_seconds);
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
    print_plan(&o->plan, options->tune);
    printf("steps      %" PRId64 "%s\n", o->run.steps,
           o->run.converged              ? ", converged"
           : options->tolerance != UNSET ? ", not converged"
                                         : "");
    if (o->run.steps)
        printf("residual   %.9g\n", o->run.residual);
    for (int i = 0; i < MOST_FIGURES && o->figures[i].key; i++)
        print_figure(&o->figures[i]);
    printf("start-up   %.4g s\n", o->startup_seconds);
    printf("time       %.4g s, %.4g Gcell/s\n", o->run.seconds, gcells_per_second(o));
    printf("checksum   %016" PRIx64 "\n", o->checksum);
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
