#include "common/option_table.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static const char *progress_name(int mode) {
    static const char *const names[] = {"auto", "bar", "off"};
    return mode <= PROGRESS_OFF ? names[mode] : NULL;
}

static const char *real_name(int type) {
    return type <= OVL_F32 ? ovl_type_name(type) : NULL;
}

static const char *byte_name(int index) {
    return index ? NULL : ovl_type_name(OVL_U8);
}

#define AT(name) .member = offsetof(app_options, name)
#define IS(o, name) (!(o)->own && (o)->member == offsetof(app_options, name))

/* clang-format off */
static const app_option table[] = {
    {"--problem", NULL, "what to solve (the first)", CHOICE, AT(problem), .kept = "problem"},
    {"--size", "NXxNY", "columns and rows, with the fixed frame", SIZE, AT(size), .kept = "size"},
    {"--steps", "N", "the most steps to take", COUNT, AT(steps), .kept = "steps"},
    {"--type", NULL, "the cells' type (f64, or f32 for such an input)", CHOICE, AT(type), .kept = "type", .choices = real_name},
    {"--input", "FILE", "start from this array, which sets the size", ARRAY, AT(input), .kept = "input"},
    {"--missing", "V", "the value for an input's missing cells (refuse them)", REAL, AT(missing), .kept = "missing"},
    {"--random", "SEED", "start from random values in [0,1)", SEED, AT(seed), .kept = "random"},
    {"--output", "FILE", "write the last step, with its frame", OUTPUT, AT(output)},
    {"--output-every", "K", "also write steps 0, K, 2K, ... as NAME_STEP.EXT", POSITIVE, AT(output_every)},
    {"--range", "LO,HI", "the ends of a .png's colour map (each picture's own)", RANGE, AT(range)},
    {"--checkpoint", "FILE.h5", "save the run when it ends or is asked to stop", OUTPUT, AT(checkpoint)},
    {"--checkpoint-every", "K", "also save it at steps K, 2K, ...", POSITIVE, AT(checkpoint_every)},
    {"--restart", "FILE.h5", "continue a saved run; --steps is then the total", PATH, AT(restart)},
    {"--accept-changes", NULL, "restart although an input's values have changed", FLAG, AT(accept_changes)},
    {"--overwrite", NULL, "replace a checkpoint that this run does not continue", FLAG, AT(overwrite)},
    {"--tol", "T", "stop when sqrt(sum((new-old)^2)) is at most T", AMOUNT, AT(tolerance), .kept = "tol"},
    {"--check-every", "K", "test steps K, 2K, ... against T (1)", POSITIVE, AT(check_every), .kept = "check_every"},
    {"--device", NULL, "where to compute (auto)", CHOICE, AT(device), .choices = ovl_device_name},
    {"--transport", NULL, "how halos travel (auto)", CHOICE, AT(transport), .choices = ovl_transport_name},
    {"--layout", "auto|PXxPY", "ranks along x and y (auto)", LAYOUT, AT(layout)},
    {"--fuse", "auto|K", "the most steps in a pass over memory (auto)", DEPTH, AT(fuse)},
    {"--interval", "auto|N", "the most passes for each halo exchange (auto)", DEPTH, AT(interval)},
    {"--shape", "auto|CxS", "GPU: the most cells for a lane, steps for a warp (auto)", SHAPE, AT(shape)},
    {"--schedule", NULL, "how a pass overlaps its exchange (auto)", CHOICE, AT(schedule), .choices = ovl_schedule_name},
    {"--tune", "SECONDS", "time the auto choices first, and remember the best", AMOUNT, AT(tune)},
    {"--loopback", NULL, "send to the rank itself through the transport", FLAG, AT(loopback)},
    {"--timers", NULL, "time each phase of the run, which slows it", FLAG, AT(timers)},
    {"--progress", NULL, "on stderr; auto writes lines that suit a log", CHOICE, AT(progress), .choices = progress_name},
    {"--json", NULL, "print the report as one JSON object", FLAG, AT(json)},
    {"--help", NULL, "print this text", FLAG, AT(help)},
    {"--version", NULL, "print the version", FLAG, AT(version)},
    /* Those with one dash are the options of NVIDIA's multi-GPU Jacobi samples. */
    {"-nx", "N", "columns (16384)", POSITIVE, AT(size[0])},
    {"-ny", "N", "rows, counting two ghost rows (16384)", ROWS, AT(size[1])},
    {"-niter", "N", "as --steps", COUNT, AT(steps)},
    {"-nccheck", "K", "as --check-every", POSITIVE, AT(check_every)},
    {"-csv", NULL, "print the report as their CSV line", FLAG, AT(csv)},
};
/* clang-format on */

