/* Rows of numbers in a text file, as people type them, and as spreadsheets save them. */
#ifndef APP_LIST_H
#define APP_LIST_H

#include <overlap.h>

enum { MOST_COLUMNS = OVL_AXES + 1 };

typedef struct {
    int columns;      /* a value alone, or coordinates in metres, or as `has_value` says */
    const char *noun; /* what a row is */
    bool (*fits)(const double *row, int columns); /* may be null */
    const char *needs;                            /* says what fits */
    bool has_value;                               /* a row is a cell's indices, and then a value */
} list_format;

typedef struct {
    double *values; /* row by row */
    int64_t rows;
} app_list;

/* As docs/formats.md describes it. There must be a row. Free `values` even if this fails. */
ovl_status list_read(app_list *numbers, const list_format *format, const char *path);

#endif
