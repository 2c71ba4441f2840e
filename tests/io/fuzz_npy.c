/* The input is a .npy file. */
#include "../support/fuzz.h"

#include "io/npy_format.h"

#include <string.h>

const char fuzz_seeds[] = "tests/io/seeds/*";

/* The parser gets just the bytes that it may read, so that a sanitizer sees any more. */
static bool parse(const void *file, size_t size, int64_t claimed, ovl_array *array,
                  int64_t *start) {
    if (ovl_npy_measure(file, (int64_t)size, start))
        return false;
    INSIST(*start <= (int64_t)size && *start <= OVL_NPY_LONGEST_HEADER);
    char *header = malloc(*start);
    INSIST(header);
    ovl_status status = ovl_npy_parse(memcpy(header, file, *start), *start, claimed, array);
    free(header);
    INSIST(!status || strchr(ovl_error_message(), ';')); /* the way out follows the cause */
    return !status;
}

static void check_fits(const ovl_array *array, int64_t room) {
    long double bytes = array->element.bytes;
    INSIST(array->axes >= 0 && array->axes <= OVL_ARRAY_AXES && bytes >= 1 && bytes <= 16);
    for (int a = 0; a < array->axes; a++) {
        INSIST(array->shape[a] >= 0);
        bytes *= array->shape[a];
    }
    INSIST(bytes <= room && bytes == ovl_array_bytes(array));
    char shape[OVL_SHAPE_ROOM];
    INSIST(strchr(ovl_array_shape(array, shape), ')'));
}

static void check_round_trip(const ovl_array *array) {
    char header[OVL_NPY_HEADER_ROOM];
    int length = ovl_npy_compose(array, header);
    ovl_array again;
    int64_t start;
    INSIST(parse(header, length, INT64_MAX, &again, &start) && start == length);
    INSIST(again.axes == array->axes && !memcmp(again.shape, array->shape, sizeof again.shape));
    INSIST(again.element.kind == array->element.kind &&
           again.element.bytes == array->element.bytes);
}

static void convert(const ovl_array *array, const char *values) {
    ovl_element part = ovl_element_part(array->element);
    for (int64_t at = 0; at < ovl_array_bytes(array); at += part.bytes) {
        double value = ovl_element_value(part, values + at);
        int32_t whole;
        uint8_t byte;
        INSIST(!ovl_element_store(OVL_I32, &whole, 0, value) || whole == value);
        INSIST(!ovl_element_store(OVL_U8, &byte, 0, value) || byte == value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ovl_array array;
    int64_t start;
    if (parse(data, size, (int64_t)size, &array, &start)) {
        check_fits(&array, (int64_t)size - start);
        convert(&array, (const char *)data + start);
    }
    if (parse(data, size, INT64_MAX, &array, &start)) {
        check_fits(&array, INT64_MAX - start);
        if (array.axes <= OVL_AXES + 1)
            check_round_trip(&array);
    }
    return 0;
}
