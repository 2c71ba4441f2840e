#include "device/cuda_shape.h"

#include "grid/storage.h"

enum {
    MOST_WARPS = 8, /* of a block, that can have all the registers that they can address */
    MARCH_REGISTERS = 250,
    BASE_REGISTERS = 44,    /* for places and counts */
    MEMBER_REGISTERS = 10,  /* for those of each further member */
    SKEW_REGISTERS = 12,    /* and 3 for each step */
    SINGLE_REGISTERS = 128, /* for the window of a thread's one row */
    USUAL_SINGLE_REGISTERS = 72,
    LEAST_RELIEF = 16,    /* registers to give up after a spill */
    MOST_UNROLLED = 3000, /* operations in a march; more are slow to compile and to fetch */
    LEG_ROWS = 256,       /* between two fillings of the table of ghosts */
    LINE_BYTES = 128,
    SECTOR_BYTES = 32
};

#define BUSY_SHARE 0.7 /* of the rows that start and end a march, in which some warps idle */

static int words_of(const ovl_traits *member) {
    return member->bytes > 4 ? 2 : 1;
}

/* A lane moves 16 bytes of the widest member at once, and at least 4 of any. */
int ovl_cuda_chunk(const ovl_sweep_spec *spec) {
    int64_t cells = ovl_min(OVL_CHUNK_BYTES / ovl_sweep_widest_bytes(spec), 8);
    for (int m = 0; m < spec->count; m++)
        cells = ovl_max(cells, 4 / spec->members[m].bytes);
    return (int)cells;
}

/* How many cells beside a chunk the rule reads in any of the rows from `first` to `last`. */
static int beside(const ovl_traits *member, int first, int last, int side) {
    int64_t most = 0;
    for (int dy = (int)ovl_max(first, -OVL_MOST_REACH); dy <= ovl_min(last, OVL_MOST_REACH); dy++)
        most = ovl_max(most, member->rows[OVL_MOST_REACH + dy][side]);
    return (int)most;
}

static int single_registers(const ovl_sweep_spec *spec, int cells, int rows) {
    int total = 0;
    for (const ovl_traits *m = spec->members; m < spec->members + spec->count; m++)
        for (int row = -m->reads[1][0]; row < rows + m->reads[1][1]; row++)
            total += words_of(m) * (cells + beside(m, row - rows + 1, row, 0) +
                                    beside(m, row - rows + 1, row, 1));
    return total;
}

ovl_single_shape ovl_single_shape_of(const ovl_sweep_spec *spec) {
    int chunk = ovl_cuda_chunk(spec);
    /* Warps that lie one above the other share rows in the cache. */
    ovl_single_shape shape = {4, ovl_sweep_spread(spec, 1, 1) > 2 ? OVL_WARP : OVL_SINGLE_THREADS};
    while (shape.rows > 1 && single_registers(spec, chunk, shape.rows) > USUAL_SINGLE_REGISTERS)
        shape.rows--;
    if (single_registers(spec, chunk, 1) > SINGLE_REGISTERS)
        shape.rows = 0;
    return shape;
}

/* The words beside a lane's cells that a step keeps from one row to the next. */
static int kept_beside(const ovl_sweep_spec *spec) {
    int total = 0;
    for (const ovl_traits *m = spec->members; m < spec->members + spec->count; m++)
        for (int dy = 1 - m->reads[1][0]; dy <= m->reads[1][1]; dy++)
            for (int side = 0; side < 2; side++)
                total += words_of(m) * (int)ovl_min(beside(m, dy, OVL_MOST_REACH, side),
                                                    beside(m, -OVL_MOST_REACH, dy - 1, side));
    return total;
}

/* What a warp's step t holds. A row that arrives has registers of its own from the start, or it
 * would have to be moved. A remembered row is its source's, a step later. */
static int step_registers(const ovl_sweep_spec *spec, int t) {
    int total = kept_beside(spec);
    for (const ovl_traits *m = spec->members; m < spec->members + spec->count; m++) {
        int rows = m->reads[1][0] + spec->reach[1][1] + (m->duty == OVL_EVOLVES || t == 0);
        if (m->duty == OVL_REMEMBERS && t)
            rows = (int)ovl_max(rows - spec->members[m->source].reads[1][0], 0);
        total += words_of(m) * rows * spec->cells;
    }
    return total + (spec->tested ? ovl_type_bytes(ovl_sweep_sum_type(spec)) / 4 : 0);
}

int ovl_march_shuffles(const ovl_sweep_spec *spec) {
    int total = 0;
    for (const ovl_traits *m = spec->members; m < spec->members + spec->count; m++)
        total += words_of(m) * (m->reads[0][0] + m->reads[0][1]);
    return total;
}

static int march_registers(const ovl_sweep_spec *spec, bool skew) {
    int registers = BASE_REGISTERS +
                    (int)ovl_max(MEMBER_REGISTERS, spec->cells * 5 / 6) * (spec->count - 1) +
                    spec->operations / 4 + (skew ? SKEW_REGISTERS + 3 * spec->levels : 0);
    if (ovl_sweep_widest_bytes(spec) == 1) /* bytes are packed and unpacked in further registers */
        registers += spec->cells * spec->cells / 3;
    for (int t = 0; t < spec->levels; t++)
        registers += step_registers(spec, t);
    return registers;
}

