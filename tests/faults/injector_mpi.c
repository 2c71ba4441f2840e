#include "injector.h"

#include <mpi.h>
#include <stddef.h>

static MPI_Comm *unfinished; /* the duplicate that the next test is about */

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
#define DECLARE(name)                                                                              \
    __attribute__((visibility("default"))) __typeof__(name) __real_##name, __wrap_##name
#define WRAP(name, parameters, arguments)                                                          \
    DECLARE(name);                                                                                 \
    int __wrap_##name parameters {                                                                 \
        return fails(MPI_CALL, #name) ? MPI_ERR_OTHER : __real_##name arguments;                   \
    }

WRAP(MPI_Isend,
     (const void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *r),
     (data, n, type, to, tag, comm, r))
WRAP(MPI_Irecv,
     (void *data, int n, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *r),
     (data, n, type, from, tag, comm, r))
WRAP(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *r), (comm, r))
WRAP(MPI_Ibcast, (void *data, int n, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *r),
     (data, n, type, root, comm, r))
WRAP(MPI_Iallreduce,
     (const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
      MPI_Request *r),
     (in, out, n, type, op, comm, r))
WRAP(MPI_Iallgather,
     (const void *in, int n, MPI_Datatype type, void *out, int m, MPI_Datatype as, MPI_Comm comm,
      MPI_Request *r),
     (in, n, type, out, m, as, comm, r))

DECLARE(MPI_Test);
DECLARE(MPI_Iprobe);
DECLARE(MPI_Comm_idup);
DECLARE(MPI_Comm_split_type);
DECLARE(MPI_Comm_free);

/* A request that fails is complete, and has made nothing. */
int __wrap_MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
    MPI_Comm *made = unfinished;
    unfinished = NULL;
    if (!poll_fails(MPI_CALL, "MPI_Test"))
        return __real_MPI_Test(request, done, status);
    MPI_Wait(request, status);
    if (made)
        __wrap_MPI_Comm_free(made);
    return MPI_ERR_OTHER;
}

int __wrap_MPI_Iprobe(int from, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    return poll_fails(MPI_CALL, "MPI_Iprobe") ? MPI_ERR_OTHER
                                              : __real_MPI_Iprobe(from, tag, comm, found, status);
}

int __wrap_MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request) {
    if (fails(MPI_CALL, "MPI_Comm_idup"))
        return MPI_ERR_OTHER;
    hold(COMMUNICATORS, 1);
    unfinished = made;
    return __real_MPI_Comm_idup(comm, made, request);
}

int __wrap_MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
    if (fails(MPI_CALL, "MPI_Comm_split_type"))
        return MPI_ERR_OTHER;
    hold(COMMUNICATORS, 1);
    return __real_MPI_Comm_split_type(comm, type, key, info, made);
}

int __wrap_MPI_Comm_free(MPI_Comm *comm) {
    hold(COMMUNICATORS, -1);
    return __real_MPI_Comm_free(comm);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
