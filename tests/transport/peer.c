/* What is particular to the peer transport. It runs on a GPU, and on the host with shared_host.c.
 */
#include "../comm/stage.h"
#include "field/context.h"

#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 1500, ROWS = 4, TURNS = 200 };

static double numbered(const int64_t cell[OVL_AXES], int component, void *turn) {
    return (double)(cell[0] + 10000 * cell[1] + 1000000L * *(int *)turn);
}

static ovl_grid *new_slabs(bool periodic) {
    ovl_grid *grid;
    OK(ovl_grid_create(context,
                       OVL_GRID(.cells = {COLUMNS, (int64_t)ROWS * world.ranks},
                                .periodic = {false, periodic}, .layout = {1, world.ranks}),
                       &grid));
    return grid;
}

static void expect_row_above(ovl_field *field, int turn) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OK(ovl_field_describe(field, &info));
    int64_t row = info.tile.lo[1] - 1, rows = info.cells.hi[1];
    double values[COLUMNS];
    OK(ovl_field_read(field, &(ovl_box){{0, row}, {COLUMNS, row + 1, 1}}, values));
    for (int x = 0; x < COLUMNS; x++)
        ck_assert(values[x] == numbered((int64_t[]){x, (row + rows) % rows, 0}, 0, &turn));
}

/* The first rank receives nothing, so only the empty flags hold it back. Some waits are long
 * enough for one block to take over the others' work. */
TEST(a_rank_that_only_sends_never_overwrites_what_is_unread) {
    ovl_grid *grid = new_slabs(world.ranks == 1);
    ovl_field *field;
    ovl_halo *halo;
    OK(ovl_field_create(grid, OVL_FIELD(.ghosts = {{0, 1}}), &field));
    OK(ovl_halo_create(OVL_HALO(.fields = &field, .count = 1), &halo));
    for (int turn = 0; turn < TURNS; turn++) {
        OK(ovl_field_fill(field, numbered, &turn));
        if (world.rank && turn % 50 == 0)
            nap(0.1);
        OK(ovl_halo_exchange(halo, NULL));
        if (world.rank || world.ranks == 1)
            expect_row_above(field, turn);
    }
    ovl_halo_destroy(halo);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

static int count_buffers(void) {
    int count = 0;
    for (const ovl_buffer *buffer = context->transport.buffers; buffer; buffer = buffer->next)
        count++;
    return count;
}

TEST(plans_in_flight_keep_apart_and_later_ones_take_over_their_mailboxes) {
    ovl_grid *grid = new_slabs(true);
    int buffers = 0;
    for (int round = 0; round < 4; round++) {
        ovl_field *fields[3];
        ovl_halo *halos[3];
        for (int p = 0; p < 3; p++) {
            OK(ovl_field_create(grid, OVL_FIELD(.ghosts = {{0, 1}, {0, p}}), &fields[p]));
            OK(ovl_halo_create(OVL_HALO(.fields = &fields[p], .count = 1), &halos[p]));
        }
        for (int turn = 0; turn < 3 * (round + 1); turn += 3) {
            for (int p = 0; p < 3; p++)
                OK(ovl_field_fill(fields[p], numbered, &(int){turn + p}));
            for (int p = 0; p < 3; p++)
                OK(ovl_halo_begin(halos[p], NULL));
            for (int p = 2; p >= 0; p--)
                OK(ovl_halo_end(halos[p], NULL));
            for (int p = 0; p < 3; p++)
                expect_row_above(fields[p], turn + p);
        }
        for (int p = 0; p < 3; p++) {
            ovl_halo_destroy(halos[p]);
            ovl_field_destroy(fields[p]);
        }
        buffers = round ? buffers : count_buffers();
        ck_assert_int_eq(count_buffers(), buffers);
    }
    ovl_grid_destroy(grid);
}

TEST_IF(world.ranks > 1 && world.nodes == 1, a_reduction_names_the_rank_that_is_missing) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    if (!s.absent) {
        double sum;
        char words[64];
        snprintf(words, sizeof words, "a reduction over all ranks, with rank %d.", world.ranks - 1);
        stage_tighten(&s);
        REFUSED(ovl_reduction_run(s.sum, &sum, NULL), OVL_ERR_TIMEOUT, words);
    }
    stage_meet();
    stage_close(&s);
}

/* The first rank has two neighbours, of which one comes. */
TEST_IF(world.ranks > 2 && world.nodes == 1, an_exchange_names_only_the_peer_that_is_missing) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    if (!s.absent) {
        char words[64];
        snprintf(words, sizeof words, "exchange 1 of halo 1, with rank %d.", world.ranks - 1);
        bool beside = world.rank == 0 || world.rank == world.ranks - 2;
        if (beside)
            stage_tighten(&s);
        ovl_status status = ovl_halo_exchange(s.halo, NULL);
        REFUSED(status ? status : ovl_context_wait(s.context, NULL),
                beside ? OVL_ERR_TIMEOUT : OVL_OK, beside ? words : "");
    }
    stage_meet();
    stage_close(&s);
}

/* The first rank has three exchanges queued when it gives up. Had it gone on sending, the slow rank
 * would take a later turn's values, and find nothing amiss. */
TEST_IF(world.ranks == 2 && is_on_stream(), a_rank_that_has_given_up_sends_no_more) {
    stage s;
    stage_open(&s, OVL_CONTEXT());
    stage_tighten(&s);
    for (int turn = 0; turn < 3 && !s.absent; turn++)
        OK(ovl_halo_exchange(s.halo, NULL));
    if (!s.absent) {
        REFUSED(ovl_context_wait(s.context, NULL), OVL_ERR_TIMEOUT, "exchange 1 of");
        nap(0.2);
    }
    stage_meet();
    if (s.absent) {
        OK(ovl_halo_exchange(s.halo, NULL));
        OK(ovl_context_wait(s.context, NULL));
        OK(ovl_halo_exchange(s.halo, NULL));
        REFUSED(ovl_context_wait(s.context, NULL), OVL_ERR_TIMEOUT, "exchange 2 of");
    }
    stage_meet();
    stage_close(&s);
}

TEST_IF(world.ranks > 1 && world.device == OVL_DEVICE_CPU, all_ranks_refuse_it_if_one_cannot_map) {
    ovl_context *made;
    if (world.rank == 1)
        setenv("TEST_UNMAPPABLE", "1", 1);
    REFUSED(ovl_context_create(OVL_CONTEXT(), &made), OVL_ERR_UNAVAILABLE,
            "rank 1: the peer transport cannot map the GPU memory of rank 0 (no access)");
    unsetenv("TEST_UNMAPPABLE");
}
