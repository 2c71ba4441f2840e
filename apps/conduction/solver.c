#include "conduction/solver.h"

#include <math.h>

/* The device's scalars: p.w, the first r.r, and a ring with that of each iteration in a batch. */
enum { PW, FIRST, RING, CPU_BATCH = 8, GPU_BATCH = 32 };
_Static_assert(RING + GPU_BATCH <= APP_SCALARS, "the sums must fit");

enum { ITERATION_COST = 50 }; /* as in portions_guess */

/* Where r.r is after so many iterations. */
static int slot(const solver *s, int64_t iterations) {
    return iterations ? RING + (int)(iterations % s->batch) : FIRST;
}

static ovl_reduction *plan_dot(runner *r, ovl_field *first, ovl_field *second) {
    return runner_reduction(r, &(ovl_quantity){OVL_DOT, {first, second}}, 1);
}

solver solver_plan(runner *r, const ovl_field *kx, const ovl_field *ky) {
    app *a = r->app;
    const app_options *o = &a->options;
    ovl_field *residual = app_field(a, OVL_FIELD(.type = o->type));
    ovl_field *p = app_field(a, OVL_FIELD(.type = o->type, .ghosts = OVL_ALL_SIDES(1)));
    ovl_field *w = app_field(a, OVL_FIELD(.type = o->type));
    ovl_field *last = app_field(a, OVL_FIELD(.type = o->type));
    int batch = a->outcome.context.device == OVL_DEVICE_GPU ? GPU_BATCH : CPU_BATCH;
    solver s = {r, .batch = batch, .portions = portions_guess(a, 1, 1, batch * ITERATION_COST)};
    s.halo = runner_halo(r, p);
    s.rr = plan_dot(r, residual, residual);
    s.pw = plan_dot(r, p, w);
    /* A factor of 1e-15 takes about one iteration for each cell of the longer side. */
    s.most_iterations = 1000 + 20 * (o->size[0] > o->size[1] ? o->size[0] : o->size[1]);
    s.arguments = (cg_arguments){
        .u = runner_array(r, a->state),
        .r = runner_array(r, residual),
        .p = runner_array(r, p),
        .w = runner_array(r, w),
        .last = runner_array(r, last),
        .kx = runner_array(r, kx),
        .ky = runner_array(r, ky),
        .goal = {o->tolerance * o->tolerance, o->type == OVL_F32 ? 1e-60 : 1e-290},
        .first = r->scalars + FIRST,
        .pw = r->scalars + PW,
    };
    return s;
}

/* One kernel writes p, and the next reads its ghosts. The exchange hides behind either. */
static void write_and_read(solver *s, cg_kernel writer, cg_kernel reader) {
    if (s->runner->role == OVL_OUTPUTS) {
        runner_overlap(s->runner, s->halo, writer, &s->arguments);
        runner_launch(s->runner, reader, &s->arguments);
    } else {
        runner_launch(s->runner, writer, &s->arguments);
        runner_overlap(s->runner, s->halo, reader, &s->arguments);
    }
}

static void queue_sum(solver *s, ovl_reduction *sum, int scalar) {
    const runner *r = s->runner;
    app_check(r->app, ovl_reduction_queue(sum, r->scalars + scalar, r->device.stream));
}

static void queue_iteration(solver *s, int64_t done) {
    const double *scalars = s->runner->scalars;
    s->arguments.before = done ? scalars + slot(s, done - 1) : NULL;
    s->arguments.now = scalars + slot(s, done);
    write_and_read(s, CG_DIRECT, CG_MULTIPLY);
    queue_sum(s, s->pw, PW);
    runner_launch(s->runner, CG_ADVANCE, &s->arguments);
    queue_sum(s, s->rr, slot(s, done + 1));
}

/* All whole batches but a solve's first use the same scalars. */
static void queue_later_batch(void *solving) {
    solver *s = solving;
    for (int i = 0; i < s->batch; i++)
        queue_iteration(s, s->batch + i);
}

/* Returns its iterations. */
static int64_t queue_batch(solver *s, int64_t done) {
    int64_t count = s->most_iterations - done < s->batch ? s->most_iterations - done : s->batch;
    if (done && count == s->batch)
        runner_repeat(s->runner, queue_later_batch, s);
    else
        for (int i = 0; i < count; i++)
            queue_iteration(s, done + i);
    return count;
}

static bool is_stopped(solver *s) {
    app *a = s->runner->app;
    if (s->batches >= portions_next(&s->portions, INT64_MAX)) {
        portions_agree(&s->portions, a, s->batches, MPI_Wtime() - s->since);
        s->batches = 0;
    }
    if (!s->batches++)
        s->since = MPI_Wtime();
    return a->outcome.stop;
}

static solution abandon(solver *s, int64_t iterations) {
    runner_launch(s->runner, CG_UNDO, &s->arguments);
    runner_wait(s->runner);
    return (solution){iterations, .stopped = true};
}

solution solver_step(solver *s) {
    cg_goal goal = s->arguments.goal;
    write_and_read(s, CG_LOAD, CG_RESIDUAL);
    queue_sum(s, s->rr, FIRST);
    for (int64_t queued = 0, seen = 0;;) {
        if (is_stopped(s))
            return abandon(s, queued);
        queued += queue_batch(s, queued);
        double sums[APP_SCALARS];
        runner_read(s->runner, sums);
        for (; seen <= queued; seen++) {
            double first = sums[FIRST], now = sums[slot(s, seen)];
            if (cg_finished(goal, first, now) || seen == s->most_iterations)
                return (solution){seen, now == 0 ? 0 : sqrt(now / first),
                                  isfinite(now) && !(now > goal.share * first)};
        }
    }
}
