#include "core/group.h"

#include <sched.h>
#include <stdio.h>
#include <time.h>

ovl_status ovl_mpi_status(int code, const char *call) {
    if (code == MPI_SUCCESS)
        return OVL_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return OVL_FAIL(OVL_ERR_TRANSPORT, "%s failed: %s", call, text);
}

ovl_status ovl_mpi_wait(MPI_Request *requests, int count) {
    for (int i = 0; i < count;) {
        int done;
        OVL_TRY(OVL_MPI(MPI_Test, &requests[i], &done, MPI_STATUS_IGNORE));
        if (done)
            i++;
        else
            sched_yield();
    }
    return OVL_OK;
}

ovl_status ovl_group_borrow(MPI_Comm comm, ovl_group *group) {
    group->comm = comm;
    OVL_TRY(OVL_MPI(MPI_Comm_rank, comm, &group->rank));
    return OVL_MPI(MPI_Comm_size, comm, &group->size);
}

ovl_status ovl_group_progress(const ovl_group *group) {
    int found;
    return OVL_MPI(MPI_Iprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, group->comm, &found, MPI_STATUS_IGNORE);
}

ovl_status ovl_group_copy(MPI_Comm comm, ovl_group *group) {
    MPI_Comm own;
    MPI_Request request;
    OVL_TRY(OVL_MPI(MPI_Comm_idup, comm, &own, &request));
    OVL_TRY(ovl_mpi_wait(&request, 1));
    OVL_TRY(ovl_group_borrow(own, group));
    return OVL_MPI(MPI_Comm_set_errhandler, own, MPI_ERRORS_RETURN);
}

ovl_status ovl_group_open(MPI_Comm comm, ovl_group *world, ovl_group *node) {
    MPI_Comm shared;
    OVL_TRY(ovl_group_copy(comm, world));
    OVL_TRY(
        OVL_MPI(MPI_Comm_split_type, world->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared));
    return ovl_group_borrow(shared, node);
}

void ovl_group_close(ovl_group *group) {
    if (group->size)
        MPI_Comm_free(&group->comm);
    group->size = 0;
}

/* The naps grow, so that a short wait stays short. */
ovl_status ovl_group_rest(const ovl_group *group) {
    enum { GROWTH_NS = 10000, LONGEST_NS = 2000000 };
    MPI_Request request;
    OVL_TRY(OVL_MPI(MPI_Ibarrier, group->comm, &request));
    for (struct timespec nap = {0};; nanosleep(&nap, NULL)) {
        int done;
        OVL_TRY(OVL_MPI(MPI_Test, &request, &done, MPI_STATUS_IGNORE));
        if (done)
            return OVL_OK;
        if (nap.tv_nsec < LONGEST_NS)
            nap.tv_nsec += GROWTH_NS;
    }
}

ovl_status ovl_group_reduce(const ovl_group *group, void *values, int count, MPI_Datatype type,
                            MPI_Op op) {
    MPI_Request request;
    OVL_TRY(OVL_MPI(MPI_Iallreduce, MPI_IN_PLACE, values, count, type, op, group->comm, &request));
    return ovl_mpi_wait(&request, 1);
}

ovl_status ovl_group_broadcast(const ovl_group *group, void *data, size_t bytes, int root) {
    MPI_Request request;
    OVL_TRY(OVL_MPI(MPI_Ibcast, data, (int)bytes, MPI_BYTE, root, group->comm, &request));
    return ovl_mpi_wait(&request, 1);
}

ovl_status ovl_group_gather(const ovl_group *group, const void *mine, size_t bytes, void *all) {
    MPI_Request request;
    OVL_TRY(OVL_MPI(MPI_Iallgather, mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                    group->comm, &request));
    return ovl_mpi_wait(&request, 1);
}

ovl_status ovl_group_pass(const ovl_group *group, void *data, size_t bytes, int peer,
                          bool sending) {
    MPI_Request request;
    MPI_Comm comm = group->comm;
    int count = (int)bytes;
    OVL_TRY(sending
                ? OVL_MPI(MPI_Isend, data, count, MPI_BYTE, peer, OVL_PLAIN_TAG, comm, &request)
                : OVL_MPI(MPI_Irecv, data, count, MPI_BYTE, peer, OVL_PLAIN_TAG, comm, &request));
    return ovl_mpi_wait(&request, 1);
}

ovl_status ovl_group_first_failure(const ovl_group *group, ovl_status status) {
    int first[2] = {status ? group->rank : group->size, status ? group->size : group->rank};
    OVL_TRY(ovl_group_reduce(group, first, 2, MPI_INT, MPI_MIN));
    int failed = first[0], succeeded = first[1];
    if (failed == group->size)
        return OVL_OK;

    struct {
        ovl_status status;
        char message[OVL_MESSAGE_BYTES];
    } failure = {.status = status};
    snprintf(failure.message, sizeof failure.message, "%s", ovl_error_message());
    OVL_TRY(ovl_group_broadcast(group, &failure, sizeof failure, failed));
    if (succeeded == group->size)
        return OVL_FAIL(failure.status, "%s", failure.message);
    return OVL_FAIL(failure.status, "rank %d: %s", failed, failure.message);
}
