/* The types of expressions, and the slips that C lets pass in arithmetic. */
#include "core/arithmetic.h"
#include "core/text.h"
#include "rule/syntax.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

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
        if (doubled &&
            (a < 0 || b < 0 || b + (first == '<' ? ovl_number_bits(a) : 0) >= OVL_WIDE_BITS))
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
                  (ovl_token_is_plain_floating(token) && p->spec->real == OVL_F32);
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
    bool binary = strncasecmp(token.start, "0b", 2) == 0;
    unsigned long long value = strtoull(token.start + (binary ? 2 : 0), &end, binary ? 2 : 0);
    size_t suffix = token.end - end;
    if (strspn(end, "uUlL") < suffix) {
        check_floating(p, node);
        return;
    }
    bool is_unsigned = strcspn(end, "uU") < suffix || value > LLONG_MAX ||
                       (*token.start == '0' && value >> OVL_INT_BITS == 1);
    bool known = value <= LLONG_MAX;
    node->is = (ovl_nature){is_unsigned ? OVL_SORT_UNSIGNED : OVL_SORT_SIGNED,
                            known ? ovl_number_bits((long long)value) : 64,
                            false,
                            known,
                            known,
                            known ? (long long)value : 0};
    node->is.wide = strcspn(end, "lL") < suffix || value >> (OVL_INT_BITS + is_unsigned);
}

static void refuse_quotient(ovl_parser *p, const ovl_node *quotient) {
    ovl_parser_refuse(p, quotient, "",
                      "divides integers, and so loses its remainder; give one a decimal point, as "
                      "in 1.0 / 4, or write the whole number that you mean");
}

void ovl_number_float(ovl_parser *p, ovl_node *node) {
    if (node->is.truncated)
        refuse_quotient(p, node->is.truncated);
    if (node->is.sort == OVL_SORT_QUOTIENT && p->spec->real == OVL_F32)
        ovl_exact_enclose(p, node, "(real)(");
}

void ovl_number_index(ovl_parser *p, ovl_node *node) {
    ovl_exact_narrow(p, node);
    if (node->is.sort == OVL_SORT_QUOTIENT)
        ovl_parser_refuse(p, node, "an integer is needed, but ",
                          "is none: as in Python, `/` gives a float; write (int64_t)(...) around "
                          "it, or give the numbers the type i32");
}

bool ovl_number_is_integer(const ovl_nature *is) {
    return is->sort == OVL_SORT_SIGNED || is->sort == OVL_SORT_UNSIGNED;
}

void ovl_number_store(ovl_parser *p, ovl_node *node, const ovl_nature *type) {
    if (ovl_number_is_integer(type))
        ovl_exact_narrow(p, node);
    else if (type->sort == OVL_SORT_FLOATING && node->is.truncated)
        refuse_quotient(p, node->is.truncated);
}

void ovl_number_unary(ovl_parser *p, ovl_node *node) {
    char sign = *node->sign->token.start;
    if (sign == '~')
        ovl_number_index(p, node->a);
    ovl_nature *is = &node->is;
    *is = node->a->is;
    if (sign == '!')
        *is = (ovl_nature){OVL_SORT_SIGNED, 1, .known = is->known, .value = !is->value};
    else if (sign == '*' || sign == '&' || is->sort != OVL_SORT_SIGNED || is->value == LLONG_MIN)
        is->known = is->literal = false;
    else if (sign != '+')
        is->value = sign == '-' ? -is->value : ~is->value;
}

/* A 64-bit signed type holds any 32-bit unsigned value. */
static ovl_sort sort_beside(const ovl_nature *is, const ovl_nature *other) {
    return is->sort == OVL_SORT_UNSIGNED && !is->wide && other->wide ? OVL_SORT_SIGNED : is->sort;
}

static int bits_of(const ovl_nature *is) {
    return is->sort != OVL_SORT_UNSIGNED || is->known ? is->bits : is->wide ? 64 : 32;
}

static bool is_whole(const ovl_nature *is) {
    return ovl_number_is_integer(is) || is->oversized;
}

