/* Between the types of values in files and those of fields. */
#ifndef OVL_IO_ELEMENT_H
#define OVL_IO_ELEMENT_H

#include "core/status.h"

typedef struct {
    char kind;    /* NumPy's: f, i, u or b */
    int bytes;    /* 1, 2, 4 or 8 */
    bool swapped; /* the other byte order than this machine's */
} ovl_element;

enum { OVL_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/* Not for OVL_BYTES. */
ovl_element ovl_element_of(ovl_type type);

/* The field type that has the values as they are, or else OVL_F64. */
ovl_type ovl_element_type(ovl_element element);

/* Whether they are that type's very bytes. */
bool ovl_element_is(ovl_element element, ovl_type type);

double ovl_element_value(ovl_element element, const char *raw);

/* Sets element `index` of an array. False if the value is past the type's range, or is not whole
 * and the type is an integer. */
bool ovl_element_store(ovl_type type, void *array, int64_t index, double value);

#endif
