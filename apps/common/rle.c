#include "common/rle.h"

#include "common/text.h"
#include "common/util.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define AT_LINE "line %" PRId64 " of '%s' "
#define LONGEST (INT64_C(1) << 48)

/* Of live cells. */
typedef struct {
    int64_t row, column, length;
} run;

typedef struct {
    const char *path;
    app_text text;
    int64_t board[2], size[2]; /* the second as the header has it, or else as the cells show it */
    bool has_header, has_cells, ended;
    run next; /* its length is the count that is being read */
    run *runs;
    int64_t count, room;
} pattern;

static void drop_blanks(char *line) {
    for (char *to = line; (*to = *line); line++)
        to += !isspace((unsigned char)*line);
}

static ovl_status check_rule(const pattern *p, char *rule) {
    static const char *const names[] = {"B3/S23", "S23/B3", "23/3", "B3S23", "B3/S32", "Life"};
    const char *name = strsep(&rule, ":");
    bool is_life = false;
    for (int i = 0; i < COUNT(names); i++)
        is_life |= strcasecmp(name, names[i]) == 0;
    if (!is_life)
        return REFUSE("'%s' is for the rule %s, but this is B3/S23", p->path, name);
    char ours[64];
    snprintf(ours, sizeof ours, "T%" PRId64 ",%" PRId64, p->board[0], p->board[1]);
    if (rule && strcasecmp(rule, ours) != 0)
        return REFUSE("'%s' is for the board %s, but this torus is %s; give its --size, or take "
                      "that out of the rule",
                      p->path, rule, ours);
    return OVL_OK;
}

static bool take_length(char **at, const char *label, int64_t *length) {
    if (strncasecmp(*at, label, strlen(label)) != 0 ||
        !isdigit((unsigned char)(*at)[strlen(label)]))
        return false;
    *length = strtoll(*at + strlen(label), at, 10);
    return true;
}

static ovl_status read_header(pattern *p, char *line) {
    p->has_header = take_length(&line, "x=", &p->size[0]) && take_length(&line, ",y=", &p->size[1]);
    if (p->has_header && strncasecmp(line, ",rule=", 6) == 0)
        return check_rule(p, line + 6);
    return p->has_header && !*line
               ? OVL_OK
               : REFUSE(AT_LINE "is no header such as x = 3, y = 3, rule = B3/S23", p->text.line,
                        p->path);
}

static ovl_status add_run(pattern *p) {
    const int64_t ends[] = {p->next.column + p->next.length, p->next.row + 1};
    for (int axis = 0; axis < 2; axis++) {
        if (ends[axis] > p->size[axis] && p->has_header)
            return REFUSE(AT_LINE "has a cell outside the x and y of its header", p->text.line,
                          p->path);
        p->size[axis] = ends[axis] > p->size[axis] ? ends[axis] : p->size[axis];
    }
    if (p->count == p->room) {
        run *longer = realloc(p->runs, (p->room = 2 * p->room + 64) * sizeof *longer);
        if (!longer)
            return ovl_error_set(OVL_ERR_MEMORY, "no memory for the pattern in '%s'", p->path);
        p->runs = longer;
    }
    p->runs[p->count++] = p->next;
    return OVL_OK;
}

static ovl_status read_cells(pattern *p, const char *line) {
    run *next = &p->next;
    for (p->has_cells = true; *line && !(p->ended = *line == '!'); line++) {
        int tag = tolower((unsigned char)*line);
        if (next->length > LONGEST || next->column > LONGEST || next->row > LONGEST)
            return REFUSE(AT_LINE "has a run that is longer than any board", p->text.line, p->path);
        if (isdigit(tag)) {
            next->length = 10 * next->length + tag - '0';
            continue;
        }
        if (!strchr("bo$", tag))
            return REFUSE(AT_LINE "has other than counts, b, o, $ and !; a comment starts with #",
                          p->text.line, p->path);
        next->length += !next->length;
        if (tag == 'o')
            TRY(add_run(p));
        *next = tag == '$' ? (run){next->row + next->length}
                           : (run){next->row, next->column + next->length};
    }
    return OVL_OK;
}

static ovl_status read_pattern(pattern *p) {
    TRY(text_read(&p->text, p->path));
    for (char *line; !p->ended && (line = text_line(&p->text));) {
        drop_blanks(line);
        if (strncmp(line, "#r", 2) == 0 && strchr(line, '/')) /* as XLife names the rule */
            TRY(check_rule(p, line + 2));
        if (*line && *line != '#')
            TRY(tolower((unsigned char)*line) == 'x' && !p->has_header && !p->has_cells
                    ? read_header(p, line)
                    : read_cells(p, line));
    }
    if (!p->ended)
        return REFUSE("'%s' is empty or truncated: a pattern ends with !", p->path);
    if (p->size[0] > p->board[0] || p->size[1] > p->board[1])
        return REFUSE("the pattern in '%s' is %" PRId64 "x%" PRId64 ", and the board only %" PRId64
                      "x%" PRId64 "; give a larger --size",
                      p->path, p->size[0], p->size[1], p->board[0], p->board[1]);
    return OVL_OK;
}

static void fill_row(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    const pattern *p = user;
    int64_t start = first[0] - (p->board[0] / 2 - p->size[0] / 2),
            row = first[1] - (p->board[1] / 2 - p->size[1] / 2);
    int64_t r = 0;
    for (int64_t past = p->count; r < past;) {
        int64_t middle = (r + past) / 2;
        if (p->runs[middle].row < row)
            r = middle + 1;
        else
            past = middle;
    }
    memset(values, 0, count * sizeof *values);
    for (; r < p->count && p->runs[r].row == row; r++) {
        int64_t lo = p->runs[r].column - start, hi = lo + p->runs[r].length;
        for (int64_t i = lo < 0 ? 0 : lo; i < hi && i < count; i++)
            values[i] = 1;
    }
}

ovl_status rle_load(ovl_field *board, const char *path) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    TRY(ovl_field_describe(board, &info));
    pattern p = {path, .board = {info.cells.hi[0], info.cells.hi[1]}};
    ovl_status status = ovl_context_agree(info.context, read_pattern(&p));
    if (!status)
        status = ovl_field_fill_rows(board, fill_row, &p);
    free(p.text.bytes);
    free(p.runs);
    return status;
}
