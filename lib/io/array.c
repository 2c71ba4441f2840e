#include "io/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

ovl_status ovl_array_of(const ovl_field_info *field, ovl_array *array) {
    OVL_REQUIRE(field->type != OVL_BYTES,
                "a field of OVL_BYTES has no type in a file; describe its cells as components of "
                "f64, f32, i64, i32 or u8");
    *array = (ovl_array){ovl_element_meant(field->type, field->meaning)};
    for (int a = field->axes - 1; a >= 0; a--)
        array->shape[array->axes++] = ovl_box_length(&field->framed, a);
    if (ovl_filed_components(field) > 1)
        array->shape[array->axes++] = ovl_filed_components(field);
    return OVL_OK;
}

int64_t ovl_array_bytes(const ovl_array *array) {
    int64_t bytes = array->element.bytes;
    for (int a = 0; a < array->axes; a++)
        if (__builtin_mul_overflow(bytes, array->shape[a], &bytes) || bytes > INT64_MAX / 2)
            return -1;
    return bytes;
}

void ovl_array_strides(const ovl_array *array, const int64_t *lengths,
                       int64_t strides[OVL_ARRAY_AXES]) {
    int64_t stride = array->element.bytes;
    for (int i = 0; i < array->axes; i++) {
        int a = array->fortran ? i : array->axes - 1 - i;
        strides[a] = stride;
        stride *= lengths[a];
    }
}

const char *ovl_array_shape(const ovl_array *array, char text[OVL_SHAPE_ROOM]) {
    enum { LONGEST_LENGTH_AND_END = 32 };
    int used = snprintf(text, OVL_SHAPE_ROOM, "("), a = 0;
    for (; a < array->axes && used < OVL_SHAPE_ROOM - LONGEST_LENGTH_AND_END; a++)
        used += snprintf(text + used, OVL_SHAPE_ROOM - used, "%s%" PRId64, a ? ", " : "",
                         array->shape[a]);
    const char *end = a < array->axes ? ", ...)" : array->axes == 1 ? ",)" : ")";
    snprintf(text + used, OVL_SHAPE_ROOM - used, "%s", end);
    return text;
}

size_t ovl_array_cache_bytes(const ovl_array *array, const int64_t *chunk, size_t element_bytes) {
    enum { MOST_BYTES = 1 << 28 };
    double one = (double)element_bytes, across = 1;
    for (int a = 0, long_axes = 0; a < array->axes; a++) {
        one *= (double)chunk[a];
        if (array->shape[a] > 1 && long_axes++)
            across *= ceil((double)array->shape[a] / (double)chunk[a]);
    }
    return (size_t)fmax(one, fmin(one * across, MOST_BYTES));
}

static int skip_ones(const ovl_array *array, int axis) {
    while (axis >= 0 && array->shape[axis] == 1)
        axis--;
    return axis;
}

bool ovl_array_match(const ovl_array *array, const ovl_field_info *field, ovl_axis_map *map) {
    int next = skip_ones(array, array->axes - 1);
    for (int i = 0; i <= OVL_AXES; i++) {
        int a = i ? i - 1 : OVL_COMPONENT_AXIS;
        int64_t length = i ? ovl_box_length(&field->framed, a) : ovl_filed_components(field);
        map->of[a] = length == 1 ? -1 : next;
        if (length == 1)
            continue;
        if (next < 0 || array->shape[next] != length)
            return false;
        next = skip_ones(array, next - 1);
    }
    return next < 0;
}

ovl_slab ovl_array_slab(const ovl_axis_map *map, const ovl_field_info *field, const ovl_box *box) {
    ovl_slab slab = {0};
    for (int a = 0; a < OVL_ARRAY_AXES; a++)
        slab.count[a] = 1;
    for (int a = 0; a < OVL_AXES; a++) {
        if (map->of[a] >= 0) {
            slab.start[map->of[a]] = box->lo[a] - field->framed.lo[a];
            slab.count[map->of[a]] = ovl_box_length(box, a);
        }
    }
    if (map->of[OVL_COMPONENT_AXIS] >= 0)
        slab.count[map->of[OVL_COMPONENT_AXIS]] = ovl_filed_components(field);
    return slab;
}
