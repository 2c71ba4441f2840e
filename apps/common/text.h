/* Text files, which each rank reads whole. */
#ifndef APP_TEXT_H
#define APP_TEXT_H

#include <overlap.h>

typedef struct {
    char *bytes, *next;
    int64_t line; /* the number of the last that was taken */
} app_text;

/* In UTF-8, with or without a byte-order mark. Free `bytes` even if this fails. */
ovl_status text_read(app_text *text, const char *path);

/* Whether the path is a regular file that starts as text does, in UTF-8 or UTF-16. */
bool text_is_plain(const char *path);

/* Cuts off the next line, whichever way it ends; null after the last. */
char *text_line(app_text *text);

#endif
