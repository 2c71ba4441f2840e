/* The calls that give a stencil its fields and numbers. */
#include "stencil/stencil.h"

static const char *const duties[] = {[OVL_EVOLVES] = "ovl_stencil_evolve",
                                     [OVL_REMEMBERS] = "ovl_stencil_remember",
                                     [OVL_IS_INPUT] = "ovl_stencil_input"};

static ovl_status check_field(const ovl_stencil *stencil, const char *name, int duty,
                              const ovl_field *field) {
    OVL_NOT_NULL(field);
    OVL_REQUIRE(field->grid == stencil->grid, "`field` belongs to another grid");
    OVL_REQUIRE(field->components == 1 && field->centring == OVL_CELL,
                "`field` must have one component, at cell centres");
    for (int m = 0; m < stencil->rule.spec.count; m++)
        OVL_REQUIRE(stencil->members[m].field != field, "`field` is in the stencil already, as %s",
                    stencil->rule.names[m]);
    return ovl_rule_check_member(&stencil->rule, name, duty, field->type);
}

static ovl_status add_field(ovl_stencil *stencil, const char *name, int duty, ovl_field *field) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, check_field(stencil, name, duty, field)));
    ovl_fact facts[] = {ovl_fact_word("what the rule does with a field", duty, duties[duty]),
                        ovl_fact_text("`name`", name),
                        {"`field`", field->serial, OVL_AS_FIELD}};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    int added = ovl_rule_add_member(&stencil->rule, name, duty, field->type);
    for (int m = stencil->rule.spec.count - 1; m > added; m--)
        stencil->members[m] = stencil->members[m - 1];
    stencil->members[added] = (ovl_member){field};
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
    ovl_rule *rule = &stencil->rule;
    ovl_number number;
    OVL_TRY(ovl_group_agree(world, ovl_rule_make_number(rule, name, type, value, &number)));
    number.constant = constant;
    ovl_fact facts[] = {{"whether a number is constant", constant, OVL_AS_TRUTH},
                        ovl_fact_text("`name`", name),
                        ovl_fact_word("`type`", type, ovl_number_type_name(type)),
                        ovl_fact_real("`value`", number.value)};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    rule->numbers[rule->number_count++] = number;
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
    return ovl_rule_set_parameter(&stencil->rule, name, value);
}
