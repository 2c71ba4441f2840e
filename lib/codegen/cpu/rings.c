#include "codegen/cpu/rings.h"

#include <math.h>

enum {
    LINE = OVL_CPU_LINE,
    BATCH_ROWS = 4,
    NARROWEST = 256,
    WIDEST = OVL_MOST_TERMS - OVL_LONGEST_BLOCK, /* a row's squares may be added in f32 */
    /* Patches of a volume that are small enough for a second-level cache of 1 MiB lose more by what
     * they repeat than these do by spilling to the third. */
    VOLUME_BYTES = 2 << 20,
    NARROWEST_IN_VOLUME = 128,
    ROW_COST_LINES = 5 /* memory is slow to start on a row */
};

uint32_t ovl_rings_interleaved(const ovl_rule *rule) {
    uint32_t planes = 0;
    for (int f = 0; f < rule->field_count; f++)
        planes |= (uint32_t)(rule->fields[f].interleaved && ovl_rule_stores(rule, f)) << f;
    return planes;
}

/* Some stage goes one index past the plane's last value at a wall. */
static bool is_overrun(const ovl_rule *rule, int f) {
    return ovl_rings_take_walls(rule) && rule->centring & ~rule->fields[f].centring;
}

/* Wall ghosts can be set only in a ring. */
static uint32_t gathered(const ovl_rule *rule) {
    uint32_t planes = ovl_rings_interleaved(rule);
    for (int f = 0; f < rule->field_count && ovl_rings_take_walls(rule); f++) {
        bool meets_walls = is_overrun(rule, f);
        for (int side = 0; side < OVL_SIDES; side++)
            meets_walls |= !rule->domain.periodic[side / 2] && ovl_on_side(&rule->ghosts[f], side);
        planes |= (uint32_t)(meets_walls && ovl_rule_stores(rule, f)) << f;
    }
    return planes;
}

/* Planes of which the last step makes no more than the patch, and that are not interleaved. */
static uint32_t stored_at_once(const ovl_rule *rule) {
    uint32_t planes = 0;
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++) {
        int beyond = 0;
        for (int side = 0; side < OVL_SIDES; side++)
            beyond |= ovl_on_side(&stage->later, side);
        for (int f = 0; f < rule->field_count && !beyond; f++)
            if (stage->out[f] == rule->last[f] && ovl_rule_stores(rule, f) && !is_overrun(rule, f))
                planes |= 1U << f;
    }
    return planes & ~ovl_rings_interleaved(rule);
}

/* The bytes of a cell in the rings before a version's, or in all. A plane's first version is the
 * last of the step before. */
static int before_ring(const ovl_rule *rule, int version) {
    uint32_t copied = gathered(rule);
    int bytes = 0;
    for (int v = 0; v < (version < rule->field_count ? rule->last[version] : version); v++)
        if (v >= rule->field_count || (rule->last[v] == v && copied >> v & 1))
            bytes += rule->fields[rule->versions[v].plane].bytes;
    return bytes;
}

/* On a plane the rings hold rows, which are as long as fit. */
static void size_rows(const ovl_rule *rule, int depth, int64_t cell_bytes, ovl_rings *r) {
    int64_t width = OVL_KEPT_BYTES / cell_bytes / LINE * LINE;
    r->largest[0] = (int)ovl_min(ovl_max(width, NARROWEST), WIDEST);
    r->largest[1] = r->slice_rows = 1;
    r->lead_cells = (int)ovl_round_up((int64_t)depth * rule->reach.lo[0], LINE);
    r->row_cells = r->lead_cells + r->largest[0] + OVL_LONGEST_BLOCK +
                   (int)ovl_round_up((int64_t)depth * rule->reach.hi[0], LINE);
}

/* Least is repeated where a slice's sides are in the ratio of their spreads. The width is a power
 * of two, as many grids' are. Rows are an odd number of lines apart, to use all sets of a cache. */
static void size_slices(const ovl_rule *rule, int depth, int64_t cell_bytes, ovl_rings *r) {
    int line = LINE / ovl_rule_widest_bytes(rule);
    int64_t wider = ovl_rule_spread(rule, 0, depth), taller = ovl_rule_spread(rule, 1, depth);
    int64_t cells = VOLUME_BYTES / cell_bytes, cost = wider + (int64_t)ROW_COST_LINES * line;
    double span = sqrt((double)(cells * cost) / (double)(taller + 1));
    int64_t width = ovl_min(ovl_max(1L << lround(log2(span + 1)), NARROWEST_IN_VOLUME), WIDEST);
    r->largest[0] = (int)width;
    r->largest[1] = (int)ovl_max(cells / (width + wider + line) - taller, taller + 1);
    int west = (int)ovl_round_up((int64_t)depth * rule->reach.lo[0], line);
    int north = depth * (rule->reach.lo[1] + (r->row_shift != 0));
    int64_t row = west + width + LINE + (int64_t)depth * rule->reach.hi[0];
    r->row_cells = (int)(ovl_divide_up(row, line) | 1) * line;
    r->slice_rows = north + r->largest[1] + depth * rule->reach.hi[1];
    r->lead_cells = north * r->row_cells + west;
}

/* Each step writes one stencil's length behind the step before. */
ovl_rings ovl_rings_of(const ovl_rule *rule, int depth) {
    int axis = ovl_march_axis(rule), behind = rule->reach.lo[axis], ahead = rule->reach.hi[axis];
    bool volume = ovl_is_volume(rule), overwrites = volume && behind && !rule->staged;
    ovl_rings r = {.shift = behind + !overwrites + (rule->staged ? ahead : 0),
                   .row_shift = overwrites ? rule->reach.lo[1] + 1 : 0,
                   .batch = volume ? 1 : BATCH_ROWS};
    r.slices = (depth - 1 + (gathered(rule) != 0)) * (r.shift + ahead) + r.batch +
               (rule->staged ? behind + ahead : 0);
    int64_t cell_bytes = ovl_max(before_ring(rule, rule->version_count), 1) * r.slices;
    (volume ? size_slices : size_rows)(rule, depth, cell_bytes, &r);
    r.bytes = cell_bytes * r.slice_rows * r.row_cells;
    return r;
}

ovl_status ovl_rings_write(const ovl_rule *rule, int depth, ovl_blob *source) {
    ovl_rings r = ovl_rings_of(rule, depth);
    OVL_TRY(ovl_blob_append(
        source,
        "#define OVL_DEPTH %d\n#define OVL_BATCH %d\n#define OVL_TAKES_WALLS %d\n"
        "#define OVL_GATHERED %uU\n#define OVL_STORED_AT_ONCE %uU\n"
        "#define OVL_RING_SHIFT %d\n#define OVL_ROW_SHIFT %d\n#define OVL_RING_SLICES %d\n"
        "#define OVL_ROW_CELLS %d\n#define OVL_SLICE_ROWS %d\n#define OVL_LEAD_CELLS %d\n"
        "#define OVL_RINGS {",
        depth, r.batch, ovl_rings_take_walls(rule), gathered(rule), stored_at_once(rule), r.shift,
        r.row_shift, r.slices, r.row_cells, r.slice_rows, r.lead_cells));
    for (int v = 0; v < rule->version_count; v++)
        OVL_TRY(ovl_blob_append(source, "%d, ", before_ring(rule, v)));
    return ovl_blob_append(source, "}\n");
}
