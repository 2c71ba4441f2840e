#include "io/picks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t ovl_picks_parse(const char *name, ovl_picks *picks) {
    const char *bracket = strrchr(name, '[');
    char *at = (char *)bracket;
    for (*picks = (ovl_picks){0};
         at && (at == bracket || *at == ',') && picks->count < OVL_ARRAY_AXES; picks->count++) {
        char *start = at + 1 + strspn(at + 1, " ");
        picks->index[picks->count] = strtoll(start, &at, 10);
        at += picks->whole[picks->count] = *start == ':';
        at = at == start ? NULL : at + strspn(at, " ");
    }
    if (at && strcmp(at, "]") == 0)
        return bracket - name;
    *picks = (ovl_picks){0};
    return strlen(name);
}

ovl_status ovl_picks_apply(const char *name, ovl_picks *picks, ovl_array *array) {
    char shape[OVL_SHAPE_ROOM];
    ovl_array_shape(array, shape);
    OVL_REQUIRE(picks->count <= array->axes, "'%s' has %d indices, but the array has the shape %s",
                name, picks->count, shape);
    for (int a = 0; a < picks->count; a++) {
        int64_t index = picks->index[a], length = array->shape[a];
        if (picks->whole[a])
            continue;
        OVL_REQUIRE(index >= -length && index < length,
                    "'%s' has the index %" PRId64
                    ", but the array has the shape %s; indices count from 0",
                    name, index, shape);
        picks->index[a] += index < 0 ? length : 0;
        array->shape[a] = 1;
    }
    return OVL_OK;
}
