/* A save into an HDF5 file that holds more than the dataset that it replaces. Rank 0 copies the
 * file into a temporary file and changes its structure there. All ranks then write their values as
 * plain bytes. */
#ifndef OVL_IO_HDF5_MERGE_H
#define OVL_IO_HDF5_MERGE_H

#include "io/hdf5/target.h"
#include "io/hdf5/xdmf.h"

typedef struct {
    ovl_target target;
    bool needed;            /* the file has more than that dataset as a save makes it */
    ovl_xdmf_field *fields; /* the others that were saved into it */
    int count;
} ovl_merge;

/* On rank 0. Refuses a file that would lose anything. Free the merge even then. */
ovl_status ovl_merge_plan(const ovl_output *out, const char *name, ovl_merge *merge);
void ovl_merge_free(ovl_merge *merge);

/* Collective. Only rank 0's merge counts. */
ovl_status ovl_merge_save(const ovl_output *out, const char *name, const ovl_merge *merge);

/* Gives a new dataset the attributes of a saved field. */
ovl_status ovl_merge_label(const ovl_h5 *h, hid_t dataset, const ovl_output *out);

#endif
