#include "instance.h"

#include <math.h>

ovl_status instance_open(instance *it, const bench *b, const workload *w,
                         ovl_stencil_config settings) {
    const problem *p = w->problem;
    *it = (instance){b, *w, .plan = OVL_INIT(ovl_stencil_info)};
    settings.size = sizeof settings;
    settings.rule = p->rule;
    settings.weights = p->weights;
    settings.reach = p->reach;
    settings.real = p->bytes ? OVL_F32 : w->type;
    settings.residual = w->residual;
    ovl_grid_config grid = *OVL_GRID(.periodic = {p->periodic[0], p->periodic[1]});
    TRY(count_cells(w, grid.cells));
    TRY(ovl_grid_create(b->context, &grid, &it->grid));
    TRY(ovl_stencil_create(it->grid, &settings, &it->stencil));
    for (int f = 0; f < operands_of(p); f++) {
        TRY(ovl_field_create(it->grid, OVL_FIELD(.type = w->type, .ghosts = p->reach),
                             &it->fields[f]));
        TRY(p->operands[f].add(it->stencil, p->operands[f].name, it->fields[f]));
    }
    TRY(ovl_stencil_plan(it->stencil));
    return ovl_stencil_describe(it->stencil, &it->plan);
}

void instance_close(instance *it) {
    ovl_stencil_destroy(it->stencil);
    for (int f = 0; f < MOST_OPERANDS; f++)
        ovl_field_destroy(it->fields[f]);
    ovl_grid_destroy(it->grid);
}

static double second_frame(const int64_t cell[OVL_AXES], int component, void *user) {
    const workload *w = user;
    return second_frame_at(w->size[0], cell[0], cell[1]);
}

static ovl_status fill(void *user, uint64_t seed) {
    instance *it = user;
    const problem *p = it->work.problem;
    if (p->alternates)
        TRY(ovl_stencil_alternate_frame(it->stencil, "u", second_frame, &it->work));
    for (int f = 0; f < operands_of(p); f++)
        TRY(bench_fill(it->bench, it->fields[f], noise_of(p, f, seed)));
    return OVL_OK;
}

/* A tested run ends early only if a step changes no bit. The others ask for no report, which would
 * cost a residual. */
static ovl_status run(void *user, int64_t *steps) {
    const instance *it = user;
    bool tested = it->work.residual;
    ovl_run_report report = {sizeof report, .steps = *steps + it->extra_steps};
    TRY(ovl_stencil_run(
        it->stencil,
        OVL_RUN(.steps = report.steps, .check_every = tested, .stream = it->bench->device.stream),
        tested ? &report : NULL));
    *steps = report.steps;
    return OVL_OK;
}

task instance_task(instance *it) {
    return (task){it, .run = run, .fill = fill, .rests = true};
}

ovl_status instance_checksum(instance *it, int64_t steps, uint64_t *checksum) {
    TRY(run_to_verify(it->bench, instance_task(it), steps));
    return framed_checksum(it->fields[0], checksum);
}

ovl_status instance_check_values(const instance *it) {
    ovl_quantity greatest = {OVL_MAX_NORM, {it->fields[0]}};
    ovl_reduction *reduction;
    double norm = 0;
    TRY(ovl_reduction_create(OVL_REDUCTION(.quantities = &greatest, .count = 1), &reduction));
    ovl_status status = ovl_reduction_run(reduction, &norm, it->bench->device.stream);
    ovl_reduction_destroy(reduction);
    TRY(bench_check(it->bench, status));
    return isnormal(norm) ? OVL_OK
                          : ovl_error_set(WRONG_RESULT, "the values vanished or are not finite");
}
