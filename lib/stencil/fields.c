/* The calls that give a stencil its fields and numbers. */
#include "stencil/stencil.h"

static const char *const roles[] = {[OVL_EVOLVES] = "ovl_stencil_evolve",
                                    [OVL_REMEMBERS] = "ovl_stencil_remember",
                                    [OVL_IS_INPUT] = "ovl_stencil_input"};

static ovl_status check_field(const ovl_stencil *stencil, const char *name, int role,
                              const ovl_field *field) {
    OVL_NOT_NULL(field);
    OVL_REQUIRE(field->grid == stencil->grid, "`field` belongs to another grid");
    OVL_REQUIRE(field->components == 1 && field->centring == OVL_CELL,
                "`field` must have one component, at cell centres");
    for (int f = 0; f < stencil->spec.field_count; f++)
        OVL_REQUIRE(stencil->fields[f] != field, "`field` is in the stencil already, as %s",
                    stencil->spec.fields[f].name);
    return ovl_spec_check_field(&stencil->spec, name, role, field->type);
}

static ovl_status add_field(ovl_stencil *stencil, const char *name, int role, ovl_field *field) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, check_field(stencil, name, role, field)));
    ovl_fact facts[] = {ovl_fact_word("what the rule does with a field", role, roles[role]),
                        ovl_fact_text("`name`", name),
                        {"`field`", field->serial, OVL_AS_FIELD}};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    int added = ovl_spec_add_field(&stencil->spec, name, role, field->type);
    for (int f = stencil->spec.field_count - 1; f > added; f--) {
        stencil->fields[f] = stencil->fields[f - 1];
        stencil->probes[f] = stencil->probes[f - 1];
    }
    stencil->fields[added] = field;
    stencil->probes[added] = (ovl_probes_config){0};
    field->references++;
    return OVL_OK;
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
