#include "io/element.h"

#include <math.h>
#include <string.h>

ovl_element ovl_element_of(ovl_type type) {
    return (ovl_element){(char)(ovl_type_is_floating(type) ? 'f'
                                : type == OVL_U8           ? 'u'
                                                           : 'i'),
                         ovl_type_bytes(type)};
}

ovl_element ovl_element_meant(ovl_type type, int64_t meaning) {
    return meaning == OVL_COMPLEX ? (ovl_element){'c', 2 * ovl_type_bytes(type)}
           : meaning == OVL_BOOL  ? (ovl_element){'b', 1}
                                  : ovl_element_of(type);
}

int ovl_element_meaning(ovl_element element) {
    return element.kind == 'c' ? OVL_COMPLEX : element.kind == 'b' ? OVL_BOOL : OVL_PLAIN;
}

ovl_element ovl_element_part(ovl_element element) {
    return element.kind == 'c' ? (ovl_element){'f', element.bytes / 2, element.swapped} : element;
}

static bool is_like(ovl_element element, ovl_type type) {
    return ovl_element_of(type).kind == element.kind && ovl_type_bytes(type) == element.bytes;
}

ovl_type ovl_element_type(ovl_element element) {
    for (int type = 0; type <= OVL_I64; type++)
        if (ovl_type_has_numbers(type) && is_like(ovl_element_part(element), type))
            return type;
    return element.kind == 'b' ? OVL_U8 : OVL_F64;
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

/* A signed integer's are extended to 64. */
static uint64_t bits_of(ovl_element element, const char *raw) {
    bool little = OVL_LITTLE_ENDIAN != element.swapped;
    int unused = 64 - 8 * element.bytes;
    uint64_t bits = 0;
    for (int i = 0; i < element.bytes; i++)
        bits = bits << 8 | (unsigned char)raw[little ? element.bytes - 1 - i : i];
    return element.kind == 'i' ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits;
}

static double any_value(ovl_element element, const char *raw) {
    uint64_t bits = bits_of(element, raw);
    if (element.kind == 'i')
        return (double)(int64_t)bits;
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

bool ovl_element_integer(ovl_element element, const char *raw, int64_t *value) {
    *value = (int64_t)bits_of(element, raw);
    return element.kind == 'i' || (element.kind == 'u' && *value >= 0);
}

bool ovl_element_store(ovl_type type, void *array, int64_t index, double value) {
    bool fits = type == OVL_F64 ||
                (type == OVL_F32 ? isfinite((float)value) == isfinite(value)
                                 : ovl_is_whole(value, ovl_type_least(type), ovl_type_most(type)));
    if (fits)
        ovl_store_value(type, value, (char *)array + index * ovl_type_bytes(type));
    return fits;
}
