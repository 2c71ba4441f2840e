/* docs/checkpoints.md describes the format. */
#include "io/hdf5/header.h"
#include "io/hdf5/parts.h"
#include "io/hdf5/setup.h"
#include "io/hdf5/target.h"
#include "io/hdf5/writer.h"

#include <stdlib.h>

/* Only rank 0 has the last two. */
typedef struct {
    ovl_contents contents;
    ovl_attributes attributes;
    ovl_setup setup;
} saving;

static ovl_status describe(const ovl_h5 *h, hid_t file, const void *user) {
    const saving *s = user;
    const ovl_contents *contents = &s->contents;
    OVL_TRY(ovl_h5_put(h, file, "format_version", H5T_NATIVE_INT64, 0,
                       &(int64_t){OVL_CHECKPOINT_VERSION}));
    OVL_TRY(ovl_h5_put(h, file, "step", H5T_NATIVE_INT64, 0, &contents->config.step));
    for (int i = 0; i < contents->count; i++) {
        const ovl_entry *entry = &contents->entries[i];
        OVL_TRY(ovl_parts_create(h, file, entry, OVL_WHOLE_FIELD));
        if (entry->alternates)
            OVL_TRY(ovl_parts_create(h, file, entry, OVL_SECOND_FRAME));
    }
    OVL_TRY(ovl_setup_create(&s->setup, h, file));
    return ovl_attributes_create(h, file, OVL_ATTRIBUTES_GROUP, &s->attributes);
}

static ovl_status fill(const ovl_h5 *h, hid_t file, const saving *s) {
    const ovl_contents *contents = &s->contents;
    for (int i = 0; i < contents->count; i++) {
        const ovl_entry *entry = &contents->entries[i];
        OVL_TRY(ovl_parts_move(h, file, contents, entry, OVL_WHOLE_FIELD));
        if (entry->alternates)
            OVL_TRY(ovl_parts_move_swapped(h, file, contents, entry, OVL_SECOND_FRAME));
    }
    OVL_TRY(ovl_setup_write(&s->setup, h, file));
    return ovl_attributes_write(h, file, OVL_ATTRIBUTES_GROUP, &s->attributes);
}

static ovl_status prepare(saving *s, ovl_context *context, const char *path, bool trial) {
    const ovl_checkpoint_config *config = &s->contents.config;
    OVL_TRY(ovl_attributes_check(config, trial));
    s->attributes =
        (ovl_attributes){(ovl_attribute *)config->attributes, (int)config->attribute_count};
    ovl_target target = {0};
    if (path && !(config->flags & OVL_OVERWRITE))
        OVL_TRY(ovl_target_inspect(context, path, &target));
    OVL_REQUIRE(target.kind == OVL_HOLDS_CHECKPOINT || !S_ISREG(target.entry.st_mode) ||
                    !target.entry.st_size,
                "cannot write '%s': it is no checkpoint, and its data would be "
                "lost; " OVL_OVERWRITE_REMEDY,
                path);
    return ovl_setup_describe(&s->setup, &s->contents);
}

static ovl_status write_file(ovl_context *context, const char *path, saving *s, bool trial) {
    const ovl_group *group = &s->contents.group;
    OVL_TRY(ovl_group_match(group, &(ovl_fact){"`step`", s->contents.config.step}, 1));
    OVL_TRY(ovl_group_agree(group, group->rank ? OVL_OK : prepare(s, context, path, trial)));
    OVL_H5_QUIET;
    ovl_h5_writer writer = {
        {context, path ? path : "", true}, trial, OVL_HEADER_BYTES, describe, s};
    OVL_TRY(ovl_h5_writer_open(&writer));
    if (trial) {
        ovl_temporary_discard(&writer.temporary);
        return OVL_OK;
    }
    ovl_status status = ovl_h5_writer_close(&writer, fill(&writer.h, writer.file, s));
    if (!status && group->rank == 0)
        status = ovl_header_write(&writer.temporary, writer.head_bytes, writer.bytes);
    return ovl_temporary_finish(&writer.temporary, status);
}

static ovl_status save(ovl_context *context, const char *path, const ovl_checkpoint_config *config,
                       bool trial) {
    saving s = {0};
    ovl_status status = ovl_contents_list(&s.contents, context, config);
    if (!status)
        status = write_file(context, path, &s, trial);
    ovl_setup_free(&s.setup);
    free(s.contents.entries);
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
