/* Requests to stop: SIGTERM, SIGUSR1 and SIGINT. They are only noted, for the ranks to agree on. */
#ifndef APP_STOP_H
#define APP_STOP_H

#include <stdbool.h>

void stop_listen(void);

/* The first such signal that this rank has had, or 0. */
int stop_requested(void);

const char *stop_name(int number);

/* While they are held, requests wait. A compiler that is started meanwhile inherits that, and so
 * survives a signal to the whole process group. */
void stop_hold(bool held);

#endif
