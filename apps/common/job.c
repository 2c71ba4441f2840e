#include "common/job.h"

#include "common/values.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* MPI gets some seconds more than the timeout: it starts and ends slowly on a busy machine. */
enum { DEFAULT_TIMEOUT = 600, GRACE_SECONDS = 4, ABORT_SECONDS = 4, MESSAGE_BYTES = 2048 };

static const char *program;
static char timeout_message[MESSAGE_BYTES];
static atomic_bool aborting;
static atomic_uint seconds_left;

/* Not through stdio, whose lock another thread may hold. */
static void say(const char *line) {
    ssize_t written = write(STDERR_FILENO, line, strlen(line));
    (void)written;
}

/* Second by second, so that the time for which the job is suspended does not count. */
static void count_down(int number) {
    if (!seconds_left)
        return;
    if (--seconds_left) {
        alarm(1);
        return;
    }
    if (!aborting)
        say(timeout_message);
    _exit(EXIT_FAILURE);
}

/* 0 for never. */
static void exit_after(unsigned seconds) {
    seconds_left = seconds;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_down, .sa_flags = SA_RESTART}, NULL);
    alarm(seconds ? 1 : 0);
}

/* For MPI's calls while there is no context. The library refuses a malformed variable. */
static void set_deadline(const char *call, const char *cause) {
    const char *text = getenv("OVERLAP_TIMEOUT");
    double timeout;
    if (!text || !parse_amount(text, &timeout))
        timeout = DEFAULT_TIMEOUT;
    snprintf(timeout_message, sizeof timeout_message,
             "%s: %s timed out after %g s (OVERLAP_TIMEOUT); %s\n", program, call, timeout, cause);
    exit_after(timeout > 0 ? (unsigned)fmin(ceil(timeout) + GRACE_SECONDS, INT_MAX) : 0);
}

int job_start(const char *name, int *argc, char ***argv) {
    program = name;
    job_note_launcher();
    int provided, rank;
    set_deadline("MPI_Init", "a rank has not started, or the ranks cannot reach each other");
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    exit_after(0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* It polls, because a rank that blocks in MPI starves others on its core. */
static void await(MPI_Request *request) {
    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        sched_yield();
}

static void share(void *data, int bytes, int root) {
    MPI_Request request;
    MPI_Ibcast(data, bytes, MPI_BYTE, root, MPI_COMM_WORLD, &request);
    await(&request);
}

ovl_status job_agree(ovl_status status) {
    struct {
        ovl_status status;
        char message[MESSAGE_BYTES];
    } failure = {status};
    snprintf(failure.message, sizeof failure.message, "%s", ovl_error_message());
    int first = INT_MAX;
    if (status)
        MPI_Comm_rank(MPI_COMM_WORLD, &first);
    set_deadline("the first collective call", "another rank has died or stalled");
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    if (first != INT_MAX)
        share(&failure, sizeof failure, first);
    exit_after(0);
    return failure.status ? ovl_error_set(failure.status, "%s", failure.message) : OVL_OK;
}

static _Noreturn void await_the_end(void) {
    for (;;)
        pause();
}

/* MPI_Abort may block or crash beside a thread that is inside MPI, so the alarm comes first. */
void job_abort(const char *message, void *user) {
    if (atomic_exchange(&aborting, true))
        await_the_end();
    exit_after(ABORT_SECONDS);
    char line[MESSAGE_BYTES];
    snprintf(line, sizeof line, "%s: %.*s\n", program, MESSAGE_BYTES - 64, message);
    say(line);
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL); /* for mpiexec to pass it on */
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

ovl_status job_reduce(ovl_context *context, void *values, int count, MPI_Datatype type, MPI_Op op,
                      const char *what) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    ovl_status status = ovl_context_describe(context, &info);
    if (status)
        return status;
    MPI_Request request;
    if (MPI_Iallreduce(MPI_IN_PLACE, values, count, type, op, info.comm, &request) != MPI_SUCCESS)
        return ovl_error_set(OVL_ERR_TRANSPORT, "MPI could not begin %s", what);
    return ovl_context_wait_mpi(context, &request, 1, what);
}

int job_end(int code) {
    if (aborting)
        await_the_end();
    set_deadline("MPI_Finalize", "another rank has died or stalled");
    share(&code, sizeof code, 0);
    MPI_Finalize();
    exit_after(0);
    return code;
}
