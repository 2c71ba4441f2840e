/* Each kind of wait, with a peer that never comes. It needs two ranks or more. */
#include "stage.h"

#include "field/context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_beside_the_absent(void) {
    return world.rank == 0 || world.rank == world.ranks - 2;
}

static double timeout_of(const ovl_context_config *config) {
    ovl_context *made;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OK(ovl_context_create(config, &made));
    OK(ovl_context_describe(made, &info));
    ovl_context_destroy(made);
    return info.timeout;
}

#define ON_CPU(...)                                                                                \
    OVL_CONTEXT(.device = OVL_DEVICE_CPU, .transport = OVL_TRANSPORT_MPI, __VA_ARGS__)

TEST(the_timeout_comes_from_the_config_then_the_variable) {
    ovl_context *made;
    ck_assert(world.timeout == 600);
    setenv("OVERLAP_TIMEOUT", "90.5", 1);
    ck_assert(timeout_of(ON_CPU()) == 90.5);
    ck_assert(timeout_of(ON_CPU(.timeout = 70)) == 70);
    ck_assert(isinf(timeout_of(ON_CPU(.timeout = INFINITY))));
    setenv("OVERLAP_TIMEOUT", "0", 1);
    ck_assert(isinf(timeout_of(ON_CPU())));
    setenv("OVERLAP_TIMEOUT", world.rank ? "soon" : "60", 1);
    REFUSED(ovl_context_create(ON_CPU(), &made), OVL_ERR_ARGUMENT, "OVERLAP_TIMEOUT is 'soon'");
    unsetenv("OVERLAP_TIMEOUT");
    REFUSED(ovl_context_create(ON_CPU(.timeout = -1), &made), OVL_ERR_ARGUMENT, "`timeout`");
    REFUSED(ovl_context_create(ON_CPU(.timeout = NAN), &made), OVL_ERR_ARGUMENT, "`timeout`");
}

static ovl_status exchange(const stage *s) {
    ovl_status status = ovl_halo_exchange(s->halo, NULL);
    return status ? status : ovl_context_wait(s->context, NULL);
}

TEST(a_skipped_exchange_names_the_exchange_and_the_peer) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    for (int step = 1; step < 5; step++)
        OK(exchange(&s));
    if (!s.absent && !is_beside_the_absent()) {
        OK(exchange(&s));
    } else if (!s.absent) {
        double start = MPI_Wtime(), timeout = stage_tighten(&s);
        char words[64];
        snprintf(words, sizeof words, "exchange 5 of halo 1, with rank %d.", world.ranks - 1);
        REFUSED(exchange(&s), OVL_ERR_TIMEOUT, "exchange 5 of halo 1");
        ck_assert_double_ge(MPI_Wtime() - start, timeout);

        double sum;
        uint64_t checksum;
        REFUSED(exchange(&s), OVL_ERR_TIMEOUT, "exchange 5");
        REFUSED(ovl_reduction_run(s.sum, &sum, NULL), OVL_ERR_TIMEOUT, "exchange 5");
        REFUSED(ovl_field_checksum(s.field, NULL, &checksum), OVL_ERR_TIMEOUT, "exchange 5");
        REFUSED(ovl_context_agree(s.context, OVL_OK), OVL_ERR_TIMEOUT, "exchange 5");
        stage_expect_alarm(&s, words);
    }
    stage_meet();
    stage_close(&s);
}

/* The late rank then completes the call, which must not touch what the others have freed. */
TEST(a_collective_call_gives_up_and_a_late_peer_does_no_harm) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    if (!s.absent) {
        stage_tighten(&s);
        REFUSED(ovl_context_agree(s.context, OVL_OK), OVL_ERR_TIMEOUT, "same collective call");
        stage_expect_alarm(&s, "same collective call");
        stage_close(&s);
    }
    stage_meet();
    if (s.absent)
        OK(ovl_context_agree(s.context, OVL_OK));
    stage_meet();
    if (s.absent)
        stage_close(&s);
}

TEST(a_reduction_gives_up) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    if (!s.absent) {
        double sum;
        stage_tighten(&s);
        REFUSED(ovl_reduction_run(s.sum, &sum, NULL), OVL_ERR_TIMEOUT, "waited");
        stage_expect_alarm(&s, is_on_stream() ? "reduction" : "collective");
    }
    stage_meet();
    stage_close(&s);
}

static void stall_in_the_run(int64_t steps, void *user) {
    stage *s = user;
    if (steps < 40 || s->context->watch.timeout < 600)
        return;
    stage_tighten(s);
    if (s->absent)
        stage_meet();
}

