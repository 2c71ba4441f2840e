/* The command line that the apps share. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "common/points.h"

#include <overlap.h>
#include <stdio.h>

enum { UNSET = -1, MOST_OPTIONS = 64 };
typedef enum { PROGRESS_AUTO, PROGRESS_BAR, PROGRESS_OFF } progress_mode;

/* What an option means to one app, where that is not what it means to most. */
typedef struct {
    const char *option, *help;
    bool only_one; /* a count above 1 is refused, and the help says why */
    bool refused;  /* the option is left out of --help and refused, and the help says why */
} app_note;

/* What an option takes, and the type that it is kept in. */
typedef enum {
    FLAG,      /* bool */
    COUNT,     /* int64_t, 0 or more */
    POSITIVE,  /* int64_t, 1 or more */
    AMOUNT,    /* double, 0 or more */
    MAGNITUDE, /* double, above 0 */
    REAL,      /* double; NaN where not given */
    SEED,      /* uint64_t */
    CHOICE,    /* int */
    POINT,     /* app_point */
    POINTS,    /* app_points; each use of the option adds one */
    PATH,      /* const char *, as are the next two */
    ARRAY,     /* a file of the state's shape, which sets the size */
    OUTPUT,    /* a file to write, which no other such option may name */
    RANGE,     /* double[2] */
    SIZE,
    LAYOUT,
    SHAPE,
    DEPTH,
    ROWS
} app_kind;

typedef struct {
    const char *name, *value, *help;
    app_kind kind;
    void *own; /* for an app's own option: the variable, with its default */
    /* The attribute that keeps it in a checkpoint, if it is part of the problem. That name and the
     * spelling of the values can never change. */
    const char *kept;
    const char *(*choices)(int); /* null past the last */
    size_t member;               /* for a common one: its offset in app_options */
} app_option;

/* A format of inputs that an app reads itself, and that sets no size. */
typedef struct {
    const char *extension;
    ovl_status (*load)(ovl_field *field, const char *path); /* collective */
} app_format;

typedef struct {
    const char *name;
    const char *summary;
    const char *(*problem_name)(int); /* the first is the default; null past the last */
    int64_t size[2], steps;           /* the defaults */
    double tolerance;                 /* the default; 0 for none */
    int components;                   /* in a cell of its files; 0 if they have no such axis */
    const char *state_name;           /* in files; default "u" */
    const app_note *notes;            /* ended by a zeroed one; may be null */
    const app_option *own;            /* its own options, likewise */
    const app_format *format;         /* may be null */
    bool bytes;                       /* its cells are u8, rather than f64 or f32 */
    bool own_kernels;                 /* it has no rule, and so none of the options of one */
    bool implicit; /* each step is a solve, which the tolerance ends instead of the run */
    bool nvidia;   /* it also takes the options of NVIDIA's Jacobi samples */
} app_spec;

typedef struct {
    int problem;
    int64_t size[2]; /* with any frame; 0 where not given */
    int64_t steps;
    int type; /* an ovl_type, or UNSET */
    const char *input, *output, *checkpoint, *restart;
    int64_t output_every, checkpoint_every; /* 0 where not given */
    double range[2];                        /* zeros where not given */
    double missing;
    bool overwrite, accept_changes;
    bool random;
    uint64_t seed;
    double tolerance; /* or UNSET */
    int64_t check_every;
    int device, transport, schedule, progress;
    int64_t layout[2], fuse, interval, shape[2];
    double tune;
    bool loopback, timers;
    bool json, csv, help, version;
    bool nvidia;    /* an option of NVIDIA's samples was given, which brings their defaults */
    uint64_t given; /* a bit for each option, in the order of the help */
} app_options;

/* `words` are the arguments after the name of the program, ended by null. */
ovl_status options_parse(const app_spec *spec, char **words, app_options *options);

/* Gives the defaults to what neither the command line nor a file has set. */
void options_settle(const app_spec *spec, app_options *options);

/* Sets an option. Returns null, or what the text should have been: "" for one of its choices. */
const char *option_take(const app_spec *spec, const app_option *o, app_options *options,
                        const char *text);

/* In any letter case. The path may be null. */
bool has_extension(const char *path, const char *extension);
bool output_is_picture(const app_options *options);

void options_help(const app_spec *spec);

#endif
