#include "common/json.h"

#include "common/util.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { REPLACEMENT = 0xfffd, SURROGATES = 0xd800, PLANE = 0x10000, LAST_POINT = 0x10ffff };

static int depth;
static bool follows; /* the next value needs a comma */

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

static void print_quoted(const char *text) {
    putchar('"');
    for (const unsigned char *next = (const unsigned char *)text; *next;)
        print_point(take_point(&next));
    putchar('"');
}

static void begin(const char *key) {
    if (follows)
        printf(", ");
    follows = true;
    if (!key)
        return;
    print_quoted(key);
    printf(": ");
}

void json_open(const char *key, char bracket) {
    if (!key && depth)
        printf("%s\n", follows ? "," : "");
    else
        begin(key);
    putchar(bracket);
    follows = false;
    depth++;
}

void json_close(char bracket) {
    follows = --depth > 0;
    printf("%c%s", bracket, depth ? "" : "\n");
}

void json_null(const char *key) {
    json_text(key, NULL);
}

void json_text(const char *key, const char *text) {
    begin(key);
    if (text)
        print_quoted(text);
    else
        printf("null");
}

void json_truth(const char *key, bool truth) {
    begin(key);
    printf("%s", truth ? "true" : "false");
}

void json_count(const char *key, int64_t count) {
    begin(key);
    printf("%" PRId64, count);
}

void json_pair(const char *key, int64_t first, int64_t second) {
    json_counts(key, (int64_t[]){first, second}, 2);
}

void json_counts(const char *key, const int64_t *counts, int length) {
    begin(key);
    putchar('[');
    for (int i = 0; i < length; i++)
        printf("%s%" PRId64, i ? ", " : "", counts[i]);
    putchar(']');
}

void json_number(const char *key, double number, int digits) {
    begin(key);
    if (isfinite(number))
        printf("%.*g", digits, number);
    else
        printf("null");
}

void json_simulated(const ovl_context_info *context) {
    if (!is_simulated(context)) {
        json_null("simulated");
        return;
    }
    json_open("simulated", '{');
    json_number("ranks", context->simulate ? (double)context->simulate : NAN, 15);
    json_number("delay", context->delay, 15);
    json_number("bandwidth", context->bandwidth > 0 ? context->bandwidth : NAN, 15);
    json_close('}');
}
