/* A launch takes as long as its share of a pass, and the start of a march. */
#include "stencil/round.h"

#include <float.h>
#include <math.h>

typedef struct {
    double pace;   /* a factor on a pass, which had better be too short than too long */
    double launch; /* the seconds of a pass that do not grow with its cells */
    double ghost;  /* the cost of a cell that is computed twice, in cells of the tile */
    double fork;   /* seconds until an exchange starts in the other stream */
    double join;   /* and for the two streams to meet */
    double hiding; /* the share of an interior's time that an exchange beside it gains */
} device_costs;

/* The GPU's are those of an H100. */
static const device_costs costs_of[] = {
    [OVL_DEVICE_GPU] =
        {.pace = 0.9, .launch = 3e-6, .ghost = 1, .fork = 8e-6, .join = 3e-6, .hiding = 0.85},
    [OVL_DEVICE_CPU] = {.pace = 1, .ghost = 1.5, .hiding = 0.58},
};

#define FILLS_MEMORY 0.5     /* the share of the multiprocessors with which a pack does */
#define TIE 1e-12            /* seconds */
#define LEAST_CELL_SHARE 0.1 /* of a pass, that is put down to its cells */
/* On an exchange's time. If the edges wait for it, all of the GPU does. */
#define MARGIN 1.1
/* On the time of halves that must end together. Taking turns needs no estimate to be right. */
#define DOUBT 1.05

typedef struct {
    const ovl_round *round;
    const ovl_round_costs *costs;
    const device_costs *device;
    int all, reserved; /* multiprocessors */
    double turn;       /* the seconds of one unit of work, on one of them */
    double start;      /* of a march, in seconds */
} model;

/* Rows or slices of a block, or else cells. */
static double work_in(const ovl_round *round, const ovl_box *boxes, int count) {
    const ovl_marching *marching = &round->marching;
    int along = ovl_march_axis(round->rule);
    double work = 0;
    for (const ovl_box *box = boxes; box < boxes + count; box++) {
        double turns = (double)(ovl_box_length(box, along) + marching->gap);
        for (int a = 0; a < along && *marching->patch; a++)
            turns *= (double)ovl_divide_up(ovl_box_length(box, a), marching->patch[a]);
        work += *marching->patch && ovl_box_cells(box) ? turns : (double)ovl_box_cells(box);
    }
    return work;
}

static model model_of(const ovl_round *round, const ovl_round_costs *costs) {
    const ovl_marching *marching = &round->marching;
    model m = {round, costs, &costs_of[costs->device], (int)ovl_max(marching->multiprocessors, 1)};
    m.reserved = (int)ovl_min(costs->multiprocessors, m.all / 2);
    ovl_box tile = ovl_round_grown(round, 0);
    double seconds =
        fmax(m.device->pace * costs->pass - m.device->launch, LEAST_CELL_SHARE * costs->pass);
    double gap = (double)marching->gap * marching->resident;
    m.turn = seconds / (work_in(round, &tile, 1) / m.all + gap);
    m.start = gap * m.turn;
    return m;
}

static double seconds_on(const model *m, double work, int multiprocessors) {
    return work > 0 ? m->device->launch + m->start + work * m->turn / multiprocessors : 0;
}

/* A pack or an unpack, on so many multiprocessors. */
static double packing_seconds(const model *m, int multiprocessors) {
    double pack = m->costs->pack, launch = fmin(m->device->launch, pack);
    return launch + (pack - launch) * fmax(1, FILLS_MEMORY * m->all / multiprocessors);
}

/* Of all the passes that overlap an exchange, after its unpack and perhaps before its pack. */
static double edge_seconds(const model *m, double work, int split, int multiprocessors) {
    int packs = m->round->schedule == OVL_SCHEDULE_EDGES_FIRST ? 2 : 1;
    return split * seconds_on(m, work / split, multiprocessors) +
           packs * packing_seconds(m, multiprocessors);
}

/* The interior leaves the exchange its multiprocessors, where the unpack may then get some way. The
 * edges have all of them. */
static double in_turn(const model *m, double edges, int split, double transfer, ovl_halves *last) {
    double interior = seconds_on(m, work_in(m->round, &last->interior, 1), m->all - m->reserved);
    double unpacked = m->reserved && m->costs->pack > 0
                          ? fmax(interior - transfer, 0) / packing_seconds(m, m->reserved)
                          : 0;
    last->shares = (ovl_shares){m->all - m->reserved, .edges = m->all};
    /* Waves leave gaps, which edges that come last can fill. */
    last->shares.in_turn =
        m->round->marching.life == OVL_ONE_WAVE || m->round->schedule == OVL_SCHEDULE_EDGES_FIRST;
    return fmax(transfer, interior) + edge_seconds(m, edges, split, m->all) -
           fmin(unpacked, 1) * m->costs->pack;
}

