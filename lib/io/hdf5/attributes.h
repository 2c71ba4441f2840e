/* Groups of attributes: the user's, and the set-up's. Each is a dataset, since HDF5's own
 * attributes must be small and are held in memory. None of these calls is collective. */
#ifndef OVL_IO_HDF5_ATTRIBUTES_H
#define OVL_IO_HDF5_ATTRIBUTES_H

#include "io/hdf5/calls.h"
#include "overlap_io.h"

#define OVL_ATTRIBUTES_GROUP "/attributes"

typedef struct {
    ovl_attribute *list;
    int count;
} ovl_attributes;

/* A trial needs only the tables' counts. */
ovl_status ovl_attributes_check(const ovl_checkpoint_config *config, bool trial);
ovl_status ovl_attributes_create(const ovl_h5 *h, hid_t file, const char *group,
                                 const ovl_attributes *attributes);
ovl_status ovl_attributes_write(const ovl_h5 *h, hid_t file, const char *group,
                                const ovl_attributes *attributes);

/* Null if there is none of that name. */
const ovl_attribute *ovl_attributes_find(const ovl_attributes *attributes, const char *name);

/* Each starts zeroed. Free them even if these fail. The second adds a copy. */
ovl_status ovl_attributes_read(const ovl_h5 *h, hid_t file, const char *group,
                               ovl_attributes *attributes);
ovl_status ovl_attributes_add(ovl_attributes *attributes, const char *name, const double *values,
                              int count);
void ovl_attributes_free(ovl_attributes *attributes);

#endif
