#include "watch/thread.h"

#include <signal.h>
#include <string.h>

struct timespec ovl_time_after(clockid_t clock, double seconds) {
    const int64_t second = 1000000000;
    struct timespec now;
    clock_gettime(clock, &now);
    int64_t nanoseconds = now.tv_nsec + (int64_t)(seconds * (double)second);
    return (struct timespec){now.tv_sec + nanoseconds / second, nanoseconds % second};
}

ovl_status ovl_thread_start(pthread_t *thread, void *(*body)(void *), void *argument) {
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (error)
        return OVL_FAIL(OVL_ERR_MEMORY, "cannot start a thread: %s; check `ulimit -u`",
                        strerror(error));
    return OVL_OK;
}

bool ovl_thread_join(pthread_t thread, double seconds) {
    struct timespec end = ovl_time_after(CLOCK_REALTIME, seconds);
    return pthread_timedjoin_np(thread, NULL, &end) == 0;
}

bool ovl_thread_finish(pthread_t thread) {
    if (ovl_thread_join(thread, OVL_GRACE))
        return true;
    pthread_detach(thread);
    return false;
}
