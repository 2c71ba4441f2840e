#include "common/list.h"

#include "common/text.h"
#include "common/util.h"
#include "common/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FULL_WIDTH "\xef\xbc" /* starts each of East Asia's wide digits */
#define AT_LINE "line %" PRId64 " of '%s' "

enum { MOST_CELLS = 64, NUMBER_BYTES = 128, POINT_MARK = 0, COMMA_MARK = 1 };

typedef struct {
    char *cells[MOST_CELLS];
    int count; /* without the empty ones at its end */
    char separator;
} row;

typedef struct {
    const char *path;
    const list_format *format;
    app_list *numbers;
    int64_t room; /* for rows of those */
    app_text text;
    int columns[MOST_COLUMNS], width; /* of each number, and of a row; a header sets them */
    bool has_heading, has_semicolons;
    /* For the point and the comma: whether a number shows it to be the decimal mark; and the last
     * line in which it might part thousands. */
    bool is_decimal[2];
    int64_t doubt[2];
} list;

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
    cell += strspn(cell, "+-");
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

/* Of a cell's indices and its value, which needs no name if it is the first or the last column, and
 * the only other one. */
static void place_cell(list *l, const row *r, const int *found, int value) {
    int axes = l->format->columns - 1, unnamed = axes * (axes + 1) / 2;
    for (int axis = 0; axis < axes; axis++)
        unnamed -= found[axis];
    if (value < 0 && r->count == axes + 1 && (unnamed == 0 || unnamed == axes))
        value = unnamed;
    if (value < 0)
        return;
    memcpy(l->columns, found, axes * sizeof *found);
    l->columns[axes] = value;
    l->width = r->count;
}

static ovl_status read_heading(list *l, const row *r) {
    static const char *const names[][6] = {{"x", "easting", "column", "col"},
                                           {"y", "northing", "row"},
                                           {"z", "depth", "plane"},
                                           {"solid", "blocked", "obstacle", "flag", "value"}};
    int found[] = {-1, -1, -1, -1};
    for (int column = r->count - 1; column >= 0; column--)
        for (int axis = 0; axis < COUNT(found); axis++)
            found[axis] = is_named(r->cells[column], names[axis]) ? column : found[axis];
    int axes = l->format->columns - l->format->has_value;
    if (axes == 2 && found[1] < 0)
        found[1] = found[2];
    if (axes == 2 && r->count == 2 && (found[0] < 0) != (found[1] < 0))
        found[found[1] < 0] = !found[found[0] < 0];
    int named = 0;
    for (int axis = 0; axis < axes; axis++)
        named += found[axis] >= 0;
    if (axes == 3 && named == 2 && r->count == l->format->columns) /* as in "id,x,y" */
        return REFUSE(AT_LINE "names two axes, but a volume needs columns named x, y and z",
                      l->text.line, l->path);
    if (axes == 1 || named < axes)
        return OVL_OK;
    if (l->format->has_value) {
        place_cell(l, r, found, found[3]);
        return OVL_OK;
    }
    for (int column = 0; column < r->count; column++) {
        const char *cell = r->cells[column], *unit = cell + strspn(cell, LETTERS);
        bool is_read = column == found[0] || column == found[1] || column == found[axes - 1];
        if ((is_read || r->separator == ' ') &&
            is_named(unit + strcspn(unit, LETTERS),
                     (const char *[]){"km", "cm", "mm", "ft", "feet", NULL}))
            return REFUSE(AT_LINE "has the column '%s', but positions are in metres; convert them",
                          l->text.line, l->path, cell);
    }
    bool in_words =
        r->separator == ' ' && strpbrk(r->cells[r->count - 1], ")]"); /* as "x (m) y (m)" */
    for (int axis = 0; axis < axes; axis++) {
        l->columns[axis] = found[axis];
        for (int column = 0; in_words && column < found[axis]; column++)
            l->columns[axis] -= strchr("([", *r->cells[column]) != NULL;
    }
    l->width = r->count;
    return OVL_OK;
}

/* A lone value that is missing or mistyped must not pass for a title. */
static bool is_name(const char *cell) {
    static const char *const values[] = {"nan", "na", "n", "null", "none", "inf", "infinity", NULL};
    return !strpbrk(cell, DIGITS) && !strstr(cell, FULL_WIDTH) && !strchr("+-?", *cell) &&
           !is_named(cell, values);
}

