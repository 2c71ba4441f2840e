/* Gives a piece on its way to the host the ghosts that its walls call for. The field is untouched.
 */
#include "core/arithmetic.h"
#include "field/ghosts.h"

typedef struct {
    const ovl_field *field;
    const ovl_box *piece;
} reading;

static ovl_view staged(const reading *r, int component) {
    const ovl_field *field = r->field;
    ovl_view view =
        ovl_view_dense(r->piece, ovl_field_cell_bytes(field), field->grid->context->staging.data);
    view.cell_bytes = field->element_bytes;
    view.offset = (int64_t)component * field->element_bytes;
    return view;
}

static ovl_status queue_sources(const ovl_region *region, int component, void *user) {
    const reading *r = user;
    ovl_context *context = r->field->grid->context;
    ovl_box box = ovl_box_clip(region->box, r->piece);
    if (!region->ruled || region->constant || !ovl_box_cells(&box))
        return OVL_OK;
    ovl_view to = staged(r, component);
    ovl_copy copy = ovl_copy_box(&to, &region->from, &box);
    return ovl_context_copy(context, &copy, 1, context->edge);
}

static void negate(ovl_type type, void *element) {
    if (type == OVL_F64)
        *(double *)element = -*(double *)element;
    else if (type == OVL_F32)
        *(float *)element = -*(float *)element;
    else if (type == OVL_I64)
        *(uint64_t *)element = -*(uint64_t *)element;
    else
        *(uint32_t *)element = -*(uint32_t *)element;
}

static void map(const ovl_linear *linear, ovl_type type, void *element) {
    double value = type == OVL_F64 ? *(double *)element : *(float *)element;
    ovl_store_value(type, ovl_linear_apply(linear, type, value), element);
}

static ovl_status finish_values(const ovl_region *region, int component, void *user) {
    const reading *r = user;
    if (!region->ruled || (!region->constant && !region->linear && region->value > 0))
        return OVL_OK;
    ovl_type type = r->field->type;
    uint64_t pattern = ovl_region_pattern(region, type);
    ovl_view view = staged(r, component);
    ovl_box box = ovl_box_clip(region->box, r->piece);
    fenv_t before = ovl_arithmetic_enter();
    for (ovl_box row = {0}; ovl_box_next_row(&box, &row);) {
        char *element = view.data + ovl_view_offset(&view, row.lo);
        for (int64_t left = ovl_box_length(&row, 0); left; left--, element += view.stride[0]) {
            if (!region->constant && region->linear)
                map(&region->map, type, element);
            else if (!region->constant)
                negate(type, element);
            else if (type == OVL_BYTES)
                memset(element, 0, view.cell_bytes);
            else
                memcpy(element, &pattern, view.cell_bytes);
        }
    }
    ovl_arithmetic_leave(&before);
    return OVL_OK;
}

ovl_status ovl_field_stage_walls(const ovl_field *field, const ovl_box *piece) {
    ovl_context *context = field->grid->context;
    if (!field->wall_values || ovl_box_contains(&field->tile, piece))
        return OVL_OK;
    reading r = {field, piece};
    ovl_status status = ovl_ghosts_walk(field, "the field", &field->ghosts, queue_sources, &r);
    OVL_TRY(ovl_context_await(context, context->edge));
    return status ? status : ovl_ghosts_walk(field, "the field", &field->ghosts, finish_values, &r);
}
