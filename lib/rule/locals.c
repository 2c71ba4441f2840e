/* The variables of a flow. One whose address is taken, or an array that is handed on or written at
 * an unknown index, is no longer tracked: it counts as set, to any value. */
#include "rule/flow.h"

enum { MOST_ELEMENTS = 256 };

/* A variable, or the part of an array that some subscripts select. It is one of `count` elements,
 * from `first` on. */
typedef struct {
    ovl_variable *variable;
    int subscripts;
    long long first, count;
    int changes; /* what the subscripts change with */
    ovl_value last_subscript;
} place;

void ovl_local_declare(ovl_flow *f, ovl_variable *v, const ovl_value *first) {
    long long slots = ovl_array_elements(v, 0);
    if (!v->slot && slots && slots <= MOST_ELEMENTS && f->count + slots <= OVL_MOST_SLOTS) {
        v->slot = f->count;
        v->slots = (int)slots;
        f->count += v->slots;
    }
    if (!v->slots)
        ovl_usage_untraced(f);
    int origin = ovl_usage_origin(f);
    for (int i = 0; i < v->slots; i++) {
        ovl_value value = v->values && f->usage ? ovl_value_of(v->values[i])
                          : !first              ? (ovl_value){0}
                          : v->subscripts       ? (ovl_value){first->changes}
                                                : ovl_value_store(*first, v);
        f->slots[v->slot + i] = (ovl_slot){v, first != NULL, value, origin};
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than OVL_DEEPEST_FLOW */
static place locate(ovl_flow *f, const ovl_node *node) {
    if (node->kind == OVL_NODE_VARIABLE)
        return (place){node->variable, .count = ovl_array_elements(node->variable, 0)};
    if (node->kind != OVL_NODE_ELEMENT && node->kind != OVL_NODE_MEMBER) {
        ovl_flow_run(f, node);
        return (place){0};
    }
    place at = (f->lost |= ++f->depth > OVL_DEEPEST_FLOW) ? (place){0} : locate(f, node->a);
    f->depth--;
    ovl_value index = node->b ? ovl_flow_run(f, node->b) : (ovl_value){0};
    const ovl_variable *v = at.variable;
    at.changes = (int)ovl_max(at.changes, index.changes);
    at.last_subscript = index;
    if (f->usage && node->b && !ovl_value_is_known(index) && !(v && v->given == OVL_GIVEN_TABLE))
        f->usage->computes_addresses = true;
    if (!v || v->is_pointer || v->is_bracketed)
        ovl_usage_untraced(f);
    else if (node->b && !v->given &&
             !(ovl_value_is_known(index) && at.subscripts < v->subscripts && index.least >= 0 &&
               index.least < v->lengths[at.subscripts]))
        ovl_usage_hazard(f);
    if (!v || (at.subscripts == v->subscripts && !v->is_pointer))
        return at;
    if (at.subscripts == v->subscripts) { /* what a pointer leads to */
        if (v->slots && at.count == 1 && !f->slots[v->slot + at.first].set && f->reached &&
            !f->lost && !f->usage)
            ovl_parser_refuse(f->parser, node->a, "", "is used before it points anywhere");
        return (place){0};
    }
    bool whole = at.count == ovl_array_elements(v, at.subscripts);
    long long length = v->lengths[at.subscripts++];
    if (whole && ovl_value_is_known(index) && index.least >= 0 && index.least < length) {
        at.count /= length;
        at.first += index.least * at.count;
    }
    return at;
}

/* Of a variable that has no slots. */
static int changes_of(const ovl_flow *f, const ovl_variable *v) {
    if (!v || v->local || v->varies)
        return OVL_VARYING;
    bool fixed = v->given == OVL_GIVEN_NUMBER ? f->parser->spec->numbers[v->index].constant
                                              : !v->given && v->is_constant;
    return fixed ? OVL_CONSTANT : OVL_UNIFORM;
}

static ovl_value value_at(ovl_flow *f, const place *at) {
    const ovl_variable *v = at->variable;
    bool tabled = f->usage && v && v->values && v->is_constant;
    if (!tabled && !(v && v->slots))
        return (ovl_value){(int)ovl_max(at->changes, changes_of(f, v))};
    ovl_value any = {0};
    f->work += at->count;
    for (long long i = at->first; i < at->first + at->count; i++) {
        ovl_value one = tabled ? ovl_value_of(v->values[i]) : f->slots[v->slot + i].value;
        any = i == at->first ? one : ovl_value_either(any, one);
    }
    any.changes = (int)ovl_max(any.changes, ovl_value_is_known(any) ? 0 : at->changes);
    any.bounded &= at->subscripts == v->subscripts;
    return any;
}

/* Checks a use of a place. Returns the slot for what is written to it, if there is one. */
static ovl_slot *use(ovl_flow *f, const ovl_node *node, const place *at, bool reads, bool writes) {
    ovl_variable *v = at->variable;
    if (v)
        ovl_usage_name(f, node, v, at->last_subscript, writes && !reads);
    if (!v || v->is_pointer || (writes && !v->slots && v->given != OVL_GIVEN_OUTPUT))
        ovl_usage_untraced(f);
    if (!v || !v->slots || !f->reached || f->lost)
        return NULL;
    bool inside = node->kind == OVL_NODE_MEMBER || (!v->is.sort && node->kind == OVL_NODE_ELEMENT);
    bool is_handed_on = at->subscripts < v->subscripts || (!reads && !writes);
    bool any_set = is_handed_on || (inside && !writes); /* a member may be an array, handed on */
    ovl_slot *slots = &f->slots[v->slot + at->first];
    for (int i = 0; i < at->count; i++) {
        any_set |= slots[i].set;
        ovl_usage_depend(f, reads ? slots[i].origin : 0);
    }
    if (reads && !any_set && !f->usage)
        ovl_parser_refuse(f->parser, node, "",
                          "may be read before it is set; give it a value where it is declared");
    if (!is_handed_on && !inside && (!writes || at->count == 1))
        return slots;
    v->slots = 0;
    v->varies = true;
    f->untracked++;
    ovl_usage_untraced(f);
    return NULL;
}

ovl_value ovl_local_read(ovl_flow *f, const ovl_node *node) {
    place at = locate(f, node);
    use(f, node, &at, true, false);
    return value_at(f, &at);
}

ovl_value ovl_local_address(ovl_flow *f, const ovl_node *node) {
    place at = locate(f, node->a);
    use(f, node->a, &at, false, false);
    ovl_usage_untraced(f);
    return (ovl_value){OVL_VARYING};
}

ovl_value ovl_local_assign(ovl_flow *f, const ovl_node *node) {
    f->effects++;
    ovl_value value = ovl_flow_run(f, node->b);
    bool reads = !ovl_lexeme_is(node->sign, "=");
    place at = locate(f, node->a);
    ovl_slot *slot = use(f, node->a, &at, reads, true);
    ovl_value before = value_at(f, &at);
    if (reads)
        value = ovl_usage_operate(f, node, before, value);
    if (!slot)
        return (ovl_value){OVL_VARYING};
    slot->set = true;
    slot->origin = ovl_usage_origin(f);
    slot->value = ovl_value_store(value, at.variable);
    bool is_postfix = node->sign > node->a->last && ovl_lexeme_among(node->sign, " ++ -- ");
    return is_postfix ? before : slot->value;
}
