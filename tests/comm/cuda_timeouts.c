/* A program that waits in CUDA's calls rather than the library's, on two ranks over a transport
 * that works on the stream. */
#include "../halo/patterns/gpu.h"
#include "stage.h"

#include "field/context.h"

#include <nccl.h>

static bool is_over_nccl(void) {
    return world.transport == OVL_TRANSPORT_NCCL;
}

static cudaStream_t new_stream(void) {
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* The scout looks on meanwhile, which must not spoil even a global capture. */
static cudaGraphExec_t capture(const stage *s, cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(ovl_halo_exchange(s->halo, stream));
    nap(0.6);
    OK(ovl_halo_begin(s->halo, stream));
    OK(ovl_halo_end(s->halo, stream));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return runnable;
}

static void CUDART_CB hold(void *open) {
    while (!*(atomic_bool *)open)
        nap(0.01);
}

TEST(reading_and_destroying_give_up_on_work_of_the_users_that_never_ends) {
    static atomic_bool open;
    stage s;
    stage_open(&s, OVL_CONTEXT(.transport = OVL_TRANSPORT_MPI));
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OK(ovl_field_describe(s.field, &info));
    double values[16 * 8];
    cudaStream_t stream = new_stream();
    CUDA(cudaLaunchHostFunc(stream, hold, &open));
    stage_tighten(&s);
    REFUSED(ovl_field_read(s.field, &info.tile, values), OVL_ERR_TIMEOUT, "all its work");
    stage_close(&s);
    open = true;
    CUDA(cudaStreamSynchronize(stream));
    stage_meet();
}

/* Each exchange takes 20 ms, and the queue holds more than twice the timeout. */
TEST(a_long_queue_that_moves_is_no_stall) {
    stage s;
    stage_open(&s, OVL_CONTEXT(.delay = 0.02));
    cudaStream_t stream = new_stream();
    cudaGraphExec_t runnable = capture(&s, stream);
    stage_meet();
    stage_tighten(&s);
    for (int i = 0; i < 110; i++)
        OK(ovl_halo_exchange(s.halo, stream));
    CUDA(cudaStreamSynchronize(stream));
    for (int i = 0; i < 55; i++)
        CUDA(cudaGraphLaunch(runnable, stream));
    CUDA(cudaStreamSynchronize(stream));
    nap(1.7);
    ck_assert_msg(!s.alarms, "%s", s.alarm);
    s.context->watch.timeout = world.timeout;
    CUDA(cudaGraphExecDestroy(runnable));
    stage_close(&s);
    ck_assert_int_eq(s.alarms, 0);
}

TEST(the_watchdog_releases_a_stream_that_the_user_waits_for) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    cudaStream_t stream = new_stream();
    OK(ovl_halo_exchange(s.halo, stream));
    CUDA(cudaStreamSynchronize(stream));
    if (!s.absent) {
        stage_tighten(&s);
        OK(ovl_halo_exchange(s.halo, stream));
        OK(ovl_halo_exchange(s.halo, stream));
        CUDA(cudaStreamSynchronize(stream));
        stage_expect_alarm(&s, "exchange 2 of halo 1, with rank 1.");
        REFUSED(ovl_context_wait(s.context, stream), OVL_ERR_TIMEOUT, "exchange 2");
    }
    stage_meet();
    stage_close(&s);
}

TEST(it_releases_a_graph_of_the_users_and_its_later_replays) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    cudaStream_t stream = new_stream();
    cudaGraphExec_t runnable = capture(&s, stream);
    CUDA(cudaGraphLaunch(runnable, stream));
    CUDA(cudaStreamSynchronize(stream));
    stage_tighten(&s);
    for (int replay = 0; replay < 3 && !s.absent; replay++) {
        CUDA(cudaGraphLaunch(runnable, stream));
        CUDA(cudaStreamSynchronize(stream));
        stage_expect_alarm(&s, is_over_nccl()
                                   ? "a graph of yours with an exchange of halo 1, with rank 1."
                                   : "exchange 3 of halo 1, with rank 1.");
    }
    stage_meet();
    CUDA(cudaGraphExecDestroy(runnable));
    stage_close(&s);
}

TEST(it_releases_a_launch_that_blocks_behind_a_full_queue) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    cudaStream_t stream = new_stream();
    if (!s.absent) {
        stage_tighten(&s);
        ovl_status status = OVL_OK;
        while (!status)
            status = ovl_halo_exchange(s.halo, stream);
        REFUSED(status, OVL_ERR_TIMEOUT, "of halo 1, with rank 1.");
        CUDA(cudaStreamSynchronize(stream));
    }
    stage_meet();
    stage_close(&s);
}

TEST_IF(is_over_nccl(), teardown_gives_up_on_a_graph_that_still_exists) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    cudaGraphExec_t runnable = capture(&s, new_stream());
    stage_tighten(&s);
    stage_close(&s);
    stage_expect_alarm(&s, "NCCL to end");
    CUDA(cudaGraphExecDestroy(runnable));
    stage_meet();
}

static stage *starting;
static bool spoiling;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
ovl_status __real_ovl_group_broadcast(const ovl_group *group, void *data, size_t bytes, int root);

/* NCCL's identifier is the last thing that the ranks share before they start it. */
ovl_status __wrap_ovl_group_broadcast(const ovl_group *group, void *data, size_t bytes, int root) {
    OVL_TRY(__real_ovl_group_broadcast(group, data, bytes, root));
    if (spoiling && bytes == sizeof(ncclUniqueId) && group->rank == 1)
        memset(data, 0, bytes);
    if (!starting || bytes != sizeof(ncclUniqueId))
        return OVL_OK;
    starting->context = group->waiter.context;
    stage_tighten(starting);
    if (!starting->absent)
        return OVL_OK;
    stage_meet();
    return OVL_ERR_TRANSPORT;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST_IF(is_over_nccl(), a_failure_to_start_nccl_on_one_rank_is_named_on_all) {
    ovl_context *made;
    spoiling = true;
    REFUSED(ovl_context_create(OVL_CONTEXT(), &made), OVL_ERR_TRANSPORT,
            "on rank 1, ncclCommInitRank failed");
    spoiling = false;
}

TEST_IF(is_over_nccl(), starting_nccl_gives_up) {
    static stage s;
    s.absent = world.rank == 1;
    starting = &s;
    ovl_context *made;
    REFUSED(ovl_context_create(OVL_CONTEXT(), &made), OVL_ERR_TIMEOUT,
            s.absent ? "collective" : "to start NCCL");
    if (!s.absent)
        stage_meet();
}
