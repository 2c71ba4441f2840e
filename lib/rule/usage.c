/* Notes the reads and the operations that a flow meets. */
#include "rule/flow.h"

#include "core/hash.h"
#include "core/text.h"

#include <math.h>
#include <stdio.h>

enum { MOST_COST = 1 << 20, FEW_OPERATIONS = 3, MOST_IN_ARMS = 24 };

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

void ovl_usage_depend(ovl_flow *f, int origin) {
    if (f->reached)
        f->origin = ovl_trace_join(f->trace, f->origin, origin);
}

int ovl_usage_origin(ovl_flow *f) {
    return f->reached ? ovl_trace_join(f->trace, f->origin, f->slots[0].origin) : 0;
}

void ovl_usage_untraced(ovl_flow *f) {
    f->effects++;
    if (f->trace && f->reached)
        f->trace->failed = true;
}

void ovl_usage_hazard(ovl_flow *f) {
    f->effects++;
    if (f->trace)
        f->trace->hazards = ovl_trace_join(f->trace, f->trace->hazards, ovl_usage_origin(f));
}

/* Compilers turn a division by such a constant into a product. */
static bool is_power_of_two(const ovl_flow *f, const ovl_node *node) {
    const ovl_variable *v = node->kind == OVL_NODE_VARIABLE ? node->variable : NULL;
    const ovl_number *number =
        v && v->given == OVL_GIVEN_NUMBER ? &f->parser->spec->numbers[v->index] : NULL;
    int exponent;
    double value = node->is.known                 ? (double)node->is.value
                   : number && number->constant   ? number->value
                   : node->kind == OVL_NODE_VALUE ? ovl_scan_real(node->first->token.start, NULL)
                                                  : 0;
    return fabs(frexp(value, &exponent)) == 0.5;
}

void ovl_usage_count(ovl_flow *f, const ovl_node *node, int changes) {
    if (!f->usage || !f->reached || changes == OVL_CONSTANT)
        return;
    int cost = 0;
    for (int i = 0; i < OVL_COUNT(dear); i++)
        cost += ovl_lexeme_among(node->sign, dear[i].names) * dear[i].cost;
    if (node->b && ovl_lexeme_among(node->sign, " / /= ") &&
        node->a->is.sort >= OVL_SORT_FLOATING && is_power_of_two(f, node->b))
        cost = 0;
    bool by_constant = node->b && node->b->is.known && ovl_number_is_integer(&node->is);
    ovl_event event = {{f->origin}, .cost = {cost ? OVL_CALL_COST : 1}};
    if (changes == OVL_UNIFORM) {
        add_cost(&f->uniform_cost, event.cost.plain);
        return;
    }
    if (cost && !by_constant)
        event.cost = (ovl_cost){0, f->parser->spec->real == OVL_F64 ? 2 * cost : cost};
    add_cost(&f->usage->cost.plain, event.cost.plain);
    add_cost(&f->usage->cost.dear, event.cost.dear);
    f->origin = ovl_trace_add(f->trace, event);
}

static bool may_divide_by_zero(const ovl_node *node, ovl_value divisor) {
    return (node->kind == OVL_NODE_MODULO || ovl_lexeme_among(node->sign, " / /= % %= ")) &&
           node->a->is.sort < OVL_SORT_FLOATING && node->b->is.sort < OVL_SORT_FLOATING &&
           !(divisor.bounded && divisor.least > 0);
}

static bool is_one(const ovl_node *node) {
    while (node->kind == OVL_NODE_CAST && node->is.sort == OVL_SORT_FLOATING)
        node = node->a;
    return node->kind == OVL_NODE_VALUE && ovl_lexeme_among(node->first, " 1 1. 1.0 1.f 1.0f ");
}

/* A function's may be met with several divisors. */
static void hint_at_division(ovl_flow *f, const ovl_node *node, ovl_value divisor) {
    if ((node->kind == OVL_NODE_ASSIGN ? node->a : node)->is.sort < OVL_SORT_FLOATING ||
        f->in_static)
        return;
    int kind = is_one(node->a)                   ? OVL_OF_ONE
               : divisor.changes == OVL_CONSTANT ? OVL_BY_CONSTANT
                                                 : OVL_BY_VARIABLE;
    node->sign->division = (int)ovl_max(node->sign->division, kind);
    f->parser->hinted = true;
}

/* The GPU's compiler branches round more than a few operations, and a thread's cells then wait for
 * each other. A function of the prelude may also be called where no flow sees it. */
void ovl_usage_choice(ovl_flow *f, const ovl_node *node, ovl_value truth, bool pure,
                      ovl_cost cost) {
    if (!f->usage || !f->reached || !ovl_lexeme_is(node->sign, "?"))
        return;
    bool cheap = cost.plain >= FEW_OPERATIONS && cost.plain <= MOST_IN_ARMS && !cost.dear;
    node->sign->must_branch |= !pure || !cheap || f->to_return || truth.changes != OVL_VARYING ||
                               ovl_value_is_known(truth) || node->is.sort != OVL_SORT_FLOATING;
    node->sign->colon = node->c->first - 1;
    node->sign->end = node->c->last;
    f->parser->hinted |= !node->sign->must_branch;
}

