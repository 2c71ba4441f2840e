#include "common/points.h"

#include "common/list.h"
#include "common/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

bool point_parse(const char *text, app_point *point) {
    for (*point = (app_point){0}; point->axes < OVL_AXES; text += *text == ',') {
        double *at = &point->at[point->axes++];
        text += strspn(text, SPACE);
        if (!take_real(&text, at) || *at < 0 || !strchr(SPACE ",", *text))
            return false;
        text += strspn(text, SPACE);
        if (!*text)
            return point->axes >= 2;
    }
    return false;
}

app_point point_of(const double *at, int axes) {
    app_point point = {.axes = axes};
    memcpy(point.at, at, axes * sizeof *at);
    return point;
}

const char *point_text(app_point point, char text[POINT_BYTES]) {
    for (int axis = 0, used = 0; axis < point.axes; axis++)
        used +=
            snprintf(text + used, POINT_BYTES - used, "%s%.10g", axis ? "," : "", point.at[axis]);
    return text;
}

bool points_add(app_points *points, app_point point) {
    if (points->count == points->room) {
        int64_t room = 2 * points->room + 1;
        app_point *longer = realloc(points->list, room * sizeof *longer);
        if (!longer)
            return false;
        *points = (app_points){longer, points->count, room};
    }
    points->list[points->count++] = point;
    return true;
}

static bool is_position(const double *row, int columns) {
    return row[0] >= 0 && row[1] >= 0 && row[columns - 1] >= 0;
}

ovl_status points_read(app_points *points, const char *path, int axes) {
    const list_format format = {
        axes, "position", is_position,
        axes == 2 ? "two numbers, 0 or more, as in 1500,22.5 or 1500;22,5, and a header that names "
                    "x and y if there are other columns"
                  : "three numbers, 0 or more, as in 1500,800,22.5 or 1500;800;22,5, and a header "
                    "that names x, y and z if there are other columns"};
    app_list list;
    ovl_status status = list_read(&list, &format, path);
    for (int64_t i = 0; !status && i < list.rows; i++)
        if (!points_add(points, point_of(&list.values[axes * i], axes)))
            status = ovl_error_set(OVL_ERR_MEMORY, "no memory for the positions in '%s'", path);
    free(list.values);
    return status;
}
