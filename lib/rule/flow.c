/* Finds the locals that some path reads before it sets them. It follows both ways of each branch
 * that the text does not decide, and takes loops turn by turn while it knows their counters. An
 * array that is handed on or written at an unknown index counts as set. */
#include "rule/syntax.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SLOTS = 1024,
    MOST_ELEMENTS = 256,
    MOST_TURNS = 300,
    DEEPEST = 2000,
    MOST_WORK = 1 << 26
};

typedef struct {
    bool set, known;
    int value;
} slot;

/* What holds on every path to a place; there is none while `slots` is null. */
typedef struct {
    slot *slots;
    int count;
} state;

typedef struct {
    state broken, continued, entry; /* the last is a switch's */
    slot chosen;
    bool has_default, matched; /* the second: a case is known to be the one chosen */
} construct;

typedef struct {
    ovl_parser *parser;
    slot slots[MOST_SLOTS];
    int count;
    bool reached;
    construct *to_break, *to_continue, *to_choose;
    int depth;
    long work;
    bool lost;
} flow;

static const slot unknown = {true};

/* Adds the present path to those of a state, and says whether that changed it. */
static bool join(flow *f, state *to) {
    f->work += f->count;
    if (!f->reached || f->lost)
        return false;
    if (!to->slots) {
        *to = (state){malloc((f->count + 1) * sizeof(slot)), f->count};
        if (to->slots)
            memcpy(to->slots, f->slots, f->count * sizeof(slot));
        else
            f->parser->status = OVL_ALLOCATED(to->slots);
        f->lost |= !to->slots;
        return true;
    }
    bool changed = false;
    for (int i = 0; i < to->count && i < f->count; i++) {
        slot *kept = &to->slots[i], now = f->slots[i];
        slot both = {kept->set && now.set, kept->known && now.known && kept->value == now.value,
                     kept->value};
        changed |= both.set != kept->set || both.known != kept->known;
        *kept = both;
    }
    return changed;
}

static void resume(flow *f, const state *from) {
    f->reached = from->slots;
    if (from->slots)
        memcpy(f->slots, from->slots, from->count * sizeof(slot));
}

/* Goes on from here or from there, and frees that state. */
static void merge(flow *f, state *other) {
    join(f, other);
    resume(f, other);
    free(other->slots);
    *other = (state){0};
}

