/* Gives ovl_must a failure: on "all" ranks, on the "last", or "early" or "late", outside MPI. */
#include <overlap.h>
#include <stdio.h>
#include <string.h>

static void fail_if(bool condition) {
    ovl_must(condition ? ovl_error_set(OVL_ERR_IO, "the disk is %d%% full", 100) : OVL_OK);
}

int main(int argc, char **argv) {
    const char *when = argc > 1 ? argv[1] : "never";
    int rank, ranks;
    fail_if(strcmp(when, "early") == 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("rank %d began. ", rank);
    fail_if(strcmp(when, "all") == 0 || (strcmp(when, "last") == 0 && rank == ranks - 1));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    fail_if(strcmp(when, "late") == 0);
    puts("It went on.");
}