enum { OPTIONS = sizeof table / sizeof *table };

bool option_is_nvidias(const app_option *o) {
    return o->name[1] != '-';
}

const app_option *option_next(const app_spec *spec, const app_option *o) {
    if (!o)
        return spec->own ? spec->own : table;
    if (o->own)
        return o[1].name ? o + 1 : table;
    return ++o < table + OPTIONS && (spec->nvidia || !option_is_nvidias(o)) ? o : NULL;
}

const app_option *option_find(const app_spec *spec, const char *word) {
    for (const app_option *o = option_next(spec, NULL); o; o = option_next(spec, o))
        if (word_is_option(word, o->name))
            return o;
    return NULL;
}

const app_note *option_note(const app_spec *spec, const app_option *o) {
    static const app_note no_rule = {NULL, "this app has kernels of its own, not a rule",
                                     .refused = true};
    if (spec->own_kernels && (IS(o, interval) || IS(o, shape) || IS(o, tune)))
        return &no_rule;
    for (const app_note *note = spec->notes; note && note->option; note++)
        if (strcmp(note->option, o->name) == 0)
            return note;
    return NULL;
}

void *option_variable(const app_option *o, app_options *options) {
    return o->own ? o->own : (char *)options + o->member;
}

uint64_t option_bit(const app_spec *spec, const app_option *o) {
    int index = 0;
    for (const app_option *p = option_next(spec, NULL); p != o; p = option_next(spec, p))
        index++;
    assert(index < MOST_OPTIONS);
    return (uint64_t)1 << index;
}

bool option_is_alias(const app_option *a, const app_option *b, app_options *options) {
    return a->kind == b->kind && option_variable(a, options) == option_variable(b, options);
}

bool option_given(const app_spec *spec, const app_option *o, app_options *options) {
    for (const app_option *p = option_next(spec, NULL); p; p = option_next(spec, p))
        if (option_is_alias(o, p, options) && options->given & option_bit(spec, p))
            return true;
    return false;
}

bool option_only_ends_run(const app_spec *spec, const app_option *o) {
    return IS(o, steps) || IS(o, check_every) || (IS(o, tolerance) && !spec->implicit);
}

option_namer option_choices(const app_spec *spec, const app_option *o) {
    if (IS(o, type) && spec->bytes)
        return byte_name;
    return IS(o, problem) ? spec->problem_name : o->choices;
}

const char *option_value(const app_spec *spec, const app_option *o, char text[OPTION_TEXT_BYTES]) {
    const app_note *note = option_note(spec, o);
    if (note && note->only_one)
        return o->kind == DEPTH ? "auto|1" : "1";
    if (o->kind != CHOICE)
        return o->value ? o->value : "";
    return word_list_choices(option_choices(spec, o), text);
}

static void describe(const app_spec *spec, const app_option *o) {
    const app_note *note = option_note(spec, o);
    if (note && note->refused)
        return;
    char shown[OPTION_TEXT_BYTES];
    word_print_help(o->name, option_value(spec, o, shown), note ? note->help : o->help);
    if (o->kind == SIZE)
        printf(" (%" PRId64 "x%" PRId64 ")", spec->size[0], spec->size[1]);
    if (IS(o, steps) && !option_is_nvidias(o))
        printf(" (%" PRId64 ")", spec->steps);
    if (IS(o, tolerance) && spec->tolerance > 0)
        printf(" (%g)", spec->tolerance);
    putchar('\n');
}

void options_help(const app_spec *spec) {
    printf("Usage: mpiexec -n RANKS %s [OPTION]...\n%s Defaults are in brackets.\n\n", spec->name,
           spec->summary);
    for (const app_option *o = option_next(spec, NULL); o; o = option_next(spec, o)) {
        if (o == table && spec->own)
            putchar('\n');
        if (option_is_nvidias(o) && !option_is_nvidias(o - 1))
            puts("\nAs in NVIDIA's multi-GPU Jacobi samples. Any of these brings their defaults,\n"
                 "with --type f32 and --tol 1e-8:");
        describe(spec, o);
    }
    puts("\nInputs are .npy, HDF5 or netCDF, as FILE, FILE:dataset or FILE:dataset[0];\n"
         "--output is .npy, .h5 or .png. SIGTERM, SIGUSR1 or SIGINT stops a run, and\n"
         "writes its --checkpoint.\n"
         "\nExit status: 0 when done, converged or not; 2 for a bad option, size, layout or\n"
         "file; 1 for a failure while running; 3 when stopped by a signal.");
}
