#include "io/hdf5/checkpoint.h"
#include "io/hdf5/form.h"
#include "io/hdf5/parts.h"

#include <stdio.h>
#include <stdlib.h>

static ovl_status look_for(const ovl_checkpoint *checkpoint, const char *group, const char *name,
                           char path[OVL_H5_PATH_ROOM], htri_t *found) {
    snprintf(path, OVL_H5_PATH_ROOM, "%s/%s", group, name);
    OVL_H5_TRY(&checkpoint->h, *found = H5Lexists(checkpoint->file, group, H5P_DEFAULT));
    if (*found)
        OVL_H5_TRY(&checkpoint->h, *found = H5Lexists(checkpoint->file, path, H5P_DEFAULT));
    return OVL_OK;
}

static bool may_be_bytes(ovl_type type, int64_t meaning) {
    return type == OVL_U8 || type == OVL_I64 || meaning == OVL_COMPLEX;
}

/* Bools and u8 are interchangeable. So are NumPy's bools, int64 and complex numbers with OVL_BYTES
 * of their size, as which 1.0 saved them, and as which Python keeps planar complex components. */
static void adopt_elements(ovl_entry *entry, const ovl_form *saved) {
    ovl_field_info *ours = &entry->info;
    entry->takes_bools = ours->meaning == OVL_BOOL;
    bool related = saved->type == OVL_BYTES  ? may_be_bytes(ours->type, ours->meaning)
                   : ours->type == OVL_BYTES ? may_be_bytes((ovl_type)saved->type, saved->meaning)
                                             : saved->type == OVL_U8 && ours->type == OVL_U8;
    int parts = ovl_parts_of(saved->meaning);
    int bytes = ours->element_bytes * ovl_parts_of(ours->meaning);
    if (!related || saved->element_bytes != bytes / parts)
        return;
    entry->regrouped = parts != ovl_parts_of(ours->meaning);
    ours->components = ovl_filed_components(ours) * parts;
    ours->element_bytes = bytes / parts;
    ours->type = (ovl_type)saved->type;
    ours->meaning = saved->meaning;
}

static ovl_status check_entry(const ovl_checkpoint *checkpoint, ovl_entry *entry) {
    const ovl_h5 *h = &checkpoint->h;
    char path[OVL_H5_PATH_ROOM];
    htri_t found;
    OVL_TRY(look_for(checkpoint, OVL_FIELDS_GROUP, entry->name, path, &found));
    OVL_REQUIRE(found,
                "the checkpoint '%s' does not match: it has no field '%s'; restart with the "
                "program and the settings that it was saved with",
                h->name, entry->name);
    OVL_HID dataset = H5I_INVALID_HID;
    OVL_H5_TRY(h, dataset = H5Dopen2(checkpoint->file, path, H5P_DEFAULT));
    ovl_form saved;
    OVL_TRY(ovl_form_read(h, dataset, &saved));
    adopt_elements(entry, &saved);
    return ovl_form_check(h, dataset, entry->name, &entry->info);
}

static ovl_status check_entries(const ovl_checkpoint *checkpoint, const ovl_contents *contents) {
    for (int i = 0; i < contents->count; i++)
        OVL_TRY(check_entry(checkpoint, &contents->entries[i]));
    return ovl_setup_compare(&checkpoint->setup, checkpoint->path, contents);
}

/* Afterwards only the inputs that are to stay as they are count as given. */
static ovl_status check_input(const ovl_checkpoint *checkpoint, const ovl_contents *contents,
                              ovl_entry *entry) {
    ovl_comparison found;
    OVL_TRY(ovl_parts_compare(&checkpoint->h, checkpoint->file, contents, entry, &found));
    OVL_REQUIRE(!found.differs || !found.has_values,
                "the checkpoint '%s' does not match: its input '%s' has other values than this "
                "run's; leave that unwritten to get the saved ones, or " OVL_KEEP_REMEDY,
                checkpoint->path, entry->name, "INPUTS", "inputs");
    entry->is_given = !found.differs;
    return OVL_OK;
}

/* A frame that no step changes is a wall, unless it is still all zeros. */
static ovl_status check_frame(const ovl_checkpoint *checkpoint, const ovl_contents *contents,
                              ovl_entry *entry) {
    char path[OVL_H5_PATH_ROOM];
    htri_t has_second = false;
    OVL_TRY(ovl_group_agree(
        &contents->group, look_for(checkpoint, OVL_FRAMES_GROUP, entry->name, path, &has_second)));
    entry->has_second_frame = has_second;
    if (has_second || entry->alternates)
        return OVL_OK;
    ovl_comparison found;
    OVL_TRY(ovl_parts_compare_frame(&checkpoint->h, checkpoint->file, contents, entry, &found));
    entry->keeps_frame = found.differs && found.has_values;
    OVL_REQUIRE(!entry->keeps_frame || contents->config.flags & OVL_KEEP_WALLS,
                "the checkpoint '%s' does not match: its field '%s' has other values in its frame "
                "than this run's; leave that unset to get the saved ones, or " OVL_KEEP_REMEDY,
                checkpoint->path, entry->name, "WALLS", "walls");
    return OVL_OK;
}

/* A field that was saved with one frame has that at every step, whatever the stencil had. */
static ovl_status load_entry(const ovl_checkpoint *checkpoint, const ovl_contents *contents,
                             const ovl_entry *entry) {
    const ovl_h5 *h = &checkpoint->h;
    if (entry->has_second_frame || entry->alternates)
        OVL_TRY(
            ovl_parts_move_swapped(h, checkpoint->file, contents, entry,
                                   entry->has_second_frame ? OVL_SECOND_FRAME : OVL_WHOLE_FIELD));
    return ovl_parts_move(h, checkpoint->file, contents, entry, OVL_WHOLE_FIELD);
}

static ovl_status load(const ovl_checkpoint *checkpoint, const ovl_contents *contents) {
    OVL_H5_QUIET;
    OVL_TRY(ovl_group_agree(&contents->group, check_entries(checkpoint, contents)));
    for (ovl_entry *entry = contents->entries; entry < contents->entries + contents->count;
         entry++) {
        if (entry->changes)
            OVL_TRY(check_frame(checkpoint, contents, entry));
        if (entry->is_given && !(contents->config.flags & OVL_KEEP_INPUTS))
            OVL_TRY(check_input(checkpoint, contents, entry));
    }
    OVL_TRY(ovl_group_agree(&contents->group, ovl_setup_restore(&checkpoint->setup, contents)));
    if (contents->config.stencil)
        OVL_TRY(ovl_stencil_set_step(contents->config.stencil, checkpoint->step));
    for (int i = 0; i < contents->count; i++)
        if (!contents->entries[i].is_given)
            OVL_TRY(load_entry(checkpoint, contents, &contents->entries[i]));
    return OVL_OK;
}

ovl_status ovl_checkpoint_load(ovl_checkpoint *checkpoint, const ovl_checkpoint_config *config) {
    OVL_NOT_NULL(checkpoint);
    ovl_contents contents;
    ovl_status status = ovl_contents_list(&contents, checkpoint->h.context, config);
    if (!status)
        status = load(checkpoint, &contents);
    free(contents.entries);
    return status;
}
