/* Positions in a plane or a volume, from the command line or a text file. */
#ifndef APP_POINTS_H
#define APP_POINTS_H

#include <overlap.h>

typedef struct {
    double at[OVL_AXES];
    int axes;
} app_point;

/* Starts as zeros, and lives until the app ends. */
typedef struct {
    app_point *list;
    int64_t count, room;
} app_points;

/* Two or three finite numbers that are not negative, with a comma or blanks between them. */
bool point_parse(const char *text, app_point *point);

enum { POINT_BYTES = 64 };

/* As in 1500,22.5. The text of POINT_TEXT lives until the end of the block. */
const char *point_text(app_point point, char text[POINT_BYTES]);
#define POINT_TEXT(point) point_text(point, (char[POINT_BYTES]){""})

/* False if there is no memory. */
bool points_add(app_points *points, app_point point);

/* From its coordinates. */
app_point point_of(const double *at, int axes);

/* Adds a point for each line of a file, as docs/formats.md describes it. */
ovl_status points_read(app_points *points, const char *path, int axes);

#endif
