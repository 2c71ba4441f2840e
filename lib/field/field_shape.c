/* A field's boxes, and views of its memory. */
#include "field/field.h"

static ovl_view view_of(const ovl_field *field, char *first) {
    ovl_view view = {.data = first, .cell_bytes = ovl_field_plane_bytes(field)};
    for (int a = 0; a < OVL_AXES; a++) {
        view.first[a] = field->tile.lo[a];
        view.stride[a] = field->storage.stride[a];
    }
    return view;
}

ovl_view ovl_field_view(const ovl_field *field) {
    return view_of(field, field->bound ? field->bound
                                       : (char *)field->buffers[0].data + field->storage.origin);
}

ovl_view ovl_field_spare(const ovl_field *field) {
    return view_of(field, (char *)field->buffers[1].data + field->storage.origin);
}

ovl_view ovl_field_plane(const ovl_field *field, int plane) {
    ovl_view view = ovl_field_view(field);
    view.offset = plane * field->storage.component_stride;
    return view;
}

ovl_view ovl_field_component(const ovl_field *field, int component) {
    ovl_view view = ovl_field_plane(field, component);
    view.cell_bytes = field->element_bytes;
    return view;
}

int ovl_field_list_copies(const ovl_field *field, ovl_view to, int64_t to_stride, ovl_view from,
                          const ovl_box *box, ovl_copy *copies) {
    for (int plane = 0; plane < ovl_field_planes(field); plane++) {
        copies[plane] = ovl_copy_box(&to, &from, box);
        to.offset += to_stride;
        from.offset += field->storage.component_stride;
    }
    return ovl_field_planes(field);
}

ovl_box ovl_field_cells(const ovl_field *field) {
    const ovl_split *split = &field->grid->split;
    ovl_box cells = ovl_split_whole(split);
    for (int a = 0; a < OVL_AXES; a++)
        cells.hi[a] += !split->periodic[a] && ovl_on_faces(field->centring, a);
    return cells;
}

ovl_box ovl_field_framed(const ovl_field *field) {
    ovl_sides frame = field->ghosts;
    for (int a = 0; a < OVL_AXES; a++)
        if (field->grid->split.periodic[a])
            frame.lo[a] = frame.hi[a] = 0;
    return ovl_box_grow(ovl_field_cells(field), &frame);
}

ovl_box ovl_field_stored(const ovl_field *field) {
    return ovl_box_grow(field->tile, &field->ghosts);
}

ovl_box ovl_field_held(const ovl_field *field, int rank) {
    const ovl_split *split = &field->grid->split;
    ovl_sides walls = ovl_split_walls(split, rank, &field->ghosts);
    return ovl_box_grow(ovl_box_centre(ovl_split_tile(split, rank), field->centring), &walls);
}

ovl_box ovl_field_owned(const ovl_field *field, int rank) {
    ovl_sides seams = ovl_split_seams(&field->grid->split, rank, &(ovl_sides)OVL_ALL_SIDES(1));
    ovl_box owned = ovl_field_held(field, rank);
    for (int a = 0; a < OVL_AXES; a++)
        owned.hi[a] -= seams.hi[a] && ovl_on_faces(field->centring, a);
    return owned;
}

static ovl_status check_box(const ovl_field *field, const ovl_box *box) {
    ovl_box framed = ovl_field_framed(field);
    OVL_REQUIRE(
        ovl_box_contains(&framed, box),
        "`box` must lie within the field and its frame, and span 0 to 1 on an axis that the "
        "grid lacks");
    return OVL_OK;
}

ovl_status ovl_field_choose_box(const ovl_field *field, const ovl_box *given, ovl_box *box) {
    const ovl_group *world = &field->grid->context->world;
    *box = given ? *given : ovl_field_cells(field);
    OVL_TRY(ovl_group_agree(world, check_box(field, box)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`field`", field->serial, OVL_AS_FIELD}, 1));
    return ovl_grid_match_box(field->grid, "`box`", box);
}
