/* The timers. Phases get their lengths from delays, which give lower bounds. */
#include "field/context.h"
#include "workload.h"

#include <stdlib.h>

#define DELAY 0.004
#define TIMED(...) OVL_CONTEXT(.timers = OVL_SWITCH_ON, __VA_ARGS__)
#define TORUS OVL_GRID(.periodic = {true, true}, .cells = {64, 48L * world.ranks}, .layout = {1})

TEST(the_wait_is_the_part_of_an_exchange_that_no_kernel_covers) {
    const struct {
        ovl_stamp stamp;
        int at;
    } story[] = {{{OVL_PHASE_PACK, 1}, 100},
                 {{OVL_PHASE_PACK, -1}, 103},
                 {{OVL_PHASE_TRANSFER, 1, 2, 64}, 104},
                 {{OVL_PHASE_TRANSFER, 1, 1, 8}, 105},
                 {{OVL_PHASE_INTERIOR, 1}, 106},
                 {{OVL_PHASE_TRANSFER, -1}, 110},
                 {{OVL_PHASE_INTERIOR, -1}, 126},
                 {{OVL_PHASE_TRANSFER, -1}, 133},
                 {{OVL_PHASE_UNPACK, 1}, 133},
                 {{OVL_PHASE_EDGES, 1}, 134},
                 {{OVL_PHASE_UNPACK, -1}, 138},
                 {{OVL_PHASE_EDGES, -1}, 140},
                 {{OVL_PHASE_REDUCE, 1}, 150},
                 {{OVL_PHASE_REDUCE, -1}, 159}};
    ovl_clock clock = {0};
    for (int i = 0; i < COUNT(story); i++)
        ovl_clock_stamp(&clock, &story[i].stamp, story[i].at);
    ovl_clock_sums wanted = {100, 159, {3, 29, 5, 6, 20, 3 + 2 + 7 + 1, 9}, 2, 3, 72};
    ck_assert_mem_eq(&clock.sums, &wanted, sizeof wanted);
}

TEST(timers_are_off_unless_asked_for) {
    ovl_timers_report report = OVL_INIT(ovl_timers_report);
    ovl_context *made;
    ck_assert(!world.timers);
    REFUSED(ovl_timers_read(context, &report), OVL_ERR_ARGUMENT, "OVERLAP_TIMERS=1");
    OK(ovl_timers_reset(context));
    setenv("OVERLAP_TIMERS", world.rank ? "1" : "yes", 1);
    REFUSED(ovl_context_create(OVL_CONTEXT(), &made), OVL_ERR_ARGUMENT, "OVERLAP_TIMERS is 'yes'");
    setenv("OVERLAP_TIMERS", world.rank ? "0" : "1", 1);
    if (world.ranks > 1)
        REFUSED(ovl_context_create(OVL_CONTEXT(), &made), OVL_ERR_ARGUMENT, "on the timers");
    setenv("OVERLAP_TIMERS", "1", 1);
    OK(ovl_context_create(OVL_CONTEXT(), &made));
    unsetenv("OVERLAP_TIMERS");
    GIVES(ovl_timers_read(made, world.rank ? &report : NULL), OVL_ERR_ARGUMENT);
    OK(ovl_timers_read(made, &report));
    ck_assert(report.span.max == 0 && report.exchanges.max == 0 && isnan(report.hidden));
    ovl_context_destroy(made);
}

