/* Parses declarations and statements, by recursive descent. */
#include "rule/syntax.h"

#define QUALIFIERS                                                                                 \
    " const volatile static inline register extern restrict __restrict __restrict__ constexpr "    \
    "typedef "
#define FLOATING " real float double "
#define TRUTH " bool _Bool "
#define WIDE " long int64_t uint64_t size_t "
#define NARROW TRUTH "char short int8_t uint8_t int16_t uint16_t "
#define SIGNED " int long signed int32_t int64_t "
#define UNSIGNED " unsigned uint32_t uint64_t size_t "
#define OTHER " void struct union enum "

bool ovl_parser_sees_type(const ovl_parser *p, const ovl_lexeme *lexeme) {
    if (p->lost || !ovl_token_is_word(lexeme->token))
        return false;
    const ovl_variable *named = ovl_parser_resolve(p, lexeme);
    return named ? named->is_type
                 : ovl_lexeme_among(lexeme, QUALIFIERS FLOATING NARROW SIGNED UNSIGNED OTHER);
}

static bool sees_word(const ovl_parser *p) {
    return !p->lost && ovl_token_is_word(p->next->token);
}

/* NOLINTBEGIN(misc-no-recursion): ovl_parser_descend bounds it */
static void parse_enumerators(ovl_parser *p) {
    ovl_nature next = {OVL_SORT_SIGNED, OVL_INT_BITS, .known = true};
    for (bool more = true; more && sees_word(p); more = ovl_parser_accept(p, ",")) {
        ovl_token name = p->next++->token;
        if (ovl_parser_accept(p, "=")) {
            ovl_node *value = ovl_parse_assignment(p);
            ovl_number_index(p, value);
            next.known = value->is.known && ovl_number_bits(value->is.value) < 32;
            next.value = next.known ? value->is.value : 0;
        }
        ovl_parser_declare(p, (ovl_variable){.name = name, next});
        next.value++;
    }
    ovl_parser_expect(p, "}");
}

static ovl_variable parse_specifiers(ovl_parser *p);
static ovl_variable parse_declarator(ovl_parser *p, ovl_variable v);

static void parse_members(ovl_parser *p) {
    for (ovl_parser_descend(p); ovl_parser_sees_type(p, p->next); ovl_parser_expect(p, ";")) {
        ovl_variable type = parse_specifiers(p);
        do {
            ovl_variable member = parse_declarator(p, type), *scope = p->scope;
            p->scope = p->members;
            p->members = ovl_parser_declare(p, member);
            p->scope = scope;
            if (ovl_parser_accept(p, ":"))
                ovl_parse_assignment(p);
        } while (ovl_parser_accept(p, ","));
    }
    p->depth--;
    ovl_parser_expect(p, "}");
}

static void parse_tagged(ovl_parser *p, bool is_enum) {
    p->next += sees_word(p);
    if (!ovl_parser_accept(p, "{"))
        return;
    if (is_enum)
        parse_enumerators(p);
    else
        parse_members(p);
}

static ovl_variable parse_specifiers(ovl_parser *p) {
    ovl_variable type = {.local = p->in_function};
    ovl_nature *is = &type.is;
    for (bool typed = false; ovl_parser_sees_type(p, p->next);) {
        const ovl_lexeme *word = p->next;
        const ovl_variable *named = ovl_parser_resolve(p, word);
        if (named && typed)
            break;
        p->next++;
        typed |= !ovl_lexeme_among(word, QUALIFIERS);
        type.is_constant |= ovl_lexeme_among(word, " const constexpr ");
        type.is_enum |= ovl_lexeme_is(word, "enum");
        type.is_type |= ovl_lexeme_is(word, "typedef");
        type.local &= !ovl_lexeme_among(word, " static extern typedef ");
        type.is_signed |= ovl_lexeme_among(word, " signed int8_t int16_t ") ||
                          (ovl_lexeme_is(word, "short") && is->sort != OVL_SORT_UNSIGNED);
        type.is_signed &= !ovl_lexeme_is(word, "unsigned");
        if (named) {
            type.is_signed = named->is_signed;
            type.is_enum = named->is_enum;
            *is = named->is;
            type.is_pointer = named->is_pointer || named->subscripts || named->is_bracketed;
            type.local &= !named->subscripts;
        } else if (ovl_lexeme_among(word, FLOATING)) {
            is->sort = OVL_SORT_FLOATING;
        } else if (ovl_lexeme_among(word, NARROW)) {
            *is = (ovl_nature){OVL_SORT_SIGNED, ovl_lexeme_among(word, TRUTH) ? 1 : 16};
        } else if (ovl_lexeme_among(word, UNSIGNED) && is->bits != 16) {
            is->sort = OVL_SORT_UNSIGNED;
        } else if (ovl_lexeme_among(word, SIGNED "enum ") && !is->sort) {
            *is = (ovl_nature){OVL_SORT_SIGNED, OVL_INT_BITS};
        }
        if (ovl_lexeme_among(word, WIDE)) {
            is->wide = true;
            is->bits = OVL_WIDE_BITS;
            for (int f = 0; f < p->spec->field_count; f++)
                is->precise |= p->spec->fields[f].type == OVL_I64;
        }
        if (ovl_lexeme_among(word, " struct union enum "))
            parse_tagged(p, ovl_lexeme_is(word, "enum"));
    }
    return type;
}

