/* The fields that a checkpoint's config names. */
#ifndef OVL_IO_HDF5_CONTENTS_H
#define OVL_IO_HDF5_CONTENTS_H

#include "comm/group.h"
#include "overlap_io.h"

enum { OVL_MOST_NAMES = 1024, OVL_LONGEST_NAME = 255 };

/* For a name with the groups before and after it. */
enum { OVL_H5_PATH_ROOM = OVL_LONGEST_NAME + 64 };

typedef struct {
    const char *name;
    ovl_field *field;
    ovl_field_info info;         /* in a load, with the elements that the file has */
    bool takes_bools, regrouped; /* in a load; the second: the file has other components */
    bool changes, alternates;    /* in the stencil */
    bool is_given;               /* an input of it that no stencil changes */
    bool written;
    bool has_second_frame, keeps_frame; /* in a load: the file has, and the field does */
} ovl_entry;

typedef struct {
    ovl_group group;
    ovl_checkpoint_config config; /* with the stencil's step, if there is one */
    ovl_entry *entries;
    int count;
} ovl_contents;

/* Collective. The ranks agree on the fields. Free `entries` even if this fails. */
ovl_status ovl_contents_list(ovl_contents *contents, ovl_context *context,
                             const ovl_checkpoint_config *config);

/* Whether HDF5 takes it as one name. `what` is "a field" or the like. */
ovl_status ovl_h5_check_name(const char *what, const char *name);

#endif
