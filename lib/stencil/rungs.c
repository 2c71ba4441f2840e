/* A short run sends only the ghosts that its steps need, so a plan has exchanges of several depths.
 */
#include "field/teardown.h"
#include "stencil/stencil.h"

ovl_rungs ovl_rungs_list(const ovl_stencil *stencil) {
    ovl_rungs rungs = {0};
    int round = ovl_round_steps(stencil);
    bool wanted = !stencil->on_trial && ovl_depth_ghosts(stencil, 1) > 0;
    for (int steps = 1; wanted && 2 * steps <= round && rungs.count < OVL_MOST_RUNGS - 1;
         steps *= 2)
        rungs.steps[rungs.count++] = steps;
    rungs.steps[rungs.count++] = round;
    return rungs;
}

static ovl_status plan_halo(ovl_stencil *stencil, int steps, int first, int end, ovl_halo **halo) {
    ovl_halo_entry entries[OVL_MOST_FIELDS];
    ovl_idle_planes idle[OVL_MOST_FIELDS] = {0};
    for (int f = first; f < end; f++) {
        entries[f] = (ovl_halo_entry){stencil->fields[f], ovl_halos_of(stencil, f, steps), true};
        ovl_halos_find_idle(stencil, f, steps, idle[f]);
    }
    return first < end ? ovl_halo_plan_deep(entries + first, idle + first, end - first,
                                            stencil->run.arrays.now + first,
                                            &stencil->plan.rungs.buffers[first > 0], halo)
                       : OVL_OK;
}

ovl_status ovl_rungs_plan(ovl_stencil *stencil) {
    ovl_rungs *rungs = &stencil->plan.rungs;
    const ovl_rule_spec *spec = &stencil->spec;
    *rungs = ovl_rungs_list(stencil);
    for (int r = rungs->count - 1; r >= 0; r--) {
        OVL_TRY(plan_halo(stencil, rungs->steps[r], 0, spec->changing, &rungs->changing[r]));
        OVL_TRY(
            plan_halo(stencil, rungs->steps[r], spec->changing, spec->stored, &rungs->inputs[r]));
    }
    stencil->plan.halo = rungs->changing[rungs->count - 1];
    return OVL_OK;
}

static void destroy(ovl_halo *halo) {
    if (halo)
        halo->settled = true;
    ovl_halo_destroy(halo);
}

void ovl_rungs_destroy(ovl_stencil *stencil) {
    ovl_rungs *rungs = &stencil->plan.rungs;
    if (rungs->count)
        ovl_teardown_settle(stencil->grid->context);
    for (int r = 0; r < rungs->count; r++) {
        destroy(rungs->changing[r]);
        destroy(rungs->inputs[r]);
    }
    for (int b = 0; b < OVL_COUNT(rungs->buffers); b++)
        ovl_transport_release(&stencil->grid->context->transport, &rungs->buffers[b]);
}

/* A second frame serves a later run too, so it must be kept to the whole depth. */
int ovl_rung_for(const ovl_stencil *stencil, int64_t steps) {
    const ovl_rungs *rungs = &stencil->plan.rungs;
    int r = steps && !ovl_frames_alternate(stencil) ? 0 : rungs->count - 1;
    while (r < rungs->count - 1 && rungs->steps[r] < steps)
        r++;
    return r;
}

bool ovl_rungs_claim_inputs(ovl_stencil *stencil, int64_t steps, bool same) {
    int needed = stencil->plan.rungs.steps[ovl_rung_for(stencil, steps)];
    if (!*stencil->plan.rungs.inputs || (same && stencil->run.input_steps >= needed))
        return false;
    stencil->run.input_steps = needed;
    return true;
}
