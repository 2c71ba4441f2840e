/* For apps with kernels of their own: runs them in one stream, with the exchanges hidden. */
#ifndef APP_RUNNER_H
#define APP_RUNNER_H

#include "common/run.h"
#include "kernel/device.h"

enum { MOST_PLANS = 4, APP_SCALARS = 40 };

typedef struct {
    app *app;
    app_device device;
    double *scalars; /* APP_SCALARS of them, in the device's memory */
    ovl_box tile;
    ovl_role role;         /* which of a kernel's fields the schedule exchanges */
    ovl_schedule schedule; /* as asked for */
    ovl_halo *halos[MOST_PLANS], *last_overlapped;
    ovl_reduction *reductions[MOST_PLANS];
    bool replays;
    void *graph; /* of runner_repeat */
    int halo_count, reduction_count;
} runner;

/* After app_grid. Loads the kernels. The runner must stay where it is until the app ends. */
void runner_open(runner *r, app *a);

/* Plans that live until the app ends. The halo leaves out the corners. */
ovl_halo *runner_halo(runner *r, ovl_field *field);
ovl_reduction *runner_reduction(runner *r, const ovl_quantity *quantities, int count);

/* Of a field that is planar, or has one component. */
app_array runner_array(runner *r, const ovl_field *field);

/* Applies a kernel to the tile. The arguments are copied. */
void runner_launch(runner *r, int kernel, const void *arguments);

/* The same, with an exchange of the kernel's inputs or outputs, as r->role says. */
void runner_overlap(runner *r, ovl_halo *halo, int kernel, const void *arguments);

/* For one piece of work that is the same at each call. Where it can, it replays a graph of it. */
void runner_repeat(runner *r, void (*queue)(void *user), void *user);

void runner_wait(runner *r);

/* Waits for the stream, and copies the device's scalars. */
void runner_read(runner *r, double scalars[APP_SCALARS]);

/* After app_resume. Takes the steps, as app_run does. */
void runner_run(runner *r, const app_stepper *stepper);

#endif
