/* Waits for MPI, with the timeout. MPI's own spin, which starves the other ranks when they share
 * cores, so these poll and yield. */
#ifndef OVL_COMM_REQUESTS_H
#define OVL_COMM_REQUESTS_H

#include "comm/group.h"
#include "comm/watch.h"

/* A request that is unfinished after a failure stays so, and MPI may still use its buffer. */
ovl_status ovl_requests_wait(ovl_watch *watch, MPI_Request *requests, int count, const char *what);

/* A barrier that sleeps, which leaves the cores to a rank with seconds of work. */
ovl_status ovl_requests_rest(ovl_watch *watch, const ovl_group *group, const char *what);

/* A barrier that sleeps and knows no timeout. After so many seconds it returns false, and leaves
 * the barrier for later calls of MPI to complete. */
bool ovl_requests_meet(const ovl_group *group, double seconds);

#endif
