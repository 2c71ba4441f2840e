#include "common/option_table.h"

#include <inttypes.h>
#include <string.h>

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
    {"--size", "NXxNY", "columns and rows, with the fixed frame", AT(size), SIZE},
    {"--steps", "N", "the most steps to take", AT(steps), COUNT},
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

enum { OPTIONS = sizeof table / sizeof *table, HELP_COLUMN = 28 };

bool option_is_nvidias(const option *o) {
    return o->name[1] != '-';
}

static bool offered(const app_spec *spec, const option *o) {
    return spec->nvidia || !option_is_nvidias(o);
}

const option *option_find(const app_spec *spec, const char *word, size_t length) {
    for (const option *o = table; o < table + OPTIONS; o++)
        if (offered(spec, o) && strlen(o->name) == length && strncmp(o->name, word, length) == 0)
            return o;
    return NULL;
}

const app_note *option_note(const app_spec *spec, const option *o) {
    for (const app_note *note = spec->notes; note && note->option; note++)
        if (strcmp(note->option, o->name) == 0)
            return note;
    return NULL;
}

const char *option_value(const app_spec *spec, const option *o, char text[OPTION_TEXT_BYTES]) {
    const app_note *note = option_note(spec, o);
    if (note && note->only_one)
        return o->kind == DEPTH ? "auto|1" : "1";
    if (o->kind != CHOICE)
        return o->value ? o->value : "";
    const char *(*name_of)(int) = o->choices ? o->choices : spec->problem_name;
    for (int i = 0, used = 0; name_of(i); i++)
        used += snprintf(text + used, OPTION_TEXT_BYTES - used, "%s%s", i ? "|" : "", name_of(i));
    return text;
}

static void describe(const app_spec *spec, const option *o, FILE *out) {
    char shown[OPTION_TEXT_BYTES];
    int used = fprintf(out, "  %s %s", o->name, option_value(spec, o, shown));
    if (used >= HELP_COLUMN)
        used = fprintf(out, "\n") - 1;
    const app_note *note = option_note(spec, o);
    fprintf(out, "%*s%s", HELP_COLUMN - used, "", note ? note->help : o->help);
    if (o->kind == SIZE)
        fprintf(out, " (%" PRId64 "x%" PRId64 ")", spec->size[0], spec->size[1]);
    if (o->member == AT(steps) && !option_is_nvidias(o))
        fprintf(out, " (%" PRId64 ")", spec->steps);
    if (o->member == AT(tolerance) && spec->tolerance > 0)
        fprintf(out, " (%g)", spec->tolerance);
    fputc('\n', out);
}

void options_help(const app_spec *spec, FILE *out) {
    fprintf(out, "Usage: mpiexec -n RANKS %s [OPTION]...\n%s Defaults are in brackets.\n\n",
            spec->name, spec->summary);
    for (const option *o = table; o < table + OPTIONS && offered(spec, o); o++) {
        if (option_is_nvidias(o) && !option_is_nvidias(o - 1))
            fputs("\nAs in NVIDIA's multi-GPU Jacobi samples. Any of these brings their defaults,\n"
                  "with --type f32 and --tol 1e-8:\n",
                  out);
        describe(spec, o, out);
    }
    fputs("\nExit status: 0 when done, converged or not; 2 for a bad option, size, layout or\n"
          "file; 1 for a failure while running.\n",
          out);
}
