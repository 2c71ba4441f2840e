#include "core/json.h"

#include <math.h>

#define PUT(json, ...)                                                                             \
    ((json)->status = (json)->status ? (json)->status : ovl_blob_append(&(json)->text, __VA_ARGS__))

static void put_key(ovl_json *json, const char *key) {
    if (json->follows)
        PUT(json, ", ");
    if (key)
        PUT(json, "\"%s\": ", key);
    json->follows = true;
}

void ovl_json_open(ovl_json *json, const char *key, char bracket) {
    put_key(json, key);
    PUT(json, "%c", bracket);
    json->follows = false;
}

void ovl_json_close(ovl_json *json, char bracket) {
    PUT(json, "%c", bracket);
    json->follows = true;
}

void ovl_json_text(ovl_json *json, const char *key, const char *text) {
    put_key(json, key);
    PUT(json, "%s", text ? "\"" : "null");
    if (!text)
        return;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            PUT(json, "\\u%04x", *c);
        else
            PUT(json, "%c", *c < 128 ? *c : '?');
    }
    PUT(json, "\"");
}

void ovl_json_number(ovl_json *json, const char *key, double number) {
    put_key(json, key);
    if (!isfinite(number))
        PUT(json, "null");
    else if (number == floor(number) && fabs(number) < 0x1p63)
        PUT(json, "%.0f", number);
    else
        PUT(json, "%.9g", number);
}

void ovl_json_truth(ovl_json *json, const char *key, bool truth) {
    put_key(json, key);
    PUT(json, "%s", truth ? "true" : "false");
}
