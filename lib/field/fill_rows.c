/* Fills a field on the rank's threads: in place on the CPU, and on a GPU through two buffers, of
 * which one is copied while the other is filled. */
#include "field/field.h"
#include "field/teardown.h"

#include <fenv.h>

enum {
    RUN_VALUES = OVL_MOST_COMPONENTS, /* the most in one call, so any cell fits */
    WORTH_THREADS_VALUES = 1 << 16,
    BUFFER_BYTES = 16 << 20 /* enough that the threads seldom meet; pinning more takes longer */
};

typedef struct {
    ovl_field *field;
    ovl_row_fn row;
    void *user;
    ovl_view to; /* of the first component */
    int64_t component_stride;
} filling;

static void fill_run(const filling *f, const int64_t first[OVL_AXES], int64_t count) {
    const ovl_type type = f->field->type;
    const int components = f->field->components;
    const int64_t stride = f->to.stride[0], bytes = sizeof(double);
    char *to = f->to.data + ovl_view_offset(&f->to, first);
    int64_t cell[] = {first[0], first[1], first[2]};
    ovl_field_wrap_index(f->field, cell);
    if (type == OVL_F64 && stride == components * bytes &&
        (components == 1 || f->component_stride == bytes)) {
        f->row(cell, count, (double *)to, f->user);
        return;
    }
    double values[RUN_VALUES];
    f->row(cell, count, values, f->user);
    for (int c = 0; c < components; c++, to += f->component_stride)
        for (int64_t i = 0; i < count; i++)
            ovl_field_store(f->field, values[i * components + c], to + i * stride);
}

static void fill_runs(const filling *f, const ovl_box *box) {
    if (!ovl_box_cells(box))
        return;
    const int components = f->field->components;
    const int64_t columns = ovl_box_length(box, 0), rows = ovl_box_length(box, 1);
    const int64_t most = RUN_VALUES / components, across = ovl_divide_up(columns, most);
    const int64_t runs = across * rows * ovl_box_length(box, 2);
    fenv_t callers;
    fegetenv(&callers);
#pragma omp parallel num_threads(                                                                  \
    f->field->grid->context->device.threads) if (ovl_box_cells(box) * components >=                \
                                                 WORTH_THREADS_VALUES)
    {
        fenv_t own;
        fegetenv(&own);
        fesetenv(&callers);
#pragma omp for schedule(dynamic, ovl_divide_up(most, columns)) nowait
        for (int64_t run = 0; run < runs; run++) {
            int64_t row = run / across;
            int64_t first[] = {box->lo[0] + run % across * most, box->lo[1] + row % rows,
                               box->lo[2] + row / rows};
            fill_run(f, first, ovl_min(most, box->hi[0] - first[0]));
        }
        fesetenv(&own);
    }
}

/* No run crosses the end of a periodic row, whose last face is its first. */
static void fill_box(const filling *f, const ovl_box *box) {
    const ovl_split *split = &f->field->grid->split;
    ovl_box within = *box, beyond = *box;
    within.hi[0] = beyond.lo[0] =
        split->periodic[0] ? ovl_min(box->hi[0], split->cells[0]) : box->hi[0];
    fill_runs(f, &within);
    fill_runs(f, &beyond);
}

static ovl_status fill_pieces(filling *f, const ovl_box *box, int64_t most, char *buffers[2]) {
    ovl_context *context = f->field->grid->context;
    f->component_stride = f->field->element_bytes;
    int turn = 0;
    for (ovl_box piece = {0}; ovl_box_next_piece(box, most, &piece); turn = !turn) {
        f->to = ovl_view_dense(&piece, ovl_field_cell_bytes(f->field), buffers[turn]);
        fill_box(f, &piece);
        OVL_TRY(ovl_context_await(context, context->edge)); /* frees the other buffer */
        OVL_TRY(ovl_field_queue_piece(f->field, &piece, buffers[turn], true));
    }
    return ovl_context_await(context, context->edge);
}

static ovl_status fill_staged(filling *f, const ovl_box *box) {
    ovl_device *device = &f->field->grid->context->device;
    int64_t cell_bytes = ovl_field_cell_bytes(f->field);
    int64_t most = ovl_min(BUFFER_BYTES / cell_bytes, ovl_box_cells(box));
    int64_t bytes = ovl_round_up(most * cell_bytes, OVL_CHUNK_BYTES);
    ovl_memory memory;
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_HOST, 2 * bytes, &memory));
    ovl_status status =
        fill_pieces(f, box, most, (char *[]){memory.data, (char *)memory.data + bytes});
    ovl_teardown_guard(f->field->grid->context);
    ovl_memory_release(device, &memory);
    return status;
}

static ovl_status fill_held(ovl_field *field, ovl_row_fn row, void *user) {
    ovl_context *context = field->grid->context;
    OVL_NOT_NULL(row);
    OVL_REQUIRE(field->type != OVL_BYTES, "`field` holds no numbers; use ovl_field_write");
    OVL_TRY(ovl_context_settle(context));
    ovl_box held = ovl_field_held(field, context->world.rank);
    filling f = {field, row, user, ovl_field_view(field), field->storage.component_stride};
    if (!context->device.ops->is_host)
        return fill_staged(&f, &held);
    fill_box(&f, &held);
    field->written = true;
    return OVL_OK;
}

ovl_status ovl_field_fill_rows(ovl_field *field, ovl_row_fn row, void *user) {
    OVL_NOT_NULL(field);
    ovl_context *context = field->grid->context;
    OVL_TRY(ovl_context_idle(context));
    context->busy = true;
    ovl_status status = fill_held(field, row, user);
    context->busy = false;
    return ovl_group_agree(&context->world, status);
}