/* Or the edges get multiprocessors of their own, and end with the interior. Those that the exchange
 * does not hold first take a shorter stretch of the interior, if the edges come last and there is
 * time. Edges that come first would spread over them all, if several blocks fit on one. */
static double share_out(const model *m, double edges, int split, double transfer,
                        ovl_halves *last) {
    double least = in_turn(m, edges, split, transfer, last);
    double interior = work_in(m->round, &last->interior, 1);
    bool before = m->round->schedule == OVL_SCHEDULE_EDGES_FIRST;
    if (before && m->reserved && m->round->marching.resident > 1)
        return least;
    transfer *= MARGIN;
    double spare = transfer + packing_seconds(m, m->all) - m->device->launch - m->start;
    if (before || spare < m->start / 2)
        spare = 0;
    for (int own = (int)ovl_max(m->reserved, 1); own < m->all; own++) {
        int early = spare > 0 ? own - m->reserved : 0;
        double longer = seconds_on(m, interior - early * spare / m->turn, m->all - own);
        double seconds = DOUBT * fmax(longer, transfer + edge_seconds(m, edges, split, own));
        if (longer < (spare > 0 ? transfer : DBL_MIN) || seconds >= least)
            continue;
        least = seconds;
        last->shares = (ovl_shares){m->all - own + early, early,
                                    (spare + m->start) / (longer - m->device->launch), own};
    }
    return least;
}

/* Blocks that come and go fill whatever the exchange leaves. */
static double fill_up(const model *m, double edges, int split, double transfer, ovl_halves *last) {
    double interior = seconds_on(m, work_in(m->round, &last->interior, 1), m->all);
    last->shares = (ovl_shares){m->all, .edges = m->all};
    return interior + fmin(transfer, interior) * m->reserved / m->all +
           fmax(transfer - m->device->hiding * interior, 0) + edge_seconds(m, edges, split, m->all);
}

static double overlapped_seconds(const model *m, int split, ovl_halves *halves) {
    static double (*const ways[])(const model *, double, int, double, ovl_halves *) = {
        [OVL_SHORT_BLOCKS] = fill_up, [OVL_WAVES_OF_BLOCKS] = in_turn, [OVL_ONE_WAVE] = share_out};
    ovl_block_life life = m->round->marching.life;
    double edges = 0, earlier = 0;
    for (int p = 0; p < split; p++) {
        halves[p] = ovl_round_divide(m->round, p);
        edges += work_in(m->round, halves[p].edges, halves[p].edge_count);
        if (p + 1 < split)
            earlier +=
                seconds_on(m, work_in(m->round, &halves[p].interior, 1), m->all - m->reserved);
    }
    ovl_halves *last = &halves[split - 1];
    double left = fmax(m->device->fork + m->costs->transfer - earlier, 0);
    double seconds = earlier + ways[life](m, edges, split, left, last);
    for (int p = 0; p + 1 < split; p++)
        halves[p].shares = (ovl_shares){m->all - m->reserved, .edges = last->shares.edges};
    halves->shares.exchange = life == OVL_SHORT_BLOCKS ? 0 : m->reserved;
    return seconds + m->device->join +
           (m->round->schedule == OVL_SCHEDULE_EXCHANGE_FIRST) * m->costs->pack;
}

double ovl_round_seconds(const ovl_round *round, const ovl_round_costs *costs, int split,
                         ovl_halves *halves) {
    model m = model_of(round, costs);
    double seconds =
        split ? overlapped_seconds(&m, split, halves) : 2 * costs->pack + costs->transfer;
    ovl_box tile = ovl_round_grown(round, 0);
    for (int later = 0; later < round->interval; later++) {
        ovl_box box = ovl_round_grown(round, later * round->depth);
        double work = work_in(round, &box, 1);
        bool is_split = round->schedule == OVL_SCHEDULE_EDGES_FIRST
                            ? later < split
                            : later >= round->interval - split;
        seconds += (is_split ? 0 : seconds_on(&m, work, m.all)) +
                   (m.device->ghost - 1) * (work - work_in(round, &tile, 1)) * m.turn / m.all;
    }
    return seconds;
}

double ovl_round_best(const ovl_round *round, const ovl_round_costs *costs, int most, int *split) {
    ovl_halves halves[OVL_MOST_SPLIT];
    *split = round->schedule != OVL_SCHEDULE_SERIAL;
    double least = ovl_round_seconds(round, costs, *split, halves);
    if (round->schedule != OVL_SCHEDULE_EXCHANGE_FIRST)
        return least;
    for (int more = 2; more <= ovl_min(ovl_min(most, round->interval), OVL_MOST_SPLIT); more++) {
        double seconds = ovl_round_seconds(round, costs, more, halves);
        if (seconds < least - TIE && ovl_box_cells(&halves[more - 1].interior))
            least = seconds, *split = more;
    }
    return least;
}
