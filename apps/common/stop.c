#include "common/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

/* One Ctrl-C can arrive twice: from the terminal, and through a launcher. */
enum { ECHO_MILLISECONDS = 500 };

static const int requests[] = {SIGTERM, SIGUSR1, SIGINT, 0};

static atomic_int requested;
static _Atomic int64_t interrupted; /* the time of the first SIGINT */

static void end_if_repeated(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000, first = 0;
    if (atomic_compare_exchange_strong(&interrupted, &first, now) ||
        now - first < ECHO_MILLISECONDS)
        return;
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
}

static void note(int number) {
    atomic_compare_exchange_strong(&requested, &(int){0}, number);
    if (number == SIGINT)
        end_if_repeated();
}

/* A shell has its background jobs ignore SIGINT, and they go on doing so. */
void stop_listen(void) {
    for (const int *number = requests; *number; number++) {
        struct sigaction before;
        sigaction(*number, NULL, &before);
        if (*number != SIGINT || before.sa_handler != SIG_IGN)
            sigaction(*number, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART},
                      NULL);
    }
}

int stop_requested(void) {
    return requested;
}

const char *stop_name(int number) {
    return number == SIGTERM ? "SIGTERM" : number == SIGUSR1 ? "SIGUSR1" : "SIGINT";
}

void stop_hold(bool held) {
    sigset_t set;
    sigemptyset(&set);
    for (const int *number = requests; *number; number++)
        sigaddset(&set, *number);
    pthread_sigmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}
