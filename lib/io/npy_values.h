/* Between NumPy's types and those of fields. */
#ifndef OVL_IO_NPY_VALUES_H
#define OVL_IO_NPY_VALUES_H

#include "io/npy_format.h"

/* The type and shape of the file that holds a field. */
ovl_status ovl_npy_header_of(const ovl_field_info *field, ovl_npy_header *header);

/* The field type that has the file's values as they are, or else OVL_F64. */
ovl_type ovl_npy_type(const ovl_npy_header *header);

double ovl_npy_value(const ovl_npy_header *header, const char *raw);

/* Sets element `index` of an array. False if the type is an integer that cannot hold the value. */
bool ovl_npy_store(ovl_type type, void *array, int64_t index, double value);

#endif
