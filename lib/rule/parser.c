/* The parser's means: memory, lexemes, nodes and names. */
#include "rule/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, DEEPEST = 400, QUOTED_BYTES = 100 };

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
    char quoted[QUOTED_BYTES] = "";
    for (const ovl_lexeme *l = node->first; l <= node->last; l++) {
        size_t used = strlen(quoted);
        snprintf(quoted + used, sizeof quoted - used, "%s%.*s",
                 used && l[-1].token.end != l->token.start ? " " : "",
                 (int)(l->token.end - l->token.start), l->token.start);
    }
    p->status = OVL_FAIL(OVL_ERR_COMPILE, "in line %d of the %s, %s`%s` %s", node->first->line,
                         p->in_rule ? "rule" : "prelude", before, quoted, after);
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
