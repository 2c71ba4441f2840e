#include "harness.h"

#include <fcntl.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_CASES = 100 };

typedef struct {
    TTest test;
    bool (*applies)(void), is_setup;
} test_case;

static test_case cases[MOST_CASES];
static int case_count;

ovl_context *context;
ovl_context_info world = OVL_INIT(ovl_context_info);
static ovl_context *alone;
static uint64_t state;
static char notes[1 << 16];

bool is_quick(void) {
    const char *quick = getenv("TEST_QUICK");
    return quick && strcmp(quick, "1") == 0;
}

void note(const char *format, ...) {
    size_t used = strlen(notes);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes + used, sizeof notes - used, format, arguments);
    va_end(arguments);
    if (world.rank == 0 && getenv("TEST_VERBOSE"))
        fputs(notes + used, stderr);
}

void forget_notes(void) {
    notes[0] = 0;
}

void draw_seed_for_any_ranks(uint64_t seed) {
    state = seed * 0x9e3779b97f4a7c15U;
    state ^= state >> 31;
    draw_real();
}

void draw_seed(uint64_t seed) {
    state = seed * 1000003 + world.ranks;
    draw_real();
}

double draw_real(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)((state ^ state >> 29) >> 11) * 0x1p-53;
}

int draw(int least, int most) {
    return least + (int)(draw_real() * (most - least + 1));
}

ovl_type draw_type(ovl_type last) {
    ovl_type type = draw(OVL_F64, last);
    return type == OVL_I32 && state >> 40 & 1 ? OVL_I64 : type;
}

void draw_layout(int axes, int layout[OVL_AXES]) {
    int left = world.ranks;
    for (int a = 0; a < OVL_AXES; a++) {
        do
            layout[a] = a < axes - 1 ? draw(1, left) : left;
        while (left % layout[a]);
        left /= layout[a];
    }
}

void put_element(void *elements, int64_t i, ovl_type type, double value) {
    if (type == OVL_F64)
        ((double *)elements)[i] = value;
    else if (type == OVL_F32)
        ((float *)elements)[i] = (float)value;
    else if (type == OVL_I64)
        ((int64_t *)elements)[i] = (int64_t)value;
    else if (type == OVL_I32)
        ((int32_t *)elements)[i] = (int32_t)value;
    else
        ((uint8_t *)elements)[i] = (uint8_t)value;
}

double get_element(const void *elements, int64_t i, ovl_type type) {
    if (type == OVL_F64)
        return ((const double *)elements)[i];
    if (type == OVL_F32)
        return ((const float *)elements)[i];
    if (type == OVL_I64)
        return (double)((const int64_t *)elements)[i];
    return type == OVL_I32 ? ((const int32_t *)elements)[i] : ((const uint8_t *)elements)[i];
}

void meet_all_ranks(void) {
    MPI_Request request;
    PMPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done; usleep(done ? 0 : 1000))
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

bool use_decimal_commas(void) {
    setenv("LOCPATH", "tests/locales", 1);
    bool found = setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ',';
    unsetenv("LOCPATH"); /* with which glibc's newlocale leaks */
    if (!found)
        puts("this test needs localedef");
    return found;
}

void add_case(TTest test, bool (*applies)(void), bool is_setup) {
    if (case_count == MOST_CASES)
        abort();
    int at = case_count++;
    /* The compiler may reorder a file's constructors. */
    while (at && strcmp(cases[at - 1].test.file, test.file) == 0 &&
           cases[at - 1].test.line > test.line) {
        cases[at] = cases[at - 1];
        at--;
    }
    cases[at] = (test_case){test, applies, is_setup};
}

static bool passes(const TTest *test) {
    Suite *suite = suite_create(test->name);
    TCase *one = tcase_create(test->name);
    tcase_add_test(one, test);
    suite_add_tcase(suite, one);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    forget_notes();
    srunner_run_all(runner, CK_SILENT);
    bool passed = srunner_ntests_run(runner) == 1 && srunner_ntests_failed(runner) == 0;
    if (!passed) {
        fputs(notes, stdout);
        srunner_print(runner, CK_NORMAL);
    } else if (world.rank == 0) {
        printf("ok %s\n", test->name);
    }
    fflush(stdout);
    srunner_free(runner);
    return passed;
}

/* runner.py describes the journal. */
static bool all_pass(bool under_mpi) {
    const char *path = getenv("TEST_JOURNAL"), *first = getenv("TEST_FIRST_CASE");
    int journal = open(path ? path : "/dev/null", O_WRONLY | O_APPEND | O_CLOEXEC);
    for (int c = 0; c < case_count; c++) {
        const TTest *test = &cases[c].test;
        if (first && c < strtol(first, NULL, 10) && !cases[c].is_setup)
            continue;
        const char *only = getenv("TEST_CASES");
        if (!cases[c].applies() || (only && !cases[c].is_setup && !strstr(test->name, only))) {
            if (world.rank == 0)
                printf("skipped %s\n", test->name);
            continue;
        }
        dprintf(journal, "%d %d %s\n", getpid(), c, test->name);
        if (under_mpi) /* so that a crash finds no rank in an earlier case */
            meet_all_ranks();
        if (!passes(test))
            return false;
    }
    dprintf(journal, "%d\n", getpid());
    close(journal);
    return true;
}

int run_unit_tests(void) {
    return case_count && all_pass(false) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* NCCL refuses ranks that share a GPU unless each claims to be a host of its own. */
static ovl_status open_context(void) {
    const char *transport = getenv("OVERLAP_TRANSPORT");
    if (transport && (strcmp(transport, "nccl") == 0 || getenv("MPIR_CVAR_NUM_CLIQUES"))) {
        ovl_status status =
            ovl_context_create(OVL_CONTEXT(.transport = OVL_TRANSPORT_MPI), &context);
        if (status)
            return status;
        ovl_context_describe(context, &world);
        ovl_context_destroy(context);
        if (world.gpus < world.ranks) {
            char host[32];
            snprintf(host, sizeof host, "rank%d", world.rank);
            setenv("NCCL_HOSTID", host, 1);
            setenv("NCCL_SOCKET_IFNAME", "lo", 1);
        }
    }
    ovl_status status = ovl_context_create(OVL_CONTEXT(), &context);
    return status ? status : ovl_context_describe(context, &world);
}

ovl_context *context_alone(void) {
    if (!alone)
        alone = new_context(
            OVL_CONTEXT(.comm = MPI_COMM_SELF, .transport = OVL_TRANSPORT_MPI, .threads = 1));
    return alone;
}

static int run_all(void) {
    const char *ranks = getenv("TEST_RANKS"), *required = getenv("OVERLAP_REQUIRE_GPU");
    ovl_status status = open_context();
    if (status) {
        printf("%s\n", ovl_error_message());
        bool optional = !required || strcmp(required, "1") != 0;
        return status == OVL_ERR_UNAVAILABLE && optional ? SKIP : EXIT_FAILURE;
    }
    if (ranks && strtol(ranks, NULL, 10) != world.ranks) {
        printf("the launcher started %d ranks, not %s\n", world.ranks, ranks);
        return EXIT_FAILURE;
    }
    if (!case_count || !all_pass(true)) {
        sleep(1); /* an abort drops the output that the launcher has not yet passed on */
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); /* the other ranks may be waiting for this one */
    }
    return EXIT_SUCCESS;
}

int run_mpi_tests(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    int status = run_all();
    ovl_context_destroy(alone);
    ovl_context_destroy(context);
    MPI_Finalize();
    return status;
}
