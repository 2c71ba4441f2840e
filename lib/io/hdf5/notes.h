#ifndef OVL_IO_HDF5_NOTES_H
#define OVL_IO_HDF5_NOTES_H

#include "io/hdf5/calls.h"
#include "io/notes.h"

typedef struct {
    const ovl_h5 *h;
    hid_t id;
} ovl_h5_object;

/* The `read` of ovl_notes, for such an object. */
ovl_status ovl_h5_read_note(const void *object, const char *name, ovl_note *note);

#endif
