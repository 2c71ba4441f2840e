#include "print.h"

static struct {
    bool head, software, ranks, label;
    int routes;
} shown;

static void print_head(const facts *f) {
    printf("liboverlap %s\n\nVariables%s\n", ovl_version(),
           f->variables && *f->variables ? "" : ": none is set");
    for (char **entry = f->variables; entry && *entry; entry++)
        printf("  %s\n", *entry);
}

static void print_software(const facts *f) {
    const ovl_software_info *s = &f->software;
    const char *left_out = "left out", *missing = s->built_cuda ? "not found" : "not sought";
    const char *const rows[][3] = {
        {"MPI", "", s->mpi},
        {"compiler", s->compiler, ""},
        {"driver", "", s->driver ? s->driver : missing},
        {"CUDA", s->built_cuda ? s->built_cuda : left_out, s->cuda ? s->cuda : missing},
        {"NVRTC", "", s->nvrtc ? s->nvrtc : missing},
        {"NCCL", s->built_nccl ? s->built_nccl : left_out,
         s->nccl         ? s->nccl
         : s->built_nccl ? missing
                         : "not sought"},
        {"HDF5", f->formats.hdf5 ? f->formats.hdf5 : left_out, ""},
        {"netCDF", "", f->formats.netcdf ? f->formats.netcdf : missing},
        {"libpng", f->formats.png ? f->formats.png : left_out, ""},
    };
    printf("\n%-12s %-16s %s\n", "Software", "in the build", "on rank 0");
    for (int i = 0; i < COUNT(rows); i++)
        printf(*rows[i][2] ? "  %-10s %-16s %s\n" : "  %-10s %s%s\n", rows[i][0], rows[i][1],
               rows[i][2]);
}

static void print_trial(const trial *t) {
    if (t->outcome != PASSED) {
        printf("%s%s%s\n", outcome_name(t->outcome), *t->reason ? ": " : "", t->reason);
        return;
    }
    printf("ok: ring, exchange%s%s; latency %.1f us, bandwidth %.2f GB/s%s\n",
           t->rule == PASSED ? ", rule" : ", but no rule", t->load == PASSED ? ", load" : "",
           t->latency * 1e6, t->bandwidth / 1e9,
           t->shared ? " (meaningless: ranks share a GPU or a core)" : "");
}

/* A route's name comes before its trial, so that it shows where a crash was. */
static void print_trials(const facts *f, bool last) {
    for (; shown.routes < ROUTES; shown.routes++, shown.label = false) {
        const trial *t = &f->trials[shown.routes];
        if (t->outcome == UNTRIED && !last)
            return;
        if (!shown.routes && !shown.label)
            printf("\nTransports%s\n", f->ranks == 1 ? ", in loop-back as there is one rank" : "");
        if (!shown.label)
            printf("  %-20s", routes[shown.routes].name);
        shown.label = true;
        if (t->outcome == UNFINISHED && !last)
            return;
        print_trial(t);
    }
}

static void print_verdict(const facts *f, const findings *all) {
    if (f->automatic.outcome == PASSED)
        printf("  A program started like this gets: %s.\n", routes[f->chosen].name);
    static const char *const kinds[SEVERITIES] = {"Note", "Warning", "ERROR"};
    for (severity level = NOTE; level < SEVERITIES; level++)
        for (const finding *one = all->items; one < all->items + all->count; one++)
            if (one->level == level)
                printf("\n%s [%s]: %s\n  %s: %s.\n", kinds[level], one->code, one->message,
                       level == NOTE ? "Advice" : "Remedy", one->remedy);
    int errors = findings_count(all, ERROR), warnings = findings_count(all, WARNING);
    printf("\n%s: %d error%s, %d warning%s.\n", errors ? "NOT FIT" : "Fit", errors, plural(errors),
           warnings, plural(warnings));
}

/* True only once. */
static bool is_due(bool *done, bool ready) {
    bool due = ready && !*done;
    *done |= ready;
    return due;
}

void print_text(const facts *f, const findings *all, bool all_ranks) {
    if (is_due(&shown.head, true))
        print_head(f);
    if (is_due(&shown.software, f->software.mpi))
        print_software(f);
    if (is_due(&shown.ranks, f->census.places && (f->placed || all)))
        print_ranks(f, all_ranks);
    print_trials(f, all);
    if (all)
        print_verdict(f, all);
}
