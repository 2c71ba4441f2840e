/* Fails each call of a typical run in turn. Each must give an error that has its cause, leave the
 * objects fit for another try, and leak nothing. A context serves until a fault spoils it. */
#include "../support/harness.h"
#include "../support/scratch.h"
#include "field/context.h"
#include "injector.h"
#include "typical.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The link's test makes more or fewer calls as its timings go. Within a plan it would shift the
 * numbers of all later ones, so it is a stage of its own. The last destroys the context. */
enum { LINK = STAGES, END };

typedef struct {
    uint64_t checksum;
    double figure;
} digest;

typedef struct {
    victim victim;
    ovl_status status;
    char message[OVL_MESSAGE_BYTES];
} outcome;

static char folder[] = "tests/injection-XXXXXX", path[64];
static job j = {path};
static holdings bare, with_context;
static digest references[END];
static MPI_Comm kept[1000];
static int kept_count;

static bool on_any_rank(bool condition) {
    int any = condition;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return any;
}

static const char *name_of(int s) {
    return s == END ? "end" : s == LINK ? "link" : stages[s].name;
}

/* Check's own allocations must not count. */
static ovl_status run_stage(int s) {
    ovl_status status = OVL_OK;
    track_heap(true);
    if (s == END) {
        ovl_context_destroy(j.context);
        j.context = NULL;
    } else if (s == LINK) {
        j.context->link = (ovl_link){0};
        status = ovl_context_measure_link(j.context);
    } else {
        status = stages[s].run(&j);
    }
    track_heap(false);
    return status;
}

/* CUDA and NCCL keep files open as they like. */
static void expect_holdings(const holdings *expected) {
    holdings now = count_holdings();
    for (int h = 0; h < HOLDINGS; h++)
        ck_assert_msg(now.of[h] == expected->of[h] || (h == FILES && world.gpus), "%d %s, not %d",
                      now.of[h], holding_names[h], expected->of[h]);
}

