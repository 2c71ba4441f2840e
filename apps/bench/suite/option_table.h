/* Which options there are, and how they are described. */
#ifndef BENCH_OPTION_TABLE_H
#define BENCH_OPTION_TABLE_H

#include "common/words.h"
#include "options.h"

/* What an option takes, and the type that it is kept in. */
typedef enum {
    FLAG,    /* bool */
    NUMBER,  /* int64_t, 1 or more */
    AMOUNT,  /* double, 0 or more */
    TIME,    /* double: microseconds, up to a second, from a number with its unit */
    CHOICE,  /* int */
    CHOICES, /* list, as are the rest */
    NUMBERS,
    SETTINGS, /* numbers, or auto */
    SIZES,
    SHAPES
} option_kind;

typedef struct {
    const char *name, *value, *help;
    int sections; /* the set that it applies to */
    option_kind kind;
    size_t member;               /* its offset in `options` */
    int64_t most;                /* of a number or an amount */
    const char *(*choices)(int); /* null past the last */
} option;

/* Null if there is none. */
const option *option_find(const char *word);

/* The types that rules come in, as choices. */
ovl_type chosen_type(int64_t choice);

/* What the option takes, or one item of that, as the help shows it. */
const char *option_value(const option *o, char text[OPTION_TEXT_BYTES]);

#endif
