/* A checkpoint that is open for reading. */
#ifndef OVL_IO_HDF5_CHECKPOINT_H
#define OVL_IO_HDF5_CHECKPOINT_H

#include "io/hdf5/header.h"
#include "io/hdf5/setup.h"

struct ovl_checkpoint {
    ovl_h5 h;
    char path[PATH_MAX];
    hid_t file;
    ovl_header header;
    int64_t step;
    ovl_attributes attributes;
    ovl_setup setup;
};

#endif
