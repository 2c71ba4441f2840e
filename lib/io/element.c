#include "io/element.h"

#include <math.h>
#include <string.h>

static const ovl_element types[] = {
    [OVL_F64] = {'f', 8}, [OVL_F32] = {'f', 4}, [OVL_I32] = {'i', 4}, [OVL_U8] = {'u', 1}};

ovl_element ovl_element_of(ovl_type type) {
    return types[type];
}

static bool is_like(ovl_element element, ovl_type type) {
    return types[type].kind == element.kind && types[type].bytes == element.bytes;
}

ovl_type ovl_element_type(ovl_element element) {
    for (int type = 0; type < OVL_COUNT(types); type++)
        if (is_like(element, type))
            return type;
    return OVL_F64;
}

bool ovl_element_is(ovl_element element, ovl_type type) {
    return is_like(element, type) && !element.swapped;
}

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, digits = bits & 1023;
    double size = exponent == 31 ? (digits ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + digits, exponent - 25)
                                 : ldexp(digits, -24);
    return bits >> 15 ? -size : size;
}

static double any_value(ovl_element element, const char *raw) {
    bool little = OVL_LITTLE_ENDIAN != element.swapped;
    int unused = 64 - 8 * element.bytes;
    uint64_t bits = 0;
    for (int i = 0; i < element.bytes; i++)
        bits = bits << 8 | (unsigned char)raw[little ? element.bytes - 1 - i : i];
    if (element.kind == 'i')
        return (double)((int64_t)(bits << unused) >> unused);
    if (element.kind != 'f')
        return element.kind == 'b' ? bits != 0 : (double)bits;
    if (element.bytes == 2)
        return half_value((uint16_t)bits);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return element.bytes == 4 ? narrow.value : wide.value;
}

double ovl_element_value(ovl_element element, const char *raw) {
    float narrow;
    double wide;
    if (ovl_element_is(element, OVL_F32))
        return *(float *)memcpy(&narrow, raw, sizeof narrow);
    if (ovl_element_is(element, OVL_F64))
        return *(double *)memcpy(&wide, raw, sizeof wide);
    return any_value(element, raw);
}

static bool is_whole(double value, double least, double most) {
    return value >= least && value <= most && value == floor(value);
}

bool ovl_element_store(ovl_type type, void *array, int64_t index, double value) {
    if (type == OVL_F64)
        ((double *)array)[index] = value;
    else if (type == OVL_F32 && isfinite((float)value) == isfinite(value))
        ((float *)array)[index] = (float)value;
    else if (type == OVL_I32 && is_whole(value, INT32_MIN, INT32_MAX))
        ((int32_t *)array)[index] = (int32_t)value;
    else if (type == OVL_U8 && is_whole(value, 0, UINT8_MAX))
        ((uint8_t *)array)[index] = (uint8_t)value;
    else
        return false;
    return true;
}
