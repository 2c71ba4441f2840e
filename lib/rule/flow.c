/* The control flow: branches, loops, switches and calls. */
#include "rule/flow.h"

#include "core/hash.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TURNS = 300,
    MOST_WORK = 1 << 26,
    SHARING_CELLS = 4 /* that a thread updates with one evaluation of what they share, at least */
};

/* What holds on every path to a place; there is none while `slots` is null. */
typedef struct {
    ovl_slot *slots;
    int count;
} state;

/* A loop, a switch or a call that is under way. */
struct ovl_construct {
    state left;                /* by a break or a return */
    state continued, entry;    /* the second is a switch's */
    ovl_value value;           /* that a switch is on, or that a call returns */
    bool has_default, matched; /* the second: a case is known to be the one chosen */
    const ovl_variable *function;
    const ovl_construct *caller;
    int jumps; /* that land in it */
};

static const ovl_value unknown = {OVL_VARYING};

/* Adds the present path to those of a state, and says whether that changed it. With `widen`, bounds
 * that would grow are dropped, so that a loop's state soon stops changing. */
static bool join_as(ovl_flow *f, state *to, bool widen) {
    f->work += f->count;
    if (!f->reached || f->lost)
        return false;
    if (!to->slots) {
        *to = (state){malloc(f->count * sizeof(ovl_slot)), f->count};
        if (to->slots)
            memcpy(to->slots, f->slots, f->count * sizeof(ovl_slot));
        else
            f->parser->status = OVL_ALLOCATED(to->slots);
        f->lost |= !to->slots;
        return true;
    }
    bool changed = false;
    for (int i = 0; i < to->count; i++) {
        ovl_slot *kept = &to->slots[i];
        ovl_value was = kept->value, both = ovl_value_either(was, f->slots[i].value);
        bool grows =
            was.bounded && (!both.bounded || both.least < was.least || both.most > was.most);
        if (grows)
            both = (ovl_value){OVL_VARYING, both.bounded && !widen, both.least, both.most};
        changed |= grows || both.changes != was.changes || (kept->set && !f->slots[i].set);
        kept->set &= f->slots[i].set;
        kept->value = both;
        kept->origin = ovl_trace_join(f->trace, kept->origin, f->slots[i].origin);
    }
    return changed;
}

static void join(ovl_flow *f, state *to) {
    join_as(f, to, false);
}

static void resume(ovl_flow *f, const state *from) {
    f->reached = from->slots;
    if (from->slots)
        memcpy(f->slots, from->slots, from->count * sizeof(ovl_slot));
}

/* Goes on from here or from there, and frees that state. */
static void merge(ovl_flow *f, state *other) {
    join(f, other);
    resume(f, other);
    free(other->slots);
    *other = (state){0};
}

static void doubt(ovl_flow *f, ovl_value decider) {
    f->doubted |= f->to_continue && f->reached && !ovl_value_is_known(decider);
}

/* The components that the turns of a loop pick. */
typedef struct {
    uint64_t all, first;
    bool differ;
} picks;

