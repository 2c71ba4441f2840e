#include "stencil/round.h"

static ovl_sides at_seams(const ovl_round *round, ovl_sides widths) {
    for (int a = 0; a < OVL_AXES; a++) {
        widths.lo[a] *= round->seams.lo[a];
        widths.hi[a] *= round->seams.hi[a];
    }
    return widths;
}

ovl_box ovl_round_grown(const ovl_round *round, int later_steps) {
    ovl_sides needed = {0};
    for (int a = 0; a < OVL_AXES; a++) {
        needed.lo[a] = later_steps * round->rule->reach.lo[a];
        needed.hi[a] = later_steps * round->rule->reach.hi[a];
    }
    needed = at_seams(round, needed);
    return ovl_box_grow(ovl_box_centre(round->tile, round->rule->centring), &needed);
}

static int64_t reach_of(const ovl_round *round, int axis) {
    return (int64_t)round->depth *
           ovl_max(round->rule->reach.lo[axis], round->rule->reach.hi[axis]);
}

/* Keeps the interior that far from both ends of an axis, and on columns that suit the fast kernels.
 */
static void keep_off(const ovl_round *round, const ovl_box *from, int a, int64_t cells,
                     ovl_box *interior) {
    int unit = a ? 1 : round->grain.start;
    if (!cells)
        return;
    interior->lo[a] = ovl_max(interior->lo[a], -ovl_round_down(-from->lo[a] - cells, unit));
    interior->hi[a] = ovl_min(interior->hi[a], ovl_round_down(from->hi[a] - cells, unit));
}

/* A block that marches takes as long over a sliver as over its whole patch, so edges get whole
 * ones.
 */
static void widen_to_patches(const ovl_round *round, const ovl_box *box, ovl_box *interior) {
    for (int a = 0; a < ovl_march_axis(round->rule); a++) {
        int unit = a ? 1 : round->grain.start, patch = round->marching.patch[a];
        if (!patch || !reach_of(round, a) || ovl_box_length(box, a) < 3L * patch)
            continue;
        int64_t origin = ovl_round_down(box->lo[a], a ? 1 : round->grain.chunk);
        interior->lo[a] = ovl_max(interior->lo[a], ovl_round_down(origin + patch, unit));
        interior->hi[a] = ovl_min(interior->hi[a], ovl_round_up(box->hi[a] - patch, unit));
    }
}

static ovl_box box_of(const ovl_round *round, int pass) {
    bool before = round->schedule == OVL_SCHEDULE_EDGES_FIRST;
    return ovl_round_grown(round, before ? 0 : (round->interval - 1 - pass) * round->depth);
}

/* Before an exchange the edges hold all that is sent, and after one all that reads a ghost. A later
 * pass's interior reads only the one before, and so also leaves what that one's edges will read.
 * The second overwrites the arrays that are being sent. The sides without seams are set afterwards.
 */
static ovl_box interior_of(const ovl_round *round, int pass) {
    bool before = round->schedule == OVL_SCHEDULE_EDGES_FIRST;
    ovl_box first = box_of(round, 0), interior = first;
    for (int p = 0; p <= pass; p++) {
        bool holds_sent = p ? round->reads_late : before;
        ovl_box earlier = interior;
        for (int a = 0; a < OVL_AXES; a++) {
            int64_t rim = reach_of(round, a) * (holds_sent ? round->interval : 1) +
                          ovl_on_faces(round->rule->centring, a);
            if (a == 0 && 2 * rim >= round->grain.least)
                rim = ovl_max(rim, round->grain.least);
            keep_off(round, &round->tile, a, rim, &interior);
            keep_off(round, &earlier, a, p ? reach_of(round, a) : 0, &interior);
        }
        if (!p)
            widen_to_patches(round, &first, &interior);
    }
    return interior;
}

ovl_halves ovl_round_divide(const ovl_round *round, int pass) {
    ovl_halves halves = {box_of(round, pass)};
    ovl_box interior = interior_of(round, pass);
    ovl_sides thickness;
    for (int a = 0; a < OVL_AXES; a++) {
        thickness.lo[a] = (int)ovl_max(interior.lo[a] - halves.interior.lo[a], 0);
        thickness.hi[a] = (int)(halves.interior.hi[a] - ovl_max(interior.hi[a], 0));
        thickness.hi[a] = (int)ovl_max(thickness.hi[a], 0);
    }
    thickness = at_seams(round, thickness);
    halves.edge_count = ovl_box_peel(&halves.interior, &thickness, halves.edges);
    return halves;
}
