#include "common/json.h"
#include "common/phases.h"
#include "common/report.h"
#include "common/terms.h"

#include <inttypes.h>
#include <math.h>

enum { TIME_DIGITS = 9, ALL_DIGITS = 17 };

static void print_result(const app_options *options, const app_outcome *o) {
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
    json_number("gcells_per_s", report_gcells_per_second(o), TIME_DIGITS);
    json_number("startup_seconds", o->startup_seconds, TIME_DIGITS);
    json_text("checksum", o->context.simulate ? NULL : checksum);
}

static void print_machine(const ovl_context_info *c, const ovl_grid_info *grid) {
    json_count("ranks", c->ranks);
    json_pair("layout", grid->layout[0], grid->layout[1]);
    json_count("gpus", c->gpus);
    json_count("threads", c->threads);
    json_text("device", ovl_device_name(c->device));
    json_text("transport", ovl_transport_name(c->transport));
    json_truth("gpu_aware", c->gpu_aware);
    json_truth("loopback", c->loopback);
    json_truth("check", c->check);
    json_simulated(c);
}

static void print_plan(const ovl_stencil_info *plan) {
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

void report_print_json(const char *problem, const app_options *options, const app_outcome *o) {
    json_open(NULL, '{');
    json_text("problem", problem);
    json_text("type", ovl_type_name(options->type));
    json_pair("size", options->size[0], options->size[1]);
    print_result(options, o);
    print_machine(&o->context, &o->grid);
    print_plan(&o->plan);
    if (o->context.timers)
        phases_print_json(&o->timers);
    else
        json_null("timers");
    json_text("version", ovl_version());
    json_close('}');
}
