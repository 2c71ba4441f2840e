/* The maps through which the GPU copies slices of a pass's inputs. A map ends where the cells that
 * the launch needs do, and the GPU reads nothing beyond it. */
#include "codegen/cuda/slices.h"

enum { FIRST_ARCH = 90 };

ovl_map_plan ovl_maps_plan(const ovl_gpu_model *gpu, const ovl_rule *rule,
                           const ovl_sliced_layout *layout) {
    ovl_map_plan plan = {0};
    for (int f = 0; f < rule->field_count && layout->mapped && gpu->arch >= FIRST_ARCH; f++) {
        const ovl_ring *ring = &layout->rings[f];
        if (!ring->slots)
            continue;
        plan.of[plan.count].plane = f;
        for (int a = 0; a < 2; a++)
            plan.of[plan.count].box[a] = layout->span[a] + (ring->apron[a][0] + ring->apron[a][1]) *
                                                               (a ? 1 : ovl_cuda_chunk(rule));
        plan.count++;
    }
    return plan;
}

/* As Stack::read, for all stacks, and from the start of a chunk. */
static ovl_box needed_of(const ovl_rule *rule, int f, const ovl_pass *pass,
                         const ovl_volume_blocks *blocks) {
    ovl_box box;
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t lo = INT32_MAX, hi = INT32_MIN;
        for (const ovl_stacks *it = blocks->stacks; it < blocks->stacks + blocks->count; it++) {
            lo = ovl_min(lo, it->area.lo[a]);
            hi = ovl_max(hi, it->area.hi[a]);
        }
        lo -= (pass->steps - 1L) * rule->reach.lo[a] + rule->needs[f].lo[a];
        hi += (pass->steps - 1L) * rule->reach.hi[a] + rule->needs[f].hi[a];
        int64_t end = pass->size[a] + ovl_on_faces(rule->fields[f].centring, a);
        box.hi[a] = pass->wall[a][1] ? ovl_min(hi, end) : hi;
        box.lo[a] = ovl_min(pass->wall[a][0] ? ovl_max(lo, 0) : lo, box.hi[a] - 1);
    }
    box.lo[0] = ovl_round_down(box.lo[0], ovl_cuda_chunk(rule));
    return box;
}

ovl_status ovl_maps_make(const ovl_map_plan *plan, const ovl_rule *rule, const ovl_pass *pass,
                         ovl_volume_blocks *blocks) {
    for (int m = 0; m < plan->count; m++) {
        int f = plan->of[m].plane;
        ovl_box box = needed_of(rule, f, pass, blocks);
        ovl_view array = {(char *)pass->field[f].from, .cell_bytes = rule->fields[f].bytes};
        for (int a = 0; a < OVL_AXES; a++) {
            array.stride[a] = pass->field[f].stride[a];
            blocks->map_origins[m][a] = (int)box.lo[a];
        }
        OVL_TRY(ovl_cuda_array_map(&array, &box, plan->of[m].box, &blocks->maps[m]));
    }
    return OVL_OK;
}
