/* The command line that the apps share. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "common/option_table.h"
#include "common/points.h"

#include <stdio.h>

enum { MOST_OPTIONS = 64 };
typedef enum { PROGRESS_AUTO, PROGRESS_BAR, PROGRESS_OFF } progress_mode;

/* What an option means to one app, where that is not what it means to most. */
typedef struct {
    const char *option, *help;
    bool only_one;       /* a count above 1 is refused, and the help says why */
    const char *refusal; /* as in an option */
} app_note;

/* A format of inputs that an app reads itself, and that sets no size. */
typedef struct {
    const char *option; /* that takes it */
    bool (*is_used_by)(const char *path);
    ovl_status (*load)(ovl_field *field, const char *path); /* collective */
} app_format;

typedef struct {
    const char *name;
    const char *summary;
    const char *(*problem_name)(int); /* the first is the default; null past the last */
    int64_t size[2], steps;           /* the defaults */
    double tolerance;                 /* the default; 0 for none */
    double cost;                      /* of a rule's step, as in portions_guess; 0 means 1 */
    int components[2];                /* in a cell of its files, with two axes and three; or 0 */
    const char *state_name;           /* in files; default "u" */
    const char *cure;                 /* starts the advice when a run diverges; may be null */
    const app_note *notes;            /* ended by a zeroed one; may be null */
    const option *own;                /* its own options, likewise */
    const app_format *format;         /* may be null */
    bool volumes;                     /* it runs on three axes too */
    bool bytes;                       /* its cells are u8, rather than f64 or f32 */
    bool own_kernels;                 /* it has no rule, and so none of the options of one */
    bool implicit; /* each step is a solve, which the tolerance ends instead of the run */
    bool nvidia;   /* it also takes the options of NVIDIA's Jacobi samples */
} app_spec;

typedef struct {
    int problem;
    int64_t size[OVL_AXES]; /* with any frame; 0 where not given, and on an axis that it lacks */
    int axes;               /* once the size is settled */
    int64_t steps;
    int type; /* an ovl_type, or UNSET */
    const char *input, *output, *checkpoint, *restart;
    int64_t output_every, checkpoint_every; /* 0 where not given */
    double range[2];                        /* zeros where not given */
    int64_t slice[2];                       /* as from parse_slice; UNSET where not given */
    double missing;
    bool overwrite, accept_changes;
    option_seed random;
    double tolerance; /* or UNSET */
    int64_t check_every;
    int device, transport, schedule, progress;
    int64_t layout[OVL_AXES], fuse, interval, shape[2];
    double tune;
    bool loopback, timers;
    bool json, csv, help, version;
    bool nvidia;    /* an option of NVIDIA's samples was given, which brings their defaults */
    int64_t nx, ny; /* of -nx and -ny, which go into the size */
    int only_type;  /* the variable of --type where there is no choice */
    option table[MOST_OPTIONS]; /* the app's own, and then the common ones; it points at the rest */
} app_options;

/* `words` are the arguments after the name of the program, ended by null. */
ovl_status app_options_parse(const app_spec *spec, char **words, app_options *options);

/* Gives the defaults to what neither the command line nor a file has set. Refuses options that
 * do not fit the number of axes. */
ovl_status app_options_settle(const app_spec *spec, app_options *options);

/* Those with one dash are the options of NVIDIA's multi-GPU Jacobi samples. */
static inline bool option_is_nvidias(const option *o) {
    return o->name[1] != '-';
}

/* In any letter case. The path may be null. */
bool has_extension(const char *path, const char *extension);
bool output_is_picture(const app_options *options);

void app_options_help(const app_spec *spec, const app_options *options);

#endif
