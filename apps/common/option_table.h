/* Reads a command line by a table of options, and prints that table's help. An option is NAME,
 * NAME VALUE or NAME=VALUE, and -h is --help. A table ends with a row that has no name. */
#ifndef APP_OPTION_TABLE_H
#define APP_OPTION_TABLE_H

#include <overlap.h>

enum { UNSET = -1, OPTION_TEXT_BYTES = 160, MOST_ITEMS = 32 };

/* What an option takes, and the type of its variable. */
typedef enum {
    FLAG,      /* bool */
    COUNT,     /* int64_t, 0 or more */
    POSITIVE,  /* int64_t, 1 or more */
    DEPTH,     /* the same, or 0 for auto */
    AMOUNT,    /* double, 0 or more */
    MAGNITUDE, /* double, above 0 */
    REAL,      /* double; NaN where not given */
    TIME,      /* double: microseconds, up to a second, from a number with its unit */
    SEED,      /* option_seed */
    CHOICE,    /* int */
    POINTS,    /* app_points; each use of the option adds one */
    PATH,      /* const char *, as are the next two */
    ARRAY,     /* a file of the state's shape, which sets the size */
    OUTPUT,    /* a file to write, which no other such option may name */
    RANGE,     /* double[2] */
    SLICE,     /* int64_t[2], as from parse_slice */
    SIZE,      /* int64_t[3], as is the next; the last is 0 if there are two axes */
    LAYOUT,    /* zeros for auto, here and in the next */
    SHAPE      /* int64_t[2] */
} option_kind;

typedef struct {
    bool is_set;
    uint64_t value;
} option_seed;

/* An item is a size, a pair, a number or a choice, and then zeros. The items past the count are
 * zeros. */
typedef struct {
    int count;
    int64_t items[MOST_ITEMS][OVL_AXES];
} option_list;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows give the first members in order */
typedef struct {
    const char *name, *value, *help;
    option_kind kind;
    void *variable; /* it holds the default; rows that share one are aliases */
    /* The attribute that keeps it in a checkpoint, if it is part of an app's problem. That name and
     * the spelling of the values can never change. */
    const char *kept;
    const char *(*choices)(int); /* null past the last */
    double least, most;          /* of a number or a shape, if narrower than the kind's */
    const char *takes;           /* replaces the kind's words for a bad value; "" for `value` */
    const char *refusal;         /* if the option is refused: the message, after its name */
    bool is_list;                /* it takes values with commas between, into an option_list */
    bool volumes;                /* a size or a layout may have three axes */
    bool explains;               /* the message for a bad value ends with the help */
    bool typed, given; /* the command line has it: under this name, and under any of its names */
} option;

/* `words` end with a null. Lists are cut up in place. */
ovl_status options_read(option *table, char **words);

/* Sets the variable of an option that is no list. False if the text is not one of its values. */
bool option_take(const option *o, const char *text);

/* Text that parses to the option's very value, the same for equal values. Null if it has none. */
const char *option_text(const option *o, char text[OPTION_TEXT_BYTES]);

/* Prints the option's line of the help, without its end. */
void option_print_help(const option *o);
void options_print_help(const option *table);

void print_version(const char *program);

#endif