/* A context whose transport failed keeps its communicator, as messages may still arrive on it. */
static void end_context(void) {
    if (j.context && j.context->transport.failure) {
        ck_assert_int_lt(kept_count, COUNT(kept));
        kept[kept_count++] = j.context->world.comm;
        bare.of[COMMUNICATORS]++;
    }
    run_stage(END);
    expect_holdings(&bare);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the chain of stages */
static void prepare(int s) {
    if (s == CONTEXT) {
        end_context();
    } else if (s < STAGES && stages[s].after != CONTEXT) {
        prepare(stages[s].after);
        OK(run_stage(stages[s].after));
    } else if (!j.context) {
        OK(run_stage(CONTEXT));
        with_context = count_holdings();
    }
    if (s == PLAN && !j.context->link.seconds)
        OK(run_stage(LINK));
    if (s == DESTROY)
        OK(run_stage(HALO) | run_stage(REDUCTION));
}

static digest take_digest(void) {
    digest d = {.figure = j.figure};
    if (j.u)
        OK(ovl_field_checksum(j.u, NULL, &d.checksum));
    return d;
}

static void expect_right(int s) {
    digest d = take_digest();
    ck_assert(d.checksum == references[s].checksum && d.figure == references[s].figure);
}

static outcome strike(int s, fault f) {
    outcome o;
    ovl_error_set(OVL_OK, "no message");
    arm(f);
    o.status = run_stage(s);
    o.victim = disarm();
    snprintf(o.message, sizeof o.message, "%s", ovl_error_message());
    forget_notes();
    note("%s, call %d (%s): status %d, %s\n", name_of(s), f.skips,
         o.victim.name ? o.victim.name : "none here", o.status, o.message);
    return o;
}

/* Destroying reports nothing. An entry of the cache that cannot be read is compiled again, a large
 * broadcast does without its copy, and a sweep's help for messages is only that. */
static bool has_fallback(int s, const victim *v) {
    return s == DESTROY || s == END || (s == PLAN && v->kind == HEAP) ||
           (s == RUN && strcmp(v->name, "MPI_Iprobe") == 0);
}

static void judge(int s, const outcome *o) {
    ck_assert(on_any_rank(o->status) == (o->status != OVL_OK));
    if (!o->victim.name)
        return;
    if (!o->status)
        ck_assert_msg(has_fallback(s, &o->victim), "the fault went unnoticed");
    else if (o->victim.kind == HEAP)
        ck_assert(o->status == OVL_ERR_MEMORY || strstr(o->message, "memory"));
    else
        ck_assert(strstr(o->message, o->victim.kind == MPI_CALL ? o->victim.name : INJECTED));
}

static bool is_spoilt(const victim *v) {
    return on_any_rank(!j.context || v->in_capture || ovl_transport_status(&j.context->transport));
}

/* Returns whether the stage had so many calls. */
static bool try_fault(int s, fault f, int *fallbacks) {
    prepare(s);
    outcome o = strike(s, f);
    bool struck = on_any_rank(o.victim.name);
    ck_assert(struck || !o.status);
    judge(s, &o);
    *fallbacks += struck && !o.status;
    if (s != END && !is_spoilt(&o.victim) && (!o.status || s == LINK || stages[s].repeatable)) {
        if (o.status)
            OK(run_stage(s));
        expect_right(s);
    }
    run_stage(DESTROY);
    if (s == CONTEXT || is_spoilt(&o.victim))
        end_context();
    else
        expect_holdings(&with_context);
    ck_assert_int_eq(count_files(folder), 1);
    return struck;
}

static int sweep(int s, int kinds, int rank) {
    int calls = 0, fallbacks = 0;
    while (try_fault(s, (fault){world.rank == rank ? kinds : 0, .skips = calls}, &fallbacks))
        calls++;
    if (world.rank == rank && calls)
        printf("rank %d, %s: %d faults, of which %d were survived\n", rank, name_of(s), calls,
               fallbacks);
    /* Each program may miss the cache, and be broadcast without a copy. */
    int programs = world.device == OVL_DEVICE_GPU ? 5 : 2;
    ck_assert(s != PLAN || fallbacks <= 2 * programs);
    return calls;
}

SETUP(a_run_without_faults_holds_nothing_afterwards) {
    ck_assert(world.rank || mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    snprintf(path, sizeof path, "%s/u.npy", folder);
    bare = count_holdings();
    for (int s = GRID; s < STAGES; s++) {
        prepare(s);
        OK(run_stage(s));
        references[s] = take_digest();
        run_stage(DESTROY);
        expect_holdings(&with_context);
    }
    ck_assert_int_gt(with_context.of[BLOCKS], 0);
    ck_assert(references[RUN].checksum != references[PLAN].checksum);
    end_context();
}

/* With several ranks, only what all agree on. Under NCCL, MPI's calls are those tested on the CPU.
 */
TEST(each_call_fails_in_turn) {
    int kinds = HEAP | RESOURCE, faults = 0;
    if (world.ranks == 1)
        kinds |= WORK | (world.transport == OVL_TRANSPORT_MPI ? MPI_CALL : 0);
    for (int s = CONTEXT; s <= END; s++)
        faults += sweep(s, kinds, world.ranks - 1);
    ck_assert_int_gt(faults, 50);
}

/* Rank 0 alone creates files, and the other must hear of it. */
TEST_IF(world.ranks > 1, each_allocation_for_a_file_fails_on_the_first_rank) {
    ck_assert_int_gt(sweep(SAVE, HEAP | RESOURCE, 0) + sweep(LOAD, HEAP | RESOURCE, 0), 0);
}

TEST_IF(world.ranks == 1, a_compilation_that_fails_is_an_error) {
    char cache[PATH_MAX];
    snprintf(cache, sizeof cache, "%s", getenv("OVERLAP_CACHE_DIR"));
    setenv("OVERLAP_CACHE_DIR", "/dev/null/none", 1);
    for (int skips = 0; skips < 2; skips++) {
        prepare(PLAN);
        outcome o = strike(PLAN, (fault){COMPILING, .skips = skips});
        ck_assert(o.victim.name && o.status);
        judge(PLAN, &o);
        run_stage(DESTROY);
        expect_holdings(&with_context);
    }
    setenv("OVERLAP_CACHE_DIR", cache, 1);
}

TEST(the_last_context_ends) {
    end_context();
    while (kept_count)
        MPI_Comm_free(&kept[--kept_count]);
    MPI_Barrier(MPI_COMM_WORLD);
    ck_assert(world.rank || (remove(path) == 0 && remove(folder) == 0));
}

/* Only the stage itself has the short timeout. What MPI may still use afterwards is never freed. */
TEST_IF(world.ranks > 1, a_rank_that_fails_in_mid_run_leaves_the_other_to_time_out) {
    const struct {
        int stage;
        const char *call;
    } cases[] = {{HALO, "start"}, {EXCHANGE, "start"}, {REDUCE, "accumulate"}, {RUN, "launch"}};
    EXCUSE_LEAKS();
    for (int c = 0; c < COUNT(cases); c++) {
        prepare(cases[c].stage);
        MPI_Barrier(MPI_COMM_WORLD);
        if (!world.rank || cases[c].stage == HALO)
            j.context->watch.timeout = 0.05;
        outcome o = strike(cases[c].stage, (fault){world.rank ? WORK : 0, cases[c].call});
        ck_assert(world.rank ? o.status : o.status == OVL_ERR_TIMEOUT);
        MPI_Barrier(MPI_COMM_WORLD);
        run_stage(DESTROY);
        run_stage(END);
    }
}

int main(void) {
    copy_tables();
    return run_mpi_tests();
}
