/* A slower link, and a larger job, for which the real ones stand. */
#ifndef OVL_OBSERVE_SIMULATION_H
#define OVL_OBSERVE_SIMULATION_H

#include "grid/split.h"

typedef struct {
    double delay, bandwidth;
    int ranks; /* 0 for a real job */
} ovl_simulation;

/* Checks the config's members, and takes the variables where they are 0. */
ovl_status ovl_simulation_choose(const ovl_context_config *config, int real_ranks,
                                 ovl_simulation *simulation);

/* Whether the job stands for one of several nodes, by its size or its link. */
bool ovl_simulation_has_network(const ovl_simulation *simulation);

/* The seconds that it adds to an exchange in which a rank sends so many bytes; to a reduction,
 * for which one rank does not launch the transport. */
double ovl_simulation_exchange(const ovl_simulation *simulation, double bytes);
double ovl_simulation_reduction(const ovl_simulation *simulation, double launch_seconds);

/* The job's largest tile as a grid of its own, whose seams wrap. */
ovl_split ovl_simulation_tile(const ovl_split *job);

#endif
