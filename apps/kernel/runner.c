#include "kernel/runner.h"

#include "common/values.h"

#include <assert.h>
#include <stdlib.h>

static void close_runner(void *closing) {
    runner *r = closing;
    if (r->graph)
        r->device.ops->close_graph(r->graph);
    for (int i = 0; i < MOST_PLANS; i++) {
        ovl_halo_destroy(r->halos[i]);
        ovl_reduction_destroy(r->reductions[i]);
    }
    r->device.ops->release(r->scalars);
    r->device.ops->close_stream(r->device.stream);
}

/* The schedule decides what is exchanged, so its variable cannot be left to the library. */
static ovl_status choose_schedule(runner *r) {
    int schedule = r->app->options.schedule;
    const char *variable = getenv("OVERLAP_SCHEDULE");
    if (!schedule && variable && *variable && !parse_choice(variable, ovl_schedule_name, &schedule))
        return REFUSE("OVERLAP_SCHEDULE is '%s'; use a value of --schedule", variable);
    r->schedule = schedule;
    r->role = schedule == OVL_SCHEDULE_EDGES_FIRST ? OVL_OUTPUTS : OVL_INPUTS;
    return OVL_OK;
}

static ovl_status open_device(runner *r) {
    static const double zeros[APP_SCALARS];
    app_device *device = &r->device;
    TRY(device->ops->open_stream(false, &device->stream));
    TRY(device->ops->allocate(sizeof zeros, (void **)&r->scalars));
    return device->ops->copy(device, r->scalars, zeros, sizeof zeros, device->stream);
}

/* A graph cannot hold the messages of MPI. */
static bool can_replay(const runner *r) {
    const ovl_context_info *info = &r->app->outcome.context;
    const char *variable = getenv("OVERLAP_GRAPH");
    bool alone = info->ranks == 1 && !info->loopback && info->simulate <= 1;
    return r->device.ops->begin_capture && !info->check && !(variable && *variable == '0') &&
           (alone || info->transport != OVL_TRANSPORT_MPI);
}

void runner_open(runner *r, app *a) {
    *r = (runner){.app = a,
                  .device = app_device_of(&a->outcome.context, a->options.type),
                  .tile = a->outcome.grid.tile};
    r->replays = can_replay(r);
    a->close = close_runner;
    a->closing = r;
    app_require(a, ovl_context_agree(a->context, choose_schedule(r)));
    app_require(a, ovl_context_agree(a->context, open_device(r)));
}

ovl_halo *runner_halo(runner *r, ovl_field *field) {
    assert(r->halo_count < MOST_PLANS);
    ovl_halo **halo = &r->halos[r->halo_count++];
    ovl_field_info info = OVL_INIT(ovl_field_info);
    app_require(r->app, ovl_field_describe(field, &info));
    ovl_halo_entry entry = {field};
    for (int a = 0; a < info.axes; a++) {
        entry.depth.lo[a] = (int)(info.tile.lo[a] - info.stored.lo[a]);
        entry.depth.hi[a] = (int)(info.stored.hi[a] - info.tile.hi[a]);
    }
    app_require(r->app, ovl_halo_create(OVL_HALO(.entries = &entry, .count = 1), halo));
    return *halo;
}

ovl_reduction *runner_reduction(runner *r, const ovl_quantity *quantities, int count) {
    assert(r->reduction_count < MOST_PLANS);
    ovl_reduction **reduction = &r->reductions[r->reduction_count++];
    app_require(r->app, ovl_reduction_create(
                            OVL_REDUCTION(.quantities = quantities, .count = count), reduction));
    return *reduction;
}

app_array runner_array(runner *r, const ovl_field *field) {
    ovl_field_info info = app_describe(r->app, field);
    assert(info.stride[0] == info.element_bytes);
    return app_array_of(&info);
}

void runner_launch(runner *r, int kernel, const void *arguments) {
    app_check(r->app,
              r->device.ops->launch(&r->device, kernel, arguments, &r->tile, r->device.stream));
}

typedef struct {
    runner *runner;
    int kernel;
    const void *arguments;
} call;

static int launch_box(const ovl_box *box, void *stream, void *user) {
    const call *c = user;
    runner *r = c->runner;
    return r->device.ops->launch(&r->device, c->kernel, c->arguments, box, stream);
}

void runner_overlap(runner *r, ovl_halo *halo, int kernel, const void *arguments) {
    call c = {r, kernel, arguments};
    app_check(r->app, ovl_halo_overlap(halo,
                                       OVL_KERNEL(.launch = launch_box, .user = &c, .role = r->role,
                                                  .schedule = r->schedule),
                                       r->device.stream));
    r->last_overlapped = halo;
}

void runner_repeat(runner *r, void (*queue)(void *user), void *user) {
    const app_device *device = &r->device;
    if (!r->replays) {
        queue(user);
        return;
    }
    if (!r->graph) {
        app_check(r->app, device->ops->begin_capture(device->stream));
        queue(user);
        app_check(r->app, device->ops->end_capture(device->stream, &r->graph));
    }
    app_check(r->app, device->ops->replay(r->graph, device->stream));
}

void runner_wait(runner *r) {
    app_check(r->app, ovl_context_wait(r->app->context, r->device.stream));
}

void runner_read(runner *r, double scalars[APP_SCALARS]) {
    runner_wait(r);
    const app_device *device = &r->device;
    app_check(r->app, device->ops->copy(device, scalars, r->scalars, APP_SCALARS * sizeof *scalars,
                                        device->stream));
    app_check(r->app, device->ops->finish(device->stream));
}

void runner_run(runner *r, const app_stepper *stepper) {
    app_outcome *outcome = &r->app->outcome;
    outcome->plan.fuse = outcome->plan.interval = 1;
    runner_wait(r);
    app_run(r->app, stepper);
    ovl_halo_info halo = {.size = sizeof halo, .schedule = r->schedule};
    if (r->last_overlapped)
        app_check(r->app, ovl_halo_describe(r->last_overlapped, &halo));
    outcome->plan.schedule = halo.schedule;
    outcome->plan.graph = r->graph != NULL;
}
