#include "stage.h"

#include "comm/thread.h"
#include "field/context.h"

#include <stdio.h>

/* Memory that a late peer may still touch is never freed. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
OVL_API int __lsan_is_turned_off(void) {
    return 1;
}

void nap(double seconds) {
    struct timespec end = ovl_time_after(CLOCK_MONOTONIC, seconds);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL))
        continue;
}

void stage_alarm(const char *message, void *user) {
    stage *s = user;
    snprintf(s->alarm, sizeof s->alarm, "%s", message);
    s->alarms++;
}

void stage_open(stage *s, const ovl_context_config *given) {
    *s = (stage){.absent = world.rank == world.ranks - 1};
    ovl_context_config config = *given;
    config.on_timeout = stage_alarm;
    config.user = s;
    OK(ovl_context_create(&config, &s->context));
    OK(ovl_grid_create(s->context,
                       OVL_GRID(.cells = {16, 8L * world.ranks}, .periodic = {false, true},
                                .layout = {1, world.ranks}),
                       &s->grid));
    OK(ovl_field_create(s->grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &s->field));
    OK(ovl_halo_create(OVL_HALO(.fields = &s->field, .count = 1), &s->halo));
    OK(ovl_reduction_create(
        OVL_REDUCTION(.quantities = &(ovl_quantity){OVL_SUM, {s->field}}, .count = 1), &s->sum));
}

void stage_plan_stencil(stage *s) {
    OK(ovl_stencil_create(
        s->grid,
        OVL_STENCIL(.rule = OVL_RULE(u_next = u(0, 1) + u(0, -1);), .reach = OVL_ALL_SIDES(1),
                                                          .fuse = 1, .interval = 1),
                                     &s->stencil));
    OK(ovl_stencil_evolve(s->stencil, "u", s->field));
    OK(ovl_stencil_plan(s->stencil));
}

/* Between the GPUs of one node, NCCL's end may wait for a peer that has aborted it. */
void stage_close(stage *s) {
    if (s->context && world.gpus > 1)
        s->context->watch.timeout = fmin(s->context->watch.timeout, 5);
    ovl_stencil_destroy(s->stencil);
    ovl_reduction_destroy(s->sum);
    ovl_halo_destroy(s->halo);
    ovl_field_destroy(s->field);
    ovl_grid_destroy(s->grid);
    ovl_context_destroy(s->context);
}

double stage_tighten(stage *s) {
    return s->context->watch.timeout = world.device == OVL_DEVICE_GPU ? 1 : 0.3;
}

void stage_meet(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done; nap(0.001))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

void stage_expect_alarm(const stage *s, const char *words) {
    char start[32];
    snprintf(start, sizeof start, "rank %d waited ", world.rank);
    ck_assert_int_eq(s->alarms, 1);
    ck_assert_msg(strstr(s->alarm, start) == s->alarm && strstr(s->alarm, words), "%s", s->alarm);
    note("%s\n", s->alarm);
}
