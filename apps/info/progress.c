/* The library times its own waits, but not a call that blocks in the driver or in MPI_Init. So a
 * thread times each whole step, a little more patiently. */
#include "progress.h"

#include "common/job.h"
#include "print.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 10, GRACE_SECONDS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of stdout, and the next three */
static facts known;
static char step[NAME_BYTES] = "starting MPI";
static bool speaker, has_mpi;

static options settings;
static int real_stdout = -1;
static pthread_t watchdog;
static bool has_watchdog;
static atomic_int ticks, signal_number;
static atomic_bool closed;

/* Time is counted in ticks, so that a suspended job's does not count. */
static void tick(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_A_SECOND}, NULL);
}

/* NCCL and UCX log to stdout, where JSON must be alone. */
static void point_stdout_at(int file) {
    fflush(stdout);
    if (real_stdout >= 0)
        dup2(file, STDOUT_FILENO);
}

static int conclude(const facts *f, bool finished) {
    static findings all;
    findings_collect(f, &all);
    if (speaker && settings.json) {
        point_stdout_at(real_stdout);
        print_json(f, &all, finished);
        point_stdout_at(STDERR_FILENO);
    } else if (speaker) {
        print_text(f, &all, settings.all_ranks);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("overlap-info: cannot write the report\n", stderr);
        return EXIT_FAILURE;
    }
    bool faults = findings_count(&all, ERROR) || (settings.strict && findings_count(&all, WARNING));
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The others give the speaker `patience` seconds to print, since to end one rank is to end all. */
static _Noreturn void give_up(const char *code, const char *remedy, const char *cause,
                              double patience) {
    pthread_mutex_lock(&lock);
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "while %s: %s", step, cause);
    findings_add(&known.met, ERROR, code, remedy, "%s", message);
    conclude(&known, false);
    for (int t = 0; !speaker && t < patience * TICKS_A_SECOND; t++)
        tick();
    if (has_mpi)
        job_abort(message, NULL);
    fprintf(stderr, "overlap-info: %s\n", message);
    _exit(EXIT_FAILURE);
}

/* The library's advice, after its first sentence, is for other programs. */
void progress_time_out(const char *message, void *user) {
    char cause[NAME_BYTES];
    KEEP(cause, message);
    char *advice = strstr(cause, ". ");
    if (advice)
        *advice = 0;
    give_up("timeout",
            "if the machine is only slow, give a longer --timeout. Else check that all ranks "
            "run and can reach each other; for NCCL, set NCCL_DEBUG=INFO and NCCL_SOCKET_IFNAME, "
            "or do without it by OVERLAP_TRANSPORT=mpi; OVERLAP_TRANSPORT=nccl does without peer",
            cause, settings.timeout + 2 * GRACE_SECONDS);
}

static void *run_watchdog(void *unused) {
    char cause[NAME_BYTES];
    for (; !closed; tick()) {
        if (signal_number)
            give_up("interrupted", "run it again, and let it finish",
                    signal_number == SIGINT ? "stopped by SIGINT" : "stopped by SIGTERM",
                    GRACE_SECONDS);
        if (++ticks > (settings.timeout + GRACE_SECONDS) * TICKS_A_SECOND) {
            snprintf(cause, sizeof cause, "no end after %g s", settings.timeout);
            progress_time_out(cause, NULL);
        }
    }
    return NULL;
}

static void note_signal(int number) {
    signal_number = number;
}

static void handle_signals(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void progress_open(const facts *f, const options *o, bool speaks) {
    known = *f;
    settings = *o;
    speaker = speaks;
    if (o->json && !o->help && !o->version)
        real_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    point_stdout_at(STDERR_FILENO);
    has_watchdog = pthread_create(&watchdog, NULL, run_watchdog, NULL) == 0;
    if (has_watchdog)
        handle_signals(note_signal);
}

void progress_mpi_started(bool speaks) {
    pthread_mutex_lock(&lock);
    speaker = speaks;
    has_mpi = true;
    pthread_mutex_unlock(&lock);
}

void progress_renew(void) {
    ticks = 0;
}

void progress_step(const facts *f, const char *format, ...) {
    progress_renew();
    pthread_mutex_lock(&lock);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
    known = *f;
    if (speaker && !settings.json) {
        print_text(f, NULL, settings.all_ranks);
        fflush(stdout);
    }
    pthread_mutex_unlock(&lock);
}

int progress_close(const facts *f) {
    closed = true;
    if (has_watchdog)
        pthread_join(watchdog, NULL);
    handle_signals(SIG_DFL);
    return f ? conclude(f, true) : EXIT_SUCCESS;
}
