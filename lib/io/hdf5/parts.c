#include "io/hdf5/parts.h"

#include "io/bands.h"
#include "io/hdf5/checksums.h"
#include "io/hdf5/form.h"
#include "io/hdf5/sum.h"
#include "io/held.h"

#include <stdio.h>
#include <stdlib.h>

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
    ovl_array array = {ovl_element_meant(opaque ? OVL_U8 : field->type, field->meaning)};
    for (int a = field->axes - 1; a >= 0; a--)
        array.shape[array.axes++] = ovl_box_length(box, a);
    if (ovl_filed_components(field) > 1)
        array.shape[array.axes++] = ovl_filed_components(field);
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
    char *ours;                 /* room for a band of the field's own values, if they are needed */
    uint64_t sum;               /* of the cells that this rank owns */
    ovl_comparison *comparison; /* if it only compares */
    bool only_frame;
    int wrapped; /* the part that is being loaded, as for ovl_held_part */
} transfer;

static void add_to_sum(transfer *t, const ovl_box *piece, const char *values) {
    const ovl_field_info *field = &t->entry->info;
    int bytes = ovl_element_part(t->part->array.element).bytes;
    int64_t in_cell = cell_bytes(field) / bytes;
    ovl_box owned = ovl_box_clip(*piece, &field->owned);
    for (ovl_box row = {0}; ovl_box_next_row(&owned, &row);)
        t->sum += ovl_sum(values + ovl_box_index(piece, row.lo) * cell_bytes(field), bytes,
                          ovl_box_index(&t->part->box, row.lo) * in_cell,
                          ovl_box_length(&row, 0) * in_cell);
}

static ovl_status move_band(const ovl_box *band, void *values, void *user) {
    const transfer *t = user;
    const ovl_array *array = &t->part->array;
    ovl_slab slab = {0};
    memcpy(slab.count, array->shape, sizeof slab.count);
    for (int a = 0, last = t->entry->info.axes - 1; a <= last; a++) {
        slab.start[last - a] = band->lo[a] - t->part->box.lo[a];
        slab.count[last - a] = ovl_box_length(band, a);
    }
    OVL_HID type = ovl_h5_type(array->element);
    return ovl_h5_move(t->h, t->dataset, type, array->axes, &slab, values);
}

static ovl_status save_piece(const ovl_box *piece, void *values, void *user) {
    transfer *t = user;
    OVL_TRY(ovl_field_read_with_walls(t->entry->field, piece, values));
    add_to_sum(t, piece, values);
    return OVL_OK;
}

/* Puts the field's own values in place of those that were read for the frame. */
static ovl_status keep_frame(const transfer *t, const ovl_box *piece, const ovl_box *place,
                             char *values) {
    const ovl_field_info *field = &t->entry->info;
    OVL_TRY(ovl_field_read(t->entry->field, place, t->ours));
    for (int side = 0; side < OVL_SIDES; side++) {
        ovl_box frame = ovl_box_clip(side_of(field, side), piece);
        for (ovl_box row = {0}; ovl_box_next_row(&frame, &row);) {
            int64_t at = ovl_box_index(piece, row.lo) * cell_bytes(field);
            memcpy(values + at, t->ours + at, ovl_box_length(&row, 0) * cell_bytes(field));
        }
    }
    return OVL_OK;
}

static ovl_status load_piece(const ovl_box *piece, void *values, void *user) {
    transfer *t = user;
    if (!t->wrapped)
        add_to_sum(t, piece, values);
    int64_t bools = t->entry->takes_bools ? ovl_box_cells(piece) * cell_bytes(&t->entry->info) : 0;
    for (char *byte = values; bools; bools--, byte++)
        *byte = (char)(*byte != 0);
    ovl_box place = ovl_held_place(&t->entry->info, t->wrapped, *piece);
    if (t->entry->keeps_frame)
        OVL_TRY(keep_frame(t, piece, &place, values));
    return ovl_field_write(t->entry->field, &place, values);
}

static ovl_status compare_piece(const ovl_box *piece, void *values, void *user) {
    transfer *t = user;
    const ovl_field_info *field = &t->entry->info;
    add_to_sum(t, piece, values);
    OVL_TRY(ovl_field_read(t->entry->field, piece, t->ours));
    ovl_box counted = ovl_box_clip(ovl_held_data(t->entry->field, field), piece);
    for (ovl_box row = {0}; ovl_box_next_row(&counted, &row);) {
        int64_t at = ovl_box_index(piece, row.lo) * cell_bytes(field);
        size_t bytes = ovl_box_length(&row, 0) * cell_bytes(field);
        const char *ours = t->ours + at;
        t->comparison->differs |= memcmp(ours, (char *)values + at, bytes) != 0;
        t->comparison->has_values |= *ours || memcmp(ours, ours + 1, bytes - 1) != 0;
    }
    return OVL_OK;
}

/* Frames and periodic seams are too thin to be worth passing, so each rank reads its own. */
static ovl_status move_box(transfer *t, ovl_box box, ovl_box_fn tile, ovl_status status) {
    const ovl_field_info *field = &t->entry->info;
    ovl_bands bands = {.field = field,
                       .cells = ovl_box_clip(box, &t->part->box),
                       .tile = tile,
                       .file = move_band,
                       .user = t,
                       .band_cells = ovl_band_cells(field),
                       .saving = t->h->writing,
                       .apart = t->only_frame || t->wrapped};
    return ovl_bands_move(&bands, status);
}

static ovl_status move_boxes(transfer *t, ovl_status status) {
    const ovl_field_info *field = &t->entry->info;
    if (t->only_frame)
        for (int side = 0; side < OVL_SIDES; side++)
            status = move_box(t, ovl_box_clip(side_of(field, side), &field->owned), compare_piece,
                              status);
    else if (t->comparison)
        status = move_box(t, field->owned, compare_piece, status);
    else if (t->h->writing)
        status = move_box(t, field->owned, save_piece, status);
    else
        for (t->wrapped = 0; t->wrapped < OVL_HELD_PARTS; t->wrapped++)
            status = move_box(t, ovl_held_part(field, t->wrapped), load_piece, status);
    return status;
}

static ovl_status move_mine(transfer *t, hid_t file) {
    const ovl_field_info *field = &t->entry->info;
    OVL_HID dataset = H5I_INVALID_HID;
    ovl_status status = ovl_h5_open_dataset(t->h, file, t->part->path, &dataset);
    t->dataset = dataset;
    int64_t cells = ovl_min(ovl_band_cells(field), ovl_box_cells(&t->part->box));
    if (!status && (t->comparison || t->entry->keeps_frame))
        status = OVL_ALLOCATED(t->ours = malloc(cells * cell_bytes(field)));
    status = move_boxes(t, status);
    free(t->ours);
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
