#include "common/options.h"

#include "common/util.h"
#include "common/values.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { NVIDIA_SIZE = 16384 };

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

static const app_note *note_on(const app_spec *spec, const option *o) {
    for (const app_note *note = spec->notes; note && note->option; note++)
        if (strcmp(note->option, o->name) == 0)
            return note;
    return NULL;
}

static option apply_note(const app_spec *spec, option o) {
    const app_note *note = note_on(spec, &o);
    if (!note)
        return o;
    o.help = note->help;
    o.refusal = note->refusal;
    if (note->only_one)
        o.value = o.kind == DEPTH ? "auto|1" : "1";
    return o;
}

static void make_table(const app_spec *spec, app_options *o) {
    const char *no_rule = spec->own_kernels
                              ? "does not apply here: this app has kernels of its own, not a rule"
                              : NULL;
    const bool volumes = spec->volumes;
    const char *no_volume = volumes ? NULL : "does not apply here: this app has only two axes";
    /* clang-format off */
    const option common[] = {
        {"--problem", NULL, "what to solve (the first)", CHOICE, &o->problem, "problem", spec->problem_name},
        {"--size", volumes ? "NXxNY[xNZ]" : "NXxNY", "columns and rows, with the fixed frame", SIZE, &o->size, "size", .volumes = volumes, .takes = volumes ? "columns and rows, as in 512x256, or also planes, as in 64x64x32" : NULL},
        {"--steps", "N", "the most steps to take", COUNT, &o->steps, "steps"},
        {"--type", NULL, "the cells' type (f64, or f32 for such an input)", CHOICE, spec->bytes ? &o->only_type : &o->type, "type", spec->bytes ? byte_name : real_name},
        {"--input", "FILE", "start from this array, which sets the size", ARRAY, &o->input, "input"},
        {"--missing", "V", "the value for an input's missing cells (refuse them)", REAL, &o->missing, "missing"},
        {"--random", "SEED", "start from random values in [0,1)", SEED, &o->random, "random"},
        {"--output", "FILE", "write the last step, with its frame", OUTPUT, &o->output},
        {"--output-every", "K", "also write steps 0, K, 2K, ... as NAME_STEP.EXT", POSITIVE, &o->output_every},
        {"--range", "LO,HI", "the ends of a .png's colour map (each picture's own)", RANGE, &o->range},
        {"--slice", "AXIS[=N]", "the plane of a volume that a .png shows (z's middle)", SLICE, &o->slice, .refusal = no_volume},
        {"--checkpoint", "FILE.h5", "save the run when it ends or is asked to stop", OUTPUT, &o->checkpoint},
        {"--checkpoint-every", "K", "also save it at steps K, 2K, ...", POSITIVE, &o->checkpoint_every},
        {"--restart", "FILE.h5", "continue a saved run; --steps is then the total", PATH, &o->restart},
        {"--accept-changes", NULL, "restart although an input's values have changed", FLAG, &o->accept_changes},
        {"--overwrite", NULL, "replace a checkpoint that this run does not continue", FLAG, &o->overwrite},
        {"--tol", "T", "stop when sqrt(sum((new-old)^2)) is at most T", AMOUNT, &o->tolerance, "tol"},
        {"--check-every", "K", "test steps K, 2K, ... against T (1)", POSITIVE, &o->check_every, "check_every"},
        {"--device", NULL, "where to compute (auto)", CHOICE, &o->device, .choices = ovl_device_name},
        {"--transport", NULL, "how halos travel (auto)", CHOICE, &o->transport, .choices = ovl_transport_name},
        {"--layout", volumes ? "auto|PXxPY[xPZ]" : "auto|PXxPY", "ranks along each axis (auto)", LAYOUT, &o->layout, .volumes = volumes, .takes = volumes ? "auto or ranks along x and y, as in 2x4, or also z, as in 1x2x4" : NULL},
        {"--fuse", "auto|K", "the most steps in a pass over memory (auto)", DEPTH, &o->fuse},
        {"--interval", "auto|N", "the most passes for each halo exchange (auto)", DEPTH, &o->interval, .refusal = no_rule},
        {"--shape", "auto|CxS", "GPU: the most cells for a lane, steps for a warp (auto)", SHAPE, &o->shape, .refusal = no_rule},
        {"--schedule", NULL, "how a pass overlaps its exchange (auto)", CHOICE, &o->schedule, .choices = ovl_schedule_name},
        {"--tune", "SECONDS", "time the auto choices first, and remember the best", AMOUNT, &o->tune, .refusal = no_rule},
        {"--loopback", NULL, "send to the rank itself through the transport", FLAG, &o->loopback},
        {"--timers", NULL, "time each phase of the run, which slows it", FLAG, &o->timers},
        {"--progress", NULL, "on stderr; auto writes lines that suit a log", CHOICE, &o->progress, .choices = progress_name},
        {"--json", NULL, "print the report as one JSON object", FLAG, &o->json},
        {"--help", NULL, "print this text", FLAG, &o->help},
        {"--version", NULL, "print the version", FLAG, &o->version},
        {"-nx", "N", "columns (16384)", POSITIVE, &o->nx},
        {"-ny", "N", "rows, counting two ghost rows (16384)", POSITIVE, &o->ny, .least = 3, .takes = "a whole number, 3 or more (it counts two ghost rows)"},
        {"-niter", "N", "as --steps", COUNT, &o->steps},
        {"-nccheck", "K", "as --check-every", POSITIVE, &o->check_every},
        {"-csv", NULL, "print the report as their CSV line", FLAG, &o->csv},
    };
    /* clang-format on */
    int count = 0;
    for (const option *own = spec->own; own && own->name; own++)
        o->table[count++] = *own;
    assert(count + COUNT(common) < MOST_OPTIONS);
    for (int i = 0; i < COUNT(common); i++)
        if (spec->nvidia || !option_is_nvidias(&common[i]))
            o->table[count++] = apply_note(spec, common[i]);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

bool output_is_picture(const app_options *options) {
    return has_extension(options->output, ".png");
}

/* Null if the options go together. */
static const char *clash(const app_options *o) {
    if (o->input && o->random.is_set)
        return "--input and --random both set the start; give one";
    if (o->json && o->csv)
        return "--json and -csv both set the report; give one";
    if (o->output_every && !o->output)
        return "--output-every needs --output, whose name the series takes";
    if (o->checkpoint_every && !o->checkpoint)
        return "--checkpoint-every needs a file: --checkpoint FILE.h5";
    if (o->accept_changes && !o->restart)
        return "--accept-changes is for a run with --restart";
    if (o->range[0] < o->range[1] && !output_is_picture(o))
        return "--range is for a picture: --output FILE.png";
    if (o->slice[0] != UNSET && !output_is_picture(o))
        return "--slice is for a picture: --output FILE.png";
    return NULL;
}

/* -ny counts two ghost rows. */
static ovl_status take_nvidias_size(app_options *o) {
    const int64_t given[] = {o->nx, o->ny ? o->ny - 2 : 0};
    for (int axis = 0; axis < 2; axis++) {
        if (given[axis] && o->size[axis] && given[axis] != o->size[axis])
            return REFUSE("--size and -nx or -ny contradict each other; give one of them");
        o->size[axis] = given[axis] ? given[axis] : o->size[axis];
    }
    return OVL_OK;
}

ovl_status app_options_parse(const app_spec *spec, char **words, app_options *options) {
    *options = (app_options){.steps = spec->steps,
                             .type = UNSET,
                             .tolerance = spec->tolerance > 0 ? spec->tolerance : UNSET,
                             .check_every = 1,
                             .slice = {UNSET, UNSET},
                             .missing = NAN};
    make_table(spec, options);
    TRY(options_read(options->table, words));
    TRY(take_nvidias_size(options));
    for (const option *o = options->table; o->name; o++) {
        const app_note *note = note_on(spec, o);
        if (note && note->only_one && *(int64_t *)o->variable > 1)
            return REFUSE("%s cannot be above 1 here: %s", o->name, o->help);
        options->nvidia |= option_is_nvidias(o) && o->typed;
    }
    if (options->nvidia && options->type == UNSET)
        options->type = OVL_F32;
    const char *cause = clash(options);
    return cause ? REFUSE("%s", cause) : OVL_OK;
}

static ovl_status check_axes(const app_options *o) {
    const char *size = COUNTS_TEXT(o->size);
    if (o->layout[0] && !o->layout[2] != !o->size[2])
        return REFUSE("--layout %s does not fit the size %s; give %s", COUNTS_TEXT(o->layout), size,
                      o->axes == 3 ? "PXxPYxPZ" : "PXxPY");
    int64_t axis = o->slice[0], index = o->slice[1];
    if (axis != UNSET && o->axes < 3)
        return REFUSE("--slice is for a volume, but the size is %s; leave it out", size);
    if (axis != UNSET && index >= o->size[axis])
        return REFUSE("--slice %c=%" PRId64 " is outside the size %s; planes count from 0",
                      "xyz"[axis], index, size);
    return OVL_OK;
}

/* A restart has its own defaults, and so not those of NVIDIA's samples. */
ovl_status app_options_settle(const app_spec *spec, app_options *options) {
    for (int axis = 0; axis < 2; axis++)
        if (!options->size[axis])
            options->size[axis] = options->nvidia ? NVIDIA_SIZE - 2 * axis : spec->size[axis];
    options->axes = options->size[2] ? 3 : 2;
    if (spec->bytes)
        options->type = OVL_U8;
    if (options->type == UNSET)
        options->type = OVL_F64;
    if (options->nvidia && !options->restart && options->tolerance == UNSET)
        options->tolerance = 1e-8;
    return check_axes(options);
}

void app_options_help(const app_spec *spec, const app_options *options) {
    printf("Usage: mpiexec -n RANKS %s [OPTION]...\n%s Defaults are in brackets.\n\n", spec->name,
           spec->summary);
    for (const option *o = options->table; o->name; o++) {
        if (o->refusal)
            continue;
        if (o->variable == &options->problem && spec->own)
            putchar('\n');
        if (o->variable == &options->nx)
            puts("\nAs in NVIDIA's multi-GPU Jacobi samples. Any of these brings their defaults,\n"
                 "with --type f32 and --tol 1e-8:");
        option_print_help(o);
        if (o->kind == SIZE)
            printf(" (%" PRId64 "x%" PRId64 ")", spec->size[0], spec->size[1]);
        if (o->variable == &options->steps && !option_is_nvidias(o))
            printf(" (%" PRId64 ")", spec->steps);
        if (o->variable == &options->tolerance && spec->tolerance > 0)
            printf(" (%g)", spec->tolerance);
        putchar('\n');
    }
    puts("\nInputs are .npy, HDF5 or netCDF, as FILE, FILE:dataset or FILE:dataset[0];\n"
         "--output is .npy, .h5 or .png. SIGTERM, SIGUSR1 or SIGINT stops a run, and\n"
         "writes its --checkpoint.\n"
         "\nExit status: 0 when done, converged or not; 2 for a bad option, size, layout or\n"
         "file; 1 for a failure while running; 3 when stopped by a signal.");
}
