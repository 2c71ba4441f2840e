#include "rule/values.h"

#include <limits.h>
#include <string.h>

ovl_value ovl_value_between(long long least, long long most, int changes) {
    if (least < -INT_MAX || most > INT_MAX)
        return (ovl_value){changes};
    return (ovl_value){least == most ? OVL_CONSTANT : changes, true, (int)least, (int)most};
}

ovl_value ovl_value_of(long long constant) {
    return ovl_value_between(constant, constant, OVL_CONSTANT);
}

ovl_value ovl_value_either(ovl_value a, ovl_value b) {
    int changes = (int)ovl_max(ovl_value_changes(a, b), OVL_UNIFORM); /* the run decides which */
    if (!a.bounded || !b.bounded)
        return (ovl_value){changes};
    return ovl_value_between(ovl_min(a.least, b.least), ovl_max(a.most, b.most), changes);
}

ovl_value ovl_value_truth(ovl_value value) {
    return ovl_value_between(value.bounded && (value.least > 0 || value.most < 0),
                             !value.bounded || value.least || value.most, value.changes);
}

/* Of a narrow type only this much is known: that it holds 0 and 1, or up to 127. */
static ovl_value convert(ovl_value value, const ovl_nature *type, bool is_signed) {
    bool narrow = type->sort == OVL_SORT_SIGNED && type->bits < OVL_INT_BITS;
    int most = !narrow ? INT_MAX : type->bits > 1 ? INT8_MAX : 1;
    int least = type->sort == OVL_SORT_UNSIGNED || (narrow && !is_signed) ? 0 : -most;
    bool fits = ovl_number_is_integer(type) && value.least >= least && value.most <= most;
    return fits ? value : (ovl_value){value.changes};
}

ovl_value ovl_value_convert(ovl_value value, const ovl_nature *type) {
    return convert(value, type, false);
}

ovl_value ovl_value_store(ovl_value value, const ovl_variable *variable) {
    return variable->is_pointer || variable->is_enum
               ? (ovl_value){value.changes}
               : convert(value, &variable->is, variable->is_signed);
}

/* Arithmetic is done in int or a wider type, whatever the node's `bits`. */
static ovl_value as_result(ovl_value value, const ovl_node *node) {
    return ovl_value_convert(value, &(ovl_nature){node->is.sort, OVL_INT_BITS});
}

ovl_value ovl_value_unary(const ovl_node *node, ovl_value a) {
    char sign = *node->sign->token.start;
    if (sign == '!') {
        ovl_value truth = ovl_value_truth(a);
        return ovl_value_between(1 - truth.most, 1 - truth.least, a.changes);
    }
    if (!a.bounded || sign == '*' || sign == '&')
        return (ovl_value){a.changes};
    long long less = sign == '~';
    return as_result(
        sign == '+' ? a : ovl_value_between(-a.most - less, -a.least - less, a.changes), node);
}

/* For an operation that only rises or only falls with each operand. */
static ovl_value at_corners(const ovl_lexeme *sign, ovl_value a, ovl_value b) {
    long long least = LLONG_MAX, most = LLONG_MIN, result;
    for (int corner = 0; corner < 4; corner++) {
        if (!a.bounded || !b.bounded ||
            !ovl_number_fold(sign, corner % 2 ? a.most : a.least, corner / 2 ? b.most : b.least,
                             &result))
            return (ovl_value){ovl_value_changes(a, b)};
        least = ovl_min(least, result);
        most = ovl_max(most, result);
    }
    return ovl_value_between(least, most, ovl_value_changes(a, b));
}

static ovl_value remainder_of(const ovl_node *node, ovl_value a, ovl_value b) {
    int changes = ovl_value_changes(a, b);
    if (!b.bounded || b.least <= 0)
        return (ovl_value){changes};
    bool as_python = node->kind == OVL_NODE_MODULO;
    if (ovl_value_is_known(a) && ovl_value_is_known(b))
        return ovl_value_of(a.least % b.least + (as_python && a.least % b.least < 0 ? b.least : 0));
    return ovl_value_between(as_python || (a.bounded && a.least >= 0) ? 0 : 1 - b.most, b.most - 1,
                             changes);
}

ovl_value ovl_value_binary(const ovl_node *node, ovl_value a, ovl_value b) {
    const ovl_lexeme *sign = node->sign;
    char first = *sign->token.start;
    int changes = ovl_value_changes(a, b);
    if (node->a->is.sort == OVL_SORT_UNSIGNED || node->b->is.sort == OVL_SORT_UNSIGNED) {
        a.bounded &= a.least >= 0; /* else it wraps */
        b.bounded &= b.least >= 0;
    }
    bool known = ovl_value_is_known(a) && ovl_value_is_known(b);
    bool orders = ovl_lexeme_among(sign, " < > <= >= ");
    if (orders || ovl_lexeme_among(sign, " == != "))
        return ovl_value_truth(known || orders ? at_corners(sign, a, b) : (ovl_value){changes});
    ovl_value result = {changes};
    if (node->kind == OVL_NODE_MODULO || first == '%')
        result = remainder_of(node, a, b);
    else if (known || strchr("+-*<>", first) || (first == '/' && (b.least > 0 || b.most < 0)))
        result = at_corners(sign, a, b);
    else if (first == '&' && b.bounded && b.least >= 0)
        result = ovl_value_between(0, b.most, changes);
    return as_result(result, node);
}
