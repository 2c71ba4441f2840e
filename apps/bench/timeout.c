/* What the timeout adds to an exchange in a program's own stream, alone and beside some work. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 500, BATCHES = 15, WORK_BYTES = 1 << 28 };

static void queue_step(ovl_halo *halo, const void *work) {
    MUST(ovl_halo_exchange(halo, stream));
    if (work)
        MUST(launch_read(work, WORK_BYTES, stream));
}

/* Null unless the step is to be replayed. */
static cudaGraphExec_t capture_step(ovl_halo *halo, const void *work, bool replayed) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    if (!replayed)
        return NULL;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    queue_step(halo, work);
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&runnable, graph, 0));
    MUST(cudaGraphDestroy(graph));
    return runnable;
}

static double time_step(ovl_halo *halo, const void *work, bool replayed) {
    cudaGraphExec_t graph = capture_step(halo, work, replayed);
    double microseconds[BATCHES];
    for (int b = 0; b < BATCHES; b++) {
        double start = MPI_Wtime();
        for (int i = 0; i < CALLS; i++)
            if (graph)
                MUST(cudaGraphLaunch(graph, stream));
            else
                queue_step(halo, work);
        MUST(cudaStreamSynchronize(stream));
        microseconds[b] = 1e6 * (MPI_Wtime() - start) / CALLS;
    }
    if (graph)
        MUST(cudaGraphExecDestroy(graph));
    return median(microseconds, BATCHES);
}

static void print_row(const char *timeout, const void *work) {
    setenv("OVERLAP_TIMEOUT", timeout, 1);
    renew_context();
    ovl_grid *grid = open_grid(1024, 1024, false, true);
    array u = open_array(grid, OVL_F32, 0);
    ovl_halo *halo;
    MUST(ovl_halo_create(OVL_HALO(.fields = &u.field, .count = 1), &halo));
    printf("| %s |", timeout);
    for (int column = 0; column < 4; column++)
        printf(" %.2f |", time_step(halo, column % 2 ? work : NULL, column / 2));
    printf("\n");
    ovl_halo_destroy(halo);
    close_array(&u);
    ovl_grid_destroy(grid);
}

int main(void) {
    bench_open();
    void *work;
    MUST(cudaMalloc(&work, WORK_BYTES));
    MUST(launch_fill(work, OVL_F32, 8000, 8000, UNIFORM, stream));
    printf("\n| timeout | plain calls, us | with a kernel | a graph for each | with a kernel |\n"
           "|---|---|---|---|---|\n");
    for (int round = 0; round < 4; round++)
        print_row(round % 2 ? "600" : "0", work);
    MUST(cudaFree(work));
    bench_close();
}
