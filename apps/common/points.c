/* Points, and lists of them, as people type them, and as spreadsheets save them. */
#include "common/points.h"
#include "common/text.h"
#include "common/util.h"
#include "common/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define SPACE " \t\r\n"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define AT_LINE "line %" PRId64 " of '%s' "

enum { MOST_CELLS = 64, NUMBER_BYTES = 128, POINT_MARK = 0, COMMA_MARK = 1 };

typedef struct {
    char *cells[MOST_CELLS];
    int count; /* without the empty ones at its end */
    char separator;
} row;

typedef struct {
    const char *path;
    app_text text;
    int columns[2], width; /* of x and y, and of a row; a header sets them */
    bool has_points, has_semicolons;
    /* For the point and the comma: whether a number shows it to be the decimal mark; and the last
     * line in which it might part thousands. */
    bool is_decimal[2];
    int64_t doubt[2];
} list;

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

/* Outside quotes. A tab beside a comma is only a blank. */
static char separator_of(const char *line) {
    char found = ' ';
    bool quoted = false;
    for (const char *at = line + strspn(line, BLANKS); *at && (quoted || *at != '#'); at++) {
        quoted ^= *at == '"';
        bool parts = *at == '\t' && at[-1] != ',' && !strchr(",#", at[strspn(at, BLANKS)]) &&
                     !strchr(BLANKS, at[-1]);
        if (!quoted && (*at == ';' || (parts && found != ';') || (*at == ',' && found == ' ')))
            found = *at;
    }
    return found;
}

/* Cuts the line up, and takes off quotes and blanks. */
static row split(char *line) {
    row r = {.separator = separator_of(line)};
    const char *ends = r.separator == ' ' ? BLANKS "#" : (char[]){r.separator, '#', 0};
    for (int column = 0; line && column < MOST_CELLS; column++) {
        line += strspn(line, r.separator == '\t' && column ? " " : BLANKS);
        char *cell = r.cells[column] = line, *end = line;
        for (bool quoted = false; *line && (quoted || !strchr(ends, *line)); line++) {
            quoted ^= *line == '"';
            if (*line != '"' && (end > cell || *line != ' '))
                *end++ = *line;
        }
        line = *line && *line != '#' ? line + 1 : NULL;
        while (end > cell && strchr(BLANKS, end[-1]))
            end--;
        *end = 0;
        r.count = *cell ? column + 1 : r.count;
    }
    return r;
}

/* The bytes of a mark before a group of three digits, or 0. */
static size_t group_mark(const char *at, const char *const *marks) {
    for (; *marks; marks++)
        if (strncmp(at, *marks, strlen(*marks)) == 0 && strspn(at + strlen(*marks), DIGITS) == 3)
            return strlen(*marks);
    return 0;
}

/* Takes out the marks between thousands, where the number itself shows what they are. */
static void ungroup(char *cell) {
    const char *first = strpbrk(cell, ".,");
    const char *marks[] = {" ",
                           "\u00a0",
                           "\u202f",
                           "'",
                           first && strpbrk(first + 1, ".,") ? (char[]){*first, 0} : NULL,
                           NULL};
    char *at = cell + strspn(cell, DIGITS);
    for (size_t bytes, lead = at - cell; lead >= 1 && lead <= 3 && (bytes = group_mark(at, marks));
         at += 3)
        memmove(at, at + bytes, strlen(at + bytes) + 1);
}

static bool parse_cell(const char *cell, double *value) {
    char text[NUMBER_BYTES];
    if (snprintf(text, sizeof text, "%s", cell) >= NUMBER_BYTES)
        return false;
    ungroup(text);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    return parse_real(text, value);
}

static void note_mark(list *l, const char *cell) {
    size_t whole = strspn(cell, DIGITS);
    const char *mark = strpbrk(cell, ".,");
    if (!mark || strpbrk(mark + 1, ".,"))
        return;
    if (mark == cell + whole && whole >= 1 && whole <= 3 && *cell != '0' && strlen(mark) == 4 &&
        strspn(mark + 1, DIGITS) == 3)
        l->doubt[*mark == ','] = l->text.line;
    else
        l->is_decimal[*mark == ','] = true;
}

/* As in "x", "X (m)" or "x_m". */
static bool is_named(const char *cell, const char *const *names) {
    size_t length = strspn(cell, LETTERS);
    for (; *names; names++)
        if (strlen(*names) == length && strncasecmp(cell, *names, length) == 0)
            return true;
    return false;
}

