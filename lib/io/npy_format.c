#include "io/npy_format.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define DAMAGED "has a damaged header"

enum { MAGIC_BYTES = 6, HEADER_ALIGNMENT = 64 };

static const char *skip(const char *at, const char *set) {
    return at + strspn(at, set);
}

/* Where the key's value starts, or null. */
static const char *find_value(const char *text, const char *end, const char *key) {
    for (const char *at = text; (at = strstr(at + 1, key)) && at < end;) {
        const char *after = at + strlen(key);
        if (strchr("'\"", at[-1]) && *after == at[-1] && *skip(after + 1, " ") == ':')
            return skip(skip(after + 1, " ") + 1, " ");
    }
    return NULL;
}

static ovl_status parse_type(const char *value, ovl_npy_header *header) {
    static const char known[][3] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                    "i8", "u1", "u2", "u4", "u8", "b1"};
    OVL_REQUIRE(*value != '[', "holds records; save one plain array of real numbers");
    OVL_REQUIRE(*value == '\'' || *value == '"', DAMAGED);
    const char *code = skip(value + 1, "<>|=");
    for (int i = 0; i < OVL_COUNT(known); i++) {
        if (strncmp(code, known[i], 2) == 0 && code[2] == *value) {
            header->kind = code[0];
            header->bytes = code[1] - '0';
            header->swapped = strchr("<>", value[1]) && value[1] != OVL_NPY_NATIVE_ORDER;
            return OVL_OK;
        }
    }
    int length = 0;
    while (length < 12 && isalnum((unsigned char)code[length]))
        length++;
    const char *gloss = *code == 'c' ? " (complex)" : *code == 'O' ? " (objects)" : "";
    return OVL_FAIL(OVL_ERR_ARGUMENT,
                    "holds values of type '%.*s'%s; save real numbers, as with a.astype('float64')",
                    length, code, gloss);
}

static ovl_status parse_shape(const char *value, ovl_npy_header *header) {
    int64_t shape[OVL_NPY_AXES];
    OVL_REQUIRE(*value == '(', DAMAGED);
    for (value = skip(value + 1, " "); *value != ')';) {
        OVL_REQUIRE(isdigit((unsigned char)*value), DAMAGED);
        OVL_REQUIRE(header->axes < OVL_NPY_AXES, "has more than %d dimensions", OVL_NPY_AXES);
        char *end;
        shape[header->axes++] = strtoll(value, &end, 10);
        value = skip(end, "L, ");
    }
    for (int a = 0; a < OVL_NPY_AXES; a++)
        header->cells[a] = a < header->axes ? shape[header->axes - 1 - a] : 1;
    return OVL_OK;
}

static ovl_status check_length(const ovl_npy_header *header, int64_t file_bytes) {
    int64_t room = (file_bytes - header->start) / header->bytes;
    double needed = header->bytes;
    for (int a = 0; a < OVL_NPY_AXES; a++) {
        OVL_REQUIRE(header->cells[a], "holds an empty array");
        room /= header->cells[a];
        needed *= (double)header->cells[a];
    }
    OVL_REQUIRE(room, "is truncated: its shape needs %.0f bytes of values, but it has %" PRId64,
                needed, file_bytes - header->start);
    return OVL_OK;
}

ovl_status ovl_npy_parse(const char *head, int64_t file_bytes, ovl_npy_header *header) {
    *header = (ovl_npy_header){0};
    OVL_REQUIRE(strncmp(head, "PK", 2) != 0,
                "is a zip or .npz archive; save one array with numpy.save");
    OVL_REQUIRE(strncmp(head, MAGIC, MAGIC_BYTES) == 0,
                "is not a .npy file; save the array with numpy.save");
    OVL_REQUIRE(file_bytes >= MAGIC_BYTES + 6, "is truncated inside its header");
    int version = (unsigned char)head[MAGIC_BYTES], length_bytes = version == 1 ? 2 : 4;
    OVL_REQUIRE(version >= 1 && version <= 3, "has .npy format version %d; 1 to 3 are known",
                version);
    const char *text = head + MAGIC_BYTES + 2 + length_bytes;
    for (int i = 1; i <= length_bytes; i++)
        header->start = header->start << 8 | (unsigned char)text[-i];
    header->start += text - head;
    OVL_REQUIRE(header->start <= file_bytes, "is truncated inside its header");
    OVL_REQUIRE(header->start <= OVL_NPY_LONGEST_HEADER, "has a header longer than %d bytes",
                OVL_NPY_LONGEST_HEADER);
    OVL_REQUIRE(*text == '{', DAMAGED);

    const char *end = head + header->start;
    const char *type = find_value(text, end, "descr"), *shape = find_value(text, end, "shape");
    const char *order = find_value(text, end, "fortran_order");
    OVL_REQUIRE(type && shape && order, DAMAGED);
    header->fortran = strncmp(order, "True", 4) == 0;
    OVL_REQUIRE(header->fortran || strncmp(order, "False", 5) == 0, DAMAGED);
    OVL_TRY(parse_type(type, header));
    OVL_TRY(parse_shape(shape, header));
    return check_length(header, file_bytes);
}

const char *ovl_npy_shape(const ovl_npy_header *header, char text[OVL_NPY_SHAPE_ROOM]) {
    int used = snprintf(text, OVL_NPY_SHAPE_ROOM, "(");
    for (int a = header->axes - 1; a >= 0; a--)
        used += snprintf(text + used, OVL_NPY_SHAPE_ROOM - used, "%" PRId64 "%s", header->cells[a],
                         a ? ", " : "");
    snprintf(text + used, OVL_NPY_SHAPE_ROOM - used, "%s)", header->axes == 1 ? "," : "");
    return text;
}

void ovl_npy_compose(ovl_npy_header *header, char text[OVL_NPY_HEADER_ROOM]) {
    const int prefix = MAGIC_BYTES + 4;
    char shape[OVL_NPY_SHAPE_ROOM];
    int used = prefix + snprintf(text + prefix, OVL_NPY_HEADER_ROOM - prefix,
                                 "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                                 header->bytes == 1 ? '|' : OVL_NPY_NATIVE_ORDER, header->kind,
                                 header->bytes, ovl_npy_shape(header, shape));
    int length = (used / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT;
    memset(text + used, ' ', length - used);
    text[length - 1] = '\n';
    memcpy(text, MAGIC "\x01\x00", prefix - 1); /* version 1.0 */
    text[prefix - 2] = (char)(length - prefix);
    text[prefix - 1] = 0;
    header->start = length;
}
