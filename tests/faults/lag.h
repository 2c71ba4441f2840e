/* Makes one stream fall behind all others, so that work which does not wait for it overtakes it.
 * On a GPU a pause goes before each of its launches. The CPU gains streams, events and graphs: the
 * slow stream's work is kept in a queue, and done only when something waits for it. */
#ifndef TESTS_STREAMS_LAG_H
#define TESTS_STREAMS_LAG_H

/* Before the first context. The program must be linked with both devices' tables wrapped. */
void lag_install(void);

/* While the device is idle. Null slows no stream. A graph keeps the pauses of its capture. */
void lag_behind(void *stream);

/* The launches that the CPU's slow stream has not yet made. */
int lag_waiting(void);

#endif
