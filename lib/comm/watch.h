/* A context's timeout. A thread that polls keeps its own timer. One that blocks first takes a post,
 * and the watchdog thread times that. Whichever passes the limit first makes the watch expire, for
 * good: the ranks can no longer tell what the others have sent. */
#ifndef OVL_COMM_WATCH_H
#define OVL_COMM_WATCH_H

#include "core/status.h"
#include "core/timer.h"

#include <pthread.h>
#include <stdatomic.h>

enum { OVL_WHAT_BYTES = 256, OVL_MOST_NESTED = 16 };

typedef enum {
    OVL_POST_QUEUE, /* the oldest exchange that the GPU has not finished */
    OVL_POST_PEER,  /* one that waits for a flag, whose peer is thus known */
    OVL_POST_CALL,  /* into NCCL */
    OVL_POST_LIBRARY,
    OVL_POST_USER, /* the innermost of those that nest */
    OVL_POSTS
} ovl_post;

typedef struct {
    double timeout;
    int rank;
    void (*on_timeout)(const char *message, void *user);
    void *user;

    char nested[OVL_MOST_NESTED][OVL_WHAT_BYTES]; /* see ovl_context_watch */
    int depth;

    pthread_mutex_t expiry; /* guards the next five */
    atomic_bool expired;
    char message[2 * OVL_WHAT_BYTES];
    void (*release)(void *subject); /* ends the transport's waits, and does not wait itself */
    void *subject;
    int *abort; /* a word that does so for kernels of our own */

    pthread_mutex_t lock; /* guards the rest */
    struct {
        char what[OVL_WHAT_BYTES]; /* empty if the post is free */
        ovl_timer timer;
    } posts[OVL_POSTS];
    pthread_cond_t stopped;
    bool closing, running;
    pthread_t watchdog;
} ovl_watch;

/* Close follows a failed open too. The watch then still serves threads that poll. */
ovl_status ovl_watch_open(ovl_watch *watch, const ovl_context_config *config, int rank);
void ovl_watch_close(ovl_watch *watch);

/* OVL_ERR_TIMEOUT, with the first message, once the watch has expired. */
ovl_status ovl_watch_status(const ovl_watch *watch);

static inline bool ovl_watch_is_due(const ovl_watch *watch, ovl_timer *timer) {
    return ovl_timer_read(timer) > watch->timeout;
}

/* Returns that status. `what` completes "rank 0 waited 600 s for". */
ovl_status ovl_watch_expire(ovl_watch *watch, const char *what);

/* Takes a post anew, or with a null `what` frees it. */
void ovl_watch_post(ovl_watch *watch, ovl_post post, const char *what);

/* A queued exchange that has long been stuck explains any other wait, and so replaces `what`. */
void ovl_watch_blame_queue(ovl_watch *watch, char what[OVL_WHAT_BYTES]);

void ovl_watch_set_release(ovl_watch *watch, void (*release)(void *), void *subject);
void ovl_watch_set_abort(ovl_watch *watch, int *word);

/* Sets that word, as expiry does. */
void ovl_watch_abort(ovl_watch *watch);

/* Sleeps for one of the watchdog's rounds. False, at once, if `stop` is set by the next call. */
bool ovl_watch_doze(ovl_watch *watch, const bool *stop);
void ovl_watch_stop(ovl_watch *watch, bool *stop);

#endif
