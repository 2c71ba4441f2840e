/* How the ranks of a node share its GPUs and cores. */
#ifndef OVL_COMM_BINDING_H
#define OVL_COMM_BINDING_H

#include "comm/group.h"

#include <sched.h>

/* How a rank came by its GPU. A current context on the first GPU need not be the program's choice:
 * an MPI with CUDA support leaves that one current in every rank. */
typedef enum { OVL_GPU_ASSIGNED, OVL_GPU_CHOSEN, OVL_GPU_FIRST } ovl_gpu_origin;

/* Ordinals differ with what a rank is shown, so GPUs are told apart by these. The slices of a
 * partitioned GPU have a UUID each and share a bus address. On the CPU, the UUID tells apart
 * the memory limits under which a node's ranks run, and is zero without one. */
typedef struct {
    char uuid[16];
    char bus[32];
    ovl_gpu_origin origin;
} ovl_gpu_identity;

/* A rank's number among the job's ranks on its node. */
typedef struct {
    int rank, ranks;
    bool decides; /* the rank's GPU, even if the thread has a CUDA context */
} ovl_seat;

/* A communicator may hold only some of those ranks. The launcher then knows better, if it says. */
ovl_seat ovl_binding_seat(const ovl_group *node);

/* Which of the GPUs that it sees a rank takes. */
int ovl_binding_gpu(int node_rank, int visible);

/* Whether a rank shares the first GPU, on a node where no rank has chosen another. */
bool ovl_binding_is_leftover(const ovl_gpu_identity *gpus, int ranks, int rank);

int ovl_binding_distinct(const ovl_gpu_identity *gpus, int ranks);

/* Whether two ranks sit on one physical GPU. */
bool ovl_binding_shared(const ovl_gpu_identity *gpus, int ranks);

/* A rank's share of the cores that it may run on, each split among the ranks that may use it. */
double ovl_binding_cores(const cpu_set_t *masks, int ranks, int rank);

/* Collective. That share of these cores for this rank, within the CPU quota of its container. */
ovl_status ovl_binding_share(const ovl_group *node, const cpu_set_t *mine, double *cores);

/* The cores that this thread may run on, and those that the rank's threads may. OMP_PROC_BIND and
 * OMP_PLACES pin the first thread to one of the latter. */
cpu_set_t ovl_binding_thread_mask(void);
cpu_set_t ovl_binding_mask(void);

/* Threads and processes inherit their creator's cores. Between these two calls they get all of the
 * rank's. The first returns what the second restores. */
cpu_set_t ovl_binding_unpin(void);
void ovl_binding_pin(const cpu_set_t *mask);

/* As in "0-3,8". */
void ovl_binding_spell(const cpu_set_t *mask, char *text, size_t room);

#endif
