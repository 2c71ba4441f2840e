/* What cannot fit is refused before it is allocated, with the bytes that it needs and has. */
#include "../support/harness.h"
#include "field/context.h"

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512, TILE_BYTES = SIDE * SIDE * 8 };

static const ovl_device_ops *real;
static ovl_device_ops counting;
static size_t free_bytes;
static int64_t held, peak; /* bytes on the device, since the last limit */
static bool measured;

/* The CPU's messages are in host memory, but so is what its compiled rule has got before. */
static int64_t bytes_of(const ovl_memory *memory) {
    return memory->place == OVL_ON_DEVICE || (measured && !world.gpus) ? (int64_t)memory->bytes : 0;
}

static ovl_status tell_free(ovl_device *device, size_t *bytes) {
    measured = true;
    *bytes = free_bytes;
    return OVL_OK;
}

static ovl_status allocate(ovl_device *device, ovl_memory *memory) {
    held += bytes_of(memory);
    peak = ovl_max(peak, held);
    return real->allocate(device, memory);
}

static void release(ovl_device *device, ovl_memory *memory) {
    held -= bytes_of(memory);
    real->release(device, memory);
}

static void limit(size_t bytes) {
    if (!real) {
        counting = *(real = context->device.ops);
        counting.free_bytes = tell_free;
        counting.allocate = allocate;
        counting.release = release;
        context->device.ops = &counting;
    }
    free_bytes = bytes;
    held = peak = 0;
    measured = false;
}

static ovl_grid *make_grid(void) {
    ovl_grid *grid;
    OK(ovl_grid_create(context, OVL_GRID(.layout = {1, 2}, .cells = {SIDE, 2L * SIDE}), &grid));
    return grid;
}

TEST(the_real_device_refuses_more_than_it_has) {
    size_t bytes;
    OK(context->device.ops->free_bytes(&context->device, &bytes));
    ovl_grid *grid = make_grid();
    OK(ovl_grid_check_room(grid, 8));
    REFUSED(ovl_grid_check_room(grid, (int64_t)(bytes / SIDE / SIDE * 4)), OVL_ERR_MEMORY, "free");
    REFUSED(ovl_grid_check_room(grid, INT64_MAX), OVL_ERR_MEMORY, "the job needs");
    REFUSED(ovl_grid_check_room(grid, -world.rank), OVL_ERR_ARGUMENT, "`cell_bytes`");
    ovl_grid_destroy(grid);
}

TEST(ranks_that_share_memory_count_together) {
    ovl_grid *grid = make_grid();
    ovl_field *field;
    ovl_gpu_identity own = context->device.identity;
    context->device.identity = (ovl_gpu_identity){0};
    limit(2L * TILE_BYTES - 1);
    REFUSED(ovl_field_create(grid, OVL_FIELD(), &field), OVL_ERR_MEMORY,
            "the field needs 2097152 bytes (2.1 MB) on a rank, and 4194304 bytes (4.19 MB) on the "
            "2 ranks that share its");
    ck_assert_ptr_nonnull(strstr(ovl_error_message(), "has 4194303 bytes (4.19 MB) free"));
    ck_assert_int_eq(peak, 0);
    context->device.identity.uuid[0] = (char)world.rank;
    OK(ovl_grid_check_room(grid, 8));
    limit(TILE_BYTES - world.rank);
    REFUSED(ovl_grid_check_room(grid, 8), OVL_ERR_MEMORY, "rank 1: the job needs 2097152 bytes");
    ck_assert_ptr_nonnull(strstr(ovl_error_message(), "All 2 ranks together need 4194304 bytes"));
    context->device.identity = own;
    ovl_grid_destroy(grid);
}

/* The plan's own account leaves out only its small tables. The context's test of its link comes
 * before any plan, and gives its buffers back. */
TEST(a_plan_says_what_it_would_take_and_can_be_tried_again) {
    ovl_grid *grid = make_grid();
    ovl_field *u, *k;
    ovl_stencil *stencil;
    limit(SIZE_MAX);
    OK(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &u));
    OK(ovl_field_create(grid, OVL_FIELD(), &k));
    OK(ovl_stencil_create(grid,
                          OVL_STENCIL(.rule = "u_next = k(0, 0) * (u(0, 1) + u(0, -1));",
                                      .reach = OVL_ALL_SIDES(1), .fuse = 2, .interval = 32),
                          &stencil));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_input(stencil, "k", k));
    OK(ovl_stencil_probe(
        stencil, "u", OVL_PROBES(.cells = (int64_t[]){0, 0, 0, SIDE}, .count = 2, .records = 1e5)));
    limit(SIZE_MAX);
    OK(ovl_context_measure_link(context));
    ck_assert_int_eq(held, 0);
    limit(TILE_BYTES);
    REFUSED(ovl_stencil_plan(stencil), OVL_ERR_MEMORY, "the stencil's plan");
    ck_assert_int_eq(peak, 0);
    int64_t said = strtoll(strstr(ovl_error_message(), "needs") + strlen("needs"), NULL, 10);
    limit(SIZE_MAX);
    OK(ovl_stencil_plan(stencil));
    ck_assert_int_le(said, peak);
    ck_assert_int_gt(said, peak - peak / 20);
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_field_destroy(k);
    ovl_grid_destroy(grid);
}
