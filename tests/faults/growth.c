/* Long runs and many rounds of creating and destroying take no more memory than short ones. On the
 * CPU the runs are shorter, and over NCCL only some rounds make a new context, unless TEST_FULL is
 * set. The GPU's free memory counts other processes too, so nothing else may use it meanwhile. */
#include "../support/harness.h"
#include "../support/scratch.h"
#include "field/context.h"
#include "typical.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 200, WARM_ROUNDS = 10, NCCL_ROUNDS_A_CONTEXT = 10, PARTS = 10 };
#ifdef OPEN_MPI /* it keeps about a kilobyte for a context's communicators */
enum { CPU_HEAP_BYTES = 256 << 10 };
#else
enum { CPU_HEAP_BYTES = 16 << 10 };
#endif
enum { MOST_TRIES = 4 };
enum { HEAP, RESIDENT, DEVICE, FILES, THREADS, GAUGES };

typedef struct {
    int64_t of[GAUGES];
} usage;

#ifdef __SANITIZE_ADDRESS__
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own */
size_t __sanitizer_get_current_allocated_bytes(void);

static void measure_host(usage *u) { /* it keeps freed pages resident on purpose */
    u->of[HEAP] = (int64_t)__sanitizer_get_current_allocated_bytes();
}
#else
static void measure_host(usage *u) {
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    u->of[HEAP] = (int64_t)(heap.uordblks + heap.hblkhd);
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    ck_assert(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    u->of[RESIDENT] = strtoll(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}
#endif

static usage measure(void) {
    usage u = {
        {[FILES] = count_files("/proc/self/fd"), [THREADS] = count_files("/proc/self/task")}};
    size_t room = 0;
    if (world.gpus)
        OK(context->device.ops->free_bytes(&context->device, &room));
    u.of[DEVICE] = -(int64_t)room;
    measure_host(&u);
    return u;
}

static int64_t allowed_heap(void) {
    return world.gpus ? 256 << 10 : CPU_HEAP_BYTES;
}

/* The allowances are for the pools of MPI, CUDA and NCCL. A thread may be on its way out. */
static void expect_no_growth(const char *what, const usage *before) {
    static const char *const names[GAUGES] = {"bytes of heap", "resident bytes",
                                              "bytes of GPU memory", "open files", "threads"};
    const int64_t allowed[GAUGES] = {allowed_heap(), 8 << 20, 0, 0, 1};
    usage after = measure();
    printf("%s:", what);
    for (int g = 0; g < GAUGES; g++)
        printf(" %+lld %s%s", (long long)(after.of[g] - before->of[g]), names[g],
               g + 1 < GAUGES ? "," : "\n");
    for (int g = 0; g < GAUGES; g++)
        ck_assert_msg(after.of[g] - before->of[g] <= allowed[g], "the %s grew", names[g]);
}

static char path[64];
static job j = {path};

static void run_stages(int first, int last) {
    for (int s = first; s <= last; s++)
        OK(stages[s].run(&j));
}

static int64_t scaled(int64_t count) {
    return world.gpus || getenv("TEST_FULL") ? count : count / 50;
}

static void take_steps(int64_t steps) {
    const int64_t most = 8L * JOB_RECORDS;
    for (; steps > 0; steps -= most) {
        OK(ovl_stencil_run(j.stencil, OVL_RUN(.steps = most), NULL));
        run_stages(RECORDS, RECORDS);
    }
}

static void exchange(int64_t count) {
    for (int64_t i = 1; i <= count; i++) {
        OK(ovl_halo_exchange(j.halo, NULL));
        if (i % 100 == 0)
            run_stages(EXCHANGE, OVERLAP);
        if (i % 10 == 0)
            run_stages(REDUCE, REDUCE);
    }
}

TEST(long_runs_do_not_grow) {
    snprintf(path, sizeof path, "tests/growth-%d.npy", getpid());
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    j.context = context;
    run_stages(GRID, RECORDS);
    int64_t steps = scaled(1000000), exchanges = scaled(100000);
    take_steps(steps / PARTS);
    exchange(exchanges / PARTS);
    char what[128];
    snprintf(what, sizeof what, "%lld steps and %lld exchanges", (long long)steps,
             (long long)exchanges);
    usage before = measure();
    take_steps(steps);
    exchange(exchanges);
    expect_no_growth(what, &before);
    run_stages(DESTROY, DESTROY);
}

static int take_rounds(int rounds, int rounds_a_context) {
    for (int round = 0; round < rounds; round += rounds_a_context) {
        run_stages(CONTEXT, CONTEXT);
        for (int i = 0; i < rounds_a_context; i++)
            run_stages(GRID, DESTROY);
        ovl_context_destroy(j.context);
    }
    return rounds / rounds_a_context;
}

TEST(rounds_of_creating_and_destroying_do_not_grow) {
    bool full = getenv("TEST_FULL"), slow = world.transport == OVL_TRANSPORT_NCCL && !full;
    int rounds = world.gpus || full ? ROUNDS : ROUNDS / 4;
    take_rounds(WARM_ROUNDS, slow ? 2 : 1);
    usage before;
    int contexts, tries = 0;
    do { /* MPI's pools grow now and then until they are full, but a leak shows in every try */
        before = measure();
        contexts = take_rounds(rounds, slow ? NCCL_ROUNDS_A_CONTEXT : 1);
    } while (++tries < MOST_TRIES && measure().of[HEAP] - before.of[HEAP] > allowed_heap());
    char what[128];
    snprintf(what, sizeof what, "%d rounds in %d contexts", rounds, contexts);
    ck_assert(world.rank || remove(path) == 0);
    expect_no_growth(what, &before);
}

int main(void) {
    mallopt(M_ARENA_MAX, 1); /* malloc_trim leaves the free top of any other resident */
    return run_mpi_tests();
}
