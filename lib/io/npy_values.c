#include "io/npy_values.h"

#include "grid/box.h"

#include <math.h>

static const struct {
    char kind;
    int bytes;
} types[] = {[OVL_F64] = {'f', 8}, [OVL_F32] = {'f', 4}, [OVL_I32] = {'i', 4}, [OVL_U8] = {'u', 1}};

ovl_status ovl_npy_header_of(const ovl_field_info *field, ovl_npy_header *header) {
    OVL_REQUIRE((int)field->type < OVL_COUNT(types),
                "a field of OVL_BYTES has no NumPy type; describe its cells as components of f64, "
                "f32, i32 or u8");
    *header =
        (ovl_npy_header){types[field->type].kind, types[field->type].bytes, .cells = {1, 1, 1, 1}};
    if (field->components > 1)
        header->cells[header->axes++] = field->components;
    for (int a = 0; a < field->axes; a++)
        header->cells[header->axes++] = ovl_box_length(&field->framed, a);
    return OVL_OK;
}

ovl_type ovl_npy_type(const ovl_npy_header *header) {
    for (int type = 0; type < OVL_COUNT(types); type++)
        if (types[type].kind == header->kind && types[type].bytes == header->bytes)
            return type;
    return OVL_F64;
}

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, digits = bits & 1023;
    double size = exponent == 31 ? (digits ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + digits, exponent - 25)
                                 : ldexp(digits, -24);
    return bits >> 15 ? -size : size;
}

double ovl_npy_value(const ovl_npy_header *header, const char *raw) {
    bool little = (OVL_NPY_NATIVE_ORDER == '<') != header->swapped;
    int unused = 64 - 8 * header->bytes;
    uint64_t bits = 0;
    for (int i = 0; i < header->bytes; i++)
        bits = bits << 8 | (unsigned char)raw[little ? header->bytes - 1 - i : i];
    if (header->kind == 'i')
        return (double)((int64_t)(bits << unused) >> unused);
    if (header->kind != 'f')
        return header->kind == 'b' ? bits != 0 : (double)bits;
    if (header->bytes == 2)
        return half_value((uint16_t)bits);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return header->bytes == 4 ? narrow.value : wide.value;
}

static bool is_whole(double value, double least, double most) {
    return value >= least && value <= most && value == floor(value);
}

bool ovl_npy_store(ovl_type type, void *array, int64_t index, double value) {
    if (type == OVL_F64)
        ((double *)array)[index] = value;
    else if (type == OVL_F32)
        ((float *)array)[index] = (float)value;
    else if (type == OVL_I32 && is_whole(value, INT32_MIN, INT32_MAX))
        ((int32_t *)array)[index] = (int32_t)value;
    else if (type == OVL_U8 && is_whole(value, 0, UINT8_MAX))
        ((uint8_t *)array)[index] = (uint8_t)value;
    else
        return false;
    return true;
}
