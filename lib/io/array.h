/* An array as a file has it, and where a field's boxes lie in it. No I/O here. */
#ifndef OVL_IO_ARRAY_H
#define OVL_IO_ARRAY_H

#include "grid/box.h"
#include "io/element.h"

enum { OVL_ARRAY_AXES = 64 }; /* NumPy's own limit */

typedef struct {
    ovl_element element;
    bool fortran; /* the first axis is the contiguous one, rather than the last */
    int axes;
    int64_t shape[OVL_ARRAY_AXES]; /* in the order in which NumPy and HDF5 list it */
} ovl_array;

/* A part of an array. Its values in memory are dense, in the array's order. */
typedef struct {
    int64_t start[OVL_ARRAY_AXES], count[OVL_ARRAY_AXES];
} ovl_slab;

/* Which of an array's axes each axis of a field is, and then its components; or -1 for none. */
enum { OVL_COMPONENT_AXIS = OVL_AXES };
typedef struct {
    int of[OVL_AXES + 1];
} ovl_axis_map;

/* As a file counts them, in which a complex number is one. */
static inline int ovl_filed_components(const ovl_field_info *field) {
    return field->components / ovl_parts_of(field->meaning);
}

/* The most cells that a rank holds at once. */
static inline int64_t ovl_piece_cells(const ovl_field_info *field) {
    return ovl_max(ovl_min((1 << 19) / field->components, ovl_box_cells(&field->framed)), 1);
}

/* The array that a field is saved as. */
ovl_status ovl_array_of(const ovl_field_info *field, ovl_array *array);

/* Of all its values, or -1 if that is too many for a file. */
int64_t ovl_array_bytes(const ovl_array *array);

/* Bytes from a value to the next along each axis, in a dense block of these lengths. */
void ovl_array_strides(const ovl_array *array, const int64_t *lengths,
                       int64_t strides[OVL_ARRAY_AXES]);

/* The shape, as a tuple of Python's. A very long one is cut short. */
enum { OVL_SHAPE_ROOM = 128 };
const char *ovl_array_shape(const ovl_array *array, char text[OVL_SHAPE_ROOM]);

/* The cache that a compressed array needs, for chunks of these lengths and elements of this size.
 * Pieces are bands of rows. Unless a row of chunks stays in the cache, each piece inflates it. */
enum { OVL_CHUNK_SLOTS = 65521 };
size_t ovl_array_cache_bytes(const ovl_array *array, const int64_t *chunk, size_t element_bytes);

/* False unless the array has the field's shape, give or take axes of length 1. */
bool ovl_array_match(const ovl_array *array, const ovl_field_info *field, ovl_axis_map *map);

/* Where a box within `framed` lies, with all its components, in an array that matches. */
ovl_slab ovl_array_slab(const ovl_axis_map *map, const ovl_field_info *field, const ovl_box *box);

#endif
