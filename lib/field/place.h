/* Where a context's ranks run, and what they have to share. */
#ifndef OVL_FIELD_PLACE_H
#define OVL_FIELD_PLACE_H

#include "comm/binding.h"

typedef struct {
    int nodes, gpus;
    bool shared_gpus, shared_cores;
    char host[MPI_MAX_PROCESSOR_NAME];
    char cores[3072]; /* enough for any set of 1024 */
    char gpu_id[48];
} ovl_placement;

/* Collective, once the device is open. Also settles its threads; 0 leaves their number open. */
ovl_status ovl_placement_survey(ovl_context *context, int threads);

/* Collective. The GPUs of the node's ranks. Free them even if this fails. */
ovl_status ovl_placement_gpus(ovl_context *context, ovl_gpu_identity **gpus);

#endif