static ovl_status read_heading(list *l, const row *r) {
    static const char *const names[][6] = {
        {"x", "easting", "column", "col"}, {"y", "northing", "row"}, {"z", "depth"}};
    int found[] = {-1, -1, -1};
    for (int column = r->count - 1; column >= 0; column--)
        for (int axis = 0; axis < COUNT(found); axis++)
            found[axis] = is_named(r->cells[column], names[axis]) ? column : found[axis];
    found[1] = found[1] < 0 ? found[2] : found[1];
    if (r->count == 2 && (found[0] < 0) != (found[1] < 0))
        found[found[1] < 0] = !found[found[0] < 0];
    if (found[0] < 0 || found[1] < 0)
        return OVL_OK;
    for (int column = 0; column < r->count; column++) {
        const char *cell = r->cells[column], *unit = cell + strspn(cell, LETTERS);
        if ((column == found[0] || column == found[1] || r->separator == ' ') &&
            is_named(unit + strcspn(unit, LETTERS),
                     (const char *[]){"km", "cm", "mm", "ft", "feet", NULL}))
            return REFUSE(AT_LINE "has the column '%s', but positions are in metres; convert them",
                          l->text.line, l->path, cell);
    }
    bool in_words =
        r->separator == ' ' && strpbrk(r->cells[r->count - 1], ")]"); /* as "x (m) y (m)" */
    for (int axis = 0; axis < 2; axis++) {
        l->columns[axis] = found[axis];
        for (int column = 0; in_words && column < found[axis]; column++)
            l->columns[axis] -= strchr("([", *r->cells[column]) != NULL;
    }
    l->width = r->count;
    return OVL_OK;
}

/* A mistyped first position must not pass for a title. */
static bool is_heading(const row *r) {
    int numbers = 0;
    for (int column = 0; column < r->count; column++)
        numbers +=
            parse_cell(r->cells[column], &(double){0}) ||
            (r->separator != ' ' && strspn(r->cells[column], DIGITS) && column < 2 && r->count > 1);
    return !numbers || (r->separator == ' ' && r->count > 2 && numbers == 1);
}

static ovl_status read_point(list *l, const row *r, app_points *points) {
    app_point point;
    if (!l->has_points && r->count == 2 && l->width > 2) { /* that was a title */
        l->columns[0] = l->columns[0] > l->columns[1];
        l->columns[1] = !l->columns[0];
        l->width = 2;
    }
    bool fits =
        r->count <= l->width && (!l->has_points || l->has_semicolons == (r->separator == ';'));
    for (int axis = 0; fits && axis < 2; axis++) {
        const char *cell = l->columns[axis] < r->count ? r->cells[l->columns[axis]] : "";
        fits = parse_cell(cell, &point.at[axis]) && point.at[axis] >= 0;
        note_mark(l, cell);
    }
    if (!fits)
        return REFUSE(AT_LINE
                      "is not a position: it needs two numbers, 0 or more, as in 1500,22.5 or "
                      "1500;22,5, and a header that names x and y if there are other columns",
                      l->text.line, l->path);
    l->has_points = true;
    l->has_semicolons = r->separator == ';';
    return points_add(points, point)
               ? OVL_OK
               : ovl_error_set(OVL_ERR_MEMORY, "no memory for the positions in '%s'", l->path);
}

/* Where no number decides, semicolons go with decimal commas. */
static ovl_status check_marks(const list *l) {
    for (int mark = POINT_MARK; mark <= COMMA_MARK; mark++)
        if (l->doubt[mark] &&
            (l->is_decimal[!mark] || !(l->is_decimal[mark] || mark == l->has_semicolons)))
            return REFUSE(AT_LINE
                          "is ambiguous: its %s may part thousands or decimals; save the numbers "
                          "with no mark between thousands, and with one decimal mark",
                          l->doubt[mark], l->path, mark ? "comma" : "point");
    return OVL_OK;
}

/* After the # of one such as #DIV/0! or #N/A, which must not pass for a comment. */
static bool is_error(const char *text) {
    size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const char *end = text + length + (length && strspn(text + length, "!?"));
    return length && strspn(end, ",;\t") && (end > text + length || *text == 'N');
}

static ovl_status read_list(list *l, app_points *points) {
    TRY(text_read(&l->text, l->path));
    for (char *line; (line = text_line(&l->text));) {
        char *start = line + strspn(line, BLANKS);
        if (*start == '#' && is_error(start + 1))
            return REFUSE(AT_LINE "has a spreadsheet's error in place of a number", l->text.line,
                          l->path);
        if (*start == '#' && !l->has_points) { /* as numpy.savetxt writes a header */
            row names = split(start + 1);
            TRY(names.count == 2 && strlen(names.cells[0]) + strlen(names.cells[1]) == 2
                    ? read_heading(l, &names)
                    : OVL_OK);
            continue;
        }
        row r = split(line);
        if (r.count)
            TRY(!l->has_points && is_heading(&r) ? read_heading(l, &r) : read_point(l, &r, points));
    }
    return l->has_points ? check_marks(l) : REFUSE("'%s' has no position", l->path);
}

ovl_status points_read(app_points *points, const char *path) {
    list l = {path, .columns = {0, 1}, .width = 2};
    ovl_status status = read_list(&l, points);
    free(l.text.bytes);
    return status;
}
