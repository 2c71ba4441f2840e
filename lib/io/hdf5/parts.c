#include "io/hdf5/parts.h"

#include "io/hdf5/checksums.h"
#include "io/hdf5/form.h"
#include "io/hdf5/sum.h"
#include "io/held.h"

#include <stdio.h>
#include <stdlib.h>

enum { PIECE_BYTES = 1 << 22 };

typedef struct {
    char path[OVL_H5_PATH_ROOM];
    ovl_box box;
    ovl_array array;
} part;

static int64_t cell_bytes(const ovl_field_info *field) {
    return (int64_t)field->components * field->element_bytes;
}

/* An element of OVL_BYTES is a last axis of u8. */
static ovl_array array_of(const ovl_field_info *field, const ovl_box *box) {
    bool opaque = field->type == OVL_BYTES;
    ovl_array array = {ovl_element_of(opaque ? OVL_U8 : field->type)};
    for (int a = field->axes - 1; a >= 0; a--)
        array.shape[array.axes++] = ovl_box_length(box, a);
    if (field->components > 1)
        array.shape[array.axes++] = field->components;
    if (opaque)
        array.shape[array.axes++] = field->element_bytes;
    return array;
}

/* The corners go with the sides of the later axis. */
static ovl_box side_of(const ovl_field_info *field, int side) {
    ovl_box box = field->framed;
    for (int a = side / 2 + 1; a < OVL_AXES; a++) {
        box.lo[a] = field->cells.lo[a];
        box.hi[a] = field->cells.hi[a];
    }
    if (side % 2)
        box.lo[side / 2] = field->cells.hi[side / 2];
    else
        box.hi[side / 2] = field->cells.lo[side / 2];
    return box;
}

static int list_parts(const ovl_entry *entry, ovl_portion portion, part parts[OVL_SIDES]) {
    const ovl_field_info *field = &entry->info;
    if (portion == OVL_WHOLE_FIELD) {
        parts[0] = (part){.box = field->framed, array_of(field, &field->framed)};
        snprintf(parts[0].path, OVL_H5_PATH_ROOM, OVL_FIELDS_GROUP "/%s", entry->name);
        return 1;
    }
    int count = 0;
    for (int side = 0; side < OVL_SIDES; side++) {
        ovl_box box = side_of(field, side);
        if (!ovl_box_cells(&box))
            continue;
        parts[count] = (part){.box = box, array_of(field, &box)};
        snprintf(parts[count++].path, OVL_H5_PATH_ROOM, OVL_FRAMES_GROUP "/%s/%c_%s", entry->name,
                 "xyz"[side / 2], side % 2 ? "high" : "low");
    }
    return count;
}

ovl_status ovl_parts_create(const ovl_h5 *h, hid_t file, const ovl_entry *entry,
                            ovl_portion portion) {
    part parts[OVL_SIDES];
    for (int p = 0, count = list_parts(entry, portion, parts); p < count; p++) {
        OVL_HID dataset = H5I_INVALID_HID;
        OVL_TRY(ovl_h5_create(h, file, parts[p].path, &parts[p].array, &dataset));
        if (portion == OVL_WHOLE_FIELD)
            OVL_TRY(ovl_form_write(h, dataset, &entry->info));
        OVL_TRY(ovl_checksum_create(h, file, parts[p].path));
    }
    return OVL_OK;
}

typedef struct {
    const ovl_h5 *h;
    const ovl_entry *entry;
    const part *part;
    hid_t dataset;
    char *values;
    uint64_t sum;               /* of the cells that this rank owns */
    ovl_comparison *comparison; /* if it only compares */
    bool only_frame;
} transfer;

