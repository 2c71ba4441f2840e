/* How a launch is shared between a fast kernel and the tiled one, and the latter's patches. */
#include "codegen/codegen.h"

#include <math.h>

enum {
    WIDEST_TILED = 1024,        /* the GPU's division by a patch's width is exact well past this */
    TALLEST_TILED = UINT16_MAX, /* as a band has it */
    ROW_COST = 16               /* in cells: long rows load and vectorise better */
};

int ovl_sweep_divide(const ovl_sweep_config *config, const ovl_sweep *sweep, ovl_grain grain,
                     ovl_box *box, ovl_box layers[OVL_SIDES]) {
    ovl_box fast = ovl_box_clip(*box, &sweep->fast_region);
    bool open_west = fast.lo[0] == box->lo[0] && fast.lo[0] <= 0; /* no cell is made beyond it */
    bool open_east = fast.hi[0] == box->hi[0] && fast.hi[0] >= sweep->pass.size[0];
    if (!(grain.to_the_walls && open_west))
        fast.lo[0] = ovl_round_down(fast.lo[0] + grain.start - 1, grain.start);
    if (!(grain.to_the_walls && open_east))
        fast.hi[0] = ovl_round_down(fast.hi[0], grain.chunk);
    fast.hi[1] -= ovl_box_length(&fast, 1) % grain.rows;
    if (config->only_tiled || ovl_box_length(&fast, 0) < grain.least || !ovl_box_cells(&fast)) {
        layers[0] = *box;
        box->hi[0] = box->lo[0];
        return 1;
    }
    ovl_sides widths = {0};
    for (int a = 0; a < OVL_AXES; a++) {
        widths.lo[a] = (int)(fast.lo[a] - box->lo[a]);
        widths.hi[a] = (int)(box->hi[a] - fast.hi[a]);
    }
    return ovl_box_peel(box, &widths, layers);
}

int64_t ovl_tiled_bytes(const ovl_rule *rule, int steps, int64_t columns, int64_t others) {
    int64_t cells = 1;
    for (int a = 0; a < rule->domain.axes; a++)
        cells *= (a ? others : columns) + ovl_rule_spread(rule, a, steps);
    return OVL_COPY_CELLS(cells) * rule->scratch_bytes;
}

/* Least is repeated where the sides are in the ratio of the spreads. A thin box leaves more room
 * for the other sides. */
void ovl_tiled_size(const ovl_rule *rule, int steps, const ovl_box *box, int64_t bytes,
                    int size[OVL_AXES]) {
    int64_t cells = ovl_round_down(bytes / rule->scratch_bytes, OVL_COPY_CELLS(1));
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t spread = ovl_rule_spread(rule, a, steps), least = 1;
        double own = (double)spread + (a ? 1 : ROW_COST), ratios = 1, whole = 1, span = 0;
        for (int b = rule->domain.axes - 1; b > a; b--) {
            int64_t other = ovl_rule_spread(rule, b, steps);
            least *= 1 + other;
            ratios *= own / (double)(1 + other);
            whole *= (double)(ovl_box_length(box, b) + other);
        }
        if (a < rule->domain.axes)
            span = pow((double)cells * ratios, 1.0 / (rule->domain.axes - a));
        int64_t most = ovl_min((int64_t)fmax(span, (double)cells / whole), cells / least) - spread;
        size[a] =
            ovl_piece_of(ovl_box_length(box, a),
                         ovl_min(most, a < ovl_march_axis(rule) ? WIDEST_TILED : TALLEST_TILED));
        cells /= size[a] + spread;
    }
}
