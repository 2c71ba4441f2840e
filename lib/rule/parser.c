/* The parser's means: memory, lexemes, nodes and names. */
#include "rule/syntax.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 16, DEEPEST = 400 };

struct ovl_block {
    ovl_block *earlier;
    size_t used;
    _Alignas(long long) char bytes[BLOCK_BYTES];
};

void *ovl_parser_allocate(ovl_parser *p, size_t bytes) {
    if (!p->blocks || p->blocks->used + bytes > BLOCK_BYTES) {
        ovl_block *block = calloc(1, sizeof *block);
        if (!block) {
            p->status = OVL_ALLOCATED(block);
            p->lost = true;
            return NULL;
        }
        block->earlier = p->blocks;
        p->blocks = block;
    }
    p->blocks->used += bytes;
    return p->blocks->bytes + p->blocks->used - bytes;
}

void ovl_parser_free(ovl_parser *p) {
    while (p->blocks) {
        ovl_block *earlier = p->blocks->earlier;
        free(p->blocks);
        p->blocks = earlier;
    }
}

void ovl_parser_refuse(ovl_parser *p, const ovl_node *node, const char *before, const char *after) {
    if (p->lost)
        return;
    p->status =
        OVL_FAIL(OVL_ERR_COMPILE, "in line %d of %s, %s`%s` %s", node->first->line, p->subject.text,
                 before, ovl_lexemes_quote(node->first, node->last).text, after);
    p->lost = true;
}

bool ovl_parser_sees(const ovl_parser *p, const char *list) {
    return !p->lost && ovl_lexeme_among(p->next, list);
}

bool ovl_parser_accept(ovl_parser *p, const char *text) {
    bool found = !p->lost && ovl_lexeme_is(p->next, text);
    p->next += found;
    return found;
}

void ovl_parser_expect(ovl_parser *p, const char *text) {
    if (!ovl_parser_accept(p, text))
        p->lost = true;
}

bool ovl_parser_descend(ovl_parser *p) {
    p->lost |= ++p->depth > DEEPEST || !*p->next->token.start;
    return !p->lost;
}

ovl_node *ovl_parser_node(ovl_parser *p, ovl_node_kind kind, ovl_lexeme *first, ovl_node *a,
                          ovl_node *b) {
    ovl_node *node = ovl_parser_allocate(p, sizeof *node);
    node = node ? node : &p->spare_node;
    *node = (ovl_node){kind, first, p->next > first ? p->next - 1 : first, first, a, b};
    return node;
}

ovl_variable *ovl_parser_declare(ovl_parser *p, ovl_variable variable) {
    ovl_variable *kept = ovl_parser_allocate(p, sizeof *kept);
    if (!kept)
        return &p->spare_variable;
    *kept = variable;
    kept->earlier = p->scope;
    return p->scope = kept;
}

ovl_variable *ovl_variable_find(ovl_variable *scope, ovl_token name) {
    ovl_variable *variable = scope;
    while (variable && !ovl_tokens_are_equal(variable->name, name))
        variable = variable->earlier;
    return variable;
}

int ovl_parser_components(const ovl_parser *p, const ovl_variable *variable) {
    bool has = variable->given == OVL_GIVEN_FIELD || variable->given == OVL_GIVEN_OUTPUT;
    return has ? p->spec->fields[variable->index].components : 0;
}

static ovl_variable *find_given(ovl_variable *scope, ovl_token name) {
    ovl_variable *variable = ovl_variable_find(scope, name);
    while (variable && !variable->given)
        variable = ovl_variable_find(variable->earlier, name);
    return variable;
}

/* Brackets tell them apart, as in `real m = m(0, 0)` and `f[c] = f[c](0, 0)`. */
ovl_variable *ovl_parser_resolve(const ovl_parser *p, const ovl_lexeme *name) {
    ovl_variable *nearest = ovl_variable_find(p->scope, name->token);
    if (!nearest)
        return NULL;
    bool called = ovl_lexeme_is(name + 1, "("), subscripted = ovl_lexeme_is(name + 1, "[");
    ovl_variable *given =
        called || subscripted || nearest->given ? find_given(nearest, name->token) : NULL;
    if (!given || (given->given != OVL_GIVEN_FIELD && given->given != OVL_GIVEN_TABLE))
        return nearest;
    ovl_variable *own = given == nearest ? ovl_variable_find(given->earlier, name->token) : nearest;
    if (!own || called)
        return given;
    if (!subscripted)
        return own;
    if (given->given == OVL_GIVEN_TABLE)
        return own == nearest && (own->is_pointer || own->subscripts) ? own : given;
    bool reads =
        ovl_parser_components(p, given) > 1 && ovl_lexeme_is(ovl_lexeme_closing(name + 1) + 1, "(");
    return reads ? given : own;
}

void ovl_parser_shield(ovl_parser *p, ovl_lexeme *name) {
    const ovl_variable *given =
        ovl_lexeme_is(name + 1, "[") ? find_given(p->scope, name->token) : NULL;
    if (given && (given->given == OVL_GIVEN_TABLE ||
                  (given->given == OVL_GIVEN_OUTPUT && ovl_parser_components(p, given) > 1)))
        ovl_exact_enclose(p, &(ovl_node){.first = name, name}, "(");
}

bool ovl_lexeme_is_maths(const ovl_lexeme *name) {
    return ovl_name_is_maths(name->token.start, (int)(name->token.end - name->token.start)) ||
           ovl_lexeme_among(name, " M_PI INFINITY NAN ");
}
