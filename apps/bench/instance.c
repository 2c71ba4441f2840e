#include "instance.h"

#include <math.h>

enum { SAMPLES = 1 << 16 }; /* of a source; every run starts from the first */

static ovl_field_config config_of(const workload *w, const operand *o) {
    return *OVL_FIELD(.type = type_of(w, o), .ghosts = frame_of(w->problem),
                      .centring = o->centring, .components = o->components,
                      .planar = o->components > 1);
}

static ovl_status add_field(instance *it, int f) {
    const operand *o = &it->work.problem->operands[f];
    ovl_field_config config = config_of(&it->work, o);
    TRY(ovl_field_create(it->grid, &config, &it->fields[f]));
    if (o->wall)
        TRY(ovl_field_set_walls(it->fields[f], OVL_EVERY_SIDE, o->wall, o->wall_values));
    return o->add(it->stencil, o->name, it->fields[f]);
}

static ovl_status add_temporary(const instance *it, const operand *o) {
    ovl_field_config config = config_of(&it->work, o);
    TRY(ovl_stencil_temporary(it->stencil, o->name, &config));
    if (o->wall)
        TRY(ovl_stencil_set_walls(it->stencil, o->name, OVL_EVERY_SIDE, o->wall, o->wall_values));
    return OVL_OK;
}

static ovl_status add_source(const instance *it) {
    static double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = sin(0.1 * (i + 1));
    const int64_t x = it->work.size[0] / 2, y = it->work.size[1] / 2;
    return ovl_stencil_source(it->stencil, it->work.problem->source,
                              OVL_SOURCES(.points = (double[]){(double)x, (double)y}, .count = 1,
                                          .samples = samples, .steps = SAMPLES));
}

static ovl_status add_scheme(const instance *it) {
    const problem *p = it->work.problem;
    for (int s = 0; s < MOST_STAGES && p->stages[s]; s++)
        TRY(ovl_stencil_stage(it->stencil, OVL_STAGE(.rule = p->stages[s])));
    for (int t = 0; t < MOST_OPERANDS && p->temporaries[t].name; t++)
        TRY(add_temporary(it, &p->temporaries[t]));
    for (int n = 0; n < MOST_PARAMETERS && p->parameters[n].name; n++)
        TRY(ovl_stencil_parameter(it->stencil, p->parameters[n].name, it->work.type,
                                  p->parameters[n].value));
    if (p->greatest.name)
        TRY(ovl_stencil_total(
            it->stencil, p->greatest.name,
            OVL_TOTAL(.operation = OVL_MAX, .expression = p->greatest.expression)));
    return p->source ? add_source(it) : OVL_OK;
}

ovl_status instance_open(instance *it, const bench *b, const workload *w,
                         ovl_stencil_config settings) {
    const problem *p = w->problem;
    *it = (instance){b, *w, .plan = OVL_INIT(ovl_stencil_info)};
    settings.size = sizeof settings;
    settings.rule = p->rule;
    settings.prelude = p->prelude;
    settings.weights = p->weights;
    settings.reach = p->reach;
    settings.real = p->bytes ? OVL_F32 : w->type;
    settings.residual = w->residual;
    ovl_grid_config grid = *OVL_GRID(.periodic = {p->periodic[0], p->periodic[1], p->periodic[2]});
    TRY(count_cells(w, grid.cells));
    TRY(ovl_grid_create(b->context, &grid, &it->grid));
    TRY(ovl_stencil_create(it->grid, &settings, &it->stencil));
    for (int f = 0; f < operands_of(p); f++)
        TRY(add_field(it, f));
    if (is_scheme(p))
        TRY(add_scheme(it));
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
    if (p->source)
        TRY(ovl_stencil_set_step(it->stencil, 0));
    for (int f = 0; f < operands_of(p); f++)
        for (int c = 0; c < components_of(&p->operands[f]); c++)
            TRY(bench_fill(it->bench, it->fields[f], c, noise_of(p, f, c, seed)));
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
    *checksum = 0;
    for (int f = 0; f < MOST_OPERANDS; f++) {
        uint64_t part = 0;
        if (it->work.problem->operands[f].add == ovl_stencil_evolve)
            TRY(framed_checksum(it->fields[f], &part));
        *checksum += part;
    }
    return OVL_OK;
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
