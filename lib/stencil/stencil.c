#include "stencil/stencil.h"

#include "core/settings.h"
#include "core/sized.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TILE = 1 << 30 }; /* kernels count rows and columns in int, and twice that */

static ovl_status check(const ovl_grid *grid, const ovl_stencil_config *config) {
    OVL_REQUIRE(config->fuse >= 0, "`fuse` is negative");
    OVL_REQUIRE(config->interval >= 0, "`interval` is negative");
    OVL_REQUIRE(config->tune >= 0, "`tune` is negative or not a number");
    OVL_REQUIRE(config->lane_cells >= 0, "`lane_cells` is negative");
    OVL_REQUIRE(config->warp_steps >= 0, "`warp_steps` is negative");
    OVL_REQUIRE((unsigned)config->omit <= OVL_OMIT_SWEEPS, "`omit` is %d, which is no ovl_omission",
                config->omit);
    for (int a = 0; a < OVL_AXES; a++)
        OVL_REQUIRE(ovl_box_length(&grid->tile, a) <= LONGEST_TILE,
                    "the size is too large: a tile may have at most 2^30 cells along an axis");
    return OVL_OK;
}

static ovl_status read_settings(ovl_stencil_config config, ovl_settings *asked) {
    int schedule = config.schedule;
    OVL_TRY(ovl_setting_choice("OVERLAP_SCHEDULE", ovl_schedule_name, "schedule", &schedule));
    OVL_TRY(ovl_setting_tristate("OVERLAP_GRAPH", "graph", &config.graph));
    if (!config.fuse)
        OVL_TRY(ovl_setting_number("OVERLAP_FUSE", 1, &config.fuse));
    if (!config.interval)
        OVL_TRY(ovl_setting_number("OVERLAP_INTERVAL", 1, &config.interval));
    int shape[2] = {0};
    if (!config.lane_cells || !config.warp_steps)
        OVL_TRY(ovl_setting_shape("OVERLAP_SHAPE", shape));
    asked->config =
        (ovl_sweep_config){.depth = (int)ovl_min(config.fuse, OVL_MOST_STEPS),
                           .lane_cells = config.lane_cells ? config.lane_cells : shape[0],
                           .warp_steps = config.warp_steps ? config.warp_steps : shape[1]};
    asked->exchange = (ovl_exchange_schedule){(int)ovl_min(config.interval, OVL_MOST_INTERVAL),
                                              schedule, config.graph};
    return OVL_OK;
}

static ovl_status configure(ovl_stencil *stencil, const ovl_stencil_config *given) {
    ovl_stencil_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    OVL_TRY(check(stencil->grid, &config));
    OVL_TRY(read_settings(config, &stencil->asked));
    stencil->omit = config.omit;
    if (config.tune > 0)
        stencil->tune = config.tune;
    else
        OVL_TRY(ovl_setting_seconds("OVERLAP_TUNE", &stencil->tune));
    stencil->asked.config.tested = config.residual;
    return ovl_spec_configure(&stencil->spec, &config, stencil->grid->split.axes);
}

ovl_status ovl_stencil_match(const ovl_stencil *stencil) {
    static const char *const omissions[] = {"OVL_OMIT_NOTHING", "OVL_OMIT_EXCHANGES",
                                            "OVL_OMIT_SWEEPS"};
    const ovl_rule_spec *spec = &stencil->spec;
    const ovl_settings *asked = &stencil->asked;
    OVL_TRY(ovl_grid_match(stencil->grid));
    OVL_TRY(ovl_grid_match_sides(stencil->grid, "the rule's reach",
                                 spec->reach_given ? &spec->reach : &(ovl_sides){0}));
    ovl_fact facts[] = {
        ovl_fact_word("the rule's type", spec->real, ovl_type_name(spec->real)),
        {"`flush_subnormals`", spec->flushes, OVL_AS_TRUTH},
        {"whether the rule is given as `weights`", spec->weights != NULL, OVL_AS_TRUTH},
        spec->weights ? ovl_fact_reals("`weights`", spec->weights, ovl_spec_weight_count(spec))
                      : ovl_fact_text("the rule", spec->stage_count ? spec->stages->text : ""),
        {"the rule's number of stages", spec->stage_count},
        ovl_fact_text("the rule's prelude", spec->prelude),
        {"the rule's number of fields", spec->field_count},
        {"the rule's number of constants and parameters", spec->number_count},
        {"the fuse depth", asked->config.depth},
        {"the cells of a lane", asked->config.lane_cells},
        {"the steps of a warp", asked->config.warp_steps},
        {"whether the residual is tested", asked->config.tested, OVL_AS_TRUTH},
        {"the exchange interval", asked->exchange.interval},
        ovl_fact_word("the schedule", asked->exchange.schedule,
                      ovl_schedule_name(asked->exchange.schedule)),
        ovl_fact_switch("`graph` or OVERLAP_GRAPH", asked->exchange.graph),
        ovl_fact_word("`omit`", stencil->omit, omissions[stencil->omit]),
        ovl_fact_real("the time for tuning", stencil->tune),
    };
    return ovl_group_match(&stencil->grid->context->world, facts, OVL_COUNT(facts));
}