static slot number(bool known, long long value) {
    return known && ovl_number_bits(value) < 32 ? (slot){true, true, (int)value} : unknown;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST */
static slot run(flow *f, const ovl_node *node);

/* The variable of which a node is a part, if any. Its slots from *first on are those that it may
 * be. */
static ovl_variable *locate(flow *f, const ovl_node *node, int *subscripts, int *first,
                            int *count) {
    if (node->kind == OVL_NODE_VARIABLE) {
        *first = node->variable->slot;
        *count = node->variable->slots;
        return node->variable;
    }
    if (node->kind != OVL_NODE_ELEMENT && node->kind != OVL_NODE_MEMBER) {
        run(f, node);
        return NULL;
    }
    ovl_variable *v =
        (f->lost |= ++f->depth > DEEPEST) ? NULL : locate(f, node->a, subscripts, first, count);
    f->depth--;
    slot index = run(f, node->b);
    if (!v || !v->slots || (*subscripts == v->subscripts && !v->is_pointer))
        return v;
    if (*subscripts == v->subscripts) { /* what a pointer leads to */
        if (*count == 1 && !f->slots[*first].set && f->reached && !f->lost)
            ovl_parser_refuse(f->parser, node->a, "", "is used before it points anywhere");
        return NULL;
    }
    long long whole = 1;
    for (int s = *subscripts; s < v->subscripts; s++)
        whole *= v->lengths[s];
    long long length = v->lengths[(*subscripts)++];
    if (*count == whole && index.known && index.value >= 0 && index.value < length) {
        *count /= (int)length;
        *first += index.value * *count;
    }
    return v;
}

/* Reads a variable or a part of one, writes `value` to it unless that is null, or both. */
static slot touch(flow *f, const ovl_node *node, bool reads, const slot *value,
                  const ovl_lexeme *sign) {
    int subscripts = 0, first = 0, count = 0;
    ovl_variable *v = locate(f, node, &subscripts, &first, &count);
    if (!v || !v->slots || !f->reached || f->lost)
        return unknown;
    bool inside = node->kind == OVL_NODE_MEMBER || (!v->is.sort && node->kind == OVL_NODE_ELEMENT);
    bool is_handed_on = subscripts < v->subscripts || (!reads && !value);
    bool any_set = is_handed_on || (inside && !value); /* a member may be an array, handed on */
    for (int i = first; i < first + count; i++)
        any_set |= f->slots[i].set;
    if (reads && !any_set)
        ovl_parser_refuse(f->parser, node, "",
                          "may be read before it is set; give it a value where it is declared");
    if (is_handed_on || inside || (value && count > 1)) {
        v->slots = 0;
        return unknown;
    }
    slot before = count == 1 ? f->slots[first] : unknown;
    if (!value)
        return before;
    long long result = value->value;
    bool known =
        value->known &&
        (!reads || (before.known && ovl_number_fold(sign, before.value, value->value, &result)));
    bool narrow = v->is.sort == OVL_SORT_SIGNED && v->is.bits < OVL_INT_BITS;
    bool fits =
        narrow ? result >= 0 && result <= (v->is.bits > 1 ? INT8_MAX : 1)
               : v->is.sort == OVL_SORT_SIGNED || (v->is.sort == OVL_SORT_UNSIGNED && result >= 0);
    f->slots[first] = number(known && fits && !v->is_pointer, result);
    bool is_postfix = sign && sign > node->last && ovl_lexeme_among(sign, " ++ -- ");
    return is_postfix ? before : f->slots[first];
}

static void declare(flow *f, const ovl_node *node) {
    ovl_variable *v = node->variable;
    long long slots = v->local;
    for (int s = 0; s < v->subscripts; s++)
        slots = v->lengths[s] > 0 && v->lengths[s] <= MOST_ELEMENTS ? slots * v->lengths[s] : 0;
    if (!v->slot && slots && slots <= MOST_ELEMENTS && f->count + slots <= MOST_SLOTS) {
        v->slot = f->count;
        v->slots = (int)slots;
        f->count += v->slots;
    }
    memset(&f->slots[v->slot], 0, v->slots * sizeof(slot));
    if (!node->a)
        return;
    slot value = run(f, node->a);
    for (int i = 0; i < v->slots; i++)
        f->slots[v->slot + i] = unknown;
    if (!v->subscripts)
        touch(f, &(ovl_node){OVL_NODE_VARIABLE, .variable = v}, false, &value, NULL);
}

/* Goes on where a condition holds, and adds the other paths to a state. */
static slot branch(flow *f, const ovl_node *condition, state *otherwise) {
    if (condition && condition->kind == OVL_NODE_BINARY && ovl_lexeme_is(condition->sign, "&&") &&
        f->depth < DEEPEST) {
        f->depth++;
        slot a = branch(f, condition->a, otherwise), b = branch(f, condition->b, otherwise);
        f->depth--;
        return a.known && (!a.value || b.known) ? number(true, a.value && b.value) : unknown;
    }
    slot value = condition ? run(f, condition) : number(true, 1);
    if (!value.known || !value.value)
        join(f, otherwise);
    f->reached &= !value.known || value.value;
    return value;
}

static slot choose(flow *f, const ovl_node *condition, const ovl_node *then,
                   const ovl_node *otherwise) {
    state other = {0}, done = {0};
    slot decision = branch(f, condition, &other), first = run(f, then);
    join(f, &done);
    resume(f, &other);
    free(other.slots);
    slot second = run(f, otherwise);
    merge(f, &done);
    return !decision.known ? unknown : decision.value ? first : second;
}

static slot combine(flow *f, const ovl_node *node) {
    if (ovl_lexeme_among(node->sign, " && || ")) {
        bool is_and = ovl_lexeme_is(node->sign, "&&");
        ovl_node decided = {OVL_NODE_VALUE, .is = {.known = true, .value = !is_and}};
        slot value = choose(f, node->a, is_and ? node->b : &decided, is_and ? &decided : node->b);
        return number(value.known, value.value != 0);
    }
    slot a = run(f, node->a), b = run(f, node->b);
    long long result = 0;
    bool whole = ovl_number_is_integer(&node->is);
    bool known =
        a.known && b.known && whole && ovl_number_fold(node->sign, a.value, b.value, &result);
    return number(known && (node->is.sort == OVL_SORT_SIGNED || result >= 0), result);
}

/* After a turn that the text does not decide, turns are taken until they show nothing new. */
static void loop(flow *f, const ovl_node *node) {
    construct here = {0}, *to_break = f->to_break, *to_continue = f->to_continue;
    f->to_break = f->to_continue = &here;
    state head = {0};
    bool counted = true;
    for (int turn = 0; f->reached && !f->lost; turn++) {
        if (!counted && !join(f, &head))
            break;
        if (!counted)
            resume(f, &head);
        if (turn || !ovl_lexeme_is(node->sign, "do"))
            counted &= branch(f, node->a, &here.broken).known && turn < MOST_TURNS &&
                       f->work < MOST_WORK / 2;
        run(f, node->b);
        merge(f, &here.continued);
        run(f, node->c);
    }
    f->reached = false;
    merge(f, &here.broken);
    free(head.slots);
    f->to_break = to_break;
    f->to_continue = to_continue;
}

static void enter_switch(flow *f, const ovl_node *node) {
    construct here = {.chosen = run(f, node->a)}, *to_break = f->to_break,
              *to_choose = f->to_choose;
    f->to_break = f->to_choose = &here;
    for (const ovl_node *label = node->b->a; label && here.chosen.known; label = label->next)
        here.matched |= label->kind == OVL_NODE_CASE && label->a && label->a->is.known &&
                        label->a->is.value == here.chosen.value;
    join(f, &here.entry);
    f->reached = false;
    run(f, node->b);
    merge(f, &here.broken);
    if (!here.has_default)
        merge(f, &here.entry);
    free(here.entry.slots);
    f->to_break = to_break;
    f->to_choose = to_choose;
}

static void enter_case(flow *f, const ovl_node *node) {
    construct *outer = f->to_choose;
    f->lost |= !outer;
    if (f->lost)
        return;
    bool decided = outer->chosen.known && node->a && node->a->is.known;
    if (decided ? outer->chosen.value != node->a->is.value : outer->matched)
        return;
    outer->has_default |= !node->a || decided; /* or has no need of one */
    state fallen = {0};
    join(f, &fallen);
    resume(f, &outer->entry);
    merge(f, &fallen);
}

static void jump(flow *f, const ovl_node *node) {
    run(f, node->a);
    if (ovl_lexeme_is(node->sign, "break") && f->to_break)
        join(f, &f->to_break->broken);
    else if (ovl_lexeme_is(node->sign, "continue") && f->to_continue)
        join(f, &f->to_continue->continued);
    f->reached = false;
}

static slot run_kind(flow *f, const ovl_node *node) {
    slot value = unknown;
    switch (node->kind) {
    case OVL_NODE_VARIABLE:
    case OVL_NODE_ELEMENT:
    case OVL_NODE_MEMBER:
        return touch(f, node, true, NULL, NULL);
    case OVL_NODE_UNARY:
        value =
            ovl_lexeme_is(node->sign, "&") ? touch(f, node->a, false, NULL, NULL) : run(f, node->a);
        return number(value.known && ovl_lexeme_among(node->sign, " - ! "),
                      ovl_lexeme_is(node->sign, "!") ? !value.value : -value.value);
    case OVL_NODE_BINARY:
        return combine(f, node);
    case OVL_NODE_CHOICE:
        return choose(f, node->a, node->b, node->c);
    case OVL_NODE_ASSIGN:
        value = run(f, node->b);
        return touch(f, node->a, !ovl_lexeme_is(node->sign, "="), &value, node->sign);
    case OVL_NODE_LIST:
        for (const ovl_node *part = node->a; part; part = part->next)
            run(f, part);
        break;
    case OVL_NODE_DECLARE:
        declare(f, node);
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
    case OVL_NODE_VALUE:
        break;
    }
    return unknown;
}

static slot run(flow *f, const ovl_node *node) {
    if (!node || (f->lost |= f->parser->lost || f->depth > DEEPEST || (f->work += 16) > MOST_WORK))
        return unknown;
    if (node->is.known && node->kind != OVL_NODE_CHOICE)
        return number(true, node->is.value);
    f->depth++;
    slot value = run_kind(f, node);
    f->depth--;
    return value;
}
/* NOLINTEND(misc-no-recursion) */

void ovl_flow_check(ovl_parser *p, const ovl_node *body) {
    flow f = {p, .count = 1, .reached = true};
    run(&f, body);
}