/* The name may be missing. Brackets around it leave an array untracked, as if it were a pointer. */
static ovl_variable parse_declarator(ovl_parser *p, ovl_variable v) {
    bool bracketed = ovl_parser_accept(p, "(");
    while (ovl_parser_sees(p, QUALIFIERS "* "))
        v.is_pointer |= ovl_lexeme_is(p->next++, "*");
    if (sees_word(p)) {
        ovl_parser_shield(p, p->next);
        v.name = p->next++->token;
    }
    v.is_bracketed = bracketed;
    if (bracketed)
        ovl_parser_expect(p, ")");
    while (ovl_parser_accept(p, "[")) {
        ovl_node *length = ovl_parser_sees(p, " ] ") ? NULL : ovl_parse_assignment(p);
        p->unfollowed |= length && !length->is.known && p->in_function;
        v.local &= !bracketed || v.is_pointer;
        v.is_unsized |= !length && !v.subscripts;
        if (length)
            ovl_number_index(p, length);
        ovl_parser_expect(p, "]");
        p->lost |= v.subscripts == OVL_MOST_SUBSCRIPTS;
        if (!bracketed && !p->lost)
            v.lengths[v.subscripts++] = length && length->is.known ? length->is.value : 0;
    }
    return v;
}

ovl_variable ovl_parse_type_name(ovl_parser *p) {
    return parse_declarator(p, parse_specifiers(p));
}

static ovl_node *parse_statement(ovl_parser *p);

/* Up to a closing brace or the end. */
static ovl_node *parse_statements(ovl_parser *p) {
    ovl_lexeme *first = p->next;
    ovl_variable *outer = p->scope;
    ovl_node *statements = NULL, **end = &statements;
    while (!p->lost && *p->next->token.start && !ovl_lexeme_is(p->next, "}")) {
        *end = parse_statement(p);
        end = &(*end)->next;
    }
    p->scope = p->in_function ? outer : p->scope;
    return ovl_parser_node(p, OVL_NODE_LIST, first, statements, NULL);
}

static const ovl_node *parse_body(ovl_parser *p) {
    p->in_function = true;
    ovl_node *body = parse_statements(p);
    p->in_function = false;
    if (!p->lost)
        ovl_flow_check(p, body);
    return body;
}

/* After the bracket that follows its name. False if it has no body. */
static bool parse_function(ovl_parser *p, ovl_variable *function) {
    ovl_variable *outer = p->scope;
    p->lost |= p->in_function;
    for (bool more = !ovl_parser_sees(p, " ) "); more; more = ovl_parser_accept(p, ",")) {
        function->last_parameter = ovl_parser_declare(p, ovl_parse_type_name(p));
        function->parameters += !p->lost;
    }
    ovl_parser_expect(p, ")");
    bool defined = ovl_parser_accept(p, "{");
    if (defined) {
        p->function = function;
        function->body = parse_body(p);
        p->function = NULL;
        ovl_parser_expect(p, "}");
    }
    p->scope = outer;
    return defined;
}

static ovl_node *parse_declaration(ovl_parser *p) {
    ovl_lexeme *first = p->next;
    ovl_variable type = parse_specifiers(p);
    ovl_node *declared = NULL, **end = &declared;
    bool defined = false;
    for (bool more = !ovl_parser_sees(p, " ; "); more;
         more = !defined && ovl_parser_accept(p, ",")) {
        ovl_variable *v = ovl_parser_declare(p, parse_declarator(p, type));
        defined = ovl_parser_accept(p, "(") && parse_function(p, v);
        ovl_node *value = ovl_parser_accept(p, "=") ? ovl_parse_initialiser(p, &v->is) : NULL;
        if (value && type.is_constant && v->is.sort == OVL_SORT_SIGNED &&
            v->is.bits >= OVL_INT_BITS && value->is.known && !v->is_pointer &&
            ovl_number_bits(value->is.value) <= v->is.bits) {
            v->is.known = true;
            v->is.value = value->is.value;
            v->is.bits = (int)ovl_max(ovl_number_bits(v->is.value), OVL_INT_BITS);
        }
        if (value && v->subscripts)
            ovl_table_read(p, v, value);
        *end = ovl_parser_node(p, OVL_NODE_DECLARE, first, value, NULL);
        (*end)->variable = v;
        end = &(*end)->next;
    }
    if (!defined)
        ovl_parser_expect(p, ";");
    return ovl_parser_node(p, OVL_NODE_LIST, first, declared, NULL);
}

