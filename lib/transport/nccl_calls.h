/* How the library calls NCCL, which has no timeout. A non-blocking communicator would start a
 * thread for every exchange. So the communicator blocks, and the calls that wait for a peer
 * (creation, first use and teardown) run on a thread that can be given up. */
#ifndef OVL_TRANSPORT_NCCL_CALLS_H
#define OVL_TRANSPORT_NCCL_CALLS_H

#include "core/loader.h"
#include "transport/marks.h"

#include <nccl.h>

/* clang-format off */
#define OVL_NCCL_FUNCTIONS(X)                                                                      \
    X(ncclGetErrorString) X(ncclGetUniqueId) X(ncclCommInitRankConfig) X(ncclCommDestroy)          \
    X(ncclCommAbort) X(ncclCommGetAsyncError) X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend)        \
    X(ncclRecv) X(ncclAllReduce) X(ncclGetVersion)
/* clang-format on */

typedef struct {
    OVL_NCCL_FUNCTIONS(OVL_POINTER_TO)
} ovl_nccl_api;

extern ovl_nccl_api ovl_nccl;

typedef struct ovl_nccl_state ovl_nccl_state;

/* A call to NCCL, with its arguments. */
typedef struct {
    ncclResult_t (*function)(ovl_nccl_state *);
    const char *name;
    const ovl_exchange *exchange;
    void *stream, *values;
    int count;
    ovl_combination how;
} ovl_nccl_call;

struct ovl_nccl_state {
    ovl_transport *transport;
    ncclUniqueId id;
    ovl_marks *marks;
    bool has_combined;
    ovl_nccl_call call;
    ncclResult_t result;
    pthread_mutex_t gate; /* held around each use of the communicator */
    ncclComm_t comm;
    atomic_bool alive, released;
    bool releasing; /* that thread has started */
    pthread_t releaser;
};

ovl_status ovl_nccl_load(void);
ovl_status ovl_nccl_status(ncclResult_t result, const char *name);

/* On this thread, for a call that never waits; on this thread, under the watchdog; and on another.
 * A failure of any releases the communicator. */
ovl_status ovl_nccl_call_here(ovl_nccl_state *n, ovl_nccl_call c);
ovl_status ovl_nccl_call_watched(ovl_nccl_state *n, ovl_nccl_call c);
ovl_status ovl_nccl_call_on_thread(ovl_nccl_state *n, ovl_nccl_call c, const char *what);

/* A call's function that fetches the communicator's own state. */
ncclResult_t ovl_nccl_ask(ovl_nccl_state *n);

/* Starts a thread that aborts the communicator, unless one has started. */
void ovl_nccl_release(void *state);

#endif
