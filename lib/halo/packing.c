/* The moves that pack parts and unpack them. */
#include "halo/halo.h"

ovl_view ovl_halo_field_view(const ovl_halo *halo, int entry, int plane) {
    ovl_view view = ovl_field_plane(halo->entries[entry].field, plane);
    view.base = 1 + entry;
    return view;
}

ovl_view ovl_halo_part_view(const ovl_halo *halo, const ovl_part *part, int plane) {
    const ovl_field *field = halo->entries[part->entry].field;
    ovl_view view = ovl_view_dense(&part->box, ovl_field_plane_bytes(field), NULL);
    view.offset =
        part->offset + ovl_part_planes(part, plane) * ovl_box_cells(&part->box) * view.cell_bytes;
    view.flip = part->flip;
    return view;
}

static void list_part(const ovl_halo *halo, const ovl_part *part, bool leaving, ovl_table *table) {
    for (int p = 0; p < ovl_field_planes(halo->entries[part->entry].field); p++) {
        if (ovl_part_planes(part, p + 1) == ovl_part_planes(part, p))
            continue;
        ovl_view field = ovl_halo_field_view(halo, part->entry, p);
        ovl_view far = part->local ? ovl_view_shift(field, &part->ghosts, &part->box)
                                   : ovl_halo_part_view(halo, part, p);
        ovl_table_copy(table, leaving ? &far : &field, leaving ? &field : &far, &part->box);
    }
}

static void list_parts(const ovl_halo *halo, bool only_local, ovl_table *pack, ovl_table *unpack) {
    for (int e = 0; e < halo->count; e++)
        pack->base_bits = unpack->base_bits |=
            (long long)((uintptr_t)ovl_field_view(halo->entries[e].field).data % OVL_CHUNK_BYTES);
    for (int i = 0; i < halo->leaving.count; i++)
        if (halo->leaving.parts[i].local || !only_local)
            list_part(halo, &halo->leaving.parts[i], true, pack);
    for (int i = 0; i < halo->arriving.count && !only_local && !halo->reverse; i++)
        list_part(halo, &halo->arriving.parts[i], false, unpack);
}

void ovl_halo_list_packing(const ovl_halo *halo, ovl_table tables[OVL_STAGES]) {
    list_parts(halo, halo->direct, &tables[OVL_PACK], &tables[OVL_UNPACK]);
    if (halo->direct && ovl_halo_may_be_registered(halo))
        list_parts(halo, false, &tables[OVL_PACK_ALL], &tables[OVL_UNPACK_ALL]);
}
