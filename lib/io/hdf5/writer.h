/* An HDF5 file that all ranks fill, as a temporary file.
 *
 * HDF5 does not survive a failure to write its own structure: closing fails, and MPI_Finalize then
 * crashes. And H5Fcreate would give back the space that was reserved. So rank 0 builds the
 * structure, the head, in memory and copies it into the temporary file. The datasets follow it
 * without gaps. The ranks then open that file through MPI-IO, and write nothing but values. */
#ifndef OVL_IO_HDF5_WRITER_H
#define OVL_IO_HDF5_WRITER_H

#include "io/hdf5/dataset.h"
#include "io/temporary.h"

typedef struct {
    ovl_h5 h;
    bool trial;   /* only open the temporary file */
    int64_t lead; /* bytes before HDF5's own, as a user block: 0 or 512 */
    /* Called on rank 0, to create all groups, datasets and attributes. */
    ovl_status (*describe)(const ovl_h5 *h, hid_t file, const void *user);
    const void *user;

    ovl_temporary temporary;
    hid_t file;
    int64_t head_bytes, bytes; /* on rank 0; both include the lead */
} ovl_h5_writer;

/* Collective. After a success, close the writer, and then finish or discard its temporary file. */
ovl_status ovl_h5_writer_open(ovl_h5_writer *writer);

/* Collective. Gives the first failure of any rank, such as one in `status`. */
ovl_status ovl_h5_writer_close(ovl_h5_writer *writer, ovl_status status);

#endif
