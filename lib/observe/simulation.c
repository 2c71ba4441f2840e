#include "observe/simulation.h"

#include "core/settings.h"

#include <math.h>

enum { MOST_RANKS = 1 << 20, NODE_RANKS = 8 };
#define NETWORK_BANDWIDTH 1e11 /* at most */
#define LEAST_BANDWIDTH 1e6    /* a figure in GB/s, given by mistake, would stall the run */

ovl_status ovl_simulation_choose(const ovl_context_config *config, int real_ranks,
                                 ovl_simulation *simulation) {
    double delay = config->delay, bandwidth = config->bandwidth;
    int64_t ranks = config->simulate;
    if (delay == 0)
        OVL_TRY(ovl_setting_seconds("OVERLAP_DELAY", &delay));
    if (bandwidth == 0)
        OVL_TRY(ovl_setting_amount("OVERLAP_BANDWIDTH", "bytes a second, as in 25e9", &bandwidth));
    if (!ranks)
        OVL_TRY(ovl_setting_number("OVERLAP_SIMULATE", 0, &ranks));
    OVL_REQUIRE(delay >= 0 && delay <= 1,
                "`delay` or OVERLAP_DELAY is %g, but must be between 0 and 1 second", delay);
    OVL_REQUIRE(
        bandwidth == 0 || (bandwidth >= LEAST_BANDWIDTH && isfinite(bandwidth)),
        "`bandwidth` or OVERLAP_BANDWIDTH is %g, but must be 0 or at least %g bytes a second",
        bandwidth, LEAST_BANDWIDTH);
    OVL_REQUIRE(ranks >= 0 && ranks <= MOST_RANKS,
                "`simulate` or OVERLAP_SIMULATE must be between 0 and %d ranks", MOST_RANKS);
    OVL_REQUIRE(!ranks || real_ranks == 1,
                "`simulate` or OVERLAP_SIMULATE needs one rank, but this job has %d", real_ranks);
    *simulation = (ovl_simulation){delay, bandwidth, (int)ranks};
    return OVL_OK;
}

bool ovl_simulation_has_network(const ovl_simulation *simulation) {
    bool slow = simulation->bandwidth > 0 && simulation->bandwidth <= NETWORK_BANDWIDTH;
    return simulation->ranks > NODE_RANKS || (simulation->ranks > 1 && slow);
}

double ovl_simulation_exchange(const ovl_simulation *simulation, double bytes) {
    return simulation->delay + (simulation->bandwidth > 0 ? bytes / simulation->bandwidth : 0);
}

/* By recursive doubling. */
double ovl_simulation_reduction(const ovl_simulation *simulation, double launch_seconds) {
    return simulation->ranks > 1
               ? launch_seconds + ceil(log2(simulation->ranks)) * simulation->delay
               : 0;
}

ovl_split ovl_simulation_tile(const ovl_split *job) {
    ovl_box largest = ovl_split_largest(job);
    ovl_split tile = {.axes = job->axes};
    for (int a = 0; a < OVL_AXES; a++) {
        tile.cells[a] = ovl_box_length(&largest, a);
        tile.periodic[a] = job->periodic[a] || job->layout[a] > 1;
        tile.layout[a] = 1;
    }
    return tile;
}
