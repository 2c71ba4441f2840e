/* Parses expressions, by recursive descent. */
#include "rule/syntax.h"

/* From the loosest on. */
static const char *const ranks[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                    " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};

static int rank_of(const ovl_parser *p) {
    int rank = OVL_COUNT(ranks) - 1;
    while (rank >= 0 && !ovl_parser_sees(p, ranks[rank]))
        rank--;
    return rank;
}

static void note_name(ovl_parser *p, ovl_lexeme *name, const ovl_variable *v) {
    if (!v)
        p->foreign |= !ovl_lexeme_among(name, " true false ") && !ovl_lexeme_is_maths(name);
    else if (!v->given)
        ovl_parser_shield(p, name);
    else if (v->given == OVL_GIVEN_POSITION)
        p->uses_position = true;
    else if (v->given == OVL_GIVEN_NUMBER && p->spec->numbers[v->index].constant)
        p->constants |= UINT64_C(1) << v->index;
}

/* Any name that is not declared is the library's, or is for the compiler to refuse. */
static ovl_node *parse_name(ovl_parser *p) {
    ovl_lexeme *name = p->next++;
    ovl_node *node = ovl_parser_node(p, OVL_NODE_VALUE, name, NULL, NULL);
    node->variable = ovl_parser_resolve(p, name);
    ovl_mistakes_in_name(p, name, node->variable);
    note_name(p, name, node->variable);
    if (node->variable) {
        node->kind = OVL_NODE_VARIABLE;
        node->is = node->variable->is;
    } else if (ovl_lexeme_among(name, " true false ") || p->in_condition) {
        node->is =
            (ovl_nature){OVL_SORT_SIGNED, 1, .known = true, .value = ovl_lexeme_is(name, "true")};
    } else if (ovl_lexeme_among(name, " isnan isinf isfinite ")) {
        node->is = (ovl_nature){OVL_SORT_SIGNED, OVL_INT_BITS};
    } else {
        node->is.sort = OVL_SORT_FLOATING;
    }
    return node;
}

/* NOLINTBEGIN(misc-no-recursion): ovl_parser_descend bounds it */
static ovl_node *parse_primary(ovl_parser *p) {
    ovl_lexeme *first = p->next;
    if (ovl_parser_accept(p, "(")) {
        ovl_node *inner = ovl_parse_expression(p);
        ovl_parser_expect(p, ")");
        if (!p->lost) {
            inner->first = first;
            inner->last = p->next - 1;
        }
        return inner;
    }
    if (!p->lost && ovl_token_is_word(first->token))
        return parse_name(p);
    p->lost |= !ovl_token_is_number(first->token);
    p->next += !p->lost;
    ovl_node *node = ovl_parser_node(p, OVL_NODE_VALUE, first, NULL, NULL);
    ovl_number_literal(p, node);
    return node;
}

static void pass_argument(ovl_parser *p, const ovl_variable *function, int index, ovl_node *value) {
    const ovl_variable *parameter = function->last_parameter;
    for (int i = function->parameters - 1; i > index; i--)
        parameter = parameter->earlier;
    if (function->given == OVL_GIVEN_FIELD)
        ovl_number_index(p, value);
    else if (index < function->parameters)
        ovl_number_store(p, value, &parameter->is);
}

/* A quotient stays a double while it is rounded to a whole number, which `real` may not tell. */
static ovl_node *parse_call(ovl_parser *p, ovl_node *function) {
    ovl_node *arguments = NULL, **end = &arguments, *component = NULL;
    if (function->kind == OVL_NODE_ELEMENT && function->a->kind == OVL_NODE_VARIABLE &&
        function->a->variable->given == OVL_GIVEN_FIELD) {
        component = function->b;
        function = function->a;
    }
    bool as_argument = !function->variable && ovl_lexeme_is(function->first, "abs");
    for (int i = 0; i ? ovl_parser_accept(p, ",") : !ovl_parser_sees(p, " ) "); i++) {
        ovl_node *argument = *end = ovl_parse_assignment(p);
        as_argument |= !function->variable && argument->is.sort == OVL_SORT_QUOTIENT &&
                       ovl_lexeme_among(function->first, " floor ceil trunc round rint ");
        if (function->variable)
            pass_argument(p, function->variable, i, argument);
        else if (!as_argument)
            ovl_number_float(p, argument);
        end = &argument->next;
    }
    ovl_parser_expect(p, ")");
    ovl_node *call = ovl_parser_node(p, OVL_NODE_CALL, function->first, arguments, NULL);
    call->variable = function->variable;
    call->b = function->kind > OVL_NODE_VARIABLE ? function : NULL;
    call->c = component;
    call->is = as_argument && arguments ? arguments->is : function->is;
    call->is.known = call->is.literal = false;
    call->is.oversized &= ovl_lexeme_is(function->first, "abs");
    return call;
}

/* Unknown if two structs give that name different types. */
static ovl_nature nature_of_member(const ovl_parser *p, ovl_token name) {
    const ovl_variable *first = ovl_variable_find(p->members, name), *other = first;
    while (other && other->is.sort == first->is.sort && other->is.bits == first->is.bits)
        other = ovl_variable_find(other->earlier, name);
    return first && !other ? first->is : (ovl_nature){OVL_SORT_OTHER};
}

static ovl_node *step_of(ovl_parser *p, ovl_lexeme *first, ovl_lexeme *sign, ovl_node *target) {
    ovl_node *one = ovl_parser_node(p, OVL_NODE_VALUE, sign, NULL, NULL);
    one->is = (ovl_nature){OVL_SORT_SIGNED, 1, .known = true, .value = 1};
    ovl_node *node = ovl_parser_node(p, OVL_NODE_ASSIGN, first, target, one);
    node->sign = sign;
    node->is = target->is;
    return node;
}

static ovl_node *parse_postfix(ovl_parser *p) {
    ovl_node *node = parse_primary(p);
    while (ovl_parser_sees(p, " ( [ . -> ++ -- ")) {
        ovl_lexeme *sign = p->next++;
        if (ovl_lexeme_is(sign, "(")) {
            node = parse_call(p, node);
        } else if (ovl_lexeme_is(sign, "[")) {
            ovl_node *index = ovl_parse_expression(p);
            ovl_number_index(p, index);
            ovl_parser_expect(p, "]");
            node = ovl_parser_node(p, OVL_NODE_ELEMENT, node->first, node, index);
            node->is = node->a->is;
            node->is.known = false;
            ovl_mistakes_in_element(p, node);
        } else if (ovl_lexeme_among(sign, " ++ -- ")) {
            node = step_of(p, node->first, sign, node);
        } else {
            p->lost |= !ovl_token_is_word(p->next->token);
            p->next += !p->lost;
            node = ovl_parser_node(p, ovl_lexeme_is(sign, ".") ? OVL_NODE_MEMBER : OVL_NODE_LIST,
                                   node->first, node, NULL);
            node->is = nature_of_member(p, node->last->token);
        }
    }
    return node;
}

static ovl_node *parse_unary(ovl_parser *p);

/* After its bracket. A cast in sizeof has no operand. */
static ovl_node *parse_cast(ovl_parser *p, ovl_lexeme *first, bool in_sizeof) {
    ovl_nature type = ovl_parse_type_name(p).is;
    ovl_parser_expect(p, ")");
    ovl_node *operand = in_sizeof                   ? NULL
                        : ovl_parser_sees(p, " { ") ? ovl_parse_initialiser(p, &type)
                                                    : parse_unary(p);
    ovl_node *node = ovl_parser_node(p, OVL_NODE_CAST, first, operand, NULL);
    node->is = type;
    if (!operand)
        return node;
    ovl_number_store(p, operand, &type);
    long long value = operand->is.value;
    bool known =
        operand->kind == OVL_NODE_BINARY && ovl_lexeme_is(operand->sign, "/") && !operand->is.known
            ? operand->a->is.known && operand->b->is.known &&
                  operand->is.sort != OVL_SORT_UNSIGNED &&
                  ovl_number_fold(operand->sign, operand->a->is.value, operand->b->is.value, &value)
            : operand->is.known;
    node->is.known = known && type.sort == OVL_SORT_SIGNED && type.bits >= OVL_INT_BITS &&
                     ovl_number_bits(value) <= OVL_INT_BITS;
    node->is.value = value;
    return node;
}

static ovl_node *parse_prefixed(ovl_parser *p) {
    ovl_lexeme *first = p->next;
    bool measures = ovl_parser_accept(p, "sizeof");
    bool casts = ovl_parser_sees(p, " ( ") && ovl_parser_sees_type(p, p->next + 1);
    p->next += casts;
    ovl_node *node = casts ? parse_cast(p, first, measures) : measures ? parse_unary(p) : NULL;
    if (measures) {
        node = ovl_parser_node(p, OVL_NODE_VALUE, first, NULL, NULL);
        node->is = (ovl_nature){OVL_SORT_UNSIGNED, .wide = true};
    }
    if (node)
        return node;
    if (!ovl_parser_sees(p, " + - ! ~ * & ++ -- "))
        return parse_postfix(p);
    p->next++;
    ovl_node *operand = parse_unary(p);
    if (ovl_lexeme_among(first, " ++ -- "))
        return step_of(p, first, first, operand);
    node = ovl_parser_node(p, OVL_NODE_UNARY, first, operand, NULL);
    ovl_number_unary(p, node);
    return node;
}

static ovl_node *parse_unary(ovl_parser *p) {
    ovl_node *node = ovl_parser_descend(p)
                         ? parse_prefixed(p)
                         : ovl_parser_node(p, OVL_NODE_VALUE, p->next, NULL, NULL);
    p->depth--;
    return node;
}

static ovl_node *parse_binary(ovl_parser *p, int least) {
    ovl_node *node = parse_unary(p);
    for (int rank; (rank = rank_of(p)) >= least;) {
        ovl_lexeme *sign = p->next++;
        ovl_node *right = parse_binary(p, rank + 1);
        node = ovl_parser_node(p, OVL_NODE_BINARY, node->first, node, right);
        node->sign = sign;
        ovl_mistakes_in_binary(p, node);
        ovl_number_binary(p, node);
    }
    return node;
}

static ovl_node *parse_after(ovl_parser *p, ovl_node *left) {
    ovl_lexeme *sign = p->next++;
    bool chooses = ovl_lexeme_is(sign, "?");
    ovl_node *right = chooses ? ovl_parse_expression(p) : ovl_parse_assignment(p), *other = NULL;
    if (chooses) {
        ovl_parser_expect(p, ":");
        other = ovl_parse_assignment(p);
    }
    ovl_node *node =
        ovl_parser_node(p, chooses ? OVL_NODE_CHOICE : OVL_NODE_ASSIGN, left->first, left, right);
    node->sign = sign;
    node->c = other;
    p->unfollowed |= !chooses && left->kind == OVL_NODE_CHOICE;
    node->is = left->is;
    if (chooses)
        ovl_number_choice(p, node);
    else if (left->is.sort == OVL_SORT_FLOATING && !ovl_lexeme_is(sign, "="))
        ovl_number_float(p, right);
    else
        ovl_number_store(p, right, &left->is);
    if (right->is.exact)
        ovl_exact_assignment(p, node);
    return node;
}

ovl_node *ovl_parse_assignment(ovl_parser *p) {
    ovl_parser_descend(p);
    ovl_node *node = parse_binary(p, 0);
    if (ovl_parser_sees(p, " ? = += -= *= /= %= &= |= ^= <<= >>= "))
        node = parse_after(p, node);
    p->depth--;
    return node;
}

ovl_node *ovl_parse_expression(ovl_parser *p) {
    ovl_node *first = ovl_parse_assignment(p), *last = first;
    while (ovl_parser_accept(p, ","))
        last = last->next = ovl_parse_assignment(p);
    if (last == first)
        return first;
    ovl_node *node = ovl_parser_node(p, OVL_NODE_LIST, first->first, first, NULL);
    node->is = (ovl_nature){last->is.sort, last->is.bits, last->is.exact, .wide = last->is.wide};
    return node;
}

ovl_node *ovl_parse_initialiser(ovl_parser *p, const ovl_nature *target) {
    ovl_lexeme *first = p->next;
    if (!ovl_parser_accept(p, "{")) {
        ovl_node *value = ovl_parse_assignment(p);
        ovl_number_store(p, value, target);
        return value;
    }
    ovl_node *values = NULL, **end = &values;
    bool designates = false;
    for (bool more = ovl_parser_descend(p); more && !ovl_parser_sees(p, " } ");
         more = ovl_parser_accept(p, ",")) {
        designates |= ovl_parser_sees(p, " . [ ");
        while (ovl_parser_sees(p, " . [ ")) /* a designator, up to its = */
            while (!p->lost && !ovl_parser_accept(p, "="))
                p->next += !(p->lost = !*p->next->token.start);
        *end = ovl_parse_initialiser(p, target);
        end = &(*end)->next;
    }
    p->depth--;
    ovl_parser_expect(p, "}");
    ovl_node *list = ovl_parser_node(p, OVL_NODE_LIST, first, values, NULL);
    list->designates = designates;
    return list;
}
/* NOLINTEND(misc-no-recursion) */