/* Nor must a mistyped first row. */
static bool is_heading(const list *l, const row *r) {
    int numbers = 0;
    for (int column = 0; column < r->count; column++)
        numbers +=
            parse_cell(r->cells[column], &(double){0}) ||
            (r->separator != ' ' && strspn(r->cells[column], DIGITS) && column < 2 && r->count > 1);
    if (l->format->columns == 1)
        return is_name(*r->cells) && (!numbers || !l->has_heading);
    return !numbers || (r->separator == ' ' && r->count > 2 && numbers == 1);
}

static ovl_status add_row(list *l, const double *values) {
    app_list *numbers = l->numbers;
    size_t bytes = l->format->columns * sizeof *values;
    if (numbers->rows == l->room) {
        double *longer = realloc(numbers->values, (l->room = 2 * l->room + 64) * bytes);
        if (!longer)
            return ovl_error_set(OVL_ERR_MEMORY, "no memory for the numbers in '%s'", l->path);
        numbers->values = longer;
    }
    memcpy(numbers->values + numbers->rows++ * l->format->columns, values, bytes);
    return OVL_OK;
}

/* The heading had more words than the rows have numbers. It still gives their order. */
static void take_as_title(list *l) {
    int places[MOST_COLUMNS] = {0};
    l->width = l->format->columns;
    for (int i = 0; i < l->width; i++)
        for (int other = 0; other < l->width; other++)
            places[i] += l->columns[other] < l->columns[i];
    memcpy(l->columns, places, sizeof places);
}

static ovl_status read_row(list *l, const row *r) {
    const list_format *format = l->format;
    bool first = !l->numbers->rows;
    if (first && !format->has_value && r->count == format->columns && l->width > r->count)
        take_as_title(l);
    double values[MOST_COLUMNS];
    bool fits = r->count <= l->width && (first || l->has_semicolons == (r->separator == ';'));
    for (int i = 0; fits && i < format->columns; i++) {
        const char *cell = l->columns[i] < r->count ? r->cells[l->columns[i]] : "";
        fits = parse_cell(cell, &values[i]);
        note_mark(l, cell);
    }
    if (!fits || (format->fits && !format->fits(values, format->columns)))
        return REFUSE(AT_LINE "is not a %s: it needs %s", l->text.line, l->path, format->noun,
                      format->needs);
    l->has_semicolons = r->separator == ';';
    return add_row(l, values);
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
    return length && strchr(",;\t", *end) && (end > text + length || strncmp(text, "N/A", 3) == 0);
}

static ovl_status read_list(list *l) {
    TRY(text_read(&l->text, l->path));
    for (char *line; (line = text_line(&l->text));) {
        char *start = line + strspn(line, BLANKS);
        if (*start == '#' && is_error(start + 1))
            return REFUSE(AT_LINE "has a spreadsheet's error in place of a number", l->text.line,
                          l->path);
        if (*start == '#' && !l->numbers->rows) { /* as numpy.savetxt writes a header */
            row names = split(start + 1);
            TRY(names.count >= 2 && names.count == l->format->columns &&
                        strlen(names.cells[0]) + strlen(names.cells[1]) == 2
                    ? read_heading(l, &names)
                    : OVL_OK);
            continue;
        }
        if (l->format->columns == 1 && strcmp(start, "\"\"") == 0)
            return REFUSE(AT_LINE "has an empty cell in place of a number", l->text.line, l->path);
        row r = split(line);
        bool heads = r.count && !l->numbers->rows && is_heading(l, &r);
        l->has_heading |= heads;
        if (r.count)
            TRY(heads ? read_heading(l, &r) : read_row(l, &r));
    }
    return l->numbers->rows ? check_marks(l) : REFUSE("'%s' has no %s", l->path, l->format->noun);
}

ovl_status list_read(app_list *numbers, const list_format *format, const char *path) {
    *numbers = (app_list){0};
    list l = {path, format, numbers, .columns = {0, 1, 2, 3}, .width = format->columns};
    ovl_status status = read_list(&l);
    free(l.text.bytes);
    return status;
}
