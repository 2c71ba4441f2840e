/* The user's attributes. Each is a dataset, since HDF5's own attributes must be small and are held
 * in memory. None of these calls is collective. */
#ifndef OVL_IO_HDF5_ATTRIBUTES_H
#define OVL_IO_HDF5_ATTRIBUTES_H

#include "io/hdf5/calls.h"
#include "overlap_io.h"

typedef struct {
    ovl_attribute *list;
    int count;
} ovl_attributes;

/* A trial needs only the tables' counts. */
ovl_status ovl_attributes_check(const ovl_checkpoint_config *config, bool trial);
ovl_status ovl_attributes_create(const ovl_h5 *h, hid_t file, const ovl_checkpoint_config *config);
ovl_status ovl_attributes_write(const ovl_h5 *h, hid_t file, const ovl_checkpoint_config *config);

/* Free them even if this fails. */
ovl_status ovl_attributes_read(const ovl_h5 *h, hid_t file, ovl_attributes *attributes);
void ovl_attributes_free(ovl_attributes *attributes);

#endif
