#include "common/points.h"

#include "common/list.h"
#include "common/values.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

bool point_parse(const char *text, app_point *point) {
    for (int axis = 0; axis < 2; axis++) {
        text += strspn(text, SPACE);
        if (!take_real(&text, &point->at[axis]) || point->at[axis] < 0 || !strchr(SPACE ",", *text))
            return false;
        text += strspn(text, SPACE);
        text += axis == 0 && *text == ',';
    }
    return !*text;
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

static bool is_position(const double *row) {
    return row[0] >= 0 && row[1] >= 0;
}

ovl_status points_read(app_points *points, const char *path) {
    static const list_format format = {
        2, "position", is_position,
        "two numbers, 0 or more, as in 1500,22.5 or 1500;22,5, and a header that names x and y if "
        "there are other columns"};
    app_list list;
    ovl_status status = list_read(&list, &format, path);
    for (int64_t i = 0; !status && i < list.rows; i++)
        if (!points_add(points, (app_point){{list.values[2 * i], list.values[2 * i + 1]}}))
            status = ovl_error_set(OVL_ERR_MEMORY, "no memory for the positions in '%s'", path);
    free(list.values);
    return status;
}
