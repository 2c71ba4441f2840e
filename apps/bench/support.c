#include "support.h"

#include <stdio.h>

enum { ROUNDS = 15, MOST_CONTENDERS = 8 };

ovl_context *context;
cudaStream_t stream;
static cudaEvent_t start, stop;

static const ovl_context_config loopback = {sizeof loopback, .comm = MPI_COMM_SELF,
                                            .device = OVL_DEVICE_GPU,
                                            .transport = OVL_TRANSPORT_NCCL, .loopback = true};

void renew_context(void) {
    ovl_context_destroy(context);
    MUST(ovl_context_create(&loopback, &context));
}

void bench_open(void) {
    MPI_Init(NULL, NULL);
    renew_context();
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&stop));
    ovl_context_info info = OVL_INIT(ovl_context_info);
    MUST(ovl_context_describe(context, &info));
    printf("%s; medians of %d batches.\n", info.model, ROUNDS);
}

void bench_close(void) {
    ovl_context_destroy(context);
    MPI_Finalize();
}

ovl_grid *open_grid(int64_t nx, int64_t ny, bool wrap_x, bool wrap_y) {
    ovl_grid *grid;
    MUST(
        ovl_grid_create(context, OVL_GRID(.periodic = {wrap_x, wrap_y}, .cells = {nx, ny}), &grid));
    return grid;
}

array open_array(ovl_grid *grid, ovl_type type, int x_ghosts) {
    ovl_grid_info info = OVL_INIT(ovl_grid_info);
    MUST(ovl_grid_describe(grid, &info));
    int64_t nx = info.tile.hi[0] + 2L * x_ghosts, ny = info.tile.hi[1] + 2;
    array a = {.bytes = nx * ny * (type == OVL_F32 ? sizeof(float) : sizeof(double))};
    MUST(cudaMalloc(&a.data, a.bytes));
    MUST(launch_fill(a.data, type, nx, ny, UNIFORM, stream));
    MUST(cudaStreamSynchronize(stream));
    MUST(ovl_field_wrap(grid, OVL_FIELD(.type = type, .ghosts = {{x_ghosts, 1}, {x_ghosts, 1}}),
                        a.data, &a.field));
    return a;
}

void close_array(array *a) {
    ovl_field_destroy(a->field);
    MUST(cudaFree(a->data));
}

static cudaGraphExec_t capture(const contender *c, int calls) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < calls; i++)
        c->queue(c->user);
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiateWithFlags(&runnable, graph, cudaGraphInstantiateFlagUseNodePriority));
    MUST(cudaGraphDestroy(graph));
    return runnable;
}

static double time_batch(const contender *c, cudaGraphExec_t graph, int calls) {
    float milliseconds;
    MUST(cudaEventRecord(start, stream));
    if (graph)
        MUST(cudaGraphLaunch(graph, stream));
    for (int i = 0; i < calls && !graph; i++)
        c->queue(c->user);
    MUST(cudaEventRecord(stop, stream));
    MUST(cudaEventSynchronize(stop));
    MUST(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1e3 * milliseconds / calls;
}

static void race_once(contender *contenders, int count, int calls, bool replayed) {
    cudaGraphExec_t graphs[MOST_CONTENDERS] = {0};
    double times[MOST_CONTENDERS][ROUNDS];
    for (int c = 0; c < count; c++) {
        graphs[c] = replayed ? capture(&contenders[c], calls) : NULL;
        time_batch(&contenders[c], graphs[c], calls);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int c = 0; c < count; c++)
            times[c][round] = time_batch(&contenders[c], graphs[c], calls);
    for (int c = 0; c < count; c++) {
        contenders[c].microseconds[replayed] = median(times[c], ROUNDS);
        contenders[c].spread[replayed] = times[c][3 * ROUNDS / 4] - times[c][ROUNDS / 4];
        if (graphs[c])
            MUST(cudaGraphExecDestroy(graphs[c]));
    }
}

void race(contender *contenders, int count, int calls) {
    MUST(count > MOST_CONTENDERS);
    race_once(contenders, count, calls, false);
    race_once(contenders, count, calls, true);
}

void print_head(const char *title) {
    printf("\n| %s | plain calls, us (quartile range) | ratio | graph, us | ratio |\n"
           "|---|---|---|---|---|\n",
           title);
}

void print_rows(const contender *contenders, int count) {
    for (const contender *c = contenders; c < contenders + count; c++) {
        printf("| %s |", c->name);
        for (int mode = 0; mode < 2; mode++)
            printf(" %.1f (%.1f) | %.3f |", c->microseconds[mode], c->spread[mode],
                   c->microseconds[mode] / contenders->microseconds[mode]);
        printf("\n");
    }
    fflush(stdout);
}
