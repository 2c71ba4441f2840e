#include "common/points.h"

#include "common/values.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

bool point_parse(const char *text, app_point *point) {
    for (int axis = 0; axis < 2; axis++) {
        text += strspn(text, BLANKS);
        if (!take_real(&text, &point->at[axis]) || point->at[axis] < 0 ||
            !strchr(BLANKS ",", *text))
            return false;
        text += strspn(text, BLANKS);
        text += axis == 0 && *text == ',';
    }
    return !*text;
}

bool points_add(app_points *points, app_point point) {
    if (points->count == points->room) {
        int64_t room = 2 * points->room + 1;
        app_point *list = realloc(points->list, room * sizeof *list);
        if (!list)
            return false;
        *points = (app_points){list, points->count, room};
    }
    points->list[points->count++] = point;
    return true;
}