/* An expression that may be missing, and what ends it. */
static ovl_node *parse_until(ovl_parser *p, const char *end) {
    if (ovl_parser_accept(p, end))
        return NULL;
    ovl_node *node = ovl_parse_expression(p);
    ovl_parser_expect(p, end);
    return node;
}

static ovl_node *parse_condition(ovl_parser *p) {
    ovl_parser_expect(p, "(");
    return parse_until(p, ")");
}

static ovl_node *parse_for(ovl_parser *p, ovl_lexeme *first) {
    ovl_variable *outer = p->scope;
    ovl_parser_expect(p, "(");
    ovl_node *start = parse_statement(p), *condition = parse_until(p, ";"),
             *step = parse_until(p, ")");
    ovl_node *body = parse_statement(p);
    start->next = ovl_parser_node(p, OVL_NODE_LOOP, first, condition, body);
    start->next->c = step;
    p->scope = outer;
    return ovl_parser_node(p, OVL_NODE_LIST, first, start, NULL);
}

/* After a word that is followed by a condition and a statement. */
static ovl_node *parse_guarded(ovl_parser *p, ovl_node_kind kind, ovl_lexeme *first) {
    ovl_node *condition = parse_condition(p);
    int outer = p->case_depth;
    p->case_depth = kind == OVL_NODE_SWITCH ? p->depth + 2 : outer;
    ovl_node *body = parse_statement(p);
    p->case_depth = outer;
    ovl_node *node = ovl_parser_node(p, kind, first, condition, body);
    if (kind == OVL_NODE_CHOICE && ovl_parser_accept(p, "else"))
        node->c = parse_statement(p);
    return node;
}

static ovl_node *parse_any(ovl_parser *p) {
    ovl_lexeme *first = p->next;
    if (ovl_parser_sees_type(p, first))
        return parse_declaration(p);
    if (ovl_parser_accept(p, "{")) {
        ovl_node *block = parse_statements(p);
        ovl_parser_expect(p, "}");
        return block;
    }
    if (ovl_parser_accept(p, "if"))
        return parse_guarded(p, OVL_NODE_CHOICE, first);
    if (ovl_parser_accept(p, "while"))
        return parse_guarded(p, OVL_NODE_LOOP, first);
    if (ovl_parser_accept(p, "switch"))
        return parse_guarded(p, OVL_NODE_SWITCH, first);
    if (ovl_parser_accept(p, "for"))
        return parse_for(p, first);
    if (ovl_parser_accept(p, "do")) {
        ovl_node *body = parse_statement(p);
        ovl_parser_expect(p, "while");
        return ovl_parser_node(p, OVL_NODE_LOOP, first, parse_until(p, ";"), body);
    }
    if (ovl_parser_accept(p, "case") || ovl_parser_accept(p, "default")) {
        p->unfollowed |= p->depth != p->case_depth;
        return ovl_parser_node(p, OVL_NODE_CASE, first, parse_until(p, ":"), NULL);
    }
    if (sees_word(p) && ovl_lexeme_is(first + 1, ":")) { /* a label */
        p->unfollowed = true;
        p->next += 2;
        return parse_statement(p);
    }
    bool jumps = ovl_parser_sees(p, " break continue goto return ");
    p->next += jumps;
    p->next += ovl_lexeme_is(first, "goto") && sees_word(p);
    ovl_node *value = parse_until(p, ";");
    if (value && p->function && ovl_lexeme_is(first, "return"))
        ovl_number_store(p, value, &p->function->is);
    return ovl_parser_node(p, jumps ? OVL_NODE_JUMP : OVL_NODE_LIST, first, value, NULL);
}

static ovl_node *parse_statement(ovl_parser *p) {
    ovl_node *node = ovl_parser_descend(p) ? parse_any(p)
                                           : ovl_parser_node(p, OVL_NODE_LIST, p->next, NULL, NULL);
    p->depth--;
    return node;
}
/* NOLINTEND(misc-no-recursion) */

const ovl_node *ovl_parse_text(ovl_parser *p) {
    const ovl_node *text = p->in_rule ? parse_body(p) : parse_statements(p);
    p->lost |= *p->next->token.start;
    return text;
}
