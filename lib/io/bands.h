/* Moves a field between its tiles and a file, in bands: boxes that are contiguous in the file.
 *
 * A parallel file system locks whole stripes, so it is slow where ranks write short runs between
 * one another's. Such ranks pass their cells to each other instead. MPI-IO's collective calls would
 * do that too, but they know no timeout, and under HDF5 they hang on a full disk. */
#ifndef OVL_IO_BANDS_H
#define OVL_IO_BANDS_H

#include "grid/box.h"

/* `values` is a dense array of the box, as for ovl_field_read. */
typedef ovl_status (*ovl_box_fn)(const ovl_box *box, void *values, void *user);

typedef struct {
    const ovl_field_info *field;
    ovl_box cells;   /* that this rank saves or loads; may be empty */
    ovl_box_fn tile; /* gives or takes a part of those */
    ovl_box_fn file; /* writes or reads a band, which may have other ranks' cells */
    void *user;
    /* The rest is the same on all ranks. */
    int64_t band_cells; /* at most; a rank holds up to three bands at once */
    bool saving;
    bool fortran; /* the field's last axis is the contiguous one in the file */
    bool apart;   /* each rank moves just its own cells */
} ovl_bands;

/* For values that need no conversion. */
static inline int64_t ovl_band_cells(const ovl_field_info *field) {
    enum { BAND_BYTES = 1 << 22 };
    return ovl_max(BAND_BYTES / ((int64_t)field->components * field->element_bytes), 1);
}

/* Collective, so a rank that has already failed passes its `status`. A failure stops other ranks
 * early without being theirs, so agree on the result. */
ovl_status ovl_bands_move(const ovl_bands *bands, ovl_status status);

#endif
