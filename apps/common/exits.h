/* How the programs end after a failure. */
#ifndef APP_EXITS_H
#define APP_EXITS_H

#include <overlap.h>
#include <stdlib.h>
#include <time.h>

enum { EXIT_USAGE = 2 };

/* What cannot be had or does not fit is a fault of the request. */
static inline int exit_status_of(ovl_status status) {
    bool request =
        status == OVL_ERR_ARGUMENT || status == OVL_ERR_UNAVAILABLE || status == OVL_ERR_MEMORY;
    return request ? EXIT_USAGE : EXIT_FAILURE;
}

/* Ends all ranks, once mpiexec has had time to pass this one's message on. */
static inline void abort_job(void) {
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

#endif
