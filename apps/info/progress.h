/* Prints the facts as they come, and all that is known if a step hangs or a signal comes. */
#ifndef INFO_PROGRESS_H
#define INFO_PROGRESS_H

#include "facts.h"

/* The command line. */
typedef struct {
    int device, transport;
    double timeout;
    bool strict, all_ranks, json, help, version;
} options;

/* Before MPI starts, which is the first step. Only a process that `speaks` prints. */
void progress_open(const facts *f, const options *o, bool speaks);
void progress_mpi_started(bool speaks);

/* Takes a copy of the facts, and gives the next step the whole timeout. */
void progress_step(const facts *f, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives the present step the whole timeout again. */
void progress_renew(void);

/* A context's `on_timeout`. It prints the last copy of the facts, and ends the job. */
_Noreturn void progress_time_out(const char *message, void *user);

/* Prints the rest, unless the facts are null, and returns the exit status that they call for. */
int progress_close(const facts *f);

#endif
