/* The automatic interval and schedule: those for which a pass takes least, by a model. A longer
 * interval shares the cost of an exchange among more passes, but they compute more ghosts. */
#include "stencil/stencil.h"

#include <math.h>

typedef struct {
    double seconds, bytes_a_second;
} link_costs;

typedef struct {
    double launch;      /* the seconds of a pass that do not grow with its cells */
    double ghost;       /* the cost of a cell that is computed twice, in cells of the tile */
    double split;       /* what overlap adds: seconds, for the second stream and launch */
    double split_share; /* and this share of a pass */
    int lanes;          /* an edge along x takes as long as a strip of this many lanes' cells */
    link_costs local, over[OVL_TRANSPORT_MPI + 1];
    link_costs network; /* what other nodes add */
    ovl_schedule overlapped;
} device_costs;

/* The GPU's are those of an H100. The network's are a guess: 200 Gb/s for each GPU. */
static const device_costs costs_of[] = {
    [OVL_DEVICE_GPU] = {.launch = 6e-6,
                        .ghost = 1,
                        .split = 20e-6,
                        .split_share = 0.08,
                        .lanes = 32,
                        .local = {3e-6, 1e12},
                        .over[OVL_TRANSPORT_NCCL] = {8e-6, 6e11},
                        .over[OVL_TRANSPORT_MPI] = {40e-6, 1e10},
                        .network = {5e-6, 25e9},
                        .overlapped = OVL_SCHEDULE_EXCHANGE_FIRST},
    [OVL_DEVICE_CPU] = {.ghost = 1.5,
                        .local = {1e-6, 1e10},
                        .over[OVL_TRANSPORT_MPI] = {5e-6, 5e9},
                        .network = {2e-6, 1e10},
                        .overlapped = OVL_SCHEDULE_EDGES_FIRST},
};

#define HIDING 0.58          /* of the interior's time: beside it an exchange is slower */
#define LEAST_CELL_SHARE 0.1 /* of a pass, that is put down to its cells */

/* Past 4 they are even, or a graph would need two rounds to put the arrays back. */
const int ovl_usual_intervals[OVL_USUAL_INTERVALS] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};

typedef struct {
    const ovl_stencil *stencil;
    const device_costs *costs;
    double pass, cell; /* seconds */
    double strips;     /* the seconds that cutting off the edges along x wastes */
    link_costs link;
} model;

bool ovl_schedule_sends(const ovl_stencil *stencil) {
    const ovl_split *split = &stencil->grid->split;
    bool sends = false;
    for (int a = 0; a < OVL_AXES; a++)
        sends |= ovl_split_has_seams(split, a) && ovl_rule_spread(stencil->rule, a, 1) &&
                 ovl_grid_sends_along(stencil->grid, a);
    return sends && stencil->omit != OVL_OMIT_EXCHANGES;
}

/* The second's rate may be 0, for no limit. */
static link_costs in_series(link_costs first, link_costs second) {
    double byte =
        1 / first.bytes_a_second + (second.bytes_a_second > 0 ? 1 / second.bytes_a_second : 0);
    return (link_costs){first.seconds + second.seconds, 1 / byte};
}

static link_costs link_of(const ovl_stencil *stencil, const device_costs *costs) {
    const ovl_context *context = stencil->grid->context;
    if (stencil->omit == OVL_OMIT_EXCHANGES)
        return (link_costs){0, INFINITY};
    if (!ovl_schedule_sends(stencil))
        return costs->local;
    link_costs link = costs->over[context->transport.ops->kind];
    if (context->place.nodes > 1)
        link = in_series(link, costs->network);
    return in_series(link, (link_costs){context->simulation.delay, context->simulation.bandwidth});
}

static double ghosts_for(const model *m, int passes) {
    return ovl_depth_ghosts(m->stencil, passes * m->stencil->build.config.depth);
}

static double exchange_seconds(const ovl_stencil *stencil, link_costs link, int interval) {
    double cells = ovl_depth_ghosts(stencil, interval * stencil->build.config.depth);
    return link.seconds +
           cells * ovl_rule_cell_bytes(stencil->rule, OVL_REMEMBERS) / link.bytes_a_second;
}

double ovl_schedule_exchange_seconds(const ovl_stencil *stencil) {
    const device_costs *costs = &costs_of[stencil->grid->context->device.ops->kind];
    return exchange_seconds(stencil, link_of(stencil, costs), stencil->build.exchange.interval);
}

/* What exchanges add to the average pass. */
static double overhead(const model *m, int interval, ovl_schedule schedule) {
    double halo = ghosts_for(m, interval), twice = 0;
    double exchange = exchange_seconds(m->stencil, m->link, interval);
    if (schedule != OVL_SCHEDULE_SERIAL) {
        double edges = fmin(m->costs->launch + halo * m->cell, m->pass);
        exchange = fmax(exchange - HIDING * (m->pass - edges), 0) + m->costs->split +
                   m->costs->split_share * m->pass + m->strips;
    }
    for (int later = 1; later < interval; later++)
        twice += ghosts_for(m, later) * m->costs->ghost * m->cell;
    return (exchange + twice) / interval;
}

static ovl_schedule schedule_for(const model *m, int interval) {
    ovl_schedule overlapped = m->costs->overlapped;
    bool overlaps = ovl_schedule_sends(m->stencil) &&
                    overhead(m, interval, overlapped) <= overhead(m, interval, OVL_SCHEDULE_SERIAL);
    return overlaps ? overlapped : OVL_SCHEDULE_SERIAL;
}

static bool can_capture(const ovl_context *context) {
    return context->device.ops->capture_begin &&
           (!context->connected || context->transport.ops->on_stream);
}

ovl_exchange_schedule ovl_schedule_complete(const ovl_stencil *stencil, double pass_seconds,
                                            ovl_exchange_schedule given) {
    const ovl_context *context = stencil->grid->context;
    const device_costs *costs = &costs_of[context->device.ops->kind];
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    double cells = fmax(pass_seconds - costs->launch, LEAST_CELL_SHARE * pass_seconds);
    bool cut =
        ovl_split_has_seams(&stencil->grid->split, 0) && ovl_rule_spread(stencil->rule, 0, 1);
    double wasted = cut && stencil->grid->split.axes < OVL_AXES
                        ? 2.0 * costs->lanes * stencil->build.config.lane_cells /
                              (double)ovl_box_length(&tile, 0)
                        : 0;
    model m = {stencil,
               costs,
               pass_seconds,
               cells / (double)ovl_box_cells(&tile),
               fmin(wasted, 1) * cells,
               link_of(stencil, costs)};
    bool graph = given.graph != OVL_SWITCH_OFF && can_capture(context);
    ovl_exchange_schedule best = {.graph = graph ? OVL_SWITCH_ON : OVL_SWITCH_OFF};
    int most = ovl_depth_most_interval(stencil);
    double least = INFINITY;
    for (int i = 0; i < OVL_USUAL_INTERVALS && ovl_usual_intervals[i] <= most; i++) {
        int interval = given.interval ? (int)ovl_min(given.interval, most) : ovl_usual_intervals[i];
        ovl_schedule schedule = given.schedule ? given.schedule : schedule_for(&m, interval);
        double seconds = overhead(&m, interval, schedule);
        if (i == 0 || seconds < least) {
            least = seconds;
            best = (ovl_exchange_schedule){interval, schedule, best.graph};
        }
    }
    return best;
}
