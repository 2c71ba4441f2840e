#include "overlap.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void sleep_for(long milliseconds) {
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) && errno == EINTR)
        continue;
}

void ovl_must(ovl_status status) {
    if (!status)
        return;
    int started, ended, rank = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    bool running = started && !ended;
    if (running)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fflush(stdout);
    if (rank) {
        sleep_for(1000); /* if all ranks have failed, rank 0 ends the job meanwhile */
        fprintf(stderr, "%s, rank %d: %s\n", program_invocation_short_name, rank,
                ovl_error_message());
    } else {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, ovl_error_message());
    }
    fflush(stderr);
    if (running) {
        sleep_for(200); /* or the launcher may die before it has passed the message on */
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    exit(EXIT_FAILURE);
}
