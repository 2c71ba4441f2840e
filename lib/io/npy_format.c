#include "io/npy_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AGAIN "write or copy it again"
#define DAMAGED "has a damaged header; " AGAIN

enum { MAGIC_BYTES = sizeof OVL_NPY_MAGIC - 1, HEADER_ALIGNMENT = 64 };

/* What is left of the header's text. */
typedef struct {
    const char *at, *end;
} span;

static bool is_in(const span *text, const char *set) {
    return text->at < text->end && *text->at && strchr(set, *text->at);
}

static bool take(span *text, const char *token) {
    while (is_in(text, " \t\r\n"))
        text->at++;
    size_t length = strlen(token);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0)
        return false;
    text->at += length;
    return true;
}

static bool equals(span text, const char *word) {
    return take(&text, word) && text.at == text.end;
}

/* Python 2 may put a u in front. */
static bool take_string(span *text, span *content) {
    take(text, "u");
    if (!take(text, "'") && !take(text, "\""))
        return false;
    *content = (span){text->at, memchr(text->at, text->at[-1], text->end - text->at)};
    if (content->end)
        text->at = content->end + 1;
    return content->end;
}

/* Python 2 may put an L behind. */
static bool take_length(span *text, int64_t *length) {
    take(text, "");
    const char *first = text->at;
    for (*length = 0; is_in(text, "0123456789"); text->at++)
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, *text->at - '0', length))
            return false;
    bool found = text->at > first;
    take(text, "L");
    return found;
}

static ovl_status refuse_type(span code) {
    static const struct {
        const char *kinds, *remark;
    } remarks[] = {
        {"c", "extended complex numbers, which differ among machines; save a.astype('complex128')"},
        {"O", "Python objects; save plain numbers, as with numpy.array(a.tolist(), 'float64')"},
        {"SUa", "strings; save numbers, as with a.astype('float64')"},
        {"Mm", "dates or times; save numbers, as with a.astype('float64')"},
        {"f", "extended floats, which differ among machines; save a.astype('float64')"},
    };
    for (int i = 0; i < OVL_COUNT(remarks); i++)
        OVL_REQUIRE(!is_in(&code, remarks[i].kinds), "holds %s", remarks[i].remark);
    return OVL_FAIL(OVL_ERR_ARGUMENT, "holds values of an unknown type; save real numbers, as with "
                                      "a.astype('float64')");
}

static ovl_status parse_type(span *text, ovl_array *array) {
    static const char known[][4] = {"f2", "f4", "f8", "c8", "c16", "i1", "i2",
                                    "i4", "i8", "u1", "u2", "u4",  "u8", "b1"};
    OVL_REQUIRE(!take(text, "["),
                "holds the records of a structured array; save one member, as with a['NAME']");
    span code;
    OVL_REQUIRE(take_string(text, &code), DAMAGED);
    bool swapped = is_in(&code, OVL_LITTLE_ENDIAN ? ">" : "<");
    code.at += is_in(&code, "<>|=");
    for (int i = 0; i < OVL_COUNT(known); i++) {
        if (equals(code, known[i])) {
            array->element =
                (ovl_element){known[i][0], (int)strtol(known[i] + 1, NULL, 10), swapped};
            return OVL_OK;
        }
    }
    return refuse_type(code);
}

static ovl_status parse_order(span *text, ovl_array *array) {
    array->fortran = take(text, "True");
    OVL_REQUIRE(array->fortran || take(text, "False"), DAMAGED);
    return OVL_OK;
}

static ovl_status parse_shape(span *text, ovl_array *array) {
    OVL_REQUIRE(take(text, "("), DAMAGED);
    for (bool more = true; !take(text, ")"); more = take(text, ",")) {
        OVL_REQUIRE(array->axes < OVL_ARRAY_AXES, "has more than %d axes; save a.squeeze()",
                    OVL_ARRAY_AXES);
        OVL_REQUIRE(more && take_length(text, &array->shape[array->axes++]), DAMAGED);
    }
    return OVL_OK;
}

