#include "common/points.h"

#include "common/values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static ovl_status read_lines(app_points *points, const char *path, FILE *file, char **line) {
    int64_t before = points->count;
    size_t room = 0;
    for (int64_t number = 1; getline(line, &room, file) >= 0; number++) {
        char *text = *line + strspn(*line, BLANKS);
        if (!*text || *text == '#')
            continue;
        text[strcspn(text, "#")] = 0;
        app_point point;
        if (!point_parse(text, &point))
            return ovl_error_set(OVL_ERR_ARGUMENT,
                                 "line %" PRId64 " of '%s' is not a position; it must be text, "
                                 "with two numbers, 0 or more, as in 1500,22.5",
                                 number, path);
        if (!points_add(points, point))
            return ovl_error_set(OVL_ERR_MEMORY, "no memory for the positions in '%s'", path);
    }
    if (!feof(file))
        return ovl_error_set(OVL_ERR_IO, "cannot read '%s': %s", path, strerror(errno));
    return points->count > before ? OVL_OK
                                  : ovl_error_set(OVL_ERR_ARGUMENT, "'%s' has no position", path);
}

/* Each rank reads the file, so a pipe will not do. */
ovl_status points_read(app_points *points, const char *path) {
    struct stat entry;
    if (stat(path, &entry) == 0 && !S_ISREG(entry.st_mode))
        return ovl_error_set(OVL_ERR_ARGUMENT, "'%s' is not a regular file", path);
    FILE *file = fopen(path, "r");
    if (!file)
        return ovl_error_set(OVL_ERR_ARGUMENT, "cannot open '%s': %s", path, strerror(errno));
    char *line = NULL;
    ovl_status status = read_lines(points, path, file, &line);
    free(line);
    fclose(file);
    return status;
}
