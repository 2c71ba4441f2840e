#include "common/json.h"

#include <stdbool.h>
#include <stdio.h>

enum { REPLACEMENT = 0xfffd, SURROGATES = 0xd800, PLANE = 0x10000, LAST_POINT = 0x10ffff };

/* Reads a code point, and moves past it. */
static unsigned take_point(const unsigned char **text) {
    static const unsigned least[] = {0x80, 0x80, 0x800, PLANE};
    unsigned first = *(*text)++;
    if (first < 0x80)
        return first;
    int more = (first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0);
    unsigned point = first & (0x3f >> more);
    for (int i = 0; i < more; i++) {
        if (((*text)[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        point = point << 6 | ((*text)[i] & 0x3f);
    }
    bool surrogate = (point & ~0x7ffU) == SURROGATES;
    if (first >= 0xf8 || point < least[more] || point > LAST_POINT || surrogate)
        return REPLACEMENT;
    *text += more;
    return point;
}

static void print_point(unsigned point) {
    if (point >= PLANE)
        printf("\\u%04x\\u%04x", SURROGATES + ((point - PLANE) >> 10), 0xdc00 + (point & 0x3ff));
    else if (point < ' ' || point > '~')
        printf("\\u%04x", point);
    else
        printf(point == '"' || point == '\\' ? "\\%c" : "%c", point);
}

void json_print_text(const char *text) {
    if (!text) {
        printf("null");
        return;
    }
    putchar('"');
    for (const unsigned char *next = (const unsigned char *)text; *next;)
        print_point(take_point(&next));
    putchar('"');
}
