/* Stands in for the NCCL transport in a build without it. */
#include "transport/transport.h"

static ovl_status refuse(const ovl_transport *transport, bool shared_gpu) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "this build has no NCCL; configure it --with-nccl, or use the mpi transport");
}

const ovl_transport_ops ovl_nccl_transport = {.kind = OVL_TRANSPORT_NCCL, .probe = refuse};

const char *ovl_nccl_version(bool of_headers) {
    return NULL;
}
