#include "stencil/stencil.h"

#include "core/hash.h"
#include "core/settings.h"
#include "core/sized.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TILE = 1 << 30 }; /* kernels count rows and columns in int */

static ovl_status check(const ovl_grid *grid, const ovl_stencil_config *config) {
    OVL_REQUIRE(grid->split.axes == 2, "a stencil needs a grid of two axes, not %d",
                grid->split.axes);
    OVL_REQUIRE(config->rule, "`rule` is null");
    OVL_REQUIRE(strnlen(config->rule, OVL_LONGEST_RULE + 1) <= OVL_LONGEST_RULE,
                "`rule` is longer than %d bytes", OVL_LONGEST_RULE);
    OVL_REQUIRE(config->real == OVL_F64 || config->real == OVL_F32,
                "`real` must be OVL_F64 or OVL_F32");
    OVL_REQUIRE(config->fuse >= 0, "`fuse` is negative");
    for (int a = 0; a < 2; a++) {
        int lo = config->reach.lo[a], hi = config->reach.hi[a];
        OVL_REQUIRE(ovl_min(lo, hi) >= 0 && ovl_max(lo, hi) <= 1,
                    "`reach` must be 0 or 1 on each side");
        OVL_REQUIRE(ovl_box_length(&grid->tile, a) <= LONGEST_TILE,
                    "the size is too large: a tile may have at most 2^30 cells along an axis");
    }
    return OVL_OK;
}

static ovl_status configure(ovl_stencil *stencil, const ovl_stencil_config *given) {
    ovl_stencil_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    OVL_TRY(check(stencil->grid, &config));
    int schedule = config.schedule;
    OVL_TRY(ovl_setting_choice("OVERLAP_SCHEDULE", ovl_schedule_name, "schedule", &schedule));
    if (!config.fuse)
        OVL_TRY(ovl_setting_number("OVERLAP_FUSE", 1, &config.fuse));
    stencil->graph = true;
    OVL_TRY(ovl_setting_switch("OVERLAP_GRAPH", &stencil->graph));
    stencil->schedule = schedule;
    stencil->spec =
        (ovl_sweep_spec){config.real, (int)ovl_min(config.fuse, OVL_MOST_STEPS), config.residual};
    stencil->rule = (ovl_rule){.text = strdup(config.rule), .reach = config.reach};
    return OVL_ALLOCATED(stencil->rule.text);
}

static ovl_status set_up(ovl_stencil *stencil, const ovl_stencil_config *config) {
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, configure(stencil, config)));
    const char *text = stencil->rule.text;
    ovl_fact facts[] = {
        {"the rule", (int64_t)ovl_hash_bytes(0, text, strlen(text))},
        {"the rule's type", stencil->spec.real},
        {"the fuse depth", stencil->spec.depth},
        {"whether the residual is tested", stencil->spec.tested},
        {"the schedule", stencil->schedule},
        {"OVERLAP_GRAPH", stencil->graph},
    };
    return ovl_group_match(world, facts, OVL_COUNT(facts));
}

ovl_status ovl_stencil_create(ovl_grid *grid, const ovl_stencil_config *config,
                              ovl_stencil **stencil) {
    OVL_NOT_NULL(grid);
    OVL_TRY(ovl_group_agree(&grid->context->world, OVL_GIVEN(stencil)));
    *stencil = NULL;
    ovl_stencil *made = calloc(1, sizeof *made);
    if (made) {
        made->grid = grid;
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

ovl_status ovl_stencil_check_field(const ovl_field *field) {
    OVL_REQUIRE(!field->bound,
                "`field` is bound to an array of yours; a stencil needs the one that "
                "ovl_field_create allocated");
    OVL_REQUIRE(!ovl_field_is_lent(field),
                "another field is bound to the array of `field`, which a stencil would move");
    OVL_REQUIRE(field->components == 1 && field->centring == OVL_CELL,
                "`field` must have one component, at cell centres");
    for (int side = 0; side < OVL_SIDES; side++)
        OVL_REQUIRE(field->walls[side] == OVL_WALL_UNTOUCHED,
                    "`field` has walls set, which a stencil does not apply");
    return OVL_OK;
}

static ovl_status check_field(ovl_stencil *stencil, const char *name, const ovl_field *field) {
    OVL_NOT_NULL(name);
    OVL_NOT_NULL(field);
    OVL_REQUIRE(!stencil->field, "the stencil has a field already; a rule evolves one");
    OVL_REQUIRE(field->grid == stencil->grid, "`field` belongs to another grid");
    OVL_REQUIRE(field->type == stencil->spec.real, "`field` is %s, but the rule's `real` is %s",
                ovl_type_name(field->type), ovl_type_name(stencil->spec.real));
    OVL_TRY(ovl_stencil_check_field(field));
    for (int a = 0; a < 2; a++)
        OVL_REQUIRE(stencil->grid->split.periodic[a] ||
                        (field->ghosts.lo[a] == 1 && field->ghosts.hi[a] == 1),
                    "`field` must have one ghost on each side of axis %d, which ends in walls", a);
    return ovl_rule_name(&stencil->rule, name);
}

ovl_status ovl_stencil_evolve(ovl_stencil *stencil, const char *name, ovl_field *field) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_group_agree(&stencil->grid->context->world, check_field(stencil, name, field)));
    stencil->field = field;
    field->references++;
    return OVL_OK;
}

ovl_status ovl_stencil_expect(const ovl_stencil *stencil, bool planned) {
    OVL_REQUIRE(stencil->field, "the stencil has no field; call ovl_stencil_evolve first");
    OVL_REQUIRE(stencil->planned == planned, "the stencil is %s",
                planned ? "not planned; call ovl_stencil_plan first" : "planned already");
    OVL_REQUIRE(!stencil->field->in_flight, "the field is in an exchange; end that first");
    return ovl_context_idle(stencil->grid->context);
}

ovl_status ovl_stencil_describe(const ovl_stencil *stencil, ovl_stencil_info *info) {
    OVL_NOT_NULL(stencil);
    OVL_REQUIRE(stencil->planned, "the stencil is not planned; call ovl_stencil_plan first");
    ovl_stencil_info ours = {.fuse = stencil->spec.depth,
                             .schedule = stencil->schedule,
                             .graph = stencil->graph,
                             .step = stencil->step};
    return ovl_sized_export(info, &ours, sizeof ours);
}

void ovl_stencil_destroy(ovl_stencil *stencil) {
    if (!stencil)
        return;
    ovl_stencil_unplan(stencil);
    ovl_field_destroy(stencil->field);
    ovl_grid_destroy(stencil->grid);
    free(stencil->rule.text);
    free(stencil);
}
