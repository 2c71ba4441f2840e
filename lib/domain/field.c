#include "domain/field.h"

#include "core/sized.h"

#include <stdlib.h>

enum { WIDEST_GHOSTS = 1024 };
#define MOST_BYTES 0x1p60

static ovl_status allocate(ovl_field *field, const ovl_storage *storage, ovl_memory *buffer) {
    return ovl_memory_allocate(&field->grid->context->device, OVL_ON_DEVICE, storage->bytes,
                               buffer);
}

static ovl_status configure(ovl_field *field, const ovl_field_config *given) {
    ovl_field_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    OVL_REQUIRE(ovl_type_name(config.type), "`type` is %d, which is no ovl_type", config.type);
    OVL_REQUIRE(!config.reserved, "`reserved` must be 0");
    field->type = config.type;
    double bytes = ovl_type_bytes(field->type);
    for (int a = 0; a < field->grid->split.axes; a++) {
        int lo = field->ghosts.lo[a] = config.ghosts.lo[a];
        int hi = field->ghosts.hi[a] = config.ghosts.hi[a];
        OVL_REQUIRE(ovl_min(lo, hi) >= 0 && ovl_max(lo, hi) <= WIDEST_GHOSTS,
                    "`ghosts` on axis %d must be between 0 and %d", a, WIDEST_GHOSTS);
        bytes *= (double)(ovl_box_length(&field->grid->tile, a) + lo + hi);
    }
    OVL_REQUIRE(bytes <= MOST_BYTES, "the field is too large: %.3g bytes on a rank", bytes);
    field->storage =
        ovl_storage_plan(&field->grid->tile, &field->ghosts, ovl_type_bytes(field->type));
    return OVL_OK;
}

static ovl_status set_up(ovl_field *field, const ovl_field_config *config) {
    const ovl_group *world = &field->grid->context->world;
    OVL_TRY(ovl_group_agree(world, configure(field, config)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"the field's type", field->type}, 1));
    OVL_TRY(ovl_grid_match_sides(field->grid, "the field's ghosts", &field->ghosts));
    return ovl_group_agree(world, allocate(field, &field->storage, &field->buffers[0]));
}

ovl_status ovl_field_create(ovl_grid *grid, const ovl_field_config *config, ovl_field **field) {
    OVL_NOT_NULL(grid);
    OVL_TRY(ovl_group_agree(&grid->context->world, OVL_GIVEN(field)));
    *field = NULL;
    ovl_field *made = calloc(1, sizeof *made);
    if (made) {
        *made = (ovl_field){.references = 1, .grid = grid};
        grid->references++;
    }
    ovl_status status = ovl_group_agree(&grid->context->world, OVL_ALLOCATED(made));
    if (!status)
        status = set_up(made, config);
    if (status)
        ovl_field_destroy(made);
    else
        *field = made;
    return status;
}

ovl_status ovl_field_describe(const ovl_field *field, ovl_field_info *info) {
    OVL_NOT_NULL(field);
    ovl_view view = ovl_field_view(field, field->current);
    ovl_field_info ours = {
        .context = field->grid->context,
        .axes = field->grid->split.axes,
        .type = field->type,
        .framed = ovl_field_framed(field),
        .owned = ovl_field_owned(field),
        .stored = ovl_field_stored(field),
        .data = view.data,
        .stride = {view.stride[0], view.stride[1], view.stride[2]},
    };
    return ovl_sized_export(info, &ours, sizeof ours);
}

void ovl_field_destroy(ovl_field *field) {
    if (!field || --field->references)
        return;
    for (int b = 0; b < 2; b++)
        ovl_memory_release(&field->grid->context->device, &field->buffers[b]);
    ovl_grid_destroy(field->grid);
    free(field);
}

ovl_view ovl_field_view(const ovl_field *field, int buffer) {
    return ovl_storage_view(&field->storage, &field->grid->tile, field->buffers[buffer].data);
}

ovl_box ovl_field_framed(const ovl_field *field) {
    const ovl_split *split = &field->grid->split;
    ovl_sides frame = field->ghosts;
    for (int a = 0; a < OVL_AXES; a++)
        if (split->periodic[a])
            frame.lo[a] = frame.hi[a] = 0;
    return ovl_box_grow(ovl_split_whole(split), &frame);
}

ovl_box ovl_field_owned(const ovl_field *field) {
    ovl_sides walls = ovl_grid_walls(field->grid, &field->ghosts);
    return ovl_box_grow(field->grid->tile, &walls);
}

ovl_box ovl_field_stored(const ovl_field *field) {
    return ovl_box_grow(field->grid->tile, &field->ghosts);
}

/* Moves the values into the other buffer, which gets the new storage. */
static ovl_status move(ovl_field *field, const ovl_storage *storage) {
    ovl_context *context = field->grid->context;
    ovl_memory *target = &field->buffers[!field->current];
    ovl_memory_release(&context->device, target);
    OVL_TRY(allocate(field, storage, target));
    ovl_view to = ovl_storage_view(storage, &field->grid->tile, target->data);
    ovl_view from = ovl_field_view(field, field->current);
    ovl_box stored = ovl_field_stored(field);
    ovl_copy copy = ovl_copy_box(&to, &from, &stored);
    OVL_TRY(ovl_context_copy(context, &copy, 1, context->edge));
    OVL_TRY(ovl_context_drain(context, context->edge));
    ovl_memory_release(&context->device, &field->buffers[field->current]);
    field->storage = *storage;
    field->current = !field->current;
    return OVL_OK;
}

ovl_status ovl_field_deepen(ovl_field *field, int depth) {
    ovl_sides needed = ovl_grid_seams(field->grid, &(ovl_sides)OVL_ALL_SIDES(depth));
    ovl_sides margin = field->storage.margin;
    bool fits = true;
    for (int a = 0; a < OVL_AXES; a++) {
        fits &= margin.lo[a] >= needed.lo[a] && margin.hi[a] >= needed.hi[a];
        margin.lo[a] = (int)ovl_max(margin.lo[a], needed.lo[a]);
        margin.hi[a] = (int)ovl_max(margin.hi[a], needed.hi[a]);
    }
    if (!fits) {
        ovl_storage deeper =
            ovl_storage_plan(&field->grid->tile, &margin, ovl_type_bytes(field->type));
        OVL_TRY(move(field, &deeper));
    }
    /* Ranks count the buffers alike, whether or not they moved: their graphs must pair up. */
    if (field->current && !field->stencils) {
        ovl_memory values = field->buffers[1];
        field->buffers[1] = field->buffers[0];
        field->buffers[0] = values;
        field->current = 0;
    }
    ovl_memory *spare = &field->buffers[!field->current];
    return spare->data ? OVL_OK : allocate(field, &field->storage, spare);
}
