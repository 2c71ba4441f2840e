#include "typical.h"

#include "core/status.h"

static ovl_status make_context(job *j) {
    return ovl_context_create(OVL_CONTEXT(.threads = 1), &j->context);
}

static ovl_status make_grid(job *j) {
    return ovl_grid_create(
        j->context,
        OVL_GRID(.periodic = {false, true}, .layout = {1}, .cells = {JOB_SIDE, JOB_SIDE}),
        &j->grid);
}

static ovl_status make_fields(job *j) {
    if (!j->u)
        OVL_TRY(ovl_field_create(j->grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &j->u));
    OVL_TRY(ovl_field_set_walls(j->u, OVL_X_LO, OVL_WALL_MIRROR, NULL));
    return ovl_field_create(j->grid, OVL_FIELD(.type = OVL_F32), &j->k);
}

static double ramp(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(cell[0] + cell[1] * cell[1] % 7);
}

static void quarters(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    for (int64_t i = 0; i < count; i++)
        values[i] = 0.25;
}

static ovl_status fill(job *j) {
    OVL_TRY(ovl_field_fill(j->u, ramp, NULL));
    return ovl_field_fill_rows(j->k, quarters, NULL);
}

static ovl_status make_halo(job *j) {
    return ovl_halo_create(OVL_HALO(.fields = &j->u, .count = 1), &j->halo);
}

static ovl_status exchange(job *j) {
    OVL_TRY(ovl_halo_exchange(j->halo, NULL));
    OVL_TRY(ovl_halo_begin(j->halo, NULL));
    OVL_TRY(ovl_halo_end(j->halo, NULL));
    return ovl_context_wait(j->context, NULL);
}

static int launch(const ovl_box *box, void *stream, void *user) {
    return 0;
}

static ovl_status overlap(job *j) {
    OVL_TRY(ovl_halo_overlap(j->halo, OVL_KERNEL(.launch = launch), NULL));
    OVL_TRY(ovl_halo_overlap(j->halo, OVL_KERNEL(.launch = launch, .role = OVL_OUTPUTS), NULL));
    return ovl_context_wait(j->context, NULL);
}

static ovl_status make_reduction(job *j) {
    ovl_quantity quantities[] = {{OVL_SUM, {j->u}}, {OVL_MAX, {j->u}}};
    return ovl_reduction_create(OVL_REDUCTION(.quantities = quantities, .count = 2), &j->reduction);
}

static ovl_status reduce(job *j) {
    double results[2];
    OVL_TRY(ovl_reduction_run(j->reduction, results, NULL));
    j->figure = results[0] + results[1];
    return OVL_OK;
}

static ovl_status gather(job *j) {
    static double values[JOB_SIDE * JOB_SIDE];
    OVL_TRY(ovl_field_gather(j->u, NULL, 0, values));
    j->figure = values[JOB_SIDE * JOB_SIDE - 1];
    return ovl_field_scatter(j->u, NULL, 0, values);
}

static ovl_status save(job *j) {
    return ovl_file_save(j->u, j->path, NULL);
}

static ovl_status load(job *j) {
    return ovl_file_load(j->u, j->path);
}

static ovl_status make_stencil(job *j) {
    const char *rule = "u_next = rate * k(0, 0) * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));";
    const int64_t cells[2 * JOB_PROBES] = {1, 1, 2, JOB_SIDE - 1};
    ovl_stencil_destroy(j->stencil);
    j->stencil = NULL;
    OVL_TRY(ovl_stencil_create(
        j->grid,
        OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1), .residual = true,
                    .schedule = OVL_SCHEDULE_EXCHANGE_FIRST, .fuse = 2, .interval = 2),
        &j->stencil));
    OVL_TRY(ovl_stencil_evolve(j->stencil, "u", j->u));
    OVL_TRY(ovl_stencil_input(j->stencil, "k", j->k));
    OVL_TRY(ovl_stencil_parameter(j->stencil, "rate", OVL_F64, 1));
    return ovl_stencil_probe(
        j->stencil, "u",
        OVL_PROBES(.cells = cells, .count = JOB_PROBES, .every = 8, .records = JOB_RECORDS));
}

static ovl_status plan(job *j) {
    return ovl_stencil_plan(j->stencil);
}

/* Long enough for one graph. */
static ovl_status run(job *j) {
    ovl_run_report report = OVL_INIT(ovl_run_report);
    OVL_TRY(ovl_stencil_run(j->stencil, OVL_RUN(.steps = 18, .tolerance = 1e-9), &report));
    j->figure = report.residual;
    return OVL_OK;
}

static ovl_status take_records(job *j) {
    double values[JOB_RECORDS * JOB_PROBES] = {0};
    int64_t records;
    OVL_TRY(ovl_stencil_gather_probes(j->stencil, "u", 0, values, &records));
    j->figure = values[records * JOB_PROBES - 1];
    return OVL_OK;
}

static ovl_status destroy(job *j) {
    ovl_stencil_destroy(j->stencil);
    ovl_reduction_destroy(j->reduction);
    ovl_halo_destroy(j->halo);
    ovl_field_destroy(j->k);
    ovl_field_destroy(j->u);
    ovl_grid_destroy(j->grid);
    *j = (job){j->path, j->context};
    return OVL_OK;
}

const stage stages[STAGES] = {
    [CONTEXT] = {"context", make_context, CONTEXT},
    [GRID] = {"grid", make_grid, CONTEXT, true},
    [FIELDS] = {"fields", make_fields, GRID, true},
    [FILL] = {"fill", fill, FIELDS, true},
    [HALO] = {"halo", make_halo, FILL, true},
    [EXCHANGE] = {"exchange", exchange, HALO},
    [OVERLAP] = {"overlap", overlap, HALO},
    [REDUCTION] = {"reduction", make_reduction, FILL, true},
    [REDUCE] = {"reduce", reduce, REDUCTION, true},
    [GATHER] = {"gather", gather, FILL, true},
    [SAVE] = {"save", save, FILL, true},
    [LOAD] = {"load", load, FILL, true}, /* of the file that any earlier save has left */
    [STENCIL] = {"stencil", make_stencil, FILL, true},
    [PLAN] = {"plan", plan, STENCIL, true},
    [RUN] = {"run", run, PLAN},
    [RECORDS] = {"records", take_records, RUN, true},
    [DESTROY] = {"destroy", destroy, PLAN},
};
