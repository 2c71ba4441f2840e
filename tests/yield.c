/* tests/launch preloads this, so that a rank which waits in MPI leaves its core to the others.
 * MPICH spins in its blocking calls, MPI-IO and HDF5 among them. Yielding would not do either:
 * beside a busy process, each yield costs a whole time slice. So the rank sleeps. */
#include <dlfcn.h>
#include <sched.h>
#include <stdint.h>
#include <time.h>

enum { SPIN_NS = 5000, WORK_NS = 20000, LONGEST_NAP_NS = 1000000, NAP_SHARE = 4 };

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A rank that has worked since its last poll is not waiting. Naps grow with the wait. */
static void rest(unsigned events) {
    static _Thread_local int64_t first_poll, last_poll;
    int64_t now = nanoseconds();
    if (events || now - last_poll > WORK_NS)
        first_poll = now;
    if (now - first_poll > SPIN_NS) {
        int64_t nap = (now - first_poll) / NAP_SHARE;
        nanosleep(&(struct timespec){.tv_nsec = nap < LONGEST_NAP_NS ? nap : LONGEST_NAP_NS}, NULL);
    }
    last_poll = nanoseconds();
}

unsigned ucp_worker_progress(void *worker) {
    static _Thread_local unsigned (*progress)(void *);
    if (!progress) /* RTLD_NEXT would miss a UCX that a plug-in of Open MPI has opened */
        *(void **)&progress =
            dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress");
    unsigned events = progress(worker);
    rest(events);
    return events;
}

int sched_yield(void) {
    rest(0);
    return 0;
}
