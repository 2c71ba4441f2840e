#include "common/options.h"

#include "common/values.h"

#include <limits.h>
#include <string.h>

typedef enum { FLAG, COUNT, POSITIVE, AMOUNT, SEED, PATH, SIZE, LAYOUT, DEPTH, ROWS, CHOICE } kind;

typedef struct {
    const char *name, *value, *help;
    size_t member;
    kind kind;
    const char *(*choices)(int); /* null for the app's problems */
} option;

static const char *progress_name(int mode) {
    static const char *const names[] = {"auto", "bar", "off"};
    return mode <= PROGRESS_OFF ? names[mode] : NULL;
}

static const char *real_name(int type) {
    return type <= OVL_F32 ? ovl_type_name(type) : NULL;
}

#define AT(member) offsetof(app_options, member)

/* clang-format off */
static const option table[] = {
    {"--problem", NULL, "what to solve (the first)", AT(problem), CHOICE},
    {"--size", "NXxNY", "columns and rows, with the fixed frame (2048x2048)", AT(size), SIZE},
    {"--steps", "N", "the most steps to take (1000)", AT(steps), COUNT},
    {"--type", NULL, "the cells' type (f64, or f32 for such an input)", AT(type), CHOICE, real_name},
    {"--input", "A.npy", "start from this array, which sets the size", AT(input), PATH},
    {"--random", "SEED", "start from random values in [0,1)", AT(seed), SEED},
    {"--output", "A.npy", "write the last step, with its frame", AT(output), PATH},
    {"--tol", "T", "stop when sqrt(sum((new-old)^2)) is at most T", AT(tolerance), AMOUNT},
    {"--check-every", "K", "test steps K, 2K, ... against T (1)", AT(check_every), POSITIVE},
    {"--device", NULL, "where to compute (auto)", AT(device), CHOICE, ovl_device_name},
    {"--transport", NULL, "how halos travel (auto)", AT(transport), CHOICE, ovl_transport_name},
    {"--layout", "auto|PXxPY", "ranks along x and y (auto)", AT(layout), LAYOUT},
    {"--fuse", "auto|K", "the most steps in a pass over memory (auto)", AT(fuse), DEPTH},
    {"--schedule", NULL, "how a pass overlaps its exchange (auto)", AT(schedule), CHOICE, ovl_schedule_name},
    {"--loopback", NULL, "send to the rank itself through the transport", AT(loopback), FLAG},
    {"--progress", NULL, "on stderr; auto writes lines that suit a log", AT(progress), CHOICE, progress_name},
    {"--json", NULL, "print the report as one JSON object", AT(json), FLAG},
    {"--help", NULL, "print this text", AT(help), FLAG},
    {"--version", NULL, "print the version", AT(version), FLAG},
    /* Those with one dash are the options of NVIDIA's multi-GPU Jacobi samples. */
    {"-nx", "N", "columns (16384)", AT(size[0]), POSITIVE},
    {"-ny", "N", "rows, counting two ghost rows (16384)", AT(size[1]), ROWS},
    {"-niter", "N", "as --steps", AT(steps), COUNT},
    {"-nccheck", "K", "as --check-every", AT(check_every), POSITIVE},
    {"-csv", NULL, "print the report as their CSV line", AT(csv), FLAG},
};
/* clang-format on */

enum { OPTIONS = sizeof table / sizeof *table, TEXT_BYTES = 128, HELP_COLUMN = 28 };

static bool is_nvidias(const option *o) {
    return o->name[1] != '-';
}

/* What the option takes, as the help shows it. */
static const char *show_value(const app_spec *spec, const option *o, char text[TEXT_BYTES]) {
    if (o->kind != CHOICE)
        return o->value ? o->value : "";
    const char *(*name_of)(int) = o->choices ? o->choices : spec->problem_name;
    for (int i = 0, used = 0; name_of(i); i++)
        used += snprintf(text + used, TEXT_BYTES - used, "%s%s", i ? "|" : "", name_of(i));
    return text;
}

static bool parse_at_least(const char *text, int64_t least, int64_t *count) {
    return parse_count(text, count) && *count >= least;
}

