/* Collective calls over a communicator, with a context's timeout. */
#ifndef OVL_COMM_GROUP_H
#define OVL_COMM_GROUP_H

#include "comm/match.h"

/* How a group waits, so that it keeps its context's timeout. The context lies in a higher layer,
 * and for liboverlap-io in another library, so its functions are handed down. */
typedef struct {
    ovl_context *context;
    ovl_status (*wait_mpi)(ovl_context *context, MPI_Request *requests, int count,
                           const char *what);
    ovl_status (*watch)(ovl_context *context, const char *what);
} ovl_waiter;

#define OVL_WAITER(context) ((ovl_waiter){context, ovl_context_wait_mpi, ovl_context_watch})

typedef struct ovl_group {
    MPI_Comm comm;
    int rank, size; /* size is 0 until the group is open */
    ovl_waiter waiter;
} ovl_group;

ovl_status ovl_mpi_status(int code, const char *function);
#define OVL_MPI(function, ...) ovl_mpi_status(function(__VA_ARGS__), #function)

/* Wraps a communicator without owning it. */
ovl_status ovl_group_adopt(ovl_waiter waiter, MPI_Comm comm, ovl_group *group);

/* MPI moves messages only while it is called, and a peer may be waiting for one. */
ovl_status ovl_group_progress(const ovl_group *group);

/* A private duplicate of comm. */
ovl_status ovl_group_copy(ovl_waiter waiter, MPI_Comm comm, ovl_group *group);

/* The ranks of a group that share this node. */
ovl_status ovl_group_node(const ovl_group *world, ovl_group *node);
void ovl_group_close(ovl_group *group);

ovl_status ovl_group_reduce(const ovl_group *group, void *values, int count, MPI_Datatype type,
                            MPI_Op op);
ovl_status ovl_group_broadcast(const ovl_group *group, void *data, size_t bytes, int root);
ovl_status ovl_group_gather(const ovl_group *group, const void *mine, size_t bytes, void *all);

/* The highest tags that every MPI has. Halos take those below, and nothing is sent on the unused
 * one. */
enum { OVL_LINK_TAG = 32765, OVL_UNUSED_TAG = 32766, OVL_PLAIN_TAG = 32767 };

/* One message, on the plain tag. */
ovl_status ovl_group_pass(const ovl_group *group, void *data, size_t bytes, int peer, bool sending);

/* The status and message of the first rank that failed. */
ovl_status ovl_group_first_failure(const ovl_group *group, ovl_status status);

/* The same, in a form that shows static analysis that a failure stays one. */
static inline ovl_status ovl_group_agree(const ovl_group *group, ovl_status status) {
    ovl_status first = ovl_group_first_failure(group, status);
    return first == OVL_OK ? status : first;
}

#endif
