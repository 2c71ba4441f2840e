#include "device/cuda_shape.h"

#include "grid/storage.h"

enum {
    MOST_DEPTH = 24,
    MOST_RIM = 24,          /* on a side; two cells a lane then leave a quarter of the warp */
    MARCH_REGISTERS = 230,  /* for the windows of all steps, and the rule's own values */
    MEMBER_REGISTERS = 8,   /* for the addresses and the arriving row of each further member */
    SINGLE_REGISTERS = 128, /* for the window of a thread's one row */
    USUAL_SINGLE_REGISTERS = 72,
    MOST_UNROLLED = 8000, /* operations in a march; more are slow to compile and to fetch */
    LIGHT_OPERATIONS = 7,
    MOST_RING_BYTES = 48 << 10,
    LINE_BYTES = 128,
    SECTOR_BYTES = 32,
    LEAST_STAGED = 4 /* cells along each side of a staged patch */
};

static int words_of(const ovl_traits *member) {
    return member->bytes > 4 ? 2 : 1;
}

/* A lane moves 16 bytes of the widest member at once, and at least 4 of any. */
static int cells_of(const ovl_sweep_spec *spec) {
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

/* What step t holds. A row that a step makes has registers of its own from the start, or it would
 * have to be moved. A remembered row is its source's, a step later. */
static int step_registers(const ovl_sweep_spec *spec, int cells, int t) {
    int total = 0;
    for (const ovl_traits *m = spec->members; m < spec->members + spec->count; m++) {
        int rows = m->reads[1][0] + (t == 1 ? m->reads[1][1] : spec->reach[1][1]), values = 0;
        rows += m->duty == OVL_EVOLVES;
        if (m->duty == OVL_REMEMBERS && t > 1)
            rows = (int)ovl_max(rows - spec->members[m->source].reads[1][0], 0);
        for (int dy = 1 - m->reads[1][0]; dy <= m->reads[1][1]; dy++)
            for (int side = 0; side < 2; side++)
                values += (int)ovl_min(beside(m, dy, OVL_MOST_REACH, side),
                                       beside(m, -OVL_MOST_REACH, dy - 1, side));
        total += words_of(m) * (rows * cells + values);
    }
    return total + (spec->tested ? ovl_type_bytes(ovl_sweep_sum_type(spec)) / 4 : 0);
}

static bool fits_registers(const ovl_sweep_spec *spec, int cells, int depth) {
    int registers = spec->operations / 2 + MEMBER_REGISTERS * (spec->count - 1);
    registers += cells * (int)ovl_max(ovl_sweep_spread(spec, 0, 1) - 2, 0); /* beside one row */
    for (int t = 1; t <= depth; t++)
        registers += step_registers(spec, cells, t);
    return registers <= MARCH_REGISTERS;
}

/* Twice the chunk halves the shuffles and the rim, which limit a march of f64 cells. But it halves
 * the depth that fits, and several members need that more. */
static int wide_cells_of(const ovl_sweep_spec *spec) {
    return spec->count == 1 && ovl_sweep_widest_bytes(spec) == 8 ? 4 : cells_of(spec);
}

static ovl_cuda_shape shape_at(const ovl_sweep_spec *spec, int depth) {
    bool wide = depth > 1 && fits_registers(spec, wide_cells_of(spec), depth);
    ovl_cuda_shape shape = {wide ? wide_cells_of(spec) : cells_of(spec), .single_rows = 4,
                            .ring = 8};
    while (shape.single_rows > 1 &&
           single_registers(spec, shape.cells, shape.single_rows) > USUAL_SINGLE_REGISTERS)
        shape.single_rows--;
    if (single_registers(spec, shape.cells, 1) > SINGLE_REGISTERS)
        shape.single_rows = 0;
    /* Warps that lie one above the other share rows in the cache. */
    shape.single_across = ovl_sweep_spread(spec, 1, 1) > 2 ? OVL_WARP : OVL_SWEEP_THREADS;

    shape.rim = (int)ovl_round_up((int64_t)depth * spec->reach[0][0], shape.cells);
    shape.strip = OVL_WARP * shape.cells - shape.rim -
                  (int)ovl_round_up((int64_t)depth * spec->reach[0][1], shape.cells);
    int row_bytes = 0;
    for (int m = 0; m < spec->count; m++)
        row_bytes += spec->members[m].bytes * shape.cells * OVL_SWEEP_THREADS;
    while (shape.ring > 2 && shape.ring * row_bytes > MOST_RING_BYTES)
        shape.ring /= 2;
    shape.ring_bytes = shape.ring * row_bytes;
    return shape;
}

ovl_cuda_shape ovl_cuda_shape_of(const ovl_sweep_spec *spec) {
    return shape_at(spec, spec->depth);
}

static bool can_march(const ovl_sweep_spec *spec, int depth) {
    ovl_cuda_shape shape = shape_at(spec, depth);
    int64_t unrolled =
        (int64_t)spec->operations * shape.cells * depth * (ovl_sweep_spread(spec, 1, 1) + 1);
    return shape.single_rows && depth * ovl_sweep_farthest(spec) <= MOST_RIM &&
           fits_registers(spec, shape.cells, depth) && unrolled <= MOST_UNROLLED &&
           shape.ring_bytes <= MOST_RING_BYTES;
}

int ovl_cuda_possible_depth(const ovl_sweep_spec *spec, int shared_bytes) {
    int depth = (int)ovl_min(spec->depth, MOST_DEPTH);
    while (depth > 1 && ((!spec->staged && !can_march(spec, depth)) ||
                         ovl_staged_bytes(spec, depth, LEAST_STAGED, LEAST_STAGED) > shared_bytes))
        depth--;
    return depth;
}

/* The fastest on an H100, as the cells on each side that a pass repeats. Deeper passes repeat more
 * rows, which only tall patches repay; and one field with much arithmetic needs less depth to get
 * clear of the memory's limit. */
static int usual_rim(const ovl_sweep_spec *spec, int64_t tile_cells) {
    if (spec->staged)
        return 4;
    if (spec->changing == 1 && spec->operations > LIGHT_OPERATIONS && ovl_sweep_farthest(spec) == 1)
        return 8;
    if (ovl_sweep_widest_bytes(spec) == 8)
        return spec->tested ? 8 : 12;
    bool hungry = spec->changing > 1 || spec->operations < 5;
    return hungry && !spec->tested && tile_cells > 1 << 27 ? 16 : 12;
}

int ovl_cuda_usual_depth(const ovl_sweep_spec *spec, int64_t tile_cells) {
    int depth = (int)ovl_max(usual_rim(spec, tile_cells) / ovl_max(ovl_sweep_farthest(spec), 1), 1);
    while (depth > 1 && !spec->staged && !fits_registers(spec, wide_cells_of(spec), depth))
        depth--;
    return depth;
}

ovl_grain ovl_cuda_grain(const ovl_sweep_spec *spec, int steps) {
    ovl_cuda_shape shape = ovl_cuda_shape_of(spec);
    int64_t start = (steps > 1 ? SECTOR_BYTES : LINE_BYTES) / ovl_sweep_widest_bytes(spec);
    return (ovl_grain){.chunk = shape.cells,
                       .rows = steps > 1 ? 1 : (int)ovl_max(shape.single_rows, 1),
                       .start = (int)ovl_min(ovl_max(start, shape.cells), OVL_WARP),
                       .least = OVL_WARP};
}