static void add_to_sum(transfer *t, const ovl_box *piece) {
    const ovl_field_info *field = &t->entry->info;
    int bytes = t->part->array.element.bytes;
    int64_t in_cell = cell_bytes(field) / bytes;
    ovl_box owned = ovl_box_clip(*piece, &field->owned);
    for (ovl_box row = {0}; ovl_box_next_row(&owned, &row);)
        t->sum += ovl_sum(t->values + ovl_box_index(piece, row.lo) * cell_bytes(field), bytes,
                          ovl_box_index(&t->part->box, row.lo) * in_cell,
                          ovl_box_length(&row, 0) * in_cell);
}

static ovl_status move_slab(const transfer *t, const ovl_box *piece) {
    const ovl_array *array = &t->part->array;
    ovl_slab slab = {0};
    memcpy(slab.count, array->shape, sizeof slab.count);
    for (int a = 0, last = t->entry->info.axes - 1; a <= last; a++) {
        slab.start[last - a] = piece->lo[a] - t->part->box.lo[a];
        slab.count[last - a] = ovl_box_length(piece, a);
    }
    return ovl_h5_move(t->h, t->dataset, ovl_h5_type(array->element), array->axes, &slab,
                       t->values);
}

static ovl_status save_pieces(transfer *t, int64_t most) {
    ovl_box mine = ovl_box_clip(t->entry->info.owned, &t->part->box);
    for (ovl_box piece = {0}; ovl_box_next_piece(&mine, most, &piece);) {
        OVL_TRY(ovl_field_read_with_walls(t->entry->field, &piece, t->values));
        add_to_sum(t, &piece);
        OVL_TRY(move_slab(t, &piece));
    }
    return OVL_OK;
}

/* Puts the field's own values in place of those that were read for the frame. */
static ovl_status keep_frame(const transfer *t, const ovl_box *piece, const ovl_box *place,
                             char *ours) {
    const ovl_field_info *field = &t->entry->info;
    OVL_TRY(ovl_field_read(t->entry->field, place, ours));
    for (int side = 0; side < OVL_SIDES; side++) {
        ovl_box frame = ovl_box_clip(side_of(field, side), piece);
        for (ovl_box row = {0}; ovl_box_next_row(&frame, &row);) {
            int64_t at = ovl_box_index(piece, row.lo) * cell_bytes(field);
            memcpy(t->values + at, ours + at, ovl_box_length(&row, 0) * cell_bytes(field));
        }
    }
    return OVL_OK;
}

static ovl_status load_pieces(transfer *t, int64_t most, char *ours) {
    const ovl_field_info *field = &t->entry->info;
    for (int wrapped = 0; wrapped < OVL_HELD_PARTS; wrapped++) {
        ovl_box mine = ovl_box_clip(ovl_held_part(field, wrapped), &t->part->box);
        for (ovl_box piece = {0}; ovl_box_next_piece(&mine, most, &piece);) {
            OVL_TRY(move_slab(t, &piece));
            if (!wrapped)
                add_to_sum(t, &piece);
            ovl_box place = ovl_held_place(field, wrapped, piece);
            if (t->entry->keeps_frame)
                OVL_TRY(keep_frame(t, &piece, &place, ours));
            OVL_TRY(ovl_field_write(t->entry->field, &place, t->values));
        }
    }
    return OVL_OK;
}

static ovl_status compare_box(transfer *t, ovl_box box, int64_t most, char *ours) {
    const ovl_field_info *field = &t->entry->info;
    ovl_box data = ovl_held_data(t->entry->field, field);
    for (ovl_box piece = {0}; ovl_box_next_piece(&box, most, &piece);) {
        OVL_TRY(move_slab(t, &piece));
        add_to_sum(t, &piece);
        OVL_TRY(ovl_field_read(t->entry->field, &piece, ours));
        ovl_box counted = ovl_box_clip(piece, &data);
        for (ovl_box row = {0}; ovl_box_next_row(&counted, &row);) {
            int64_t at = ovl_box_index(&piece, row.lo) * cell_bytes(field);
            size_t bytes = ovl_box_length(&row, 0) * cell_bytes(field);
            t->comparison->differs |= memcmp(ours + at, t->values + at, bytes) != 0;
            t->comparison->has_values |=
                ours[at] || memcmp(ours + at, ours + at + 1, bytes - 1) != 0;
        }
    }
    return OVL_OK;
}