/* C's usual conversions. */
static ovl_nature unite(ovl_parser *p, ovl_node *left, ovl_node *right) {
    const ovl_nature *a = &left->is, *b = &right->is;
    if (a->sort == OVL_SORT_FLOATING || b->sort == OVL_SORT_FLOATING) {
        ovl_number_float(p, left);
        ovl_number_float(p, right);
        return (ovl_nature){OVL_SORT_FLOATING};
    }
    bool precise = (a->precise || b->precise) && is_whole(a) && is_whole(b);
    if (precise || a->sort == OVL_SORT_UNSIGNED || b->sort == OVL_SORT_UNSIGNED) {
        ovl_exact_narrow(p, left);
        ovl_exact_narrow(p, right);
    }
    ovl_sort sort = a->sort && b->sort ? (ovl_sort)ovl_max(sort_beside(a, b), sort_beside(b, a))
                                       : OVL_SORT_OTHER;
    return (ovl_nature){sort,
                        (int)ovl_max(bits_of(a), bits_of(b)),
                        sort <= OVL_SORT_SIGNED && (a->exact || b->exact),
                        .wide = a->wide || b->wide,
                        .oversized = sort == OVL_SORT_QUOTIENT &&
                                     (a->sort != sort || a->oversized) &&
                                     (b->sort != sort || b->oversized),
                        .precise = precise,
                        .truncated = a->truncated ? a->truncated : b->truncated};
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
    bool in_int = node->is.sort == OVL_SORT_SIGNED && !node->is.wide;
    if (in_int && ovl_lexeme_among(node->sign, " + - * ") &&
        (node->is.value < INT_MIN || node->is.value > INT_MAX))
        ovl_parser_refuse(p, node, "",
                          "overflows an int; give a number a decimal point, or end it in LL");
}

/* Of a signed result, were there no overflow. */
static int result_bits(const ovl_node *node) {
    const ovl_nature *a = &node->a->is, *b = &node->b->is;
    if (node->is.known)
        return ovl_number_bits(node->is.value);
    if (ovl_lexeme_is(node->sign, "*"))
        return bits_of(a) + bits_of(b);
    if (ovl_lexeme_is(node->sign, "<<"))
        return b->known && b->value >= 0 && b->value < 64 ? a->bits + (int)b->value : 64;
    if (ovl_lexeme_is(node->sign, "%"))
        return bits_of(b);
    return node->is.bits + ovl_lexeme_among(node->sign, " + - ");
}

void ovl_number_binary(ovl_parser *p, ovl_node *node) {
    const ovl_nature *a = &node->a->is, *b = &node->b->is;
    ovl_nature *is = &node->is;
    bool logical = ovl_lexeme_among(node->sign, " && || ");
    if (ovl_lexeme_among(node->sign, " % << >> & | ^ ")) {
        ovl_number_index(p, node->a);
        ovl_number_index(p, node->b);
    }
    if (ovl_lexeme_among(node->sign, " << >> "))
        *is = (ovl_nature){a->sort, a->bits, a->sort == OVL_SORT_SIGNED && (a->exact || b->exact),
                           .wide = a->wide, .precise = a->precise};
    else if (!logical)
        *is = unite(p, node->a, node->b);
    bool decides = logical || ovl_lexeme_among(node->sign, " == != < > <= >= ");
    if (decides)
        *is = (ovl_nature){OVL_SORT_SIGNED, 1};
    bool wraps = (a->sort == OVL_SORT_UNSIGNED || b->sort == OVL_SORT_UNSIGNED) &&
                 (a->value < 0 || b->value < 0);
    is->known = a->known && b->known && !wraps &&
                ovl_number_fold(node->sign, a->value, b->value, &is->value) &&
                (is->sort == OVL_SORT_SIGNED || (is->value >= 0 && is->value <= INT_MAX));
    is->literal = is->known && a->literal && b->literal;
    is->oversized &= !ovl_lexeme_is(node->sign, "/");
    check_literals(p, node);
    if (!is->wide && !is->exact && !p->in_condition && (is->value < INT_MIN || is->value > INT_MAX))
        is->known = is->literal = false;
    if (ovl_number_is_integer(is))
        is->bits = result_bits(node);
    if (!decides && (a->exact || b->exact) && !p->in_condition)
        ovl_exact_binary(p, node);
    is->bits = (int)ovl_min(is->bits, is->exact || is->wide ? OVL_WIDE_BITS : OVL_INT_BITS);
}
