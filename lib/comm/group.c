#include "comm/group.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THE_OTHERS "the other ranks to make the same collective call"

/* A collective request cannot be cancelled, and after a timeout it may still use its buffer. So MPI
 * gets a copy of the caller's, which is then never taken back. */
typedef struct {
    const ovl_group *group;
    void *callers, *copy;
    size_t bytes;
    MPI_Request request;
} call;

static _Alignas(max_align_t) char scratch[1 << 14];
static atomic_flag scratch_taken = ATOMIC_FLAG_INIT;

static ovl_status wait_for(const ovl_group *group, MPI_Request *requests, int count,
                           const char *what) {
    return group->waiter.wait_mpi(group->waiter.context, requests, count, what);
}

/* With no memory for a copy it takes the risk, as a failure here would leave the others waiting. */
static ovl_status begin(call *c, const ovl_group *group, void *data, size_t bytes) {
    OVL_TRY(wait_for(group, NULL, 0, THE_OTHERS));
    bool small = bytes <= sizeof scratch && !atomic_flag_test_and_set(&scratch_taken);
    void *copy = small ? scratch : malloc(bytes);
    if (copy && bytes)
        memcpy(copy, data, bytes);
    *c = (call){group, data, copy ? copy : data, bytes, MPI_REQUEST_NULL};
    return OVL_OK;
}

static ovl_status end(call *c, ovl_status posted, const char *what, bool receives) {
    ovl_status status = posted ? posted : wait_for(c->group, &c->request, 1, what);
    if (c->copy == c->callers || status == OVL_ERR_TIMEOUT)
        return status;
    if (!status && receives && c->bytes)
        memcpy(c->callers, c->copy, c->bytes);
    if (c->copy == scratch)
        atomic_flag_clear(&scratch_taken);
    else
        free(c->copy);
    return status;
}

ovl_status ovl_mpi_status(int code, const char *function) {
    if (code == MPI_SUCCESS)
        return OVL_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return OVL_FAIL(OVL_ERR_TRANSPORT, "%s failed: %s", function, text);
}

ovl_status ovl_group_adopt(ovl_waiter waiter, MPI_Comm comm, ovl_group *group) {
    group->waiter = waiter;
    group->comm = comm;
    OVL_TRY(OVL_MPI(MPI_Comm_rank, comm, &group->rank));
    return OVL_MPI(MPI_Comm_size, comm, &group->size);
}

/* MPICH and Open MPI make progress in a probe only if it finds no message. */
ovl_status ovl_group_progress(const ovl_group *group) {
    int found;
    return OVL_MPI(MPI_Iprobe, MPI_ANY_SOURCE, OVL_UNUSED_TAG, group->comm, &found,
                   MPI_STATUS_IGNORE);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): a timeout leaves the copy to MPI */
ovl_status ovl_group_copy(ovl_waiter waiter, MPI_Comm comm, ovl_group *group) {
    MPI_Comm own = MPI_COMM_NULL;
    ovl_group theirs = {comm, .waiter = waiter};
    call c;
    OVL_TRY(begin(&c, &theirs, &own, sizeof(MPI_Comm)));
    OVL_TRY(end(&c, OVL_MPI(MPI_Comm_idup, comm, c.copy, &c.request),
                "the other ranks to create the context", true));
    OVL_TRY(ovl_group_adopt(waiter, own, group));
    return OVL_MPI(MPI_Comm_set_errhandler, own, MPI_ERRORS_RETURN);
}

/* MPI has no such call that does not block. */
ovl_status ovl_group_node(const ovl_group *world, ovl_group *node) {
    MPI_Comm shared;
    OVL_TRY(world->waiter.watch(world->waiter.context, "the other ranks in MPI_Comm_split_type"));
    ovl_status status =
        OVL_MPI(MPI_Comm_split_type, world->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    world->waiter.watch(world->waiter.context, NULL);
    return status ? status : ovl_group_adopt(world->waiter, shared, node);
}

void ovl_group_close(ovl_group *group) {
    if (group->size)
        MPI_Comm_free(&group->comm);
    group->size = 0;
}

ovl_status ovl_group_reduce(const ovl_group *group, void *values, int count, MPI_Datatype type,
                            MPI_Op op) {
    int bytes;
    call c;
    if (group->size == 1)
        return wait_for(group, NULL, 0, THE_OTHERS);
    OVL_TRY(OVL_MPI(MPI_Type_size, type, &bytes));
    OVL_TRY(begin(&c, group, values, (size_t)count * bytes));
    return end(
        &c, OVL_MPI(MPI_Iallreduce, MPI_IN_PLACE, c.copy, count, type, op, group->comm, &c.request),
        THE_OTHERS, true);
}

ovl_status ovl_group_broadcast(const ovl_group *group, void *data, size_t bytes, int root) {
    call c;
    OVL_TRY(begin(&c, group, data, bytes));
    return end(&c, OVL_MPI(MPI_Ibcast, c.copy, (int)bytes, MPI_BYTE, root, group->comm, &c.request),
               THE_OTHERS, group->rank != root);
}

ovl_status ovl_group_gather(const ovl_group *group, const void *mine, size_t bytes, void *all) {
    call c;
    memmove((char *)all + group->rank * bytes, mine, bytes);
    OVL_TRY(begin(&c, group, all, group->size * bytes));
    return end(&c,
               OVL_MPI(MPI_Iallgather, MPI_IN_PLACE, 0, MPI_BYTE, c.copy, (int)bytes, MPI_BYTE,
                       group->comm, &c.request),
               THE_OTHERS, true);
}

ovl_status ovl_group_pass(const ovl_group *group, void *data, size_t bytes, int peer,
                          bool sending) {
    char what[64];
    snprintf(what, sizeof what, "rank %d to %s its values", peer, sending ? "take" : "send");
    MPI_Comm comm = group->comm;
    int count = (int)bytes, tag = OVL_PLAIN_TAG;
    call c;
    OVL_TRY(begin(&c, group, data, bytes));
    return end(&c,
               sending ? OVL_MPI(MPI_Isend, c.copy, count, MPI_BYTE, peer, tag, comm, &c.request)
                       : OVL_MPI(MPI_Irecv, c.copy, count, MPI_BYTE, peer, tag, comm, &c.request),
               what, !sending);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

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
