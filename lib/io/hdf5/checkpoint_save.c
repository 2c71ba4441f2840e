/* docs/checkpoints.md describes the format. */
#include "io/hdf5/attributes.h"
#include "io/hdf5/parts.h"
#include "io/hdf5/seal.h"
#include "io/hdf5/writer.h"

#include <stdlib.h>

static ovl_status describe(const ovl_h5 *h, hid_t file, const void *user) {
    const ovl_contents *contents = user;
    OVL_TRY(ovl_h5_put(h, file, "format_version", H5T_NATIVE_INT64, 0,
                       &(int64_t){OVL_CHECKPOINT_VERSION}));
    OVL_TRY(ovl_h5_put(h, file, "step", H5T_NATIVE_INT64, 0, &contents->config.step));
    for (int i = 0; i < contents->count; i++) {
        const ovl_entry *entry = &contents->entries[i];
        OVL_TRY(ovl_parts_create(h, file, entry, OVL_WHOLE_FIELD));
        if (entry->alternates)
            OVL_TRY(ovl_parts_create(h, file, entry, OVL_SECOND_FRAME));
    }
    return ovl_attributes_create(h, file, &contents->config);
}

static ovl_status fill(const ovl_h5 *h, hid_t file, const ovl_contents *contents) {
    for (int i = 0; i < contents->count; i++) {
        const ovl_entry *entry = &contents->entries[i];
        OVL_TRY(ovl_parts_move(h, file, contents, entry, OVL_WHOLE_FIELD));
        if (entry->alternates)
            OVL_TRY(ovl_parts_move_swapped(h, file, contents, entry, OVL_SECOND_FRAME));
    }
    return contents->group.rank ? OVL_OK : ovl_attributes_write(h, file, &contents->config);
}

static ovl_status write_file(ovl_context *context, const char *path, const ovl_contents *contents,
                             bool trial) {
    const ovl_group *group = &contents->group;
    const ovl_checkpoint_config *config = &contents->config;
    OVL_TRY(ovl_group_match(group, &(ovl_fact){"`step`", config->step}, 1));
    OVL_TRY(ovl_group_agree(group, group->rank ? OVL_OK : ovl_attributes_check(config, trial)));
    OVL_H5_QUIET;
    ovl_h5_writer writer = {
        {context, path ? path : "", true}, trial, OVL_SEAL_BYTES, describe, contents};
    OVL_TRY(ovl_h5_writer_open(&writer));
    if (trial) {
        ovl_draft_discard(&writer.draft);
        return OVL_OK;
    }
    ovl_status status = ovl_h5_writer_close(&writer, fill(&writer.h, writer.file, contents));
    if (!status && group->rank == 0)
        status = ovl_seal_write(&writer.draft, writer.head_bytes, writer.bytes);
    return ovl_draft_finish(&writer.draft, status);
}

static ovl_status save(ovl_context *context, const char *path, const ovl_checkpoint_config *config,
                       bool trial) {
    ovl_contents contents;
    ovl_status status = ovl_contents_list(&contents, context, config);
    if (!status)
        status = write_file(context, path, &contents, trial);
    free(contents.entries);
    return status;
}

ovl_status ovl_checkpoint_save(ovl_context *context, const char *path,
                               const ovl_checkpoint_config *config) {
    return save(context, path, config, false);
}

ovl_status ovl_checkpoint_check_save(ovl_context *context, const char *path,
                                     const ovl_checkpoint_config *config) {
    return save(context, path, config, true);
}
