/* The calls that give a stencil its stages, fields and numbers. */
#include "core/sized.h"
#include "stencil/stencil.h"

#include <stdlib.h>

static const char *const roles[] = {[OVL_EVOLVES] = "ovl_stencil_evolve",
                                    [OVL_REMEMBERS] = "ovl_stencil_remember",
                                    [OVL_IS_INPUT] = "ovl_stencil_input",
                                    [OVL_IS_TEMPORARY] = "ovl_stencil_temporary"};

/* A stage is tried on a copy of the spec, so that a refusal on any rank adds it on none. */
ovl_status ovl_stencil_stage(ovl_stencil *stencil, const ovl_stage_config *given) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    ovl_rule_spec spec = stencil->spec;
    ovl_stage_config config;
    ovl_status status = ovl_sized_import(&config, sizeof config, given);
    status = ovl_group_agree(world, status ? status : ovl_spec_add_stage(&spec, &config));
    if (!status) {
        ovl_fact facts[] = {ovl_fact_text("the stage's `rule`", config.rule),
                            {"the stage's `count`", config.count}};
        status = ovl_group_match(world, facts, OVL_COUNT(facts));
    }
    for (int b = 0; !status && b < config.count; b++)
        status = ovl_grid_match_box(stencil->grid, "the stage's `boxes`", &config.boxes[b]);
    if (!status)
        stencil->spec = spec;
    else if (spec.stage_count > stencil->spec.stage_count)
        free(spec.stages[spec.stage_count - 1].text);
    return status;
}

static ovl_rule_field traits_of(const ovl_field *field, int role) {
    return (ovl_rule_field){.role = role,
                            .type = field->type,
                            .components = field->components,
                            .centring = field->centring,
                            .is_bool = field->meaning == OVL_BOOL,
                            .interleaved = role != OVL_IS_TEMPORARY && field->components > 1 &&
                                           !field->planar};
}

static ovl_status check_field(const ovl_stencil *stencil, const char *name, int role,
                              const ovl_field *field) {
    OVL_NOT_NULL(field);
    OVL_REQUIRE(field->grid == stencil->grid, "`field` belongs to another grid");
    for (int f = 0; f < stencil->spec.field_count; f++)
        OVL_REQUIRE(stencil->fields[f] != field, "`field` is in the stencil already, as %s",
                    stencil->spec.fields[f].name);
    ovl_rule_field traits = traits_of(field, role);
    return ovl_spec_check_field(&stencil->spec, name, &traits);
}

static ovl_status add_field(ovl_stencil *stencil, const char *name, int role, ovl_field *field) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, check_field(stencil, name, role, field)));
    ovl_fact facts[] = {ovl_fact_word("what the rule does with a field", role, roles[role]),
                        ovl_fact_text("`name`", name),
                        {"`field`", field->serial, OVL_AS_FIELD}};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    int added = ovl_spec_add_field(&stencil->spec, name, traits_of(field, role));
    for (int f = stencil->spec.field_count - 1; f > added; f--)
        stencil->fields[f] = stencil->fields[f - 1];
    stencil->fields[added] = field;
    field->references++;
    return OVL_OK;
}

static void free_temporary(ovl_field *field) {
    if (field) {
        free(field->wall_values);
        free(field->wall_addends);
    }
    free(field);
}

static ovl_status configure_temporary(ovl_field *field, const ovl_field_config *given) {
    ovl_field_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    return ovl_field_configure(field,
                               OVL_FIELD(.type = config.type, .centring = config.centring,
                                         .components = config.components,
                                         .element_bytes = config.type == OVL_BYTES),
                               false);
}

ovl_status ovl_stencil_temporary(ovl_stencil *stencil, const char *name,
                                 const ovl_field_config *config) {
    OVL_TRY(ovl_stencil_admit(stencil));
    ovl_context *context = stencil->grid->context;
    int64_t serial = ++context->serials;
    ovl_field *field = calloc(1, sizeof *field);
    if (field)
        *field = (ovl_field){.grid = stencil->grid, .serial = serial};
    ovl_status status = ovl_group_agree(&context->world, field ? configure_temporary(field, config)
                                                               : OVL_ALLOCATED(field));
    if (!status)
        status = ovl_field_match(field);
    if (!status)
        status = add_field(stencil, name, OVL_IS_TEMPORARY, field);
    if (status)
        free_temporary(field);
    return status;
}

/* Kinds are fixed while a field is in a halo, and so they are in a plan. */
ovl_status ovl_stencil_set_walls(ovl_stencil *stencil, const char *name, int sides, ovl_wall wall,
                                 const double *values) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_context_idle(stencil->grid->context));
    int f = 0;
    OVL_TRY(ovl_group_agree(&stencil->grid->context->world,
                            ovl_spec_find_field(&stencil->spec, name, OVL_IS_TEMPORARY, &f)));
    stencil->fields[f]->halos = stencil->planned;
    return ovl_field_set_walls(stencil->fields[f], sides, wall, values);
}

void ovl_fields_release(ovl_stencil *stencil) {
    for (int f = 0; f < stencil->spec.field_count; f++)
        if (f < stencil->spec.stored)
            ovl_field_destroy(stencil->fields[f]);
        else
            free_temporary(stencil->fields[f]);
}

ovl_status ovl_stencil_evolve(ovl_stencil *stencil, const char *name, ovl_field *field) {
    return add_field(stencil, name, OVL_EVOLVES, field);
}

ovl_status ovl_stencil_remember(ovl_stencil *stencil, const char *name, ovl_field *field) {
    return add_field(stencil, name, OVL_REMEMBERS, field);
}

ovl_status ovl_stencil_input(ovl_stencil *stencil, const char *name, ovl_field *field) {
    return add_field(stencil, name, OVL_IS_INPUT, field);
}

static ovl_status add_number(ovl_stencil *stencil, const char *name, ovl_type type, double value,
                             bool constant) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    ovl_rule_spec *spec = &stencil->spec;
    ovl_number number;
    OVL_TRY(ovl_group_agree(world, ovl_spec_make_number(spec, name, type, value, &number)));
    number.constant = constant;
    ovl_fact facts[] = {{"whether a number is constant", constant, OVL_AS_TRUTH},
                        ovl_fact_text("`name`", name),
                        ovl_fact_word("`type`", type, ovl_number_type_name(type)),
                        ovl_fact_real("`value`", number.value)};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    spec->numbers[spec->number_count++] = number;
    return OVL_OK;
}

ovl_status ovl_stencil_constant(ovl_stencil *stencil, const char *name, ovl_type type,
                                double value) {
    return add_number(stencil, name, type, value, true);
}

ovl_status ovl_stencil_parameter(ovl_stencil *stencil, const char *name, ovl_type type,
                                 double value) {
    return add_number(stencil, name, type, value, false);
}

ovl_status ovl_stencil_set_parameter(ovl_stencil *stencil, const char *name, double value) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_context_idle(stencil->grid->context));
    return ovl_spec_set_parameter(&stencil->spec, name, value);
}
