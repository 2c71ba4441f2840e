/* Writes JSON into a blob. A key is null within a list, and at the top. */
#ifndef OVL_CORE_JSON_H
#define OVL_CORE_JSON_H

#include "core/blob.h"

typedef struct {
    ovl_blob text;
    ovl_status status; /* the first failure, after which nothing is added */
    bool follows;      /* the next value needs a comma */
} ovl_json;

/* With '{' and '}', or '[' and ']'. */
void ovl_json_open(ovl_json *json, const char *key, char bracket);
void ovl_json_close(ovl_json *json, char bracket);

/* A null text, and a number that is not finite, give null. Bytes past ASCII become '?'. */
void ovl_json_text(ovl_json *json, const char *key, const char *text);
void ovl_json_number(ovl_json *json, const char *key, double number);
void ovl_json_truth(ovl_json *json, const char *key, bool truth);

#endif
