/* The slips that C lets pass in arithmetic, and the conversions that make OVL_INTEGERs exact. */
#include "core/arithmetic.h"
#include "core/text.h"
#include "rule/syntax.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { INT_BITS = 31, WIDE_BITS = 63 };

int ovl_number_bits(long long value) {
    return value == LLONG_MIN ? 64 : value ? 64 - __builtin_clzll(llabs(value)) : 0;
}

bool ovl_number_fold(const ovl_lexeme *sign, long long a, long long b, long long *result) {
    char first = sign->token.start[0],
         second = (char)(sign->token.end - sign->token.start > 1 ? sign->token.start[1] : 0);
    bool doubled = first == second, or_equal = second == '=' && a == b;
    switch (first) {
    case '+':
        return !__builtin_add_overflow(a, b, result);
    case '-':
        return !__builtin_sub_overflow(a, b, result);
    case '*':
        return !__builtin_mul_overflow(a, b, result);
    case '/':
    case '%':
        if (!b || a == LLONG_MIN)
            return false;
        *result = first == '/' ? a / b : a % b;
        return true;
    case '<':
    case '>':
        if (doubled && (a < 0 || b < 0 || b + (first == '<' ? ovl_number_bits(a) : 0) >= WIDE_BITS))
            return false;
        *result = first == '<' ? (doubled ? a << b : a < b || or_equal)
                               : (doubled ? a >> b : a > b || or_equal);
        return true;
    case '&':
        *result = doubled ? a && b : a & b;
        return true;
    case '|':
        *result = doubled ? a || b : a | b;
        return true;
    default:
        *result = first == '^' ? a ^ b : (a == b) == (first == '=');
        return true;
    }
}

static void check_floating(ovl_parser *p, ovl_node *node) {
    ovl_token token = node->first->token;
    char last = token.end[-1];
    bool single = last == 'f' || last == 'F' ||
                  (ovl_token_is_plain_floating(token) && p->review->real == OVL_F32);
    errno = 0;
    double value = ovl_scan_real(token.start, NULL);
    bool beyond_f64 = errno == ERANGE && (value == 0 || isinf(value));
    if (beyond_f64 || (single && !ovl_f32_holds(value)))
        ovl_parser_refuse(p, node, "the number ",
                          beyond_f64 ? "is beyond the range of f64; scale the problem"
                          : fabs(value) < 1
                              ? "is 0 in f32; use one of 1e-38 or more, or make `real` f64"
                              : "is infinite in f32; use one below 3e38, or make `real` f64");
    node->is.sort = OVL_SORT_FLOATING;
}

void ovl_number_literal(ovl_parser *p, ovl_node *node) {
    if (p->lost)
        return;
    ovl_token token = node->first->token;
    char *end;
    unsigned long long value = strtoull(token.start, &end, 0);
    size_t suffix = token.end - end;
    if (strspn(end, "uUlL") < suffix) {
        check_floating(p, node);
        return;
    }
    bool is_unsigned = strcspn(end, "uU") < suffix || value > LLONG_MAX ||
                       (*token.start == '0' && value >> INT_BITS == 1);
    bool known = value <= LLONG_MAX;
    node->is = (ovl_nature){is_unsigned ? OVL_SORT_UNSIGNED : OVL_SORT_SIGNED,
                            known ? ovl_number_bits((long long)value) : 64,
                            false,
                            known,
                            known,
                            known ? (long long)value : 0};
    if (suffix && !is_unsigned && node->is.bits <= INT_BITS)
        node->is.bits = INT_BITS + 1; /* so it is known to be wide */
}

static void enclose(ovl_parser *p, ovl_node *node, const char *text) {
    ovl_opening *opening =
        p->lost || p->in_condition ? NULL : ovl_parser_allocate(p, sizeof *opening);
    if (!opening)
        return;
    *opening = (ovl_opening){text, node->first->openings};
    node->first->openings = opening;
    node->last->closings++;
    p->rewritten = true;
}

static void refuse_quotient(ovl_parser *p, const ovl_node *quotient) {
    ovl_parser_refuse(p, quotient, "",
                      "divides integers, and so loses its remainder; give one a decimal point, as "
                      "in 1.0 / 4, or write the whole number that you mean");
}

void ovl_number_float(ovl_parser *p, ovl_node *node) {
    if (node->is.truncated)
        refuse_quotient(p, node->is.truncated);
    if (node->is.sort == OVL_SORT_QUOTIENT && p->review->real == OVL_F32)
        enclose(p, node, "(real)(");
}

void ovl_number_index(ovl_parser *p, const ovl_node *node) {
    if (node->is.sort == OVL_SORT_QUOTIENT)
        ovl_parser_refuse(
            p, node, "an integer is needed, but ",
            "is none: as in Python, `/` gives a float, and so here does a product that may not fit "
            "64 bits; write (int64_t)(...) around it, or give the numbers the type i32");
}

void ovl_number_unary(ovl_node *node) {
    ovl_nature *is = &node->is;
    *is = node->a->is;
    char sign = *node->sign->token.start;
    if (sign == '!')
        *is = (ovl_nature){OVL_SORT_SIGNED, 1, .known = is->known, .value = !is->value};
    else if (sign == '*' || sign == '&' || is->sort != OVL_SORT_SIGNED || is->value == LLONG_MIN)
        is->known = is->literal = false;
    else if (sign != '+')
        is->value = sign == '-' ? -is->value : ~is->value;
}

