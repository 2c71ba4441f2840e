#include "core/json.h"
#include "field/context.h"

#include <inttypes.h>
#include <stdio.h>

enum { FORMAT = 1 };

static double cells_of(const ovl_split *split) {
    return (double)split->cells[0] * (double)split->cells[1] * (double)split->cells[2];
}

void ovl_report_note_grid(ovl_report *report, const ovl_split *split, const ovl_split *job) {
    if (cells_of(job) < cells_of(&report->job))
        return;
    report->split = *split;
    report->job = *job;
    report->tile = ovl_split_largest(split);
}

/* For what is 0 where it does not apply. */
static void put_count(ovl_json *json, const char *key, double count) {
    ovl_json_number(json, key, count > 0 ? count : NAN);
}

static void put_axes(ovl_json *json, const char *key, int axes, const int64_t values[OVL_AXES]) {
    if (!axes) {
        ovl_json_text(json, key, NULL);
        return;
    }
    ovl_json_open(json, key, '[');
    for (int a = 0; a < axes; a++)
        ovl_json_number(json, NULL, (double)values[a]);
    ovl_json_close(json, ']');
}

static void put_split(ovl_json *json, const ovl_split *split) {
    const int *layout = split->layout;
    put_axes(json, "size", split->axes, split->cells);
    put_axes(json, "layout", split->axes, (int64_t[]){layout[0], layout[1], layout[2]});
}

static void put_machine(ovl_json *json, const ovl_context_info *c) {
    bool gpu = c->device == OVL_DEVICE_GPU,
         nccl = c->transport == OVL_TRANSPORT_NCCL ||
                (c->transport == OVL_TRANSPORT_PEER && c->nodes > 1);
    ovl_json_number(json, "ranks", c->ranks);
    ovl_json_number(json, "nodes", c->nodes);
    ovl_json_number(json, "gpus", c->gpus);
    ovl_json_number(json, "threads", c->threads);
    ovl_json_truth(json, "shared_gpus", c->shared_gpus);
    ovl_json_truth(json, "shared_cores", c->shared_cores);
    ovl_json_text(json, "device", ovl_device_name(c->device));
    ovl_json_text(json, "model", c->model);
    ovl_json_text(json, "transport", ovl_transport_name(c->transport));
    ovl_json_truth(json, "gpu_aware", c->gpu_aware);
    ovl_json_truth(json, "loopback", c->loopback);
    ovl_json_truth(json, "check", c->check);
    ovl_json_open(json, "software", '{');
    ovl_json_text(json, "driver", gpu ? ovl_cuda_version(OVL_CUDA_DRIVER) : NULL);
    ovl_json_text(json, "built_cuda", gpu ? ovl_cuda_version(OVL_CUDA_HEADERS) : NULL);
    ovl_json_text(json, "nccl", nccl ? ovl_nccl_version(false) : NULL);
    ovl_json_text(json, "mpi", ovl_mpi_version());
    ovl_json_close(json, '}');
}

static void put_plan(ovl_json *json, const ovl_report *r) {
    const ovl_box *tile = &r->tile;
    put_split(json, &r->split);
    put_axes(
        json, "tile", r->split.axes,
        (int64_t[]){ovl_box_length(tile, 0), ovl_box_length(tile, 1), ovl_box_length(tile, 2)});
    ovl_json_text(json, "schedule", r->schedule ? ovl_schedule_name(r->schedule) : NULL);
    put_count(json, "fuse", r->fuse);
    put_count(json, "interval", r->interval);
    ovl_json_truth(json, "graph", r->graph);
}

/* The library cannot know what a step is to a program that makes its own exchanges. */
static void put_work(ovl_json *json, const ovl_work *work, const ovl_timers_report *timers) {
    bool runs = work->steps > 0 && !work->own_exchanges;
    put_count(json, "steps", runs ? work->steps : 0);
    put_count(json, "seconds", runs ? work->seconds : timers ? timers->span.max : 0);
    put_count(json, "gcells_per_s", runs ? work->updates / work->seconds / 1e9 : 0);
}

static void put_simulation(ovl_json *json, const ovl_simulation *s, const ovl_split *job) {
    if (!s->ranks && s->delay == 0 && s->bandwidth == 0) {
        ovl_json_text(json, "simulated", NULL);
        return;
    }
    ovl_json_open(json, "simulated", '{');
    put_count(json, "ranks", s->ranks);
    put_split(json, job);
    ovl_json_number(json, "delay", s->delay);
    put_count(json, "bandwidth", s->bandwidth);
    ovl_json_close(json, '}');
}

static void put_timers(ovl_json *json, const ovl_timers_report *t) {
    if (!t) {
        ovl_json_text(json, "timers", NULL);
        return;
    }
    const struct {
        const char *key;
        ovl_spread spread;
    } all[] = {{"span", t->span},         {"pack", t->pack},     {"transfer", t->transfer},
               {"unpack", t->unpack},     {"edges", t->edges},   {"interior", t->interior},
               {"wait", t->wait},         {"reduce", t->reduce}, {"exchanges", t->exchanges},
               {"messages", t->messages}, {"bytes", t->bytes}};
    ovl_json_open(json, "timers", '{');
    for (int i = 0; i < OVL_COUNT(all); i++) {
        ovl_json_open(json, all[i].key, '{');
        ovl_json_number(json, "min", all[i].spread.min);
        ovl_json_number(json, "mean", all[i].spread.mean);
        ovl_json_number(json, "max", all[i].spread.max);
        ovl_json_close(json, '}');
    }
    ovl_json_number(json, "hidden", t->hidden);
    ovl_json_close(json, '}');
}

ovl_status ovl_report_compose(ovl_context *context, ovl_blob *text) {
    ovl_report *r = &context->report;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    ovl_timers_report read = OVL_INIT(ovl_timers_report);
    OVL_TRY(ovl_context_describe(context, &info));
    const ovl_timers_report *timers =
        info.timers && !ovl_timers_read(context, &read) ? &read : NULL;
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_group_reduce(&context->world, &r->work.seconds, 1, MPI_DOUBLE, MPI_MAX));
    char checksum[17];
    snprintf(checksum, sizeof checksum, "%016" PRIx64, r->checksum);

    ovl_json json = {0};
    ovl_json_open(&json, NULL, '{');
    ovl_json_number(&json, "report_format", FORMAT);
    ovl_json_text(&json, "version", ovl_version());
    put_machine(&json, &info);
    put_plan(&json, r);
    put_work(&json, &r->work, timers);
    ovl_json_text(&json, "checksum", r->checked && !info.simulate ? checksum : NULL);
    put_simulation(&json, &context->simulation, &r->job);
    put_timers(&json, timers);
    ovl_json_close(&json, '}');
    *text = json.text;
    return json.status ? json.status : ovl_blob_append(text, "\n");
}
