/* What a checkpoint knows of a run beside its fields: the rule, its numbers and the walls. None of
 * these calls is collective. */
#ifndef OVL_IO_HDF5_SETUP_H
#define OVL_IO_HDF5_SETUP_H

#include "io/hdf5/attributes.h"
#include "io/hdf5/contents.h"

/* For a refusal. It takes the words for what differs in C and in Python. */
#define OVL_KEEP_REMEDY                                                                            \
    "restore the saved set-up or, to go on with this one, load with the flag OVL_KEEP_%s (in "     \
    "Python, keep=\"%s\")"

enum {
    OVL_SETUP_RULE,
    OVL_SETUP_CONSTANTS,
    OVL_SETUP_PARAMETERS,
    OVL_SETUP_WALLS,
    OVL_SETUP_WALL_ADDENDS,
    OVL_SETUP_GROUPS
};

/* Starts zeroed, and a file of version 1 leaves it so. Free it even after a failure. */
typedef struct {
    ovl_attributes of[OVL_SETUP_GROUPS];
} ovl_setup;

ovl_status ovl_setup_describe(ovl_setup *setup, const ovl_contents *contents);
ovl_status ovl_setup_read(ovl_setup *setup, const ovl_h5 *h, hid_t file);
void ovl_setup_free(ovl_setup *setup);

ovl_status ovl_setup_create(const ovl_setup *setup, const ovl_h5 *h, hid_t file);
ovl_status ovl_setup_write(const ovl_setup *setup, const ovl_h5 *h, hid_t file);

/* Refuses a run that differs from the saved one, in what its flags do not allow. */
ovl_status ovl_setup_compare(const ovl_setup *saved, const char *path,
                             const ovl_contents *contents);

/* Gives the stencil the saved parameters, unless the flags keep its own. */
ovl_status ovl_setup_restore(const ovl_setup *saved, const ovl_contents *contents);

#endif