static bool is_integer(const ovl_nature *is) {
    return is->sort == OVL_SORT_SIGNED || is->sort == OVL_SORT_UNSIGNED;
}

/* C's usual conversions. */
static ovl_nature unite(ovl_parser *p, ovl_node *a, ovl_node *b) {
    if (a->is.sort == OVL_SORT_FLOATING || b->is.sort == OVL_SORT_FLOATING) {
        ovl_number_float(p, a);
        ovl_number_float(p, b);
        return (ovl_nature){OVL_SORT_FLOATING};
    }
    ovl_sort sort = a->is.sort > b->is.sort ? a->is.sort : b->is.sort;
    if (!a->is.sort || !b->is.sort)
        return (ovl_nature){OVL_SORT_OTHER};
    return (ovl_nature){sort, a->is.bits > b->is.bits ? a->is.bits : b->is.bits,
                        sort == OVL_SORT_SIGNED && (a->is.exact || b->is.exact),
                        .truncated = a->is.truncated ? a->is.truncated : b->is.truncated};
}

void ovl_number_choice(ovl_parser *p, ovl_node *node) {
    node->is = unite(p, node->b, node->c);
    const ovl_nature *chosen = node->a->is.value ? &node->b->is : &node->c->is;
    node->is.known = node->a->is.known && chosen->known && node->is.sort == OVL_SORT_SIGNED;
    node->is.value = chosen->value;
}

static void check_literals(ovl_parser *p, ovl_node *node) {
    const ovl_nature *a = &node->a->is, *b = &node->b->is;
    if (!node->is.literal || p->in_condition)
        return;
    if (ovl_lexeme_is(node->sign, "/") && a->value % b->value) {
        node->is.truncated = node;
        if (!node->a->first->from_macro && !node->b->first->from_macro)
            refuse_quotient(p, node);
    }
    bool in_int = node->is.sort == OVL_SORT_SIGNED && a->bits <= INT_BITS && b->bits <= INT_BITS;
    if (in_int && ovl_lexeme_among(node->sign, " + - * ") &&
        (node->is.value < INT_MIN || node->is.value > INT_MAX))
        ovl_parser_refuse(p, node, "",
                          "overflows an int; give a number a decimal point, or end it in LL");
}

/* Widens an operation on an OVL_INTEGER as far as its result needs. */
static void keep_exact(ovl_parser *p, ovl_node *node) {
    const ovl_nature *a = &node->a->is, *b = &node->b->is;
    ovl_nature *is = &node->is;
    if (ovl_lexeme_is(node->sign, "%")) { /* its sign is the divisor's */
        is->known &= a->value >= 0 && b->value > 0;
        is->bits = b->bits;
        if (!is->known && !p->in_condition) {
            static const char comma[] = ",";
            enclose(p, node, "OVL_MODULO(");
            node->kind = OVL_NODE_LIST;
            node->a->next = node->b;
            node->sign->token = (ovl_token){comma, comma + 1};
        }
        return;
    }
    if (ovl_lexeme_is(node->sign, "<<"))
        is->bits =
            b->known && b->value >= 0 && b->value < INT_BITS && a->bits + b->value < WIDE_BITS
                ? a->bits + (int)b->value
                : WIDE_BITS;
    else if (ovl_lexeme_among(node->sign, " + - * "))
        is->bits = ovl_lexeme_is(node->sign, "*") ? a->bits + b->bits : is->bits + 1;
    else
        return;
    if (is->known)
        is->bits = ovl_number_bits(is->value);
    if (is->bits > INT_BITS)
        enclose(p, node->a, is->bits > WIDE_BITS ? "(double)(" : "(ovl_wide)(");
    if (is->bits > WIDE_BITS)
        *is = (ovl_nature){OVL_SORT_QUOTIENT};
}

void ovl_number_binary(ovl_parser *p, ovl_node *node) {
    const ovl_nature *a = &node->a->is, *b = &node->b->is;
    ovl_nature *is = &node->is;
    bool logical = ovl_lexeme_among(node->sign, " && || ");
    if (ovl_lexeme_among(node->sign, " % << >> & | ^ ")) {
        ovl_number_index(p, node->a);
        ovl_number_index(p, node->b);
    }
    if (!logical)
        *is = unite(p, node->a, node->b);
    if (logical || ovl_lexeme_among(node->sign, " == != < > <= >= "))
        *is = (ovl_nature){OVL_SORT_SIGNED, 1};
    is->known = a->known && b->known &&
                ovl_number_fold(node->sign, a->value, b->value, &is->value) &&
                (is->sort == OVL_SORT_SIGNED || (is->value >= 0 && is->value <= INT_MAX));
    is->literal = is->known && a->literal && b->literal;
    check_literals(p, node);
    if (is->literal && is->bits <= INT_BITS)
        is->bits = ovl_number_bits(is->value) < INT_BITS ? ovl_number_bits(is->value) : INT_BITS;
    bool divides = ovl_lexeme_is(node->sign, "/") && (a->exact || b->exact) && !p->in_condition;
    if (divides && is_integer(is)) {
        enclose(p, node->b, "(double)(");
        *is = (ovl_nature){OVL_SORT_QUOTIENT};
    } else if (divides && !is->sort) {
        enclose(p, a->exact ? node->a : node->b, "(real)(");
        is->sort = OVL_SORT_FLOATING;
    } else if (is->exact) {
        keep_exact(p, node);
    }
}