/* Returns null, or what the value should have been. */
static const char *take(const app_spec *spec, const option *o, const char *text, void *member) {
    int64_t *counts = member;
    if ((o->kind == LAYOUT || o->kind == DEPTH) && strcmp(text, "auto") == 0) {
        counts[0] = counts[o->kind == LAYOUT] = 0;
        return NULL;
    }
    switch (o->kind) {
    case COUNT:
        return parse_count(text, counts) ? NULL : "a whole number, 0 or more";
    case POSITIVE:
        return parse_at_least(text, 1, counts) ? NULL : "a whole number, 1 or more";
    case DEPTH:
        return parse_at_least(text, 1, counts) ? NULL : "auto or a whole number, 1 or more";
    case ROWS:
        if (!parse_at_least(text, 3, counts))
            return "a whole number, 3 or more (it counts two ghost rows)";
        *counts -= 2;
        return NULL;
    case AMOUNT:
        return parse_amount(text, member) ? NULL : "a finite number, 0 or more";
    case SEED:
        return parse_seed(text, member) ? NULL : "a whole number from 0 to 2^64 - 1";
    case PATH:
        *(const char **)member = text;
        return *text ? NULL : "a file name";
    case SIZE:
        return parse_pair(text, true, counts) ? NULL : "columns and rows, as in 512x256";
    case LAYOUT:
        return parse_pair(text, false, counts) && counts[0] <= INT_MAX && counts[1] <= INT_MAX
                   ? NULL
                   : "auto or ranks along x and y, as in 2x4";
    default:
        return parse_choice(text, o->choices ? o->choices : spec->problem_name, member) ? NULL : "";
    }
}

static const option *find(const char *word, size_t length) {
    for (const option *o = table; o < table + OPTIONS; o++)
        if (strlen(o->name) == length && strncmp(o->name, word, length) == 0)
            return o;
    return NULL;
}

/* Takes the option at **words, and moves on to its value if that is the next word. */
static ovl_status parse_one(const app_spec *spec, char ***words, app_options *options) {
    const char *word = strcmp(**words, "-h") == 0 ? "--help" : **words;
    size_t length = strcspn(word, "=");
    const option *o = find(word, length);
    if (!o)
        return ovl_error_set(OVL_ERR_ARGUMENT, "unknown option '%s'; --help lists them", word);
    void *member = (char *)options + o->member;
    options->nvidia |= is_nvidias(o);
    options->random |= o->kind == SEED;
    if (o->kind == FLAG) {
        *(bool *)member = true;
        return word[length] ? ovl_error_set(OVL_ERR_ARGUMENT, "%s takes no value", o->name)
                            : OVL_OK;
    }
    char shown[TEXT_BYTES];
    const char *text = word[length] ? word + length + 1 : *++*words;
    if (!text || (!word[length] && find(text, strlen(text))))
        return ovl_error_set(OVL_ERR_ARGUMENT, "%s needs a value: %s", o->name,
                             show_value(spec, o, shown));
    const char *expected = take(spec, o, text, member);
    if (expected)
        return ovl_error_set(OVL_ERR_ARGUMENT, "%s takes %s, not '%s'", o->name,
                             *expected ? expected : show_value(spec, o, shown), text);
    return OVL_OK;
}

ovl_status options_parse(const app_spec *spec, char **words, app_options *options) {
    *options = (app_options){.steps = 1000, .type = UNSET, .tolerance = UNSET, .check_every = 1};
    for (; *words; words++) {
        ovl_status status = parse_one(spec, &words, options);
        if (status)
            return status;
    }
    if (options->input && options->random)
        return ovl_error_set(OVL_ERR_ARGUMENT, "--input and --random both set the start; give one");
    if (options->json && options->csv)
        return ovl_error_set(OVL_ERR_ARGUMENT, "--json and -csv both set the report; give one");
    if (options->nvidia && options->type == UNSET)
        options->type = OVL_F32;
    if (options->nvidia && options->tolerance == UNSET)
        options->tolerance = 1e-8;
    return OVL_OK;
}

void options_help(const app_spec *spec, FILE *out) {
    fprintf(out, "Usage: mpiexec -n RANKS %s [OPTION]...\n%s Defaults are in brackets.\n\n",
            spec->name, spec->summary);
    for (const option *o = table; o < table + OPTIONS; o++) {
        if (is_nvidias(o) && !is_nvidias(o - 1))
            fputs("\nAs in NVIDIA's multi-GPU Jacobi samples. Any of these brings their defaults,\n"
                  "with --type f32 and --tol 1e-8:\n",
                  out);
        char shown[TEXT_BYTES];
        int used = fprintf(out, "  %s %s", o->name, show_value(spec, o, shown));
        if (used >= HELP_COLUMN)
            used = fprintf(out, "\n") - 1;
        fprintf(out, "%*s%s\n", HELP_COLUMN - used, "", o->help);
    }
    fputs("\nExit status: 0 when done, converged or not; 2 for a bad option, size, layout or\n"
          "file; 1 for a failure while running.\n",
          out);
}
