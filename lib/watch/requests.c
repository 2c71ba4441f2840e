#include "watch/requests.h"

#include <math.h>
#include <sched.h>

enum { NAP_GROWTH_NS = 10000, LONGEST_NAP_NS = 2000000 };

/* These waits know least about the cause. So they last a little longer, and a rank that is stuck in
 * an exchange speaks first. The naps grow, so that a short wait stays short. */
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
        if (napping && nap.tv_nsec < LONGEST_NAP_NS)
            nap.tv_nsec += NAP_GROWTH_NS;
        if (napping)
            nanosleep(&nap, NULL);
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
