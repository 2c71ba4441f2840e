/* NCCL is not linked, so that a program starts where it is missing. */
#include "swap.h"

#include "common/util.h"

#include <dlfcn.h>
#include <nccl.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(ncclGetErrorString) X(ncclGetUniqueId) X(ncclCommInitRank) X(ncclCommDestroy)                \
    X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend) X(ncclRecv)
/* clang-format on */
#define POINTER_TO(function) __typeof__ (&(function))(function);
#define FIND(function) TRY(find(library, #function, &nccl.function));

static struct { FUNCTIONS(POINTER_TO) } nccl;

static ovl_status status_of(ncclResult_t result, const char *call) {
    return result == ncclSuccess ? OVL_OK
                                 : ovl_error_set(OVL_ERR_TRANSPORT, "the baseline's %s failed: %s",
                                                 call, nccl.ncclGetErrorString(result));
}
#define NCCL(function, ...) status_of(nccl.function(__VA_ARGS__), #function)

static ovl_status find(void *library, const char *name, void *pointer) {
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(pointer, &address, sizeof address);
    return address ? OVL_OK : ovl_error_set(OVL_ERR_UNAVAILABLE, "no loaded NCCL has %s", name);
}

/* A context need not have loaded NCCL. Describing the software does, from where the build found it.
 */
static ovl_status load(int rank, ncclUniqueId *id) {
    TRY(ovl_software_describe(&(ovl_software_info)OVL_INIT(ovl_software_info)));
    void *library = dlopen("libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
    FUNCTIONS(FIND)
    return rank == 0 ? NCCL(ncclGetUniqueId, id) : OVL_OK;
}

ovl_status nccl_open(ovl_context *context, void **comm) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    ncclUniqueId id = {0};
    ncclComm_t opened = NULL;
    TRY(ovl_context_describe(context, &info));
    TRY(ovl_context_agree(context, load(info.rank, &id)));
    MPI_Request request;
    MPI_Ibcast(&id, sizeof id, MPI_BYTE, 0, info.comm, &request);
    TRY(ovl_context_wait_mpi(context, &request, 1, "the baseline's NCCL id"));
    TRY(ovl_context_watch(context, "the baseline's ncclCommInitRank"));
    ovl_status status = NCCL(ncclCommInitRank, &opened, info.ranks, id, info.rank);
    TRY(ovl_context_watch(context, NULL));
    TRY(ovl_context_agree(context, status));
    *comm = opened;
    return OVL_OK;
}

void nccl_close(void *comm) {
    if (comm)
        nccl.ncclCommDestroy(comm);
}

/* NCCL has no tags. Where both neighbours are one rank, this order pairs the lines. */
static ovl_status post(ncclComm_t comm, neighbours peers, const line_swap *s, cudaStream_t stream) {
    bool below = peers.below != MPI_PROC_NULL, above = peers.above != MPI_PROC_NULL;
    if (below)
        TRY(NCCL(ncclRecv, s->low_ghosts, s->bytes, ncclChar, peers.below, comm, stream));
    if (above) {
        TRY(NCCL(ncclSend, s->high, s->bytes, ncclChar, peers.above, comm, stream));
        TRY(NCCL(ncclRecv, s->high_ghosts, s->bytes, ncclChar, peers.above, comm, stream));
    }
    return below ? NCCL(ncclSend, s->low, s->bytes, ncclChar, peers.below, comm, stream) : OVL_OK;
}

ovl_status nccl_swap(void *comm, neighbours peers, const line_swap *swaps, int count,
                     void *stream) {
    TRY(status_of(nccl.ncclGroupStart(), "ncclGroupStart"));
    ovl_status status = OVL_OK;
    for (int i = 0; i < count && !status; i++)
        status = post(comm, peers, &swaps[i], stream);
    ncclResult_t ended = nccl.ncclGroupEnd();
    return status ? status : status_of(ended, "ncclGroupEnd");
}
