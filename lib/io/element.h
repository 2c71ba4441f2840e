/* Between the types of values in files and those of fields. */
#ifndef OVL_IO_ELEMENT_H
#define OVL_IO_ELEMENT_H

#include "core/status.h"
#include "core/types.h"

typedef struct {
    char kind;    /* NumPy's: f, c, i, u or b */
    int bytes;    /* 1, 2, 4, 8 or 16 */
    bool swapped; /* the other byte order than this machine's */
} ovl_element;

enum { OVL_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/* Not for OVL_BYTES. */
ovl_element ovl_element_of(ovl_type type);
ovl_element ovl_element_meant(ovl_type type, int64_t meaning);

/* The type of a field that has the values as they are, or else OVL_F64; and its meaning. */
ovl_type ovl_element_type(ovl_element element);
int ovl_element_meaning(ovl_element element);

/* Either part of a complex element, or any other as it is. */
ovl_element ovl_element_part(ovl_element element);

/* Whether they are that type's very bytes. */
bool ovl_element_is(ovl_element element, ovl_type type);

/* Not for a complex one. */
double ovl_element_value(ovl_element element, const char *raw);

/* The same with no rounding. False unless it is an integer that fits. */
bool ovl_element_integer(ovl_element element, const char *raw, int64_t *value);

/* Sets element `index` of an array. False if the value is past the type's range, or is not whole
 * and the type is an integer. */
bool ovl_element_store(ovl_type type, void *array, int64_t index, double value);

#endif
