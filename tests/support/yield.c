/* runner.py preloads this, so that a rank which waits in MPI leaves its core to the others.
 * MPICH spins in its blocking calls, MPI-IO and HDF5 among them. Yielding would not do either:
 * beside a busy process, each yield costs a whole time slice. So the rank sleeps. */
#include <dlfcn.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { FREE_POLLS = 3, WORK_NS = 20000, LONGEST_NAP_NS = 1000000, NAP_SHARE = 4 };

static _Thread_local int64_t idle_polls;
static _Thread_local bool has_polled;

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A rank that has worked since its last poll is not waiting. Naps grow with the wait. */
static void rest(void) {
    static _Thread_local int64_t first_poll, last_poll;
    int64_t now = nanoseconds();
    if (now - last_poll > WORK_NS)
        idle_polls = 0;
    if (!idle_polls++)
        first_poll = now;
    if (idle_polls > FREE_POLLS) {
        int64_t nap = (now - first_poll) / NAP_SHARE;
        nanosleep(&(struct timespec){.tv_nsec = nap < LONGEST_NAP_NS ? nap : LONGEST_NAP_NS}, NULL);
    }
    last_poll = nanoseconds();
}

/* The nap comes first, so that the caller sees what arrived during it. */
unsigned ucp_worker_progress(void *worker) {
    static _Thread_local unsigned (*progress)(void *);
    if (!progress) /* RTLD_NEXT would miss a UCX that a plug-in of Open MPI has opened */
        *(void **)&progress =
            dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress");
    rest();
    has_polled = true;
    unsigned events = progress(worker);
    if (events)
        idle_polls = 0;
    return events;
}

/* A loop that polls UCX has its nap there. */
int sched_yield(void) {
    if (!has_polled)
        rest();
    has_polled = false;
    return 0;
}
