#include "diffusion.h"

enum { REPLAYS = 3 };

#define CAPTURE_REFUSED(call)                                                                      \
    do {                                                                                           \
        ovl_status got = (call);                                                                   \
        ck_assert_msg((got == OVL_ERR_ARGUMENT || got == OVL_ERR_UNAVAILABLE) &&                   \
                          strstr(ovl_error_message(), "capture"),                                  \
                      "%s gave status %d and '%.500s'", #call, got, ovl_error_message());          \
    } while (0)

static void capture_and_replay(diffusion *d) {
    cudaStream_t stream = d->sim.stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    diffusion_queue(d);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, cudaGraphInstantiateFlagUseNodePriority));

    rebind(&d->sim, HEAT, NEW_HEAT); /* the graph keeps the arrays that it saw */
    for (int i = 0; i < REPLAYS; i++)
        CUDA(cudaGraphLaunch(runnable, stream));
    rebind(&d->sim, HEAT, HEAT);

    OK(ovl_context_wait(context, stream));
    CUDA(cudaGraphExecDestroy(runnable));
    CUDA(cudaGraphDestroy(graph));
}

/* The capture is a plan's first use, or comes between plain calls. */
TEST_IF(is_on_stream(), over_nccl_a_graph_replays_exchanges_and_sums_and_can_be_destroyed) {
    for (int round = 0; round < (world.ranks > 1 ? 4 : 20); round++) {
        bool mixed = round / 2 % 2;
        diffusion d;
        open_geometry(&d.sim, context, round % 2 ? SLABS : TORUS);
        diffusion_plan(&d);
        if (mixed)
            diffusion_queue(&d);
        capture_and_replay(&d);
        if (mixed)
            diffusion_queue(&d);
        diffusion_check_and_close(&d, mixed ? REPLAYS + 2 : REPLAYS);
    }
}

TEST_IF(is_on_stream(), a_graph_replays_with_the_latest_numbers_of_a_wall) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.layout = {1}, .cells = {4, 4L * world.ranks}));
    ovl_field *u = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    OK(ovl_field_set_walls(u, OVL_X_LO, OVL_WALL_LINEAR, NULL));
    ovl_halo *halo = new_halo(OVL_HALO(.fields = &u, .count = 1));
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    OK(ovl_halo_exchange(halo, stream));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));

    OK(ovl_field_set_walls(u, OVL_X_LO, OVL_WALL_LINEAR, (double[]){-1, 7}));
    CUDA(cudaGraphLaunch(runnable, stream));
    OK(ovl_context_wait(context, stream));
    int64_t y = field_info(u).tile.lo[1];
    double ghost = 0;
    OK(ovl_field_read(u, &(ovl_box){{-1, y}, {0, y + 1, 1}}, &ghost));
    ck_assert(ghost == 7);

    CUDA(cudaGraphExecDestroy(runnable));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(stream));
    ovl_halo_destroy(halo);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
}

TEST_IF(world.transport == OVL_TRANSPORT_MPI, over_mpi_a_capture_is_refused_and_all_stays_usable) {
    diffusion d;
    open_geometry(&d.sim, context, TORUS);
    diffusion_plan(&d);
    cudaStream_t stream = d.sim.stream;
    d.sim.job.kernel = UPDATE(diffuse);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    CAPTURE_REFUSED(ovl_halo_begin(d.halo, stream));
    CAPTURE_REFUSED(ovl_halo_exchange(d.halo, stream));
    for (ovl_role role = OVL_INPUTS; role <= OVL_OUTPUTS; role++)
        CAPTURE_REFUSED(ovl_halo_overlap(
            d.halo, OVL_KERNEL(.launch = d.sim.launch, .user = &d.sim.job, .role = role), stream));
    if (world.ranks > 1)
        CAPTURE_REFUSED(ovl_reduction_queue(d.total, d.sum, stream));

    cudaGraph_t graph;
    size_t nodes;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphGetNodes(graph, NULL, &nodes));
    ck_assert_uint_eq(nodes, 0);
    CUDA(cudaGraphDestroy(graph));
    diffusion_queue(&d);
    diffusion_check_and_close(&d, 1);
}
