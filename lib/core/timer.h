/* The length of a wait. */
#ifndef OVL_CORE_TIMER_H
#define OVL_CORE_TIMER_H

#include <math.h>
#include <time.h>

/* Starts, zeroed, at its first reading. */
typedef struct {
    double last, seconds;
} ovl_timer;

/* The seconds so far. A batch system may suspend a job for hours, so a gap between two readings
 * counts as one second at most. */
static inline double ovl_timer_read(ovl_timer *timer) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (timer->last > 0)
        timer->seconds += fmin(now - timer->last, 1);
    timer->last = now;
    return timer->seconds;
}

#endif
