/* What the library owes to a network. Over NCCL the graphs are real; on the CPU, a mock table says
 * that the stream is being captured. */
#include "../support/harness.h"
#include "field/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COLUMNS = 256, ROWS = 8, MOST_NAMED = 256 };

static const ovl_transport_ops *real_transport;
static const ovl_device_ops *real_device;
static ovl_transport_ops transport_spy;
static ovl_device_ops device_spy;
static bool capturing;
static const void *named[MOST_NAMED]; /* by captured calls, and so perhaps registered */
static int named_count, probes_that_found;

static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    for (int i = 0; capturing && i < exchange->count && named_count < MOST_NAMED; i++)
        named[named_count++] = exchange->messages[i].data;
    return real_transport->start(transport, exchange, stream);
}

static void release(ovl_device *device, ovl_memory *memory) {
    for (int i = 0; i < named_count; i++)
        ck_assert_msg(!ovl_memory_holds(memory, named[i]),
                      "memory that may be registered was freed");
    real_device->release(device, memory);
}

static ovl_status is_captured(ovl_device *device, void *stream, bool *captured) {
    *captured = capturing;
    return OVL_OK;
}

static void spy_on(ovl_context *watched) {
    transport_spy = *(real_transport = watched->transport.ops);
    device_spy = *(real_device = watched->device.ops);
    transport_spy.start = start;
    device_spy.release = release;
    if (real_device->is_host) {
        transport_spy.on_stream = watched->transport.registers = true;
        device_spy.stream_captured = is_captured;
        watched->transport.place = OVL_ON_DEVICE;
    }
    watched->transport.ops = &transport_spy;
    watched->device.ops = &device_spy;
    watched->transport.networked = true;
}

static void exchange_in_a_graph(ovl_context *within, ovl_halo *halo) {
    ovl_device *device = &within->device;
    void *graph = NULL;
    OK(real_device->is_host ? OVL_OK : real_device->capture_begin(device, within->bulk));
    capturing = true;
    OK(ovl_halo_exchange(halo, within->bulk));
    capturing = false;
    if (real_device->is_host)
        return;
    OK(real_device->capture_end(device, within->bulk, &graph));
    OK(real_device->graph_launch(device, graph, within->bulk));
    OK(ovl_context_wait(within, within->bulk));
    real_device->graph_destroy(device, graph);
}

static double numbered(const int64_t cell[OVL_AXES], int component, void *round) {
    return (double)(cell[0] + 1000 * cell[1] + 100000L * *(int *)round);
}

static void expect_ghosts(ovl_field *field, int round) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OK(ovl_field_describe(field, &info));
    static double values[ROWS + 2][COLUMNS];
    OK(ovl_field_read(field, &info.stored, values));
    for (int64_t row = 0, rows = info.cells.hi[1]; row < ROWS + 2; row++)
        ck_assert(values[row][7] ==
                  numbered((int64_t[]){7, (info.stored.lo[1] + row + rows) % rows, 0}, 0, &round));
}

/* One field's rows go as they lie, and those of two are packed. */
TEST(memory_that_a_graph_has_named_outlives_its_plan_and_its_field) {
    ovl_context *within;
    ovl_grid *grid;
    OK(ovl_context_create(OVL_CONTEXT(), &within));
    spy_on(within);
    OK(ovl_grid_create(within,
                       OVL_GRID(.periodic = {false, true}, .layout = {1},
                                .cells = {COLUMNS, (int64_t)ROWS * world.ranks}),
                       &grid));
    const void *first_buffer = NULL;
    for (int round = 0; round < 6; round++) {
        ovl_field *fields[2];
        ovl_halo *halo;
        ovl_halo_info info = OVL_INIT(ovl_halo_info);
        for (int f = 0; f < 2; f++) {
            OK(ovl_field_create(grid, OVL_FIELD(.ghosts = {{0, 1}, {0, 1}}), &fields[f]));
            OK(ovl_field_fill(fields[f], numbered, &round));
        }
        OK(ovl_halo_create(OVL_HALO(.fields = fields, .count = 1 + round % 2), &halo));
        OK(ovl_halo_describe(halo, &info));
        ck_assert(info.direct == (round % 2 == 0));
        int before = named_count;
        exchange_in_a_graph(within, halo);
        expect_ghosts(fields[0], round);
        first_buffer = round ? first_buffer : named[before];
        ck_assert(named_count > before && (round % 2 || named[before] == first_buffer));
        OK(ovl_field_fill(fields[0], numbered, &(int){-round}));
        OK(ovl_halo_exchange(halo, NULL));
        expect_ghosts(fields[0], -round);
        ovl_halo_destroy(halo);
        ovl_field_destroy(fields[0]);
        ovl_field_destroy(fields[1]);
    }
    ovl_grid_destroy(grid);
    within->transport.ops = real_transport;
    within->device.ops = real_device;
    ovl_context_destroy(within);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status);
int __wrap_MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    int result = __real_MPI_Iprobe(source, tag, comm, found, status);
    probes_that_found += *found;
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(a_message_that_came_early_does_not_stop_the_progress) {
    MPI_Comm comm = context->world.comm;
    MPI_Request request;
    int sent = 1, received;
    MPI_Isend(&sent, 1, MPI_INT, !world.rank, 1, comm, &request);
    MPI_Probe(!world.rank, 1, comm, MPI_STATUS_IGNORE);
    probes_that_found = 0;
    OK(ovl_group_progress(&context->world));
    ck_assert_int_eq(probes_that_found, 0);
    MPI_Recv(&received, 1, MPI_INT, !world.rank, 1, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void note_timeout(const char *message, void *timed_out) {
    *(bool *)timed_out = true;
}

TEST(a_rank_may_close_long_after_the_others) {
    char path[64];
    snprintf(path, sizeof path, "tests/late-%d.json", getpid());
    setenv("OVERLAP_REPORT", path, 1);
    ovl_context *made;
    bool timed_out = false;
    int seconds = world.gpus ? 10 : 1; /* NCCL takes some to start */
    OK(ovl_context_create(
        OVL_CONTEXT(.timeout = seconds, .on_timeout = note_timeout, .user = &timed_out), &made));
    unsetenv("OVERLAP_REPORT");
    sleep(world.rank ? seconds + 2 : 0);
    ovl_context_destroy(made);
    ck_assert(!timed_out);
    struct stat report;
    ck_assert(world.rank || (stat(path, &report) == 0 && report.st_size > 0 && remove(path) == 0));
}