static ovl_status set_up(ovl_stencil *stencil, const ovl_stencil_config *config) {
    OVL_TRY(ovl_group_agree(&stencil->grid->context->world, configure(stencil, config)));
    return ovl_stencil_match(stencil);
}

ovl_status ovl_stencil_create(ovl_grid *grid, const ovl_stencil_config *config,
                              ovl_stencil **stencil) {
    if (stencil)
        *stencil = NULL;
    OVL_NOT_NULL(grid);
    OVL_TRY(ovl_context_idle(grid->context));
    OVL_TRY(ovl_group_agree(&grid->context->world, OVL_GIVEN(stencil)));
    ovl_stencil *made = calloc(1, sizeof *made);
    if (made) {
        made->grid = grid;
        made->codegen = ovl_codegen_of(&grid->context->device);
        made->next = grid->context->stencils;
        grid->context->stencils = made;
        grid->references++;
    }
    ovl_status status = ovl_group_agree(&grid->context->world, OVL_ALLOCATED(made));
    if (!status)
        status = set_up(made, config);
    if (status)
        ovl_stencil_destroy(made);
    else
        *stencil = made;
    return status;
}

ovl_status ovl_stencil_check(const ovl_stencil *stencil, bool planned) {
    const ovl_rule_spec *spec = &stencil->spec;
    OVL_REQUIRE(spec->changing, "the stencil evolves no field; call ovl_stencil_evolve first");
    OVL_REQUIRE(stencil->planned == planned, "the stencil is %s",
                planned ? "not planned; call ovl_stencil_plan first" : "planned already");
    for (int f = 0; f < spec->field_count; f++)
        OVL_REQUIRE(!stencil->fields[f]->in_flight,
                    "the field %s is in an exchange; end that first", spec->fields[f].name);
    OVL_REQUIRE(!stencil->lost, "the stencil was lost when a later plan failed to move one of its "
                                "fields; create it again");
    return ovl_context_idle(stencil->grid->context);
}

ovl_status ovl_stencil_expect(ovl_stencil *stencil, bool planned) {
    OVL_TRY(ovl_stencil_check(stencil, planned));
    return stencil->run.unsettled ? ovl_control_settle(stencil) : OVL_OK;
}

ovl_status ovl_stencil_admit(const ovl_stencil *stencil) {
    OVL_NOT_NULL(stencil);
    OVL_REQUIRE(!stencil->planned, "the stencil is planned already, so it takes nothing more");
    return ovl_context_idle(stencil->grid->context);
}

ovl_status ovl_stencil_describe(const ovl_stencil *stencil, ovl_stencil_info *info) {
    OVL_NOT_NULL(stencil);
    OVL_REQUIRE(stencil->planned, "the stencil is not planned; call ovl_stencil_plan first");
    if (stencil->run.replayed)
        OVL_TRY(ovl_control_learn_step((ovl_stencil *)stencil));
    ovl_stencil_info ours = {.fuse = stencil->build.config.depth,
                             .schedule = stencil->build.exchange.schedule,
                             .graph = stencil->build.exchange.graph == OVL_SWITCH_ON,
                             .step = stencil->run.step,
                             .interval = stencil->build.exchange.interval,
                             .lane_cells = stencil->build.config.lane_cells,
                             .warp_steps = stencil->build.config.warp_steps,
                             .origin = stencil->tuning.origin,
                             .trials = stencil->tuning.trials,
                             .modelled_seconds = stencil->tuning.modelled_seconds,
                             .chosen_seconds = stencil->tuning.chosen_seconds,
                             .fields = stencil->spec.stored,
                             .fingerprint = ovl_stencil_fingerprint(stencil),
                             .numbers = stencil->spec.number_count - stencil->spec.total_count,
                             .stages = stencil->spec.stage_count,
                             .reach = stencil->rule->reach};
    return ovl_sized_export(info, &ours, sizeof ours);
}

void ovl_stencil_destroy(ovl_stencil *stencil) {
    if (!stencil)
        return;
    ovl_stencil_unplan(stencil);
    for (int s = 0; s < stencil->set_count; s++)
        ovl_points_free(&stencil->sets[s]);
    for (int t = 0; t < stencil->spec.table_count; t++)
        ovl_memory_release(&stencil->grid->context->device, &stencil->tables[t]);
    ovl_fields_release(stencil);
    ovl_stencil **link = &stencil->grid->context->stencils;
    while (*link != stencil)
        link = &(*link)->next;
    *link = stencil->next;
    ovl_grid_destroy(stencil->grid);
    ovl_spec_free(&stencil->spec);
    free(stencil);
}
