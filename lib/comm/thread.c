#include "comm/thread.h"

#include "comm/binding.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const double grace_seconds = 3;

/* Threads that were given up. */
static struct {
    pthread_mutex_t lock;
    pthread_t threads[16];
    int count;
} strays = {PTHREAD_MUTEX_INITIALIZER};

struct timespec ovl_time_after(clockid_t clock, double seconds) {
    const int64_t second = 1000000000;
    struct timespec now;
    clock_gettime(clock, &now);
    int64_t nanoseconds = now.tv_nsec + (int64_t)(seconds * (double)second);
    return (struct timespec){now.tv_sec + nanoseconds / second, nanoseconds % second};
}

ovl_status ovl_thread_start(pthread_t *thread, void *(*body)(void *), void *argument) {
    return ovl_thread_start_with(thread, 0, body, argument);
}

ovl_status ovl_thread_start_with(pthread_t *thread, size_t stack_bytes, void *(*body)(void *),
                                 void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    cpu_set_t pinned = ovl_binding_unpin();
    int error = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    ovl_binding_pin(&pinned);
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

/* One that comes free while the program exits would use libraries that are being torn down. */
static void await_strays(void) {
    pthread_mutex_lock(&strays.lock);
    struct timespec end = ovl_time_after(CLOCK_REALTIME, grace_seconds);
    while (strays.count)
        pthread_timedjoin_np(strays.threads[--strays.count], NULL, &end);
    pthread_mutex_unlock(&strays.lock);
}

bool ovl_thread_finish(pthread_t thread) {
    if (ovl_thread_join(thread, grace_seconds))
        return true;
    pthread_mutex_lock(&strays.lock);
    if (strays.count < OVL_COUNT(strays.threads) && (strays.count || !atexit(await_strays)))
        strays.threads[strays.count++] = thread;
    else
        pthread_detach(thread);
    pthread_mutex_unlock(&strays.lock);
    return false;
}
