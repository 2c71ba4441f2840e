/* What the types of elements are, and which numbers they hold. */
#ifndef OVL_CORE_TYPES_H
#define OVL_CORE_TYPES_H

#include "overlap.h"

#include <math.h>

/* For OVL_BYTES, 1: its alignment. */
static inline int ovl_type_bytes(ovl_type type) {
    return type == OVL_F64 || type == OVL_I64 ? 8 : type == OVL_F32 || type == OVL_I32 ? 4 : 1;
}

static inline bool ovl_type_is_floating(ovl_type type) {
    return type == OVL_F64 || type == OVL_F32;
}

/* Whether it is a type of fields, and one of numbers. */
static inline bool ovl_type_has_numbers(ovl_type type) {
    return (unsigned)type < OVL_BYTES || type == OVL_I64;
}

/* As a message names a field's type. */
static inline const char *ovl_type_spelling(ovl_type type, int64_t meaning) {
    if (meaning == OVL_COMPLEX)
        return type == OVL_F32 ? "complex f32" : "complex f64";
    return meaning == OVL_BOOL ? "bool" : ovl_type_name(type);
}

/* How many components make one number. */
static inline int ovl_parts_of(int64_t meaning) {
    return meaning == OVL_COMPLEX ? 2 : 1;
}

/* The least and the greatest f64 that a type of integers holds. */
static inline double ovl_type_least(ovl_type type) {
    return type == OVL_I64 ? -0x1p63 : type == OVL_I32 ? INT32_MIN : 0;
}

static inline double ovl_type_most(ovl_type type) {
    return type == OVL_I64   ? 0x1p63 - 1024
           : type == OVL_I32 ? INT32_MAX
           : type == OVL_U8  ? UINT8_MAX
                             : 0;
}

static inline bool ovl_is_whole(double value, double least, double most) {
    return value >= least && value <= most && value == floor(value);
}

/* A NaN gives 0. */
static inline double ovl_clamp(double value, double least, double most) {
    return value > most ? most : value >= least ? value : value < least ? least : 0;
}

/* Integers are rounded toward zero, and kept within their range. */
static inline void ovl_store_value(ovl_type type, double value, void *element) {
    if (type == OVL_F64)
        *(double *)element = value;
    else if (type == OVL_F32)
        *(float *)element = (float)value;
    else if (type == OVL_I64)
        *(int64_t *)element =
            value >= 0x1p63 ? INT64_MAX : (int64_t)ovl_clamp(value, -0x1p63, 0x1p63);
    else if (type == OVL_I32)
        *(int32_t *)element = (int32_t)ovl_clamp(value, INT32_MIN, INT32_MAX);
    else
        *(uint8_t *)element = (uint8_t)ovl_clamp(value, 0, UINT8_MAX);
}

#endif
