/* Gives OVL_INTEGERs the arithmetic of Python's ints, by conversions and the calls of cell.h. */
#include "rule/syntax.h"

ovl_opening *ovl_exact_enclose(ovl_parser *p, ovl_node *node, const char *text) {
    ovl_opening *opening =
        p->lost || p->in_condition ? NULL : ovl_parser_allocate(p, sizeof *opening);
    if (!opening)
        return NULL;
    *opening = (ovl_opening){text, node->first->openings};
    node->first->openings = opening;
    node->last->closings++;
    p->rewritten = true;
    return opening;
}

/* Makes the operands the last two arguments of a call. */
static void make_call(ovl_parser *p, ovl_node *node, const char *start) {
    static const char comma[] = ",";
    if (!ovl_exact_enclose(p, &(ovl_node){.first = node->a->first, node->b->last}, start))
        return;
    node->kind = ovl_lexeme_is(node->sign, "%") ? OVL_NODE_MODULO : OVL_NODE_LIST;
    node->a->next = node->b;
    node->sign->token = (ovl_token){comma, comma + 1};
}

/* Only the rule has a cell, in which to note a fault. */
static void make_checked_call(ovl_parser *p, ovl_node *node, const char *start) {
    if (!p->in_rule)
        ovl_parser_refuse(p, node, "",
                          "might not fit 64 bits; compute it in the rule, or give the numbers the "
                          "type i32");
    make_call(p, node, start);
}

static bool is_count_below(const ovl_nature *is, int limit) {
    return is->known && is->value >= 0 && is->value < limit;
}

static void take_remainder(ovl_parser *p, ovl_node *node) {
    const ovl_nature *a = &node->a->is, *b = &node->b->is;
    node->is.known &= a->value >= 0 && b->value > 0;
    node->is.bits = b->sort == OVL_SORT_SIGNED ? b->bits : 32;
    if (!node->is.known)
        make_call(p, node,
                  p->in_rule && !(b->known && b->value) ? "ovl_modulo(ovl_here, " : "OVL_MODULO(");
}

static void shift(ovl_parser *p, ovl_node *node) {
    bool left = ovl_lexeme_is(node->sign, "<<");
    if (left && node->is.bits > OVL_WIDE_BITS)
        make_checked_call(p, node, "ovl_shift_left(ovl_here, ");
    else if (!left && !is_count_below(&node->b->is, 64))
        make_call(p, node, p->in_rule ? "ovl_shift_right(ovl_here, " : "ovl_shift_right(0, ");
    else if (node->is.bits > OVL_INT_BITS || !is_count_below(&node->b->is, OVL_INT_BITS))
        ovl_exact_enclose(p, node->a, "(ovl_wide)(");
}

static void check_overflow(ovl_parser *p, ovl_node *node) {
    make_checked_call(p, node,
                      ovl_lexeme_is(node->sign, "*")   ? "ovl_multiply(ovl_here, "
                      : ovl_lexeme_is(node->sign, "+") ? "ovl_add(ovl_here, "
                                                       : "ovl_subtract(ovl_here, ");
}

static void widen(ovl_parser *p, ovl_node *node) {
    if (node->is.bits > OVL_WIDE_BITS && node->is.precise) {
        check_overflow(p, node);
    } else if (node->is.bits > OVL_WIDE_BITS) {
        node->conversion = ovl_exact_enclose(p, node->a, "(double)(");
        node->is = (ovl_nature){OVL_SORT_QUOTIENT, .wide = node->is.wide, .oversized = true};
    } else if (node->is.bits > OVL_INT_BITS) {
        ovl_exact_enclose(p, node->a, "(ovl_wide)(");
    }
}

/* What was widened must not keep a 32-bit hash from wrapping. */
static void wrap(ovl_parser *p, ovl_node *node) {
    ovl_node *exact = node->a->is.exact ? node->a : node->b;
    if (!node->is.wide && !ovl_lexeme_among(node->sign, " << >> "))
        ovl_exact_enclose(p, ovl_lexeme_is(node->sign, "%") ? node : exact, "(uint32_t)(");
}

static void divide(ovl_parser *p, ovl_node *node) {
    if (ovl_number_is_integer(&node->is)) {
        ovl_exact_enclose(p, node->b, "(double)(");
        node->is = (ovl_nature){OVL_SORT_QUOTIENT};
    } else if (node->is.sort == OVL_SORT_OTHER) {
        ovl_exact_enclose(p, node->a->is.exact ? node->a : node->b, "(real)(");
        node->is = (ovl_nature){OVL_SORT_FLOATING};
    }
}

void ovl_exact_binary(ovl_parser *p, ovl_node *node) {
    if (ovl_lexeme_is(node->sign, "/"))
        divide(p, node);
    else if (node->is.sort == OVL_SORT_UNSIGNED)
        wrap(p, node);
    else if (node->is.sort != OVL_SORT_SIGNED)
        return;
    else if (ovl_lexeme_is(node->sign, "%"))
        take_remainder(p, node);
    else if (ovl_lexeme_among(node->sign, " << >> "))
        shift(p, node);
    else if (ovl_lexeme_among(node->sign, " + - * "))
        widen(p, node);
}

void ovl_exact_assignment(ovl_parser *p, const ovl_node *node) {
    bool shifts = ovl_lexeme_among(node->sign, " <<= >>= ");
    if (node->a->is.sort == OVL_SORT_SIGNED &&
        (shifts ? !is_count_below(&node->b->is, OVL_INT_BITS) : ovl_lexeme_is(node->sign, "%=")))
        ovl_parser_refuse(p, node, "",
                          "would not be Python's arithmetic; write it out, as in k = k % n");
}

/* NOLINTNEXTLINE(misc-no-recursion): ovl_parser_descend bounds it */
void ovl_exact_narrow(ovl_parser *p, ovl_node *node) {
    if (!node || !node->is.oversized)
        return;
    if (ovl_parser_descend(p)) {
        ovl_exact_narrow(p, node->kind == OVL_NODE_CHOICE ? node->c : node->a);
        ovl_exact_narrow(p, node->b);
    }
    p->depth--;
    if (node->conversion) {
        node->conversion->text = "";
        node->a->last->closings--;
    }
    if (node->kind == OVL_NODE_BINARY)
        check_overflow(p, node);
    node->is = (ovl_nature){OVL_SORT_SIGNED, OVL_WIDE_BITS, true, .wide = node->is.wide};
}