static void expect_counts(const workload *w, const ovl_timers_report *t, int exchanges) {
    double counts[] = {-(double)w->sends.bytes, (double)w->sends.bytes, w->sends.messages};
    MPI_Allreduce(MPI_IN_PLACE, counts, COUNT(counts), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    ck_assert(t->exchanges.min == exchanges && t->exchanges.max == exchanges);
    ck_assert(t->bytes.min == -counts[0] * exchanges && t->bytes.max == counts[1] * exchanges);
    ck_assert(t->messages.max == counts[2] * exchanges);
}

/* Between walls, the first and the last rank send half as much as any other. */
TEST(plain_exchanges_are_counted_and_wholly_exposed) {
    workload w = open_workload(TIMED(.delay = DELAY),
                               OVL_GRID(.periodic = {true, world.ranks == 1},
                                        .cells = {64, 8L * world.ranks}, .layout = {1}));
    ck_assert(read_timers(&w).span.max == 0);
    for (int i = 0; i < 3; i++)
        OK(ovl_halo_exchange(w.halo, NULL));
    ovl_timers_report t = read_timers(&w);
    expect_counts(&w, &t, 3);
    if (world.ranks == 3)
        ck_assert(t.bytes.max == 2 * t.bytes.min && t.bytes.mean == 4 * t.bytes.min / 3);
    AT_LEAST(t.transfer.min, 3 * DELAY);
    ck_assert((t.pack.min > 0) == (world.transport != OVL_TRANSPORT_PEER) &&
              t.span.min >= t.transfer.min && t.hidden == 0);
    ck_assert_double_eq_tol(t.wait.mean, t.pack.mean + t.transfer.mean + t.unpack.mean, 1e-12);
    ck_assert(t.interior.max == 0 && t.edges.max == 0 && t.reduce.max == 0);

    OK(ovl_timers_reset(w.context));
    reduce_one((ovl_quantity){OVL_SUM, {w.field}});
    t = read_timers(&w);
    ck_assert(t.reduce.min > 0 && t.span.mean == t.reduce.mean && t.wait.max == 0);
    expect_counts(&w, &t, 0);
    close_workload(&w);
}

/* Only the interior is neither one row nor one column. */
static int launch_slowly(const ovl_box *box, void *stream, void *user) {
    ovl_device *device = &((ovl_context *)user)->device;
    bool interior = box->hi[0] - box->lo[0] > 1 && box->hi[1] - box->lo[1] > 1;
    return device->ops->pause(device, ovl_nanoseconds(interior ? 3 * DELAY : DELAY), 0, stream);
}

TEST(a_kernel_of_the_users_is_timed_in_each_schedule) {
    workload w = open_workload(TIMED(.delay = DELAY), TORUS);
    for (ovl_schedule way = OVL_SCHEDULE_EDGES_FIRST; way <= OVL_SCHEDULE_SERIAL; way++) {
        OK(ovl_timers_reset(w.context));
        ovl_role role = way == OVL_SCHEDULE_EDGES_FIRST ? OVL_OUTPUTS : OVL_INPUTS;
        OK(ovl_halo_overlap(
            w.halo,
            OVL_KERNEL(.launch = launch_slowly, .user = w.context, .role = role, .schedule = way),
            NULL));
        ovl_timers_report t = read_timers(&w);
        expect_counts(&w, &t, 1);
        AT_LEAST(t.interior.min, 3 * DELAY);
        AT_LEAST(t.transfer.min, DELAY);
        if (way == OVL_SCHEDULE_SERIAL) {
            ck_assert(t.hidden == 0 && t.edges.max == 0);
            continue;
        }
        AT_LEAST(t.edges.min, 4 * DELAY);
        ck_assert(world.gpus ? t.hidden >= 0 && t.hidden <= 1 : isnan(t.hidden));
        ck_assert(world.gpus || t.wait.mean < t.pack.mean + t.transfer.mean + t.unpack.mean);
    }
    close_workload(&w);
}

TEST(all_between_begin_and_end_is_the_interior) {
    workload w = open_workload(TIMED(), TORUS);
    OK(ovl_halo_begin(w.halo, NULL));
    OK(launch_slowly(&(ovl_box){.hi = {2, 2}}, NULL, w.context));
    OK(ovl_halo_end(w.halo, NULL));
    ovl_timers_report t = read_timers(&w);
    AT_LEAST(t.interior.min, 3 * DELAY);
    expect_counts(&w, &t, 1);
    close_workload(&w);
}

TEST_IF(is_on_stream(), each_replay_of_the_users_graph_counts) {
    workload w = open_workload(TIMED(.delay = DELAY), TORUS);
    ovl_device *device = &w.context->device;
    void *stream = w.context->bulk, *graph;
    OK(device->ops->capture_begin(device, stream));
    OK(ovl_halo_overlap(w.halo, OVL_KERNEL(.launch = launch_slowly, .user = w.context), stream));
    OK(device->ops->capture_end(device, stream, &graph));
    ck_assert(read_timers(&w).span.max == 0);
    for (int i = 0; i < 5; i++)
        OK(device->ops->graph_launch(device, graph, stream));
    ovl_timers_report t = read_timers(&w);
    expect_counts(&w, &t, 5);
    AT_LEAST(t.interior.min, 15 * DELAY);
    device->ops->graph_destroy(device, graph);
    close_workload(&w);
}

/* Over NCCL most of the passes replay from a graph. A run starts with one more exchange, which
 * serves the first pass unless the last one exchanges too. */
static uint64_t run_passes(ovl_switch timers, ovl_schedule way, double tune) {
    enum { PASSES = 40 };
    workload w = open_workload(OVL_CONTEXT(.timers = timers, .delay = DELAY / 40), TORUS);
    ovl_stencil *stencil = plan_rule(&w, way, tune);
    ck_assert(timers == OVL_SWITCH_OFF || read_timers(&w).span.max == 0);
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 2L * PASSES), NULL));
    if (timers == OVL_SWITCH_ON) {
        ovl_timers_report t = read_timers(&w);
        ck_assert(t.exchanges.min >= PASSES && t.exchanges.max <= PASSES + 1);
        AT_LEAST(t.transfer.min, DELAY);
        ck_assert(t.interior.min > 0 && t.reduce.max == 0 && t.hidden >= 0 && t.hidden <= 1);
        ck_assert(way != OVL_SCHEDULE_SERIAL || (t.hidden == 0 && t.edges.max == 0));
        ck_assert(way == OVL_SCHEDULE_SERIAL || tune > 0 || t.edges.min > 0);
    }
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = PASSES, .tolerance = 1e-30), NULL));
    ck_assert(timers == OVL_SWITCH_OFF || read_timers(&w).reduce.min > 0);
    uint64_t checksum;
    OK(ovl_field_checksum(w.field, NULL, &checksum));
    ovl_stencil_destroy(stencil);
    close_workload(&w);
    return checksum;
}

