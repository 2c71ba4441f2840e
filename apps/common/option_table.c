#include "common/option_table.h"

#include "common/points.h"
#include "common/util.h"
#include "common/values.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28 };

/* For the message that refuses a value. */
static const char *const kind_takes[] = {
    [COUNT] = "a whole number, 0 or more",
    [POSITIVE] = "a whole number, 1 or more",
    [DEPTH] = "auto or a whole number, 1 or more",
    [AMOUNT] = "a finite number, 0 or more",
    [MAGNITUDE] = "a finite number above 0",
    [REAL] = "a finite number",
    [TIME] = "a time up to 1 s with its unit, such as 5us",
    [SEED] = "a whole number from 0 to 2^64 - 1",
    [CHOICE] = "",
    [POINTS] = "two numbers, 0 or more, as in 1500,22.5, or three in a volume",
    [PATH] = "a file name",
    [ARRAY] = "a file name",
    [OUTPUT] = "a file name",
    [RANGE] = "a number and a greater one, as in -1,1",
    [SLICE] = "x, y or z, alone or with an index, as in z=40",
    [SIZE] = "columns and rows, as in 512x256",
    [LAYOUT] = "auto or ranks along x and y, as in 2x4",
    [SHAPE] = "auto or a lane's cells and a warp's steps, as in 8x4",
};

static bool is_within(const option *o, double number) {
    return number >= o->least && (!o->most || number <= o->most);
}

/* A size of one count is a square. */
static bool parse_extents(const option *o, const char *text, int64_t *variable) {
    int64_t counts[MOST_COUNTS] = {0};
    if (o->kind == SIZE || strcmp(text, "auto") != 0) {
        int found = parse_counts(text, counts);
        if (found == 1 && o->kind == SIZE)
            counts[found++] = counts[0];
        if (found < 2 || found > 2 + o->volumes)
            return false;
        for (int i = 0; o->kind != SIZE && i < found; i++)
            if (counts[i] > INT_MAX || !is_within(o, (double)counts[i]))
                return false;
    }
    memcpy(variable, counts, (2 + o->volumes) * sizeof *counts);
    return true;
}

static bool parse(const option *o, const char *text, void *variable) {
    int64_t *counts = variable;
    double *real = variable;
    if (o->kind == DEPTH && strcmp(text, "auto") == 0) {
        *counts = 0;
        return true;
    }
    switch (o->kind) {
    case FLAG:
        return *(bool *)variable = strcmp(text, "yes") == 0;
    case COUNT:
    case POSITIVE:
    case DEPTH:
        return parse_count(text, counts) && (*counts || o->kind == COUNT) &&
               is_within(o, (double)*counts);
    case AMOUNT:
    case MAGNITUDE:
        return parse_amount(text, real) && (*real > 0 || o->kind == AMOUNT) && is_within(o, *real);
    case REAL:
        return parse_real(text, real);
    case TIME:
        return parse_time(text, real);
    case SEED:
        ((option_seed *)variable)->is_set = true;
        return parse_seed(text, &((option_seed *)variable)->value);
    case CHOICE:
        return parse_choice(text, o->choices, variable);
    case POINTS:
        return point_parse(text, variable);
    case RANGE:
        return parse_range(text, real);
    case SLICE:
        return parse_slice(text, counts);
    case SIZE:
    case LAYOUT:
    case SHAPE:
        return parse_extents(o, text, counts);
    default:
        *(const char **)variable = text;
        return *text;
    }
}

bool option_take(const option *o, const char *text) {
    return parse(o, text, o->variable);
}

const char *option_text(const option *o, char text[OPTION_TEXT_BYTES]) {
    const int64_t *counts = o->variable;
    const double *reals = o->variable;
    const option_seed *seed = o->variable;
    switch (o->kind) {
    case COUNT:
    case POSITIVE:
        snprintf(text, OPTION_TEXT_BYTES, "%" PRId64, *counts);
        return *counts || o->kind == COUNT ? text : NULL;
    case AMOUNT:
    case MAGNITUDE:
    case REAL:
        snprintf(text, OPTION_TEXT_BYTES, "%.*g", exact_digits(*reals), *reals);
        return *reals > 0 || (*reals == 0 && o->kind == AMOUNT) || (*reals <= 0 && o->kind == REAL)
                   ? text
                   : NULL;
    case SEED:
        snprintf(text, OPTION_TEXT_BYTES, "%" PRIu64, seed->value);
        return seed->is_set ? text : NULL;
    case SIZE:
        snprintf(text, OPTION_TEXT_BYTES, "%" PRId64 "x%" PRId64, counts[0], counts[1]);
        return o->volumes && counts[2] ? counts_text(counts, text) : text;
    case FLAG:
        return o->kept && *(const bool *)o->variable ? "yes" : NULL;
    case CHOICE:
        return *(const int *)o->variable == UNSET ? NULL : o->choices(*(const int *)o->variable);
    case PATH:
    case ARRAY:
    case OUTPUT:
        return *(const char *const *)o->variable;
    default:
        return NULL;
    }
}