static const struct {
    const char *key;
    ovl_status (*parse)(span *text, ovl_array *array);
} entries[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static ovl_status parse_entry(span *text, ovl_array *array, unsigned *missing) {
    span key;
    OVL_REQUIRE(take_string(text, &key) && take(text, ":"), DAMAGED);
    for (int i = 0; i < OVL_COUNT(entries); i++) {
        if (*missing >> i & 1 && equals(key, entries[i].key)) {
            *missing ^= 1U << i;
            return entries[i].parse(text, array);
        }
    }
    return OVL_FAIL(OVL_ERR_ARGUMENT, DAMAGED);
}

static ovl_status parse_dictionary(span *text, ovl_array *array) {
    unsigned missing = (1U << OVL_COUNT(entries)) - 1;
    OVL_REQUIRE(take(text, "{"), DAMAGED);
    for (bool more = true; !take(text, "}"); more = take(text, ",")) {
        OVL_REQUIRE(more, DAMAGED);
        OVL_TRY(parse_entry(text, array, &missing));
    }
    OVL_REQUIRE(!missing && equals(*text, ""), DAMAGED);
    return OVL_OK;
}

static int text_start(const char *prefix) {
    return MAGIC_BYTES + 2 + (prefix[MAGIC_BYTES] == 1 ? 2 : 4);
}

ovl_status ovl_npy_measure(const char *prefix, int64_t file_bytes, int64_t *header_bytes) {
    OVL_REQUIRE(file_bytes >= OVL_NPY_PREFIX_BYTES, "is truncated inside its header; " AGAIN);
    int version = (unsigned char)prefix[MAGIC_BYTES];
    OVL_REQUIRE(version >= 1 && version <= 3,
                "has .npy format version %d, and 1 to 3 are known; save it with "
                "numpy.lib.format.write_array(file, a, (1, 0))",
                version);
    int64_t bytes = 0;
    for (int i = text_start(prefix) - 1; i >= MAGIC_BYTES + 2; i--)
        bytes = bytes << 8 | (unsigned char)prefix[i];
    bytes += text_start(prefix);
    OVL_REQUIRE(bytes >= OVL_NPY_PREFIX_BYTES, DAMAGED);
    OVL_REQUIRE(bytes <= OVL_NPY_LONGEST_HEADER,
                "has a header of %" PRId64 " bytes, past the limit of %d; save one plain array "
                "with numpy.save",
                bytes, OVL_NPY_LONGEST_HEADER);
    OVL_REQUIRE(bytes <= file_bytes, "is truncated inside its header; " AGAIN);
    *header_bytes = bytes;
    return OVL_OK;
}

ovl_status ovl_npy_parse(const char *header, int64_t header_bytes, int64_t file_bytes,
                         ovl_array *array) {
    *array = (ovl_array){0};
    OVL_TRY(parse_dictionary(&(span){header + text_start(header), header + header_bytes}, array));
    int64_t needed = ovl_array_bytes(array), held = file_bytes - header_bytes;
    char shape[OVL_SHAPE_ROOM];
    OVL_REQUIRE(needed >= 0, "has the shape %s, which no file can hold; " AGAIN,
                ovl_array_shape(array, shape));
    OVL_REQUIRE(needed <= held,
                "is truncated: its shape needs %" PRId64 " bytes of values, but it has %" PRId64
                "; " AGAIN,
                needed, held);
    return OVL_OK;
}

int ovl_npy_compose(const ovl_array *array, char text[OVL_NPY_HEADER_ROOM]) {
    const int prefix = MAGIC_BYTES + 4;
    const ovl_element *element = &array->element;
    const char *order = element->bytes == 1 ? "|" : OVL_LITTLE_ENDIAN ? "<" : ">";
    char shape[OVL_SHAPE_ROOM];
    int used =
        prefix + snprintf(text + prefix, OVL_NPY_HEADER_ROOM - prefix,
                          "{'descr': '%s%c%d', 'fortran_order': False, 'shape': %s, }", order,
                          element->kind, element->bytes, ovl_array_shape(array, shape));
    int length = (used / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT;
    memset(text + used, ' ', length - used);
    text[length - 1] = '\n';
    memcpy(text, OVL_NPY_MAGIC "\x01\x00", prefix - 1); /* version 1.0 */
    text[prefix - 2] = (char)(length - prefix);
    text[prefix - 1] = 0;
    return length;
}
