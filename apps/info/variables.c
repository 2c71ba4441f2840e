#include "variables.h"

#include "common/values.h"
#include "findings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "OVERLAP_"

static struct variable {
    const char *name;
    enum { PLAIN, PLANS, SLOWS, SIMULATES } effect;
    bool discarded;
} known[] = {
    {PREFIX "ALLOW_COPIES"},  {PREFIX "BANDWIDTH", SIMULATES},
    {PREFIX "CACHE_DIR"},     {PREFIX "CC"},
    {PREFIX "CHECK", SLOWS},  {PREFIX "DELAY", SIMULATES},
    {PREFIX "DEVICE"},        {PREFIX "FUSE", PLANS},
    {PREFIX "GPU"},           {PREFIX "GPU_AWARE"},
    {PREFIX "GRAPH", PLANS},  {PREFIX "INTERVAL", PLANS},
    {PREFIX "LAYOUT", PLANS}, {PREFIX "LIBRARY"},
    {PREFIX "LOOPBACK"},      {PREFIX "REPORT"},
    {PREFIX "REQUIRE_GPU"},   {PREFIX "SCHEDULE", PLANS},
    {PREFIX "SHAPE", PLANS},  {PREFIX "SIMULATE", SIMULATES},
    {PREFIX "THREADS"},       {PREFIX "TIMEOUT"},
    {PREFIX "TIMERS", SLOWS}, {PREFIX "TRANSPORT"},
    {PREFIX "TUNE", PLANS},
};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static struct variable *find(const char *name, size_t length) {
    for (struct variable *v = known; v < known + COUNT(known); v++)
        if (strlen(v->name) == length && starts_with(name, v->name))
            return v;
    return NULL;
}

static bool matters(const char *entry) {
    return strchr(entry, '=') &&
           (starts_with(entry, PREFIX) || starts_with(entry, "NCCL_") ||
            starts_with(entry, "CUDA_VISIBLE_DEVICES=") || starts_with(entry, "OMP_NUM_THREADS="));
}

static void judge(const char *entry, findings *met) {
    int length = (int)strcspn(entry, "=");
    const char *value = entry + length + 1;
    const struct variable *v = find(entry, length);
    if (!starts_with(entry, PREFIX) || !*value)
        return;
    if (!v)
        findings_add(met, WARNING, "unknown-variable", "check its spelling, or unset it",
                     "%.*s is set, but liboverlap has no such variable", length, entry);
    else if (v->effect == SIMULATES && strcmp(value, "0") != 0 && strcmp(value, "auto") != 0)
        findings_add(met, WARNING, "simulation", "unset it for real runs; these checks ignore it",
                     "%s is set, so runs simulate another machine", v->name);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void variables_list(facts *f) {
    size_t all = 0, count = 0;
    while (environ[all])
        all++;
    f->variables = calloc(all + 1, sizeof *f->variables);
    if (!f->variables)
        return;
    for (char **entry = environ; *entry; entry++)
        if (matters(*entry) && (f->variables[count] = strdup(*entry)))
            count++;
    qsort(f->variables, count, sizeof *f->variables, by_text);
    for (size_t i = 0; i < count; i++)
        judge(f->variables[i], &f->met);
}

void variables_free(facts *f) {
    for (char **entry = f->variables; entry && *entry; entry++)
        free(*entry);
    free(f->variables);
}

const char *variables_original(const facts *f, const char *name) {
    for (char **entry = f->variables; entry && *entry; entry++)
        if (starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}

/* Of the variables that rank 0 has, those that every rank should have. */
static bool is_for_all(const char *entry) {
    return (starts_with(entry, PREFIX) || starts_with(entry, "NCCL_")) &&
           !starts_with(entry, PREFIX "REPORT=") && strchr(entry, '=')[1];
}

void variables_name(const facts *f, char *names, size_t bytes) {
    size_t used = 0;
    for (char **entry = f->variables; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        if (is_for_all(*entry) && used + length + 1 < bytes) {
            memcpy(names + used, *entry, length);
            used += length + 1;
        }
    }
}

const char *variables_first_lacking(const facts *f, const char *names) {
    while (*names && variables_original(f, names))
        names += strlen(names) + 1;
    return names;
}

/* Tuning could outlast the timeout. A bad value of it stays, for a plan to refuse. */
void variables_set_aside(void) {
    for (const struct variable *v = known; v < known + COUNT(known); v++)
        if (v->effect == SLOWS || v->effect == SIMULATES)
            unsetenv(v->name);
    const char *tune = getenv(PREFIX "TUNE");
    if (tune && parse_amount(tune, &(double){0}))
        unsetenv(PREFIX "TUNE");
}

void variables_disable_cache(void) {
    setenv(PREFIX "CACHE_DIR", "/dev/null", 1);
}

void variables_blame_launcher(facts *f) {
    findings_add(&f->met, ERROR, "bad-variable", SAME_VARIABLES, "%s", ovl_error_message());
}

/* The checks give all ranks the same settings, so only variables can make them disagree. */
bool variables_discard_disputed(facts *f, ovl_status status) {
    static bool discarded;
    if (discarded || status != OVL_ERR_ARGUMENT || !strstr(ovl_error_message(), "ranks disagree"))
        return false;
    variables_blame_launcher(f);
    for (const struct variable *v = known; v < known + COUNT(known); v++)
        if (v->effect == PLANS)
            unsetenv(v->name);
    discarded = true;
    return true;
}

bool variables_discard_refused(facts *f, ovl_status status) {
    const char *name = status == OVL_ERR_ARGUMENT ? strstr(ovl_error_message(), PREFIX) : NULL;
    struct variable *v = name ? find(name, strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")) : NULL;
    if (!v || v->discarded)
        return false;
    findings_add(&f->met, ERROR, "bad-variable", "correct it or unset it; these checks ignore it",
                 "%s", ovl_error_message());
    unsetenv(v->name);
    v->discarded = true;
    return true;
}
