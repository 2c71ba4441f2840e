/* For a build without NCCL, where no context has that transport. */
#include "swap.h"

static ovl_status refuse(void) {
    return ovl_error_set(OVL_ERR_UNAVAILABLE, "this build has no NCCL");
}

ovl_status nccl_open(ovl_context *context, void **comm) {
    return refuse();
}

void nccl_close(void *comm) {
}

ovl_status nccl_swap(void *comm, neighbours peers, const line_swap *swaps, int count,
                     void *stream) {
    return refuse();
}
