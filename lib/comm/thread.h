/* Threads for calls that may never return. One that is given up is left to itself. */
#ifndef OVL_COMM_THREAD_H
#define OVL_COMM_THREAD_H

#include "core/status.h"

#include <pthread.h>
#include <time.h>

struct timespec ovl_time_after(clockid_t clock, double seconds);

/* The thread takes none of the program's signals, and may run on all of the rank's cores. */
ovl_status ovl_thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* The same with a stack of that size. */
ovl_status ovl_thread_start_with(pthread_t *thread, size_t stack_bytes, void *(*body)(void *),
                                 void *argument);

/* Whether it ended within that time. If not, it can be joined again. */
bool ovl_thread_join(pthread_t thread, double seconds);

/* The same within three seconds, for a part of a teardown. If not, it is given up. */
bool ovl_thread_finish(pthread_t thread);

#endif