static void end_turn(ovl_flow *f, picks *so_far, int turn, bool entered) {
    so_far->first = turn ? so_far->first : f->picks;
    so_far->differ |= (entered || f->picks) && f->picks != so_far->first;
    so_far->all = f->picks ? ovl_hash_mix(so_far->all + f->picks) : so_far->all;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than OVL_DEEPEST_FLOW */

/* Runs a condition, on which all that follows then depends. */
static ovl_value run_condition(ovl_flow *f, const ovl_node *condition) {
    int outer = f->origin;
    f->origin = 0;
    ovl_value value = ovl_flow_run(f, condition);
    f->slots[0].origin = ovl_usage_origin(f);
    f->origin = ovl_trace_join(f->trace, outer, f->origin);
    return value;
}

/* Goes on where a condition holds, and adds the other paths to a state. Returns its truth. Sets
 * *counts if the text decides it, or one of the terms that && joins in it. */
static ovl_value branch(ovl_flow *f, const ovl_node *condition, state *otherwise, bool *counts) {
    if (condition && condition->kind == OVL_NODE_BINARY && ovl_lexeme_is(condition->sign, "&&") &&
        f->depth < OVL_DEEPEST_FLOW) {
        f->depth++;
        ovl_value a = branch(f, condition->a, otherwise, counts);
        ovl_value b = branch(f, condition->b, otherwise, counts);
        f->depth--;
        return ovl_value_between(a.least && b.least, a.most && b.most, ovl_value_changes(a, b));
    }
    ovl_value truth = condition ? ovl_value_truth(run_condition(f, condition)) : ovl_value_of(1);
    *counts |= ovl_value_is_known(truth);
    doubt(f, truth);
    if (!truth.least)
        join(f, otherwise);
    f->reached &= truth.most;
    return truth;
}

static ovl_value choose(ovl_flow *f, const ovl_node *node, const ovl_node *then,
                        const ovl_node *otherwise) {
    state other = {0}, done = {0};
    int effects = f->effects; /* the arms would be evaluated before those of the condition */
    ovl_value truth = branch(f, node->a, &other, &(bool){false});
    ovl_cost before = f->usage ? f->usage->cost : (ovl_cost){0};
    ovl_value first = ovl_flow_run(f, then);
    join(f, &done);
    resume(f, &other);
    free(other.slots);
    ovl_value second = ovl_flow_run(f, otherwise);
    merge(f, &done);
    if (f->usage && node->kind == OVL_NODE_CHOICE)
        ovl_usage_choice(
            f, node, truth, f->effects == effects,
            (ovl_cost){f->usage->cost.plain - before.plain, f->usage->cost.dear - before.dear});
    ovl_usage_count(f, node, truth.changes);
    if (ovl_value_is_known(truth))
        return truth.least ? first : second;
    ovl_value either = ovl_value_either(first, second);
    either.changes = ovl_value_changes(either, truth);
    return either;
}

static ovl_value combine(ovl_flow *f, const ovl_node *node) {
    if (ovl_lexeme_among(node->sign, " && || ")) {
        bool is_and = ovl_lexeme_is(node->sign, "&&");
        ovl_node decided = {OVL_NODE_VALUE, .is = {.known = true, .value = !is_and}};
        return ovl_value_truth(
            choose(f, node, is_and ? node->b : &decided, is_and ? &decided : node->b));
    }
    ovl_value a = ovl_flow_run(f, node->a), b = ovl_flow_run(f, node->b);
    return ovl_usage_operate(f, node, a, b);
}

/* After a turn that the text does not decide, turns are taken until they show nothing new. */
static void loop(ovl_flow *f, const ovl_node *node) {
    ovl_construct here = {0}, *to_break = f->to_break, *to_continue = f->to_continue;
    f->to_break = f->to_continue = &here;
    state head = {0};
    bool counted = true;
    picks picked = {f->picks};
    for (int turn = 0, untracked = f->untracked; f->reached && !f->lost; turn++) {
        if (!counted && !join_as(f, &head, true) && untracked == f->untracked)
            break;
        if (!counted)
            resume(f, &head);
        untracked = f->untracked;
        f->picks = 0;
        bool counts = !turn && ovl_lexeme_is(node->sign, "do");
        if (!counts && !ovl_value_is_known(branch(f, node->a, &here.left, &counts)) && !f->usage)
            counts = false;
        counted &= counts && turn < MOST_TURNS && f->work < MOST_WORK / 2;
        bool entered = f->reached;
        if (!counted)
            ovl_usage_untraced(f);
        ovl_flow_run(f, node->b);
        merge(f, &here.continued);
        ovl_flow_run(f, node->c);
        end_turn(f, &picked, turn, entered);
    }
    if (f->usage)
        f->usage->may_not_end |= !counted;
    node->sign->unrolled |= counted && picked.differ;
    f->picks = picked.all;
    f->doubted &= to_continue != NULL;
    f->reached = false;
    merge(f, &here.left);
    free(head.slots);
    f->jumps -= here.jumps;
    f->to_break = to_break;
    f->to_continue = to_continue;
}

static void enter_switch(ovl_flow *f, const ovl_node *node) {
    ovl_construct here = {.value = run_condition(f, node->a)}, *to_break = f->to_break,
                  *to_choose = f->to_choose;
    f->to_break = f->to_choose = &here;
    for (const ovl_node *label = node->b->a; label && ovl_value_is_known(here.value);
         label = label->next)
        here.matched |= label->kind == OVL_NODE_CASE && label->a && label->a->is.known &&
                        label->a->is.value == here.value.least;
    doubt(f, here.value);
    join(f, &here.entry);
    f->reached = false;
    ovl_flow_run(f, node->b);
    merge(f, &here.left);
    if (!here.has_default)
        merge(f, &here.entry);
    free(here.entry.slots);
    f->jumps -= here.jumps;
    f->to_break = to_break;
    f->to_choose = to_choose;
}

static void enter_case(ovl_flow *f, const ovl_node *node) {
    ovl_construct *outer = f->to_choose;
    f->lost |= !outer;
    if (f->lost)
        return;
    bool decided = ovl_value_is_known(outer->value) && node->a && node->a->is.known;
    if (decided ? outer->value.least != node->a->is.value : outer->matched)
        return;
    outer->has_default |= !node->a || decided; /* or has no need of one */
    state fallen = {0};
    join(f, &fallen);
    resume(f, &outer->entry);
    merge(f, &fallen);
}

static void jump(ovl_flow *f, const ovl_node *node) {
    ovl_value value = ovl_flow_run(f, node->a);
    ovl_construct *call = ovl_lexeme_is(node->sign, "return") ? f->to_return : NULL;
    f->jumps += f->reached;
    if (call && f->reached) {
        call->jumps++;
        call->value = call->left.slots ? ovl_value_either(call->value, value) : value;
        call->value.changes = call->left.slots ? OVL_VARYING : value.changes;
        join(f, &call->left);
    } else if (ovl_lexeme_is(node->sign, "break") && f->to_break) {
        f->to_break->jumps += f->reached;
        join(f, &f->to_break->left);
    } else if (ovl_lexeme_is(node->sign, "continue") && f->to_continue) {
        f->to_continue->jumps += f->reached;
        join(f, &f->to_continue->continued);
    }
    f->reached = false;
}

/* All arguments are run before any is bound, as one may call the same function. Returns the
 * parameter for the argument before. */
static ovl_variable *bind_arguments(ovl_flow *f, const ovl_variable *function,
                                    const ovl_node *argument) {
    if (!argument)
        return function->last_parameter;
    f->lost |= ++f->depth > OVL_DEEPEST_FLOW;
    ovl_value value = ovl_flow_run(f, argument);
    ovl_variable *parameter = f->lost ? NULL : bind_arguments(f, function, argument->next);
    f->depth--;
    if (!parameter)
        return NULL;
    parameter->varies = true; /* unless its slot knows better */
    if (!parameter->subscripts)
        ovl_local_declare(f, parameter, &value);
    return parameter->earlier;
}

static ovl_value call(ovl_flow *f, const ovl_node *node) {
    const ovl_variable *function = node->b ? NULL : node->variable;
    if (function && function->given == OVL_GIVEN_FIELD)
        return ovl_usage_read(f, node);
    int arguments = 0;
    for (const ovl_node *argument = node->a; argument; argument = argument->next)
        arguments++;
    bool follows = f->usage && f->reached && function && function->body &&
                   (function->parameters == arguments || !arguments);
    for (const ovl_construct *outer = f->to_return; outer; outer = outer->caller)
        follows &= outer->function != function;
    if (!follows)
        return ovl_usage_call(f, node);
    bind_arguments(f, function, node->a);
    ovl_construct here = {.value = unknown, .function = function, .caller = f->to_return},
                  *caller = f->to_return;
    f->to_return = &here;
    ovl_flow_run(f, function->body);
    f->to_return = caller;
    f->jumps -= here.jumps;
    merge(f, &here.left);
    return ovl_value_store(here.value, function);
}

static ovl_value run_kind(ovl_flow *f, const ovl_node *node) {
    ovl_value value = {0};
    switch (node->kind) {
    case OVL_NODE_VALUE:
        return value;
    case OVL_NODE_VARIABLE:
    case OVL_NODE_ELEMENT:
    case OVL_NODE_MEMBER:
        return ovl_local_read(f, node);
    case OVL_NODE_UNARY:
        if (ovl_lexeme_is(node->sign, "&"))
            return ovl_local_address(f, node);
        if (f->usage && ovl_lexeme_is(node->sign, "*")) {
            f->usage->computes_addresses = true;
            ovl_usage_untraced(f);
        }
        value = ovl_value_unary(node, ovl_flow_run(f, node->a));
        ovl_usage_count(f, node, value.changes);
        return value;
    case OVL_NODE_BINARY:
    case OVL_NODE_MODULO:
        return combine(f, node);
    case OVL_NODE_CHOICE:
        return ovl_value_convert(choose(f, node, node->b, node->c),
                                 &(ovl_nature){node->is.sort, OVL_INT_BITS});
    case OVL_NODE_ASSIGN:
        return ovl_local_assign(f, node);
    case OVL_NODE_CAST:
        return ovl_value_convert(ovl_flow_run(f, node->a), &node->is);
    case OVL_NODE_CALL:
        return call(f, node);
    case OVL_NODE_LIST:
        for (const ovl_node *part = node->a; part; part = part->next)
            value.changes = ovl_value_changes(value, ovl_flow_run(f, part));
        if (node->b) /* exact.c has made it a call that checks its operands */
            ovl_usage_hazard(f);
        return value;
    case OVL_NODE_DECLARE:
        if (node->variable->local) /* it is not yet set in its own initialiser */
            ovl_local_declare(f, node->variable, NULL);
        f->in_static += !node->variable->local;
        value = ovl_flow_run(f, node->a);
        f->in_static -= !node->variable->local;
        if (node->variable->local && node->a)
            ovl_local_declare(f, node->variable, &value);
        break;
    case OVL_NODE_LOOP:
        loop(f, node);
        break;
    case OVL_NODE_SWITCH:
        enter_switch(f, node);
        break;
    case OVL_NODE_CASE:
        enter_case(f, node);
        break;
    case OVL_NODE_JUMP:
        jump(f, node);
        break;
    }
    return unknown;
}

ovl_value ovl_flow_run(ovl_flow *f, const ovl_node *node) {
    if (!node ||
        (f->lost |= f->parser->lost || f->depth > OVL_DEEPEST_FLOW || (f->work += 16) > MOST_WORK))
        return unknown;
    if (node->is.known && node->kind != OVL_NODE_CHOICE)
        return ovl_value_of(node->is.value);
    f->depth++;
    int outer = f->origin, conditions = f->slots[0].origin, jumps = f->jumps;
    f->origin = 0;
    ovl_value value = run_kind(f, node);
    f->origin = ovl_trace_join(f->trace, outer, f->origin);
    if (f->jumps == jumps && node->kind != OVL_NODE_CASE) /* all paths through it meet again */
        f->slots[0].origin = conditions;
    f->depth--;
    /* The check of locals knows only plain counters. With more it would track arrays that are set
     * and read under the same condition, and refuse them, as it cannot tell that it is the same. */
    value.bounded &= f->usage || (ovl_value_is_known(value) && node->kind != OVL_NODE_CALL &&
                                  node->kind != OVL_NODE_CAST && node->kind != OVL_NODE_MODULO);
    return value;
}
/* NOLINTEND(misc-no-recursion) */

/* Slot 0 stands for none. The variables are left without slots, for the next flow. */
static bool run_body(ovl_parser *p, const ovl_node *body, ovl_usage *usage, ovl_trace *trace) {
    ovl_flow f = {p, usage, trace, .count = 1, .reached = true};
    ovl_flow_run(&f, body);
    for (int i = 1; i < f.count; i++)
        f.slots[i].variable->slot = f.slots[i].variable->slots = 0;
    if (usage)
        usage->cost.plain += f.uniform_cost / SHARING_CELLS;
    return !f.lost;
}

void ovl_flow_check(ovl_parser *p, const ovl_node *body) {
    run_body(p, body, NULL, NULL);
}

bool ovl_flow_follow(ovl_parser *p, const ovl_node *body, ovl_usage *usage, ovl_trace *trace) {
    return !p->unfollowed && run_body(p, body, usage, trace);
}