static ovl_status compare_pieces(transfer *t, int64_t most, char *ours) {
    const ovl_field_info *field = &t->entry->info;
    if (!t->only_frame)
        return compare_box(t, field->owned, most, ours);
    for (int side = 0; side < OVL_SIDES; side++)
        OVL_TRY(compare_box(t, ovl_box_clip(side_of(field, side), &field->owned), most, ours));
    return OVL_OK;
}

static ovl_status move_mine(transfer *t, hid_t file) {
    OVL_HID dataset = H5I_INVALID_HID;
    OVL_H5_TRY(t->h, dataset = H5Dopen2(file, t->part->path, H5P_DEFAULT));
    t->dataset = dataset;
    int64_t bytes = cell_bytes(&t->entry->info), most = ovl_max(PIECE_BYTES / bytes, 1);
    size_t room = ovl_min(most, ovl_box_cells(&t->part->box)) * bytes;
    t->values = malloc(t->comparison || t->entry->keeps_frame ? 2 * room : room);
    OVL_TRY(OVL_ALLOCATED(t->values));
    ovl_status status = t->comparison   ? compare_pieces(t, most, t->values + room)
                        : t->h->writing ? save_pieces(t, most)
                                        : load_pieces(t, most, t->values + room);
    free(t->values);
    return status;
}

static ovl_status move_part(transfer *t, hid_t file, const ovl_group *group) {
    OVL_TRY(ovl_group_agree(group, move_mine(t, file)));
    OVL_TRY(ovl_group_reduce(group, &t->sum, 1, MPI_UINT64_T, MPI_SUM));
    bool spared = t->h->writing && group->rank;
    return ovl_group_agree(group, spared ? OVL_OK
                                         : ovl_checksum_settle(t->h, file, t->part->path, t->sum));
}

ovl_status ovl_parts_move(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                          const ovl_entry *entry, ovl_portion portion) {
    part parts[OVL_SIDES];
    for (int p = 0, count = list_parts(entry, portion, parts); p < count; p++)
        OVL_TRY(move_part(&(transfer){h, entry, &parts[p]}, file, &contents->group));
    return OVL_OK;
}

ovl_status ovl_parts_compare(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                             const ovl_entry *entry, ovl_comparison *found) {
    part parts[OVL_SIDES];
    list_parts(entry, OVL_WHOLE_FIELD, parts);
    *found = (ovl_comparison){.has_values = entry->written};
    OVL_TRY(move_part(&(transfer){h, entry, parts, .comparison = found}, file, &contents->group));
    return ovl_group_reduce(&contents->group, found, 2, MPI_INT, MPI_MAX);
}

ovl_status ovl_parts_compare_frame(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                                   const ovl_entry *entry, ovl_comparison *found) {
    part parts[OVL_SIDES];
    list_parts(entry, OVL_WHOLE_FIELD, parts);
    *found = (ovl_comparison){0};
    transfer t = {h, entry, parts, .comparison = found, true};
    OVL_TRY(ovl_group_agree(&contents->group, move_mine(&t, file)));
    return ovl_group_reduce(&contents->group, found, 2, MPI_INT, MPI_MAX);
}

/* The frames go back after a failure too, so that a run can go on after a save that failed. */
ovl_status ovl_parts_move_swapped(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                                  const ovl_entry *entry, ovl_portion portion) {
    OVL_TRY(ovl_stencil_swap_frames(contents->config.stencil, entry->name));
    ovl_status status = ovl_parts_move(h, file, contents, entry, portion);
    OVL_TRY(ovl_stencil_swap_frames(contents->config.stencil, entry->name));
    return status;
}
