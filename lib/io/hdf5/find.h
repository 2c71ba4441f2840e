/* Which dataset of an input is meant. Nothing here leads out of the file. */
#ifndef OVL_IO_HDF5_FIND_H
#define OVL_IO_HDF5_FIND_H

#include "io/hdf5/calls.h"
#include "io/input.h"

/* Sets the path of the dataset that the input names, or of the only fit one in the group that it
 * names, or in the file. */
ovl_status ovl_h5_find(const ovl_h5 *h, ovl_input *in, hid_t file, char path[PATH_MAX]);

bool ovl_h5_keeps_values_elsewhere(hid_t dataset);

#endif