TEST(passes_are_timed_but_not_their_trials_and_no_bit_changes) {
    uint64_t untimed = run_passes(OVL_SWITCH_OFF, OVL_SCHEDULE_AUTO, 0);
    for (ovl_schedule way = OVL_SCHEDULE_EDGES_FIRST; way <= OVL_SCHEDULE_SERIAL; way++)
        ck_assert_uint_eq(run_passes(OVL_SWITCH_ON, way, 0), untimed);
    setenv("OVERLAP_CACHE_DIR", "/dev/null/none", 1); /* or the trials would be cached */
    ck_assert_uint_eq(run_passes(OVL_SWITCH_ON, OVL_SCHEDULE_AUTO, 5), untimed);
}

TEST(a_rank_knows_its_place) {
    cpu_set_t mask;
    char text[64];
    CPU_ZERO(&mask);
    for (int core = 0; core < 16; core++)
        if (0xb0ef >> core & 1)
            CPU_SET(core, &mask);
    ovl_binding_spell(&mask, text, sizeof text);
    ck_assert_str_eq(text, "0-3,5-7,12-13,15");
    ck_assert(world.nodes >= 1 && *world.host && *world.cores);
    ck_assert(world.shared_gpus == (world.gpus && world.gpus < world.ranks));
    ck_assert(world.gpus ? strlen(world.gpu_id) == 40 && *world.gpu_bus : !world.gpu_id);

    ovl_context *crowded;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OK(ovl_context_create(OVL_CONTEXT(.device = OVL_DEVICE_CPU, .transport = OVL_TRANSPORT_MPI,
                                      .threads = world.rank ? 1 : 4096),
                          &crowded));
    OK(ovl_context_describe(crowded, &info));
    ck_assert(info.shared_cores);
    ovl_context_destroy(crowded);
}
