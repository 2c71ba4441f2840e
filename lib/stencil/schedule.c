/* The automatic interval and schedule: those for which a step takes least. A longer interval shares
 * the cost of an exchange among more passes, but they compute more ghosts. */
#include "stencil/stencil.h"

#include <math.h>

#define LEAST_GAIN                                                                                 \
    0.005 /* of a longer interval, which takes memory and delays the start of a run */

/* Of a pack, or an unpack. The GPU's are an H100's. */
static const ovl_link packing[] = {
    [OVL_DEVICE_GPU] = {2.5e-6, 1e12}, [OVL_DEVICE_CPU] = {1e-6, 1e10}};

/* Past 4 they are even, or a graph would need two rounds to put the arrays back. */
const int ovl_usual_intervals[OVL_USUAL_INTERVALS] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};

bool ovl_schedule_sends(const ovl_stencil *stencil) {
    const ovl_split *split = &stencil->grid->split;
    bool sends = false;
    for (int a = 0; a < OVL_AXES; a++)
        sends |= ovl_split_has_seams(split, a) && ovl_rule_spread(stencil->rule, a, 1) &&
                 ovl_grid_sends_along(stencil->grid, a);
    return sends && stencil->omit != OVL_OMIT_EXCHANGES;
}

/* Whether rows will go as they lie, as far as can be told before there is a halo. */
static bool skips_packing(const ovl_stencil *stencil) {
    bool slabs = true;
    for (int a = 0; a < ovl_march_axis(stencil->rule); a++)
        slabs &= !ovl_split_has_seams(&stencil->grid->split, a);
    return slabs && stencil->spec.changing == 1 && ovl_context_sends_rows(stencil->grid->context);
}

static ovl_round round_of(const ovl_stencil *stencil, const ovl_sweep_config *config) {
    const ovl_rule *rule = ovl_rule_of(stencil, ovl_main_part(stencil));
    ovl_round round = {stencil->rule, .depth = config->depth,
                       .grain = stencil->codegen->grain(stencil->rule, config->depth)};
    if (stencil->codegen->marching)
        round.marching = stencil->codegen->marching(&stencil->grid->context->device, rule, config);
    return round;
}

/* Of the largest tile, with as many seams as any has. */
static ovl_round busiest_round(const ovl_stencil *stencil, const ovl_sweep_config *config) {
    const ovl_split *split = &stencil->grid->split;
    ovl_round round = round_of(stencil, config);
    round.tile = ovl_split_largest(split);
    for (int a = 0; a < OVL_AXES; a++) {
        round.seams.lo[a] = ovl_split_has_seams(split, a);
        round.seams.hi[a] = split->periodic[a] || split->layout[a] > 2;
    }
    round.reads_late = skips_packing(stencil) || stencil->grid->context->transport.peers;
    return round;
}

static ovl_round_costs costs_of(const ovl_stencil *stencil, const ovl_round *round,
                                double pass_seconds) {
    const ovl_context *context = stencil->grid->context;
    ovl_round_costs costs = {context->device.ops->kind, pass_seconds};
    ovl_box tile = ovl_round_grown(round, 0),
            all = ovl_round_grown(round, round->interval * round->depth);
    double bytes = (double)(ovl_box_cells(&all) - ovl_box_cells(&tile)) *
                   ovl_rule_cell_bytes(stencil->rule, OVL_REMEMBERS);
    if (stencil->omit == OVL_OMIT_EXCHANGES || bytes == 0)
        return costs;
    costs.pack = ovl_link_seconds(&packing[costs.device], bytes);
    if (!ovl_schedule_sends(stencil)) {
        costs.pack /= 2; /* one launch copies */
        return costs;
    }
    costs.pack *= !skips_packing(stencil);
    costs.transfer = ovl_link_seconds(&context->link, bytes) +
                     ovl_simulation_exchange(&context->simulation, bytes);
    costs.multiprocessors =
        ovl_transport_multiprocessors(&context->transport, 2 * stencil->grid->split.axes, bytes);
    return costs;
}

/* What follows each pass over all ranks leaves no pass unfinished. */
static int most_split(const ovl_stencil *stencil) {
    return stencil->rule->in_step ? 1 : OVL_MOST_SPLIT;
}

static bool can_capture(const ovl_context *context) {
    return context->device.ops->capture_begin &&
           (!context->connected || context->transport.ops->on_stream);
}

/* On the CPU, messages move soonest if they leave before the interior begins. */
static ovl_schedule overlapped(const ovl_stencil *stencil) {
    return stencil->grid->context->device.ops->is_host ? OVL_SCHEDULE_EDGES_FIRST
                                                       : OVL_SCHEDULE_EXCHANGE_FIRST;
}

double ovl_schedule_complete(const ovl_stencil *stencil, const ovl_sweep_config *config,
                             ovl_exchange_schedule *exchange) {
    const ovl_exchange_schedule given = *exchange;
    ovl_round round = busiest_round(stencil, config);
    bool graph = given.graph != OVL_SWITCH_OFF && can_capture(stencil->grid->context);
    bool open = !given.schedule && ovl_schedule_sends(stencil);
    int most = ovl_depth_most_interval(stencil, config->depth), split;
    double least = INFINITY;
    for (int i = 0; i < OVL_USUAL_INTERVALS && ovl_usual_intervals[i] <= most; i++) {
        round.interval =
            given.interval ? (int)ovl_min(given.interval, most) : ovl_usual_intervals[i];
        ovl_round_costs costs = costs_of(stencil, &round, config->seconds);
        for (int overlaps = 0; overlaps <= open; overlaps++) {
            round.schedule = given.schedule ? given.schedule
                             : overlaps     ? overlapped(stencil)
                                            : OVL_SCHEDULE_SERIAL;
            double seconds =
                ovl_round_best(&round, &costs, config->tested ? 1 : most_split(stencil), &split) /
                (round.interval * round.depth);
            if (seconds < least * (round.interval > exchange->interval ? 1 - LEAST_GAIN : 1) ||
                isinf(least)) {
                least = seconds;
                *exchange = (ovl_exchange_schedule){round.interval, round.schedule,
                                                    graph ? OVL_SWITCH_ON : OVL_SWITCH_OFF};
            }
        }
    }
    return least;
}

void ovl_schedule_lay_out(ovl_stencil *stencil) {
    ovl_plan *plan = &stencil->plan;
    ovl_round *round = &plan->round;
    *round = round_of(stencil, &stencil->build.config);
    for (int a = 0; a < OVL_AXES; a++)
        round->tile.hi[a] = plan->pass.size[a];
    round->seams = ovl_grid_seams(stencil->grid, &(ovl_sides)OVL_ALL_SIDES(1));
    round->interval = stencil->build.exchange.interval;
    round->schedule = stencil->build.exchange.schedule;
    round->reads_late = ovl_halo_reads_late(plan->halo);
    ovl_round_costs costs = costs_of(stencil, round, stencil->build.config.seconds);
    costs.multiprocessors = plan->halo->exchange.multiprocessors;
    ovl_round_best(round, &costs, most_split(stencil), &plan->split);
    ovl_round_seconds(round, &costs, plan->split > 0, &plan->lone_halves);
    ovl_round_seconds(round, &costs, plan->split, plan->halves);
}