static int march_bytes(const ovl_sweep_spec *spec, const ovl_march_shape *shape) {
    int chunk = ovl_cuda_chunk(spec), bytes = OVL_STRIP_BYTES;
    int places = OVL_WARP * spec->cells + (spec->cells / chunk % 2 ? 0 : 8 * chunk);
    int rows = places * shape->group * (shape->ring + 2 * shape->warps);
    int table = 2 * shape->ghost_rows * (int)ovl_max(spec->reach[0][0], spec->reach[0][1]);
    for (const ovl_traits *m = spec->members; m < spec->members + spec->count; m++)
        bytes += m->bytes * (rows + (m->reads[0][0] || m->reads[0][1] ? table : 0));
    return bytes;
}

/* It pays where a rule's cells make few and long chains of operations. */
static bool skews(const ovl_sweep_spec *spec) {
    int type = spec->members->type;
    return spec->count == 1 && (type == OVL_F64 || (type == OVL_F32 && !kept_beside(spec)));
}

/* Barriers are rarer with more rows on a tray, as long as a multiprocessor has room for all the
 * warps that its registers allow. */
static void size_trays(const ovl_sweep_spec *spec, ovl_march_shape *shape) {
    int rows = ovl_sweep_spread(spec, 1, 1) + 1, room = spec->room / MOST_WARPS * shape->warps;
    shape->ring = 4;
    for (shape->group = rows; shape->group > 1; shape->group--)
        if (rows % shape->group == 0 && march_bytes(spec, shape) <= room)
            return;
    for (shape->ring = 8; shape->ring > 2 && march_bytes(spec, shape) > room;)
        shape->ring /= 2;
}

ovl_march_shape ovl_march_shape_of(const ovl_sweep_spec *spec) {
    int chunk = ovl_cuda_chunk(spec), spread = ovl_sweep_spread(spec, 1, 1);
    ovl_march_shape shape = {(int)ovl_divide_up(spec->depth, spec->levels),
                             (int)ovl_round_up((int64_t)spec->depth * spec->reach[0][0], chunk),
                             .skew = skews(spec)};
    shape.strip = OVL_WARP * spec->cells - shape.rim -
                  (int)ovl_round_up((int64_t)spec->depth * spec->reach[0][1], chunk);
    int warp_lag = spec->levels * (spec->reach[1][1] + shape.skew) + spread + 1;
    shape.ghost_rows = (int)ovl_round_up(LEG_ROWS + shape.warps * warp_lag, 8);
    size_trays(spec, &shape);
    shape.gap = (int)(BUSY_SHARE * (spec->depth * spread + shape.warps * shape.group +
                                    shape.skew * (spec->depth - shape.warps)));
    shape.shared_bytes =
        (int)ovl_max(march_bytes(spec, &shape),
                     ovl_staged_bytes(spec, spec->depth, OVL_LEAST_STAGED, OVL_LEAST_STAGED));
    shape.registers = march_registers(spec, shape.skew);
    shape.unrolled = (int64_t)spec->operations * spec->cells * spec->levels * (spread + 1);
    return shape;
}

/* Even numbers of chunks but these would conflict in the banks of shared memory. */
static bool suits_trays(const ovl_sweep_spec *spec) {
    int chunks = spec->cells / ovl_cuda_chunk(spec);
    return spec->cells % ovl_cuda_chunk(spec) == 0 && (chunks % 2 || 8 % chunks == 0);
}

bool ovl_march_fits(const ovl_sweep_spec *spec) {
    if (!suits_trays(spec) || !ovl_single_shape_of(spec).rows)
        return false;
    ovl_march_shape shape = ovl_march_shape_of(spec);
    return shape.warps <= MOST_WARPS && 4 * shape.strip >= OVL_WARP * spec->cells &&
           shape.registers <= MARCH_REGISTERS && shape.unrolled <= MOST_UNROLLED &&
           shape.shared_bytes <= spec->room;
}

/* Fewer cells cost least, as long as three chunks are left. */
static void step_down(ovl_sweep_spec *spec, int warps) {
    int chunk = ovl_cuda_chunk(spec), chunks = spec->cells / chunk;
    if (chunks > 3) {
        spec->cells = ((chunks - 2) | 1) * chunk;
    } else if (spec->levels > 1) {
        spec->levels--;
        spec->depth = (int)ovl_min(spec->depth, (int64_t)warps * spec->levels);
    } else if (chunks > 1) {
        spec->cells -= chunk;
    } else {
        spec->depth = 1;
    }
}

void ovl_march_lighten(const ovl_sweep_spec *spec, int spilled_bytes, ovl_fit *fit) {
    ovl_march_shape shape = ovl_march_shape_of(spec);
    int64_t registers = shape.registers - ovl_max(spilled_bytes / 4, LEAST_RELIEF);
    ovl_sweep_spec lighter = *spec;
    do
        step_down(&lighter, shape.warps);
    while (lighter.depth > 1 && march_registers(&lighter, shape.skew) > registers);
    while (lighter.depth > 1 && !ovl_march_fits(&lighter))
        lighter.depth--;
    fit->depth = (int)ovl_min(fit->depth, lighter.depth);
    fit->cells = fit->depth > 1 ? (int)ovl_min(fit->cells, lighter.cells) : 0;
    fit->levels = fit->depth > 1 ? (int)ovl_min(fit->levels, lighter.levels) : 0;
}

ovl_grain ovl_cuda_grain(const ovl_sweep_spec *spec, int steps) {
    int chunk = ovl_cuda_chunk(spec);
    int64_t start = (steps > 1 ? SECTOR_BYTES : LINE_BYTES) / ovl_sweep_widest_bytes(spec);
    return (ovl_grain){.chunk = chunk,
                       .rows = steps > 1 ? 1 : (int)ovl_max(ovl_single_shape_of(spec).rows, 1),
                       .start = (int)ovl_min(ovl_max(start, chunk), OVL_WARP),
                       .least = OVL_WARP,
                       .to_the_walls = steps > 1};
}
