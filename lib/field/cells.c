/* A field's cells on their way to and from the host, through the context's staging memory. */
#include "field/field.h"

int64_t ovl_field_piece_cells(const ovl_field *field) {
    return (int64_t)field->grid->context->staging.bytes / ovl_field_cell_bytes(field);
}

ovl_status ovl_field_queue_piece(ovl_field *field, const ovl_box *piece, void *values,
                                 bool writing) {
    field->written |= writing;
    ovl_context *context = field->grid->context;
    ovl_view staged = ovl_view_dense(piece, ovl_field_cell_bytes(field), values);
    for (int p = 0; p < ovl_field_planes(field); p++) {
        ovl_view plane = ovl_field_plane(field, p);
        staged.cell_bytes = plane.cell_bytes;
        staged.offset = p * plane.cell_bytes;
        ovl_copy copy =
            writing ? ovl_copy_box(&plane, &staged, piece) : ovl_copy_box(&staged, &plane, piece);
        OVL_TRY(ovl_context_copy(context, &copy, 1, context->edge));
    }
    return OVL_OK;
}

ovl_status ovl_field_stage(ovl_field *field, const ovl_box *piece, ovl_access access) {
    ovl_context *context = field->grid->context;
    OVL_TRY(ovl_field_queue_piece(field, piece, context->staging.data, access == OVL_WRITING));
    OVL_TRY(ovl_context_await(context, context->edge));
    return access == OVL_READING_WITH_WALLS ? ovl_field_stage_walls(field, piece) : OVL_OK;
}

static ovl_status visit_pieces(ovl_field *field, const ovl_box *box, ovl_access access,
                               ovl_visit_fn visit, void *user) {
    void *values = field->grid->context->staging.data;
    OVL_TRY(ovl_context_settle(field->grid->context));
    for (ovl_box piece = {0}; ovl_box_next_piece(box, ovl_field_piece_cells(field), &piece);) {
        if (access == OVL_WRITING)
            visit(field, &piece, values, user);
        OVL_TRY(ovl_field_stage(field, &piece, access));
        if (access != OVL_WRITING)
            visit(field, &piece, values, user);
    }
    return OVL_OK;
}

ovl_status ovl_field_visit(ovl_field *field, const ovl_box *box, ovl_access access,
                           ovl_visit_fn visit, void *user) {
    ovl_context *context = field->grid->context;
    OVL_TRY(ovl_context_idle(context));
    context->busy = true;
    ovl_status status = visit_pieces(field, box, access, visit, user);
    context->busy = false;
    return status;
}

typedef struct {
    char *next; /* in the caller's array; pieces come in its order */
    bool writing;
} transfer;

static void transfer_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    transfer *t = user;
    size_t bytes = ovl_box_cells(piece) * ovl_field_cell_bytes(field);
    memcpy(t->writing ? values : t->next, t->writing ? t->next : values, bytes);
    t->next += bytes;
}

static ovl_status transfer_box(ovl_field *field, const ovl_box *box, void *values,
                               ovl_access access) {
    OVL_NOT_NULL(field);
    OVL_NOT_NULL(box);
    OVL_NOT_NULL(values);
    ovl_box stored = ovl_field_stored(field);
    OVL_REQUIRE(ovl_box_contains(&stored, box),
                "`box` must lie within the cells that this rank stores, and span 0 to 1 on an axis "
                "that the grid lacks");
    return ovl_field_visit(field, box, access, transfer_piece,
                           &(transfer){values, access == OVL_WRITING});
}

ovl_status ovl_field_write(ovl_field *field, const ovl_box *box, const void *values) {
    return transfer_box(field, box, (void *)values, OVL_WRITING);
}

ovl_status ovl_field_read(ovl_field *field, const ovl_box *box, void *values) {
    return transfer_box(field, box, values, OVL_READING);
}

ovl_status ovl_field_read_with_walls(ovl_field *field, const ovl_box *box, void *values) {
    return transfer_box(field, box, values, OVL_READING_WITH_WALLS);
}

typedef struct {
    ovl_value_fn value;
    void *user;
} source;

static void fill_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    const source *from = user;
    char *element = values;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        for (int64_t x = row.lo[0]; x < row.hi[0]; x++) {
            int64_t cell[] = {x, row.lo[1], row.lo[2]};
            ovl_field_wrap_index(field, cell);
            for (int c = 0; c < field->components; c++, element += field->element_bytes)
                ovl_field_store(field, from->value(cell, c, from->user), element);
        }
    }
}

ovl_status ovl_field_fill_box(ovl_field *field, const ovl_box *box, ovl_value_fn value,
                              void *user) {
    OVL_NOT_NULL(value);
    OVL_REQUIRE(field->type != OVL_BYTES, "`field` holds no numbers; use ovl_field_write");
    return ovl_field_visit(field, box, OVL_WRITING, fill_piece, &(source){value, user});
}

ovl_status ovl_field_fill(ovl_field *field, ovl_value_fn value, void *user) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    ovl_box held = ovl_field_held(field, field->grid->context->world.rank);
    return ovl_group_agree(&field->grid->context->world,
                           ovl_field_fill_box(field, &held, value, user));
}
