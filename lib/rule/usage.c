/* Notes the reads and the operations that a flow meets. */
#include "rule/flow.h"

#include "core/hash.h"

#include <stdio.h>

enum { MOST_COST = 1 << 20 };

/* About the instructions of each on a GPU. In f64 they take twice as many. */
static const struct {
    const char *names;
    int cost;
} dear[] = {{" / /= % %= sqrt ", 10},
            {" exp exp2 hypot ", 12},
            {" expm1 log log2 log10 log1p cbrt sin cos tan asin acos atan sinh cosh tanh erf ", 24},
            {" erfc atan2 fmod pow ", 48}};

static void add_cost(int *total, int cost) {
    *total = (int)ovl_min(*total + cost, MOST_COST);
}

void ovl_usage_count(ovl_flow *f, const ovl_node *node, int changes) {
    if (!f->usage || !f->reached || changes == OVL_CONSTANT)
        return;
    int cost = 0;
    for (int i = 0; i < OVL_COUNT(dear); i++)
        cost += ovl_lexeme_among(node->sign, dear[i].names) * dear[i].cost;
    bool by_constant = node->b && node->b->is.known && ovl_number_is_integer(&node->is);
    if (changes == OVL_UNIFORM)
        add_cost(&f->uniform_cost, cost ? OVL_CALL_COST : 1);
    else if (cost && !by_constant)
        add_cost(&f->usage->cost.dear, f->parser->spec->real == OVL_F64 ? 2 * cost : cost);
    else
        add_cost(&f->usage->cost.plain, cost ? OVL_CALL_COST : 1);
}

ovl_value ovl_usage_operate(ovl_flow *f, const ovl_node *node, ovl_value a, ovl_value b) {
    ovl_value result = ovl_value_binary(node, a, b);
    ovl_usage_count(f, node, result.changes);
    return result;
}

/* A loop whose end the text does not decide may stop before its counter leaves the range. */
static void check_subscript(ovl_flow *f, const ovl_node *node, const ovl_node *subscript,
                            ovl_value value, const ovl_variable *v) {
    int count = ovl_parser_components(f->parser, v);
    if (!ovl_value_is_known(value) || (f->doubted && !subscript->is.known) ||
        (value.least >= 0 && (!count || value.least < count)))
        return;
    char why[sizeof(ovl_name) + 100];
    if (count)
        snprintf(why, sizeof why, "picks component %d, but those of %s are 0 to %d", value.least,
                 f->parser->spec->fields[v->index].name, count - 1);
    else
        snprintf(why, sizeof why, "picks element %d, but a table starts at 0", value.least);
    ovl_parser_refuse(f->parser, node, "", why);
}

/* The planes of a field or an output that a subscript may pick. That is null if there is none. */
static uint32_t pick(ovl_flow *f, const ovl_node *node, const ovl_node *subscript, ovl_value value,
                     const ovl_variable *v) {
    const ovl_rule_field *field = &f->parser->spec->fields[v->index];
    if (!subscript || field->components == 1)
        return ovl_planes_of(field);
    check_subscript(f, node, subscript, value, v);
    f->usage->computes_offsets |= !subscript->is.known;
    f->usage->varies_offsets |= !ovl_value_is_known(value);
    if (!subscript->is.known)
        f->picks = ovl_hash_mix(f->picks + value.least + OVL_MOST_FIELDS);
    return value.bounded ? ovl_planes_between(field, value.least, value.most)
                         : ovl_planes_of(field);
}

void ovl_usage_name(ovl_flow *f, const ovl_node *node, const ovl_variable *v, ovl_value subscript,
                    bool sets) {
    if (!f->usage || !f->reached)
        return;
    if (v->given == OVL_GIVEN_NUMBER) {
        f->usage->numbers |= UINT64_C(1) << v->index;
    } else if (v->given == OVL_GIVEN_TABLE && node->b) {
        check_subscript(f, node, node->b, subscript, v);
        ovl_usage_count(f, node, (int)ovl_max(subscript.changes, OVL_UNIFORM));
    } else if (v->given == OVL_GIVEN_OUTPUT) {
        const ovl_rule_field *field = &f->parser->spec->fields[v->index];
        uint32_t planes = pick(f, node, node->b, subscript, v);
        bool known = field->components == 1 || ovl_value_is_known(subscript);
        if (sets)
            f->usage->writes |= known ? planes : ovl_planes_of(field);
        else if (known)
            f->usage->uses |= planes;
    }
}

ovl_value ovl_usage_read(ovl_flow *f, const ovl_node *call) {
    const ovl_sides *limit = &f->parser->spec->reach;
    ovl_box offsets = ovl_offsets_within(limit);
    ovl_value component = ovl_flow_run(f, call->c);
    bool computed = false, varies = false, unknown = false;
    int a = 0;
    for (const ovl_node *argument = call->a; argument; argument = argument->next, a++) {
        ovl_value offset = ovl_flow_run(f, argument);
        computed |= !argument->is.known;
        varies |= !ovl_value_is_known(offset);
        unknown |= !offset.bounded;
        if (offset.bounded && a < OVL_AXES) {
            offsets.lo[a] = offset.least;
            offsets.hi[a] = offset.most + 1LL;
        }
    }
    if (f->usage && f->reached) {
        f->usage->computes_offsets |= computed;
        f->usage->varies_offsets |= varies;
        f->usage->fills_reach |= unknown;
        if (call->c && computed)
            f->picks = ovl_hash_bytes(f->picks, &offsets, sizeof offsets);
        ovl_footprints_add(f->usage->reads, pick(f, call, call->c, component, call->variable),
                           offsets, limit);
    }
    return (ovl_value){OVL_VARYING};
}

ovl_value ovl_usage_call(ovl_flow *f, const ovl_node *call) {
    ovl_value first = ovl_flow_run(f, call->a), result = {call->a ? first.changes : OVL_CONSTANT};
    for (const ovl_node *other = call->a ? call->a->next : NULL; other; other = other->next)
        result.changes = ovl_value_changes(result, ovl_flow_run(f, other));
    if (call->variable || call->b) /* a function of the user's that is not followed */
        result.changes = OVL_VARYING;
    else if (first.bounded && ovl_lexeme_is(call->first, "abs"))
        result = ovl_value_between(ovl_max(ovl_max(first.least, -first.most), 0),
                                   ovl_max(-first.least, first.most), first.changes);
    ovl_flow_run(f, call->b);
    ovl_usage_count(f, call, result.changes);
    return result;
}
