/* Positions in the plane, from the command line or a text file. */
#ifndef APP_POINTS_H
#define APP_POINTS_H

#include <overlap.h>

typedef struct {
    double at[2];
} app_point;

/* Starts as zeros, and lives until the app ends. */
typedef struct {
    app_point *list;
    int64_t count, room;
} app_points;

/* Two finite numbers that are not negative, with a comma or blanks between them. */
bool point_parse(const char *text, app_point *point);

/* False if there is no memory. */
bool points_add(app_points *points, app_point point);

/* Adds a point for each line of a file, as docs/formats.md describes it. */
ovl_status points_read(app_points *points, const char *path);

#endif
