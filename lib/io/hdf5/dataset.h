/* Datasets and their attributes. None of these calls is collective. */
#ifndef OVL_IO_HDF5_DATASET_H
#define OVL_IO_HDF5_DATASET_H

#include "io/hdf5/calls.h"

/* For an element of a field's type, or one of 8 bytes. The handle is HDF5's own. */
/* Both give a handle to drop. Complex numbers and bools are as h5py has them. */
hid_t ovl_h5_type(ovl_element element);
hid_t ovl_h5_complex_type(ovl_element element, const char *real, const char *imaginary);

/* Creates a contiguous dataset, and the groups on its path. It gets no room and no values yet. */
ovl_status ovl_h5_create_as(const ovl_h5 *h, hid_t file, const char *path, hid_t type, hid_t space,
                            hid_t *dataset);
ovl_status ovl_h5_create(const ovl_h5 *h, hid_t file, const char *path, const ovl_array *array,
                         hid_t *dataset);

/* The same, but it gets its room. */
ovl_status ovl_h5_create_placed(const ovl_h5 *h, hid_t file, const char *path,
                                const ovl_array *array, hid_t *dataset);

ovl_status ovl_h5_open_dataset(const ovl_h5 *h, hid_t file, const char *path, hid_t *dataset);

/* Writes a slab if `h` is writing, and else reads it. A scalar has no axes. */
ovl_status ovl_h5_move(const ovl_h5 *h, hid_t dataset, hid_t type, int axes, const ovl_slab *slab,
                       void *values);

/* An attribute of `count` numbers, or a scalar one if that is 0. */
ovl_status ovl_h5_put(const ovl_h5 *h, hid_t object, const char *name, hid_t type, int count,
                      const void *values);
ovl_status ovl_h5_get(const ovl_h5 *h, hid_t object, const char *name, hid_t type, int count,
                      void *values);

#endif
