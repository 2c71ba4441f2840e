#include "fortran/shim.h"

#include <stdlib.h>

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "the module takes MPI's handles as C ints");

static bool mpi_is_running(void) {
    int begun, ended;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun && !ended;
}

/* Without MPI a conversion may abort, whereas ovl_context_create says what is wrong. */
MPI_Comm ovl_fortran_comm_to_c(MPI_Fint handle) {
    return mpi_is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

/* An info that could not be filled has zeros. */
MPI_Fint ovl_fortran_comm_from_c(MPI_Comm comm) {
    return comm ? MPI_Comm_c2f(comm) : 0;
}

ovl_status ovl_fortran_wait_mpi(ovl_context *context, MPI_Fint *requests, int count,
                                const char *what) {
    MPI_Request *converted = calloc((size_t)count + 1, sizeof(MPI_Request));
    if (!converted)
        return ovl_error_set(OVL_ERR_MEMORY, "there is no memory for %d requests", count);
    for (int i = 0; i < count; i++)
        converted[i] = MPI_Request_f2c(requests[i]);
    ovl_status status = ovl_context_wait_mpi(context, converted, count, what);
    for (int i = 0; i < count; i++)
        requests[i] = MPI_Request_c2f(converted[i]);
    free(converted);
    return status;
}

ovl_status ovl_fortran_error_set(ovl_status status, const char *message) {
    return ovl_error_set(status, "%s", message);
}
