#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

trial trial_draw(kernel k, const int least[2], const int most[2]) {
    trial t = {.kernel = k, .scale = 1, .model = {k.rule, k.type == OVL_F32}};
    t.schedule = draw(OVL_SCHEDULE_AUTO, OVL_SCHEDULE_SERIAL);
    t.interval = draw(0, 4);
    t.alternate = draw(0, 2);
    draw_layout(2, t.layout);
    for (int a = 0; a < 2; a++) {
        t.model.periodic[a] = draw(0, 1);
        t.model.cells[a] = draw(least[a] * t.layout[a], most[a] * t.layout[a]);
    }
    return t;
}

static const char *describe(const trial *t) {
    static char text[256];
    const model *m = &t->model;
    snprintf(text, sizeof text,
             "rule %d, %s, %dx%d on %dx%d, periodic %d %d, alternate %d, fuse %d, interval %d, %s, "
             "step %ld",
             m->rule, ovl_type_name(t->kernel.type), m->cells[0], m->cells[1], t->layout[0],
             t->layout[1], m->periodic[0], m->periodic[1], t->alternate, t->kernel.fuse,
             t->interval, ovl_schedule_name(t->schedule), m->step);
    return text;
}

static double present_value(const int64_t cell[OVL_AXES], int component, void *user) {
    const model *m = user;
    return *model_at(m, m->step, cell[0], cell[1]);
}

static double next_value(const int64_t cell[OVL_AXES], int component, void *user) {
    const model *m = user;
    return *model_at(m, m->step + 1, cell[0], cell[1]);
}

static void randomise(trial *t, long step) {
    model *m = &t->model;
    for (int y = -1; y <= m->cells[1]; y++) {
        for (int x = -1; x <= m->cells[0]; x++) {
            double value = t->scale * draw_real();
            *model_at(m, step, x, y) = m->narrow ? (float)value : value;
            if (!t->alternate)
                *model_at(m, step + 1, x, y) = *model_at(m, step, x, y);
        }
    }
}

void trial_scramble(trial *t) {
    randomise(t, t->model.step);
    OK(ovl_field_fill(t->field, present_value, &t->model));
}

void trial_open(trial *t) {
    model *m = &t->model;
    model_allocate(m);
    t->grid = new_grid(context, OVL_GRID(.periodic = {m->periodic[0], m->periodic[1]},
                                         .layout = {t->layout[0], t->layout[1]},
                                         .cells = {m->cells[0], m->cells[1]}));
    t->field = new_field(t->grid, OVL_FIELD(.type = t->kernel.type, .ghosts = OVL_ALL_SIDES(1)));
    trial_scramble(t); /* before planning, which must keep the values */
    t->stencil = plan_for_u(t->grid,
                            OVL_STENCIL(.rule = model_rule_text[m->rule], .real = t->kernel.type,
                                        .reach = OVL_ALL_SIDES(1), .residual = t->kernel.residual,
                                        .schedule = t->schedule, .fuse = t->kernel.fuse,
                                        .interval = t->interval, .graph = t->graph, .omit = t->omit,
                                        .lane_cells = t->kernel.lane_cells,
                                        .warp_steps = t->kernel.warp_steps),
                            t->field);
    if (t->alternate) {
        randomise(t, 1);
        OK(ovl_stencil_alternate_frame(t->stencil, "u", next_value, m));
    }
}

void trial_close(trial *t) {
    ovl_stencil_destroy(t->stencil);
    ovl_field_destroy(t->field);
    ovl_grid_destroy(t->grid);
    model_free(&t->model);
}

void trial_compare(const trial *t) {
    ovl_field_info info = field_info(t->field);
    const ovl_box *box = &info.owned;
    void *values = calloc((box->hi[0] - box->lo[0]) * (box->hi[1] - box->lo[1]), sizeof(double));
    OK(ovl_field_read(t->field, box, values));
    long i = 0;
    for (long y = box->lo[1]; y < box->hi[1]; y++) {
        for (long x = box->lo[0]; x < box->hi[0]; x++, i++) {
            double got = t->model.narrow ? ((float *)values)[i] : ((double *)values)[i];
            double wanted = *model_at(&t->model, t->model.step, x, y);
            if (got != wanted && !(isnan(got) && isnan(wanted)))
                ck_abort_msg("%s: cell (%ld, %ld) is %a, not %a", describe(t), x, y, got, wanted);
        }
    }
    free(values);
}

ovl_run_report trial_run(trial *t, const ovl_run_config *run) {
    ovl_run_report report = OVL_INIT(ovl_run_report);
    ovl_status status = ovl_stencil_run(t->stencil, run, &report);

    long every = run->check_every ? run->check_every : run->tolerance > 0, steps = 0;
    bool converged = false, diverged = false;
    double residual = NAN;
    for (; steps < run->steps && !converged && !diverged; steps++) {
        residual = model_step(&t->model);
        bool tested = every && t->model.step % every == 0;
        diverged = (tested || steps + 1 == run->steps) && !isfinite(residual);
        converged = tested && !diverged && residual <= run->tolerance;
    }
    GIVES(status, diverged ? OVL_ERR_DIVERGED : OVL_OK);
    ck_assert_msg(report.steps == steps && report.converged == converged,
                  "%s: %ld steps, not %ld; converged %d", describe(t), (long)report.steps, steps,
                  report.converged);
    trial_compare(t);
    ck_assert_msg(isnan(residual) ? isnan(report.residual)
                                  : report.residual == residual ||
                                        fabs(report.residual - residual) <= 1e-13 * residual,
                  "%s: the residual is %a, not %a", describe(t), report.residual, residual);
    return report;
}

ovl_stencil_info trial_describe(const trial *t) {
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(t->stencil, &info));
    return info;
}

double trial_foresee(const trial *t, int ahead) {
    model copy = t->model;
    model_allocate(&copy);
    for (int b = 0; b < 2; b++)
        memcpy(copy.buffers[b], t->model.buffers[b],
               sizeof(double) * (copy.cells[0] + 2) * (copy.cells[1] + 2));
    double residual = NAN;
    while (ahead--)
        residual = model_step(&copy);
    model_free(&copy);
    return residual;
}
