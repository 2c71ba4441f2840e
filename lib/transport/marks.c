#include "transport/marks.h"

#include "comm/thread.h"

#include <stdlib.h>

/* About as many launches as CUDA lets a program queue. Any older mark is taken to be finished. */
enum { RING = 1024 };
enum { NONE = -1, REPLAY = -2 }; /* on the post, in place of a mark's number */

struct ovl_marks {
    ovl_device *device;
    ovl_watch *watch;
    void *events[RING];
    ovl_trail trail; /* of all graphs of the user's */
    ovl_memory pulse;

    pthread_mutex_t lock; /* guards the next three */
    ovl_label labels[RING], captured;
    int64_t made;

    pthread_t thread;
    bool running, stop;
    int64_t finished, posted; /* the thread's own */
};

ovl_status ovl_marks_add(ovl_marks *marks, const ovl_exchange *exchange, void *stream) {
    ovl_device *device = marks->device;
    int slot = (int)(marks->made % RING);
    bool captured;
    OVL_TRY(device->ops->trail(device, &marks->trail, stream, &captured));
    if (!captured)
        OVL_TRY(device->ops->event_record(device, marks->events[slot], stream));
    pthread_mutex_lock(&marks->lock);
    ovl_label_of(exchange, captured ? &marks->captured : &marks->labels[slot]);
    marks->made += !captured;
    pthread_mutex_unlock(&marks->lock);
    return OVL_OK;
}

/* An event that has failed waits for nothing; the program's thread meets that failure itself. */
static bool is_pending(const ovl_marks *marks, void *event) {
    bool done = false;
    return !marks->device->ops->event_query(marks->device, event, &done) && !done;
}

static void post(ovl_marks *marks, int64_t number) {
    if (number == marks->posted)
        return;
    marks->posted = number;
    char what[OVL_WHAT_BYTES];
    pthread_mutex_lock(&marks->lock);
    ovl_label label = number < 0 ? marks->captured : marks->labels[number % RING];
    pthread_mutex_unlock(&marks->lock);
    label.replayed = number == REPLAY;
    ovl_label_spell(&label, what);
    ovl_watch_post(marks->watch, OVL_POST_QUEUE, number == NONE ? NULL : what);
}

/* A communicator's work ends in the order of its calls. The post is taken before CUDA is asked, as
 * a thread that is blocked in CUDA may block this one too. */
static bool post_plain(ovl_marks *marks) {
    pthread_mutex_lock(&marks->lock);
    int64_t made = marks->made;
    pthread_mutex_unlock(&marks->lock);
    marks->finished = ovl_max(marks->finished, made - RING);
    if (marks->finished == made)
        return false;
    post(marks, marks->finished);
    for (int64_t pending = made; marks->finished < pending;) {
        int64_t middle = marks->finished + (pending - marks->finished) / 2;
        if (is_pending(marks, marks->events[middle % RING]))
            pending = middle;
        else
            marks->finished = middle + 1;
    }
    if (marks->finished < made)
        post(marks, marks->finished);
    return marks->finished < made;
}

/* Replays that follow one another keep the event pending, so only the pulse shows their progress.
 */
static void *follow_marks(void *subject) {
    ovl_marks *marks = subject;
    marks->device->ops->observe(marks->device);
    while (ovl_watch_doze(marks->watch, &marks->stop)) {
        if (atomic_exchange((atomic_int *)marks->pulse.data, 0))
            post(marks, NONE);
        if (!post_plain(marks))
            post(marks, is_pending(marks, marks->trail.event) ? REPLAY : NONE);
    }
    post(marks, NONE);
    return NULL;
}

ovl_status ovl_marks_open(ovl_transport *transport, ovl_marks **made) {
    ovl_device *device = transport->device;
    if (isinf(transport->watch->timeout))
        return OVL_OK;
    ovl_marks *marks = *made = calloc(1, sizeof *marks);
    OVL_TRY(OVL_ALLOCATED(marks));
    marks->device = device;
    marks->watch = transport->watch;
    marks->posted = NONE;
    pthread_mutex_init(&marks->lock, NULL);
    for (int i = 0; i < RING; i++)
        OVL_TRY(device->ops->event_create(device, &marks->events[i]));
    OVL_TRY(device->ops->event_create(device, &marks->trail.event));
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_HOST, sizeof(int), &marks->pulse));
    marks->trail.pulse = marks->pulse.data;
    OVL_TRY(ovl_thread_start(&marks->thread, follow_marks, marks));
    marks->running = true;
    return OVL_OK;
}

void ovl_marks_close(ovl_marks *marks) {
    if (!marks)
        return;
    ovl_device *device = marks->device;
    ovl_watch_stop(marks->watch, &marks->stop);
    if (marks->running && !ovl_thread_finish(marks->thread))
        device->abandoned = true;
    if (device->abandoned)
        return;
    for (int i = 0; i < RING && marks->events[i]; i++)
        device->ops->event_destroy(device, marks->events[i]);
    if (marks->trail.event)
        device->ops->event_destroy(device, marks->trail.event);
    ovl_memory_release(device, &marks->pulse);
    free(marks);
}
