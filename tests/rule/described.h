/* A rule's description, made without a stencil. */
#ifndef TESTS_DESCRIBED_H
#define TESTS_DESCRIBED_H

#include "../support/harness.h"
#include "rule/rule.h"

/* With the evolving field u, of that type. */
static inline ovl_rule_spec spec_on(int axes, const ovl_stencil_config *config, ovl_type type) {
    ovl_rule_spec spec = {0};
    OK(ovl_spec_configure(&spec, config, axes));
    ovl_spec_add_field(&spec, "u", (ovl_rule_field){.role = OVL_EVOLVES, .type = type});
    return spec;
}

static inline ovl_rule_spec spec_of(const ovl_stencil_config *config, ovl_type type) {
    return spec_on(2, config, type);
}

static inline void add_number(ovl_rule_spec *spec, const char *name, ovl_type type, double value,
                              bool constant) {
    OK(ovl_spec_make_number(spec, name, type, value, &spec->numbers[spec->number_count]));
    spec->numbers[spec->number_count++].constant = constant;
}

/* On a large grid with frames. It frees the spec's texts. */
static inline const ovl_rule *describe(ovl_rule_spec spec) {
    const ovl_rule *rule;
    OK(ovl_rule_describe(&spec, &(ovl_domain){spec.axes, {1000, 1000, 1000}}, &rule));
    ovl_spec_free(&spec);
    return rule;
}

#endif