/* With NCCL these passes replay from a graph. */
TEST(a_stencil_names_its_step) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    stage_plan_stencil(&s);
    ovl_status status = ovl_stencil_run(
        s.stencil, OVL_RUN(.steps = 1000, .progress = stall_in_the_run, .user = &s), NULL);
    if (s.absent) {
        ck_assert(status == OVL_ERR_TIMEOUT || status == OVL_ERR_TRANSPORT);
    } else {
        ck_assert_int_eq(status, OVL_ERR_TIMEOUT);
        stage_expect_alarm(&s, "a stencil's exchange after step ");
        stage_meet();
    }
    stage_close(&s);
}

static ovl_status fail_to_start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    stage_meet();
    return ovl_error_set(OVL_ERR_TRANSPORT, "this rank has stopped");
}

static struct {
    stage *stage;
    const ovl_transport_ops *real;
} connecting;

static ovl_status start_tightly(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    stage *s = connecting.stage;
    stage_tighten(s);
    return (s->absent ? fail_to_start : connecting.real->start)(transport, exchange, stream);
}

/* No earlier plan has connected these ranks, so NCCL blocks on the host. */
TEST(a_first_connection_gives_up) {
    stage s = {.absent = world.rank == world.ranks - 1};
    OK(ovl_context_create(OVL_CONTEXT(.on_timeout = stage_alarm, .user = &s), &s.context));
    OK(ovl_grid_create(s.context, OVL_GRID(.cells = {8L * world.ranks}, .periodic = {true}),
                       &s.grid));
    OK(ovl_field_create(s.grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &s.field));
    connecting.stage = &s;
    connecting.real = s.context->transport.ops;
    static ovl_transport_ops ops;
    ops = *connecting.real;
    ops.start = start_tightly;
    s.context->transport.ops = &ops;
    ovl_status status = ovl_halo_create(OVL_HALO(.fields = &s.field, .count = 1), &s.halo);
    ck_assert_int_eq(status, OVL_ERR_TIMEOUT);
    if (!s.absent) {
        stage_expect_alarm(&s, is_beside_the_absent() ? "first connection of halo 1" : "");
        stage_meet();
    }
    stage_close(&s);
}

TEST(the_watchdog_calls_the_handler_during_a_call_of_the_users) {
    stage s;
    stage_open(&s, ON_CPU());
    double timeout = stage_tighten(&s);
    OK(ovl_context_watch(s.context, "a short call"));
    OK(ovl_context_watch(s.context, NULL));
    nap(3 * timeout);
    ck_assert_int_eq(s.alarms, 0);
    REFUSED(ovl_context_watch(s.context, NULL), OVL_ERR_ARGUMENT, "no watch to end");
    OK(ovl_context_watch(s.context, "the disk"));
    OK(ovl_context_watch(s.context, "a call within that one"));
    OK(ovl_context_watch(s.context, NULL));
    while (!s.context->watch.expired)
        nap(0.01);
    REFUSED(ovl_context_watch(s.context, NULL), OVL_ERR_TIMEOUT, "for the disk.");
    stage_expect_alarm(&s, "for the disk.");
    stage_close(&s);
}

TEST(the_users_requests_get_the_timeout) {
    stage s;
    stage_open(&s, ON_CPU());
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    stage_tighten(&s);
    REFUSED(ovl_context_wait_mpi(s.context, NULL, 1, "a letter"), OVL_ERR_ARGUMENT, "`requests`");
    REFUSED(ovl_context_wait_mpi(s.context, &request, 1, "a letter"), OVL_ERR_TIMEOUT, "a letter");
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    stage_close(&s);
}

TEST(a_timer_leaves_out_the_time_for_which_the_job_was_suspended) {
    ovl_timer timer = {0};
    ck_assert(ovl_timer_read(&timer) == 0);
    timer.last = 1e-9; /* when the machine started */
    ck_assert(ovl_timer_read(&timer) == 1);
}

TEST(the_checking_mode_names_the_rank_that_does_not_begin) {
    stage s;
    stage_open(&s, ON_CPU(.check = true));
    if (!s.absent) {
        char words[64];
        snprintf(words, sizeof words, "rank %d to begin an exchange", world.ranks - 1);
        stage_tighten(&s);
        REFUSED(ovl_halo_begin(s.halo, NULL), OVL_ERR_TIMEOUT, words);
    }
    stage_meet();
    stage_close(&s);
}

/* The late rank completes the duplication, as MPI could make no other communicator before. */
TEST(creation_gives_up_on_a_rank_that_never_creates) {
    MPI_Comm comm, copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    ovl_context *made;
    bool absent = world.rank == world.ranks - 1;
    if (!absent)
        REFUSED(ovl_context_create(OVL_CONTEXT(.comm = comm, .timeout = 0.1), &made),
                OVL_ERR_TIMEOUT, "to create the context");
    stage_meet();
    MPI_Request request;
    if (absent) {
        MPI_Comm_idup(comm, &copy, &request);
        OK(ovl_context_wait_mpi(context, &request, 1, "the copy"));
    }
    stage_meet();
}
