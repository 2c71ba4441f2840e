/* A field's cells on their way to and from the host, through the context's staging memory. */
#include "domain/field.h"

#include <string.h>

static ovl_status visit_pieces(ovl_field *field, const ovl_box *box, bool writing,
                               ovl_visit_fn visit, void *user) {
    ovl_context *context = field->grid->context;
    ovl_view stored = ovl_field_view(field, field->current);
    int cell_bytes = ovl_type_bytes(field->type);
    void *values = context->staging.data;
    int64_t most = (int64_t)context->staging.bytes / cell_bytes;
    for (ovl_box piece = {0}; ovl_box_next_piece(box, most, &piece);) {
        ovl_view staged = ovl_view_dense(&piece, cell_bytes, values);
        ovl_copy copy = writing ? ovl_copy_box(&stored, &staged, &piece)
                                : ovl_copy_box(&staged, &stored, &piece);
        if (writing)
            visit(field, &piece, values, user);
        OVL_TRY(ovl_context_copy(context, &copy, 1, context->edge));
        OVL_TRY(ovl_context_drain(context, context->edge));
        if (!writing)
            visit(field, &piece, values, user);
    }
    return OVL_OK;
}

ovl_status ovl_field_visit(ovl_field *field, const ovl_box *box, bool writing, ovl_visit_fn visit,
                           void *user) {
    ovl_context *context = field->grid->context;
    OVL_TRY(ovl_context_idle(context));
    context->busy = true;
    ovl_status status = visit_pieces(field, box, writing, visit, user);
    context->busy = false;
    return status;
}

typedef struct {
    char *next; /* in the caller's array; pieces come in its order */
    bool writing;
} transfer;

static void transfer_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    transfer *t = user;
    size_t bytes = ovl_box_cells(piece) * ovl_type_bytes(field->type);
    memcpy(t->writing ? values : t->next, t->writing ? t->next : values, bytes);
    t->next += bytes;
}

static ovl_status transfer_box(ovl_field *field, const ovl_box *box, void *values, bool writing) {
    OVL_NOT_NULL(field);
    OVL_NOT_NULL(box);
    OVL_NOT_NULL(values);
    ovl_box stored = ovl_field_stored(field);
    OVL_REQUIRE(ovl_box_contains(&stored, box),
                "`box` must lie within the cells that this rank stores, and span 0 to 1 on an axis "
                "that the grid lacks");
    return ovl_field_visit(field, box, writing, transfer_piece, &(transfer){values, writing});
}

ovl_status ovl_field_write(ovl_field *field, const ovl_box *box, const void *values) {
    return transfer_box(field, box, (void *)values, true);
}

ovl_status ovl_field_read(ovl_field *field, const ovl_box *box, void *values) {
    return transfer_box(field, box, values, false);
}

typedef struct {
    ovl_value_fn value;
    void *user;
} source;

static void fill_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    const source *from = user;
    int64_t i = 0;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        for (int64_t x = row.lo[0]; x < row.hi[0]; x++, i++) {
            double value = from->value((int64_t[]){x, row.lo[1], row.lo[2]}, from->user);
            if (field->type == OVL_F32)
                ((float *)values)[i] = (float)value;
            else
                ((double *)values)[i] = value;
        }
    }
}

ovl_status ovl_field_fill_box(ovl_field *field, const ovl_box *box, ovl_value_fn value,
                              void *user) {
    OVL_NOT_NULL(value);
    return ovl_field_visit(field, box, true, fill_piece, &(source){value, user});
}

ovl_status ovl_field_fill(ovl_field *field, ovl_value_fn value, void *user) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    ovl_box owned = ovl_field_owned(field);
    return ovl_group_agree(&field->grid->context->world,
                           ovl_field_fill_box(field, &owned, value, user));
}
