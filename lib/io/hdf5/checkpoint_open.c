#include "core/sized.h"
#include "io/hdf5/checkpoint.h"
#include "io/hdf5/dataset.h"
#include "io/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ovl_status open_and_check(ovl_checkpoint *checkpoint, int *fd) {
    const char *path = checkpoint->path;
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    OVL_REQUIRE(*fd >= 0, "cannot open the checkpoint '%s': %s", path, strerror(errno));
    return ovl_header_check(path, *fd, &checkpoint->header);
}

static ovl_status check_header(ovl_checkpoint *checkpoint, const char *path, int *fd) {
    OVL_REQUIRE(path && *path, "the checkpoint's path is empty");
    OVL_REQUIRE(strnlen(path, PATH_MAX) < PATH_MAX,
                "the checkpoint's path '%.40s...' is longer than %d bytes", path, PATH_MAX - 1);
    snprintf(checkpoint->path, sizeof checkpoint->path, "%s", path);
    OVL_TRY(ovl_io_watch(checkpoint->h.context, false));
    return ovl_io_end_watch(checkpoint->h.context, open_and_check(checkpoint, fd));
}

static ovl_status read_facts(ovl_checkpoint *checkpoint) {
    const ovl_h5 *h = &checkpoint->h;
    OVL_TRY(ovl_h5_get(h, checkpoint->file, "step", H5T_NATIVE_INT64, 0, &checkpoint->step));
    if (checkpoint->header.version > 1)
        OVL_TRY(ovl_setup_read(&checkpoint->setup, h, checkpoint->file));
    return ovl_attributes_read(h, checkpoint->file, OVL_ATTRIBUTES_GROUP, &checkpoint->attributes);
}

static ovl_status open_file(ovl_checkpoint *checkpoint, const ovl_group *group, const char *path,
                            int *fd) {
    OVL_TRY(ovl_io_match_path(group, path));
    OVL_TRY(ovl_group_agree(group, check_header(checkpoint, path, fd)));
    ovl_fact content = {"the content of the checkpoint", (int64_t)checkpoint->header.checksum};
    OVL_TRY(ovl_group_match(group, &content, 1));
    OVL_H5_QUIET;
    ovl_status status = ovl_h5_open_alone(&checkpoint->h, checkpoint->path, *fd, &checkpoint->file);
    return ovl_group_agree(group, status ? status : read_facts(checkpoint));
}

static ovl_status allocate(ovl_context *context, ovl_checkpoint **checkpoint) {
    OVL_NOT_NULL(checkpoint);
    OVL_TRY(OVL_ALLOCATED(*checkpoint = calloc(1, sizeof **checkpoint)));
    (*checkpoint)->h = (ovl_h5){context, (*checkpoint)->path};
    return OVL_OK;
}

ovl_status ovl_checkpoint_open(ovl_context *context, const char *path,
                               ovl_checkpoint **checkpoint) {
    if (checkpoint)
        *checkpoint = NULL;
    ovl_group group;
    OVL_TRY(ovl_io_group(context, &group));
    int fd = -1;
    ovl_status status = ovl_group_agree(&group, allocate(context, checkpoint));
    if (!status)
        status = open_file(*checkpoint, &group, path, &fd);
    if (fd >= 0)
        close(fd);
    if (status && checkpoint) {
        ovl_checkpoint_close(*checkpoint);
        *checkpoint = NULL;
    }
    return status;
}

ovl_status ovl_checkpoint_describe(const ovl_checkpoint *checkpoint, ovl_checkpoint_info *info) {
    OVL_NOT_NULL(checkpoint);
    ovl_checkpoint_info ours = {.version = (int)checkpoint->header.version,
                                .step = checkpoint->step,
                                .attributes = checkpoint->attributes.list,
                                .attribute_count = checkpoint->attributes.count};
    return ovl_sized_export(info, &ours, sizeof ours);
}

const ovl_attribute *ovl_checkpoint_attribute(const ovl_checkpoint *checkpoint, const char *name) {
    return checkpoint && name ? ovl_attributes_find(&checkpoint->attributes, name) : NULL;
}

void ovl_checkpoint_close(ovl_checkpoint *checkpoint) {
    if (!checkpoint)
        return;
    OVL_H5_QUIET;
    ovl_h5_close(&checkpoint->h, &checkpoint->file);
    ovl_attributes_free(&checkpoint->attributes);
    ovl_setup_free(&checkpoint->setup);
    free(checkpoint);
}
