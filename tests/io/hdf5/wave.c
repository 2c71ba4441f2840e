#include "wave.h"

/* clang-format off */
static const char rule[] = OVL_RULE(
    u_next = gain * c(0, 0) * (u(1, 1) + u(-1, 0) + u(1, -1) + u(-1, -1) + u(-1, 1)) -
             0.5 * u_prev(0, 1) + 1.0 / step;);
/* clang-format on */

static double rubbish(const int64_t cell[OVL_AXES], int component, void *shift) {
    bool inside = cell[0] >= 0 && cell[0] < 13 && cell[1] >= 0 && cell[1] < 10;
    return inside ? numbered(cell, component, shift) : 0;
}

void wave_create(wave *w, ovl_context *within, wave_options options) {
    *w = (wave){within};
    w->grid = new_grid(
        within, OVL_GRID(.layout = {options.layout[0], options.layout[1]}, .cells = {13, 10}));
    int shift = options.blank ? 100 : 0;
    for (int f = 0; f < WAVE_FIELDS; f++, shift += 17) {
        w->fields[f] = new_field(
            w->grid, OVL_FIELD(.type = f == 2 ? OVL_U8 : OVL_F64, .ghosts = OVL_ALL_SIDES(1)));
        if (f < 2 || !options.blank)
            OK(ovl_field_fill(w->fields[f], options.blank ? rubbish : numbered, &shift));
    }
    w->stencil = new_stencil(
        w->grid, OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1), .fuse = options.fuse));
    OK(ovl_stencil_evolve(w->stencil, "u", w->fields[0]));
    OK(ovl_stencil_remember(w->stencil, "u", w->fields[1]));
    OK(ovl_stencil_input(w->stencil, "c", w->fields[2]));
    OK(ovl_stencil_parameter(w->stencil, "gain", OVL_F64, WAVE_GAIN));
    OK(ovl_stencil_probe(w->stencil, "u",
                         OVL_PROBES(.cells = (int64_t[]){0, 0, 12, 6}, .count = WAVE_PROBES,
                                    .records = WAVE_STEPS)));
    OK(ovl_stencil_plan(w->stencil));
    if (!options.one_frame)
        OK(ovl_stencil_alternate_frame(w->stencil, "u", numbered, &shift));
}

void wave_run_to(wave *w, int64_t step) {
    int64_t records;
    OK(ovl_stencil_run(w->stencil, OVL_RUN(.steps = step - w->step), NULL));
    OK(ovl_stencil_gather_probes(w->stencil, "u", 0, w->traces + w->step * WAVE_PROBES, &records));
    ck_assert_int_eq(records, step - w->step);
    w->step = step;
}

ovl_status wave_save(wave *w, const char *file) {
    ovl_attribute attributes[] = {{"traces", .values = w->traces, w->step * WAVE_PROBES},
                                  {"app", "wave"}};
    return ovl_checkpoint_save(w->context, file,
                               OVL_CHECKPOINT(.stencil = w->stencil, .attributes = attributes,
                                              .attribute_count = COUNT(attributes)));
}

void wave_load(wave *w, const char *file) {
    ovl_checkpoint *checkpoint;
    ovl_checkpoint_info info = OVL_INIT(ovl_checkpoint_info);
    OK(ovl_checkpoint_open(w->context, file, &checkpoint));
    OK(ovl_checkpoint_describe(checkpoint, &info));
    OK(ovl_checkpoint_load(checkpoint, OVL_CHECKPOINT(.stencil = w->stencil)));
    const ovl_attribute *traces = ovl_checkpoint_attribute(checkpoint, "traces");
    ck_assert_str_eq(ovl_checkpoint_attribute(checkpoint, "app")->text, "wave");
    ck_assert_int_eq(traces->count, info.step * WAVE_PROBES);
    memcpy(w->traces, traces->values, traces->count * sizeof(double));
    w->step = info.step;
    ovl_checkpoint_close(checkpoint);
}

void wave_destroy(wave *w) {
    ovl_stencil_destroy(w->stencil);
    for (int f = 0; f < WAVE_FIELDS; f++)
        ovl_field_destroy(w->fields[f]);
    ovl_grid_destroy(w->grid);
}

wave_result wave_finish(wave *w) {
    wave_result result;
    wave_run_to(w, WAVE_STEPS);
    for (int f = 0; f < WAVE_FIELDS; f++)
        result.checksums[f] = checksum_with_frame(w->fields[f]);
    memcpy(result.traces, w->traces, sizeof result.traces);
    wave_destroy(w);
    return result;
}

void wave_compare(const wave_result *got, const wave_result *expected) {
    for (int f = 0; f < WAVE_FIELDS; f++)
        ck_assert_uint_eq(got->checksums[f], expected->checksums[f]);
    if (world.rank == 0)
        ck_assert_mem_eq(got->traces, expected->traces, sizeof got->traces);
}