/* What the option takes as the help shows it, as in "NXxNY" or "auto|gpu|cpu". */
static const char *shown_value(const option *o, char text[OPTION_TEXT_BYTES]) {
    if (!o->choices)
        return o->value ? o->value : "";
    for (int i = 0, used = 0; o->choices(i) && used < OPTION_TEXT_BYTES; i++)
        used +=
            snprintf(text + used, OPTION_TEXT_BYTES - used, "%s%s", i ? "|" : "", o->choices(i));
    return text;
}

static ovl_status refuse_value(const option *o, const char *text) {
    char buffer[OPTION_TEXT_BYTES];
    const char *shown = shown_value(o, buffer), *takes = o->takes ? o->takes : kind_takes[o->kind];
    if ((o->kind == SIZE || o->kind == LAYOUT) && !o->volumes &&
        parse_counts(text, (int64_t[MOST_COUNTS]){0}) == 3)
        return REFUSE("%s takes %s, not '%s': this program has only two axes", o->name, shown,
                      text);
    if (o->explains)
        return REFUSE("%s takes %s, not '%s': %s", o->name, shown, text, o->help);
    if (o->most)
        return REFUSE("%s takes %s from %d to %.0f, not '%s'", o->name, shown,
                      o->kind != AMOUNT && o->kind != COUNT, o->most, text);
    return REFUSE("%s takes %s, not '%s'", o->name, *takes ? takes : shown, text);
}

static ovl_status take_list(const option *o, char *text) {
    option_list *list = o->variable;
    for (*list = (option_list){0}; text; list->count++) {
        if (list->count == MOST_ITEMS)
            return REFUSE("%s takes at most %d values", o->name, MOST_ITEMS);
        const char *item = strsep(&text, ",");
        int choice = 0;
        if (!parse(o, item, o->kind == CHOICE ? (void *)&choice : list->items[list->count]))
            return refuse_value(o, item);
        list->items[list->count][0] += choice;
    }
    return OVL_OK;
}

static ovl_status take_value(const option *o, char *text) {
    app_point point;
    if (o->is_list)
        return take_list(o, text);
    if (!parse(o, text, o->kind == POINTS ? &point : o->variable))
        return refuse_value(o, text);
    if (o->kind == POINTS && !points_add(o->variable, point))
        return REFUSE("%s takes no more points than fit in memory, not '%s'", o->name, text);
    return OVL_OK;
}

/* Null if the word is null or names none. */
static option *find(option *table, const char *word) {
    if (!word)
        return NULL;
    if (strcmp(word, "-h") == 0)
        word = "--help";
    size_t length = strcspn(word, "=");
    for (option *o = table; o->name; o++)
        if (strlen(o->name) == length && strncmp(o->name, word, length) == 0)
            return o;
    return NULL;
}

/* Refuses a later word that gives the option another value, under any of its names. */
static ovl_status check_repeats(option *table, const option *o, const char *value, char **rest) {
    for (; *rest && o->kind != POINTS; rest++) {
        const option *again = find(table, *rest);
        const char *equals = strchr(*rest, '='), *other = equals ? equals + 1 : rest[1];
        if (again && again->variable == o->variable && other && strcmp(other, value) != 0)
            return REFUSE("%s %s and %s %s contradict each other; give one of them", o->name, value,
                          again->name, other);
    }
    return OVL_OK;
}

ovl_status options_read(option *table, char **words) {
    for (; *words; words++) {
        option *o = find(table, *words);
        if (!o)
            return REFUSE("unknown option '%s'; --help lists them", *words);
        if (o->refusal)
            return REFUSE("%s %s", o->name, o->refusal);
        o->typed = true;
        for (option *alias = table; alias->name; alias++)
            alias->given |= alias->variable == o->variable;
        char *equals = strchr(*words, '='), shown[OPTION_TEXT_BYTES];
        if (o->kind == FLAG && equals)
            return REFUSE("%s takes no value", o->name);
        if (o->kind == FLAG) {
            *(bool *)o->variable = true;
            continue;
        }
        char *value = equals ? equals + 1 : find(table, words[1]) ? NULL : *++words;
        if (!value)
            return REFUSE("%s needs a value: %s", o->name, shown_value(o, shown));
        TRY(check_repeats(table, o, value, words + 1));
        TRY(take_value(o, value));
    }
    return OVL_OK;
}

void option_print_help(const option *o) {
    char shown[OPTION_TEXT_BYTES];
    int used = printf("  %s %s%s", o->name, shown_value(o, shown), o->is_list ? ",..." : "");
    if (used >= HELP_COLUMN)
        used = printf("\n") - 1;
    printf("%*s%s", HELP_COLUMN - used, "", o->help);
}

void options_print_help(const option *table) {
    for (const option *o = table; o->name; o++) {
        option_print_help(o);
        putchar('\n');
    }
}

void print_version(const char *program) {
    printf("%s (liboverlap) %s\n", program, ovl_version());
}