ovl_value ovl_usage_operate(ovl_flow *f, const ovl_node *node, ovl_value a, ovl_value b) {
    ovl_value result = ovl_value_binary(node, a, b);
    if (may_divide_by_zero(node, b))
        ovl_usage_hazard(f);
    if (f->usage && result.changes == OVL_VARYING && ovl_lexeme_among(node->sign, " / /= "))
        hint_at_division(f, node, b);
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
    if (!ovl_value_is_known(value) || value.least < 0 || value.least >= field->components)
        ovl_usage_untraced(f);
    if (!subscript->is.known)
        f->picks = ovl_hash_mix(f->picks + value.least + OVL_MOST_FIELDS);
    return value.bounded ? ovl_planes_between(field, value.least, value.most)
                         : ovl_planes_of(field);
}

static void trace_table(ovl_flow *f, int t) {
    int check = ovl_trace_add(f->trace, (ovl_event){{ovl_usage_origin(f)}, .tables = 1U << t});
    f->trace->tables[t] = ovl_trace_join(f->trace, f->trace->tables[t], check);
    f->origin = check;
}

/* Whether a use comes too early is for the stage that keeps the output to tell. */
static void trace_output(ovl_flow *f, uint32_t planes, bool sets) {
    for (; planes; planes &= planes - 1) {
        int *output = &f->trace->outputs[__builtin_ctz(planes)];
        *output = ovl_trace_join(f->trace, *output, ovl_usage_origin(f));
        if (!sets)
            ovl_usage_depend(f, *output);
    }
}

void ovl_usage_name(ovl_flow *f, const ovl_node *node, const ovl_variable *v, ovl_value subscript,
                    bool sets) {
    if (!f->usage || !f->reached)
        return;
    f->effects += v->given == OVL_GIVEN_TABLE || v->given == OVL_GIVEN_OUTPUT;
    if (v->given == OVL_GIVEN_NUMBER) {
        f->usage->numbers |= UINT64_C(1) << v->index;
    } else if (v->given == OVL_GIVEN_TABLE && node->b) {
        check_subscript(f, node, node->b, subscript, v);
        if (f->trace)
            trace_table(f, v->index);
        ovl_usage_count(f, node, (int)ovl_max(subscript.changes, OVL_UNIFORM));
    } else if (v->given == OVL_GIVEN_OUTPUT) {
        const ovl_rule_field *field = &f->parser->spec->fields[v->index];
        uint32_t planes = pick(f, node, node->b, subscript, v);
        bool known = field->components == 1 || ovl_value_is_known(subscript);
        if (f->trace)
            trace_output(f, planes, sets);
        if (sets)
            f->usage->writes |= known ? planes : ovl_planes_of(field);
        else if (known)
            f->usage->uses |= planes;
    }
}

ovl_value ovl_usage_read(ovl_flow *f, const ovl_node *call) {
    const ovl_sides *limit = &f->parser->spec->reach;
    const ovl_box allowed = ovl_offsets_within(limit);
    ovl_box offsets = allowed;
    ovl_value component = ovl_flow_run(f, call->c);
    bool computed = false, varies = false, unknown = false, past = false;
    int a = 0;
    for (const ovl_node *argument = call->a; argument; argument = argument->next, a++) {
        ovl_value offset = ovl_flow_run(f, argument);
        computed |= !argument->is.known;
        varies |= !ovl_value_is_known(offset);
        unknown |= !offset.bounded;
        if (offset.bounded && a < OVL_AXES) {
            offsets.lo[a] = offset.least;
            offsets.hi[a] = offset.most + 1LL;
            past |= offsets.lo[a] < allowed.lo[a] || offsets.hi[a] > allowed.hi[a];
        }
    }
    if (f->usage && f->reached) {
        f->usage->computes_offsets |= computed;
        f->usage->varies_offsets |= varies;
        f->usage->fills_reach |= unknown;
        if (call->c && computed)
            f->picks = ovl_hash_bytes(f->picks, &offsets, sizeof offsets);
        uint32_t planes = pick(f, call, call->c, component, call->variable);
        ovl_footprints_add(f->usage->reads, planes, offsets, limit);
        f->origin = ovl_trace_add(f->trace, (ovl_event){{f->origin}, planes, offsets});
        if (unknown || past) /* only a whole stage reports a read past its reach */
            ovl_usage_untraced(f);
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
    if (call->variable || call->b || !ovl_lexeme_is_maths(call->sign))
        ovl_usage_untraced(f);
    ovl_flow_run(f, call->b);
    ovl_usage_count(f, call, result.changes);
    if (!result.bounded) /* the GPU's compiler leaves many such calls to the run */
        result.changes = (int)ovl_max(result.changes, OVL_UNIFORM);
    return result;
}
