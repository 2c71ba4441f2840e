#include "comm/requests.h"

#include <math.h>
#include <sched.h>

enum { NAP_GROWTH_NS = 10000, LONGEST_NAP_NS = 2000000 };

/* The naps grow, so that a short wait stays short. */
static void take_nap(struct timespec *nap) {
    if (nap->tv_nsec < LONGEST_NAP_NS)
        nap->tv_nsec += NAP_GROWTH_NS;
    nanosleep(nap, NULL);
}

/* These waits know least about the cause. So they last a little longer, and a rank that is stuck in
 * an exchange speaks first. */
static ovl_status poll(ovl_watch *watch, MPI_Request *requests, int count, const char *what,
                       bool napping) {
    double limit = watch->timeout + fmin(watch->timeout, 1);
    ovl_timer timer = {0};
    struct timespec nap = {0};
    OVL_TRY(ovl_watch_status(watch));
    for (int i = 0, done; i < count; i += done != 0) {
        OVL_TRY(OVL_MPI(MPI_Test, &requests[i], &done, MPI_STATUS_IGNORE));
        if (done)
            continue;
        OVL_TRY(ovl_timer_read(&timer) > limit ? ovl_watch_expire(watch, what)
                                               : ovl_watch_status(watch));
        if (napping)
            take_nap(&nap);
        else
            sched_yield();
    }
    return OVL_OK;
}

ovl_status ovl_requests_wait(ovl_watch *watch, MPI_Request *requests, int count, const char *what) {
    return poll(watch, requests, count, what, false);
}

ovl_status ovl_requests_rest(ovl_watch *watch, const ovl_group *group, const char *what) {
    MPI_Request request;
    OVL_TRY(ovl_watch_status(watch));
    OVL_TRY(OVL_MPI(MPI_Ibarrier, group->comm, &request));
    return poll(watch, &request, 1, what, true);
}

bool ovl_requests_meet(const ovl_group *group, double seconds) {
    MPI_Request request;
    if (MPI_Ibarrier(group->comm, &request) != MPI_SUCCESS)
        return false;
    ovl_timer timer = {0};
    struct timespec nap = {0};
    int done = 0;
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
           ovl_timer_read(&timer) < seconds)
        take_nap(&nap);
    return done;
}
