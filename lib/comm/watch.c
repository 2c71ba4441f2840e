#include "comm/watch.h"

#include "comm/thread.h"
#include "core/text.h"

#include <math.h>
#include <string.h>

ovl_status ovl_watch_status(const ovl_watch *watch) {
    return watch->expired ? OVL_FAIL(OVL_ERR_TIMEOUT, "%s", watch->message) : OVL_OK;
}

static void abort_kernels(const ovl_watch *watch) {
    if (watch->abort)
        atomic_store((atomic_int *)watch->abort, 1);
}

void ovl_watch_abort(ovl_watch *watch) {
    pthread_mutex_lock(&watch->expiry);
    abort_kernels(watch);
    pthread_mutex_unlock(&watch->expiry);
}

/* The handler goes first: no thread can act on the garbage of a released exchange before it. */
ovl_status ovl_watch_expire(ovl_watch *watch, const char *what) {
    pthread_mutex_lock(&watch->expiry);
    if (!watch->expired) {
        ovl_format(watch->message, sizeof watch->message,
                   "rank %d waited %g s for %s. A rank may have died, stopped or skipped a call; "
                   "if it is only slow, raise OVERLAP_TIMEOUT",
                   watch->rank, watch->timeout, what);
        if (watch->on_timeout)
            watch->on_timeout(watch->message, watch->user);
        watch->expired = true;
        abort_kernels(watch);
        if (watch->release)
            watch->release(watch->subject);
    }
    pthread_mutex_unlock(&watch->expiry);
    return OVL_FAIL(OVL_ERR_TIMEOUT, "%s", watch->message);
}

void ovl_watch_set_release(ovl_watch *watch, void (*release)(void *), void *subject) {
    pthread_mutex_lock(&watch->expiry);
    watch->release = release;
    watch->subject = subject;
    pthread_mutex_unlock(&watch->expiry);
}

void ovl_watch_set_abort(ovl_watch *watch, int *word) {
    pthread_mutex_lock(&watch->expiry);
    watch->abort = word;
    pthread_mutex_unlock(&watch->expiry);
}

void ovl_watch_post(ovl_watch *watch, ovl_post post, const char *what) {
    size_t length = what ? strnlen(what, OVL_WHAT_BYTES - 1) : 0;
    pthread_mutex_lock(&watch->lock);
    memcpy(watch->posts[post].what, what ? what : "", length);
    watch->posts[post].what[length] = 0;
    watch->posts[post].timer = (ovl_timer){0};
    pthread_mutex_unlock(&watch->lock);
}

bool ovl_watch_doze(ovl_watch *watch, const bool *stop) {
    struct timespec end =
        ovl_time_after(CLOCK_MONOTONIC, fmin(fmax(watch->timeout / 8, 0.01), 0.25));
    pthread_mutex_lock(&watch->lock);
    while (!*stop && !pthread_cond_timedwait(&watch->stopped, &watch->lock, &end))
        continue;
    bool awake = !*stop;
    pthread_mutex_unlock(&watch->lock);
    return awake;
}

void ovl_watch_stop(ovl_watch *watch, bool *stop) {
    pthread_mutex_lock(&watch->lock);
    *stop = true;
    pthread_cond_broadcast(&watch->stopped);
    pthread_mutex_unlock(&watch->lock);
}

static bool is_overdue(ovl_watch *watch, ovl_post post, double seconds, char what[OVL_WHAT_BYTES]) {
    pthread_mutex_lock(&watch->lock);
    bool overdue = *watch->posts[post].what && ovl_timer_read(&watch->posts[post].timer) > seconds;
    if (overdue)
        memcpy(what, watch->posts[post].what, OVL_WHAT_BYTES);
    pthread_mutex_unlock(&watch->lock);
    return overdue;
}

void ovl_watch_blame_queue(ovl_watch *watch, char what[OVL_WHAT_BYTES]) {
    is_overdue(watch, OVL_POST_QUEUE, watch->timeout / 2, what);
    is_overdue(watch, OVL_POST_PEER, watch->timeout / 2, what);
}

static void *keep_watch(void *subject) {
    ovl_watch *watch = subject;
    char what[OVL_WHAT_BYTES];
    while (ovl_watch_doze(watch, &watch->closing) && !watch->expired)
        for (int post = 0; post < OVL_POSTS; post++)
            if (is_overdue(watch, post, watch->timeout, what)) {
                ovl_watch_blame_queue(watch, what);
                ovl_watch_expire(watch, what);
            }
    return NULL;
}

ovl_status ovl_watch_open(ovl_watch *watch, const ovl_context_config *config, int rank) {
    *watch = (ovl_watch){config->timeout,
                         rank,
                         config->on_timeout,
                         config->user,
                         .expiry = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&watch->stopped, &steady);
    pthread_condattr_destroy(&steady);
    if (isinf(watch->timeout))
        return OVL_OK;
    OVL_TRY(ovl_thread_start(&watch->watchdog, keep_watch, watch));
    watch->running = true;
    return OVL_OK;
}

void ovl_watch_close(ovl_watch *watch) {
    ovl_watch_stop(watch, &watch->closing);
    if (watch->running)
        pthread_join(watch->watchdog, NULL);
    watch->running = false;
}
