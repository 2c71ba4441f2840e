/* What netCDF's conventions say that a dataset's numbers mean. */
#ifndef OVL_IO_HDF5_PACKING_H
#define OVL_IO_HDF5_PACKING_H

#include "io/hdf5/calls.h"

enum { OVL_MOST_MARKS = 32 };

typedef struct {
    bool scaled, shifted;
    double scale, offset;
    bool single;                  /* those are applied in f32 */
    double wrap;                  /* added to a negative number that stands for an unsigned one */
    double marks[OVL_MOST_MARKS]; /* of a missing value */
    int mark_count;
} ovl_packing;

ovl_status ovl_packing_read(const ovl_h5 *h, hid_t dataset, ovl_packing *packing);

/* Whether the numbers need ovl_unpack. */
bool ovl_packing_applies(const ovl_packing *packing);

/* Turns stored numbers into values of the type. Refuses a missing one. */
ovl_status ovl_unpack(const ovl_h5 *h, const ovl_packing *packing, const double *stored,
                      int64_t count, ovl_type type, void *values);

#endif
