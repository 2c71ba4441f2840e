/* Each dataset of a checkpoint has its checksum at the same path under /checksums. Those lie in the
 * head, so that the header covers them. None of these calls is collective. */
#ifndef OVL_IO_HDF5_CHECKSUMS_H
#define OVL_IO_HDF5_CHECKSUMS_H

#include "io/hdf5/calls.h"

ovl_status ovl_checksum_create(const ovl_h5 *h, hid_t file, const char *path);

/* Stores the sum if `h` is writing, and else refuses one that is not the stored one. */
ovl_status ovl_checksum_settle(const ovl_h5 *h, hid_t file, const char *path, uint64_t sum);

#endif
