#include "survey.h"

#include "checks.h"
#include "common/job.h"
#include "progress.h"
#include "variables.h"

#include <string.h>

ovl_status survey_connect(survey *s, const route *r, ovl_context **context) {
    ovl_context_config config =
        *OVL_CONTEXT(.timeout = s->timeout, .on_timeout = progress_time_out);
    if (r) {
        config.device = r->device;
        config.transport = r->transport;
        config.gpu_aware = r->gpu_aware ? OVL_SWITCH_ON : OVL_SWITCH_OFF;
        config.loopback = true;
    }
    ovl_status status;
    do
        status = ovl_context_create(&config, context);
    while (variables_discard_refused(s->facts, status));
    return status;
}

/* The one context that reads the variables which are then set aside. */
static void check_variables(survey *s) {
    progress_step(s->facts, "the ranks meet");
    const char *timeout = variables_original(s->facts, "OVERLAP_TIMEOUT");
    survey given = {s->facts, timeout ? 0 : s->timeout};
    if (timeout)
        setenv("OVERLAP_TIMEOUT", timeout, 1);
    ovl_context *context;
    if (survey_connect(&given, &routes[CPU_MPI], &context))
        variables_blame_launcher(s->facts);
    ovl_context_destroy(context);
    variables_set_aside();
}

static bool variable_is(const char *name, const char *value) {
    const char *text = getenv(name);
    return text && strcmp(text, value) == 0;
}

/* One who has turned away from a route that hangs must be able to get a verdict. */
static ovl_status find_skipped(survey *s) {
    bool cpu = variable_is("OVERLAP_DEVICE", "cpu");
    s->skipped[GPU_MPI] = cpu;
    s->skipped[GPU_NCCL] = cpu || variable_is("OVERLAP_TRANSPORT", "mpi");
    s->skipped[GPU_AWARE_MPI] = cpu || variable_is("OVERLAP_GPU_AWARE", "0");
    s->skipped[GPU_PEER] = s->skipped[GPU_NCCL] || variable_is("OVERLAP_TRANSPORT", "nccl");
    return job_reduce(s->base, s->skipped, ROUTES, MPI_C_BOOL, MPI_LAND, "the ranks' settings");
}

static void fail(trial *t, outcome how, const char *reason) {
    t->outcome = how;
    KEEP(t->reason, reason);
}

static void run_checks(survey *s, ovl_context *context, const route *r, trial *t) {
    const struct {
        const char *name;
        ovl_status (*run)(ovl_context *context, trial *t);
        outcome *outcome;
    } checks[] = {{"the ring", check_ring, &t->ring},
                  {"exchanges", check_exchange, &t->exchange},
                  {"a rule", check_rule, &t->rule},
                  {"a heavy load", check_load, &t->load}};
    const int count = COUNT(checks) - (r->transport != OVL_TRANSPORT_PEER);
    for (int c = 0; c < count && !*t->reason; c++) {
        *checks[c].outcome = UNFINISHED;
        progress_step(s->facts, "trying %s (%s)", checks[c].name, r->name);
        ovl_status status;
        do
            status = checks[c].run(context, t);
        while (variables_discard_refused(s->facts, status) ||
               variables_discard_disputed(s->facts, status));
        bool no_compiler = status == OVL_ERR_COMPILE || status == OVL_ERR_IO;
        *checks[c].outcome = !status ? PASSED : no_compiler ? UNAVAILABLE : FAILED;
        if (status)
            fail(t, no_compiler ? UNFINISHED : FAILED, ovl_error_message());
    }
}

static ovl_context_info describe(const ovl_context *context) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    MUST(ovl_context_describe(context, &info));
    return info;
}

static void try_route(survey *s, const route *r, trial *t) {
    t->outcome = UNFINISHED;
    progress_step(s->facts, "connecting (%s)", r->name);
    ovl_context *context;
    ovl_status status = survey_connect(s, r, &context);
    if (status) {
        fail(t, status == OVL_ERR_UNAVAILABLE ? UNAVAILABLE : FAILED, ovl_error_message());
        return;
    }
    ovl_context_info info = describe(context);
    t->shared = info.shared_gpus || info.shared_cores;
    run_checks(s, context, r, t);
    progress_step(s->facts, "disconnecting (%s)", r->name);
    ovl_context_destroy(context);
    t->outcome = t->outcome == FAILED ? FAILED : PASSED;
}

static void try_routes(survey *s) {
    for (int r = 0; r < ROUTES; r++) {
        trial *t = &s->facts->trials[r];
        if (s->skipped[r])
            fail(t, SKIPPED, "an option or a variable rules it out");
        else if (routes[r].device == OVL_DEVICE_GPU && *s->gpu_fault)
            fail(t, UNAVAILABLE, s->gpu_fault);
        else
            try_route(s, &routes[r], t);
    }
    trial *aware = &s->facts->trials[GPU_AWARE_MPI];
    if (aware->outcome == UNAVAILABLE &&
        !*s->gpu_fault) /* the library's message blames a setting */
        KEEP(aware->reason, "this MPI says that it takes no device memory");
}

static void try_automatic(survey *s) {
    facts *f = s->facts;
    progress_step(f, "connecting as a program would");
    ovl_context *context;
    if (survey_connect(s, NULL, &context)) {
        fail(&f->automatic, FAILED, ovl_error_message());
        return;
    }
    ovl_context_info info = describe(context);
    for (int r = 0; r < ROUTES; r++)
        if (routes[r].device == info.device && routes[r].transport == info.transport &&
            routes[r].gpu_aware == info.gpu_aware)
            f->chosen = r;
    f->automatic.outcome = PASSED;
    ovl_context_destroy(context);
}

static ovl_status take_steps(survey *s) {
    check_variables(s);
    TRY(survey_connect(s, &routes[CPU_MPI], &s->base));
    TRY(find_skipped(s));
    TRY(survey_places(s));
    variables_disable_cache();
    try_routes(s);
    try_automatic(s);
    return OVL_OK;
}

void survey_run(facts *f, double timeout) {
    survey s = {f, timeout};
    if (take_steps(&s))
        fail(&f->automatic, FAILED, ovl_error_message());
    progress_step(f, "the ranks part");
    ovl_context_destroy(s.base);
}
