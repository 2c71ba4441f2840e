/* Expands macros as C does. On what rules have no use for, such as # in a macro, it is lost. */
#include "rule/lexemes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORK = 1 << 22, DEEPEST = 200, MOST_PARAMETERS = 64, PASTED_ROOM = 1 << 20 };

struct ovl_macro {
    ovl_macro *earlier;
    bool exists, takes_arguments, active;
    int parameters; /* they are words[2], words[4] and so on */
    int body, count;
    ovl_lexeme words[]; /* from its name on */
};

typedef struct {
    const ovl_lexeme *at;
    int count;
} span;

static void *obtained(ovl_expander *e, void *memory) {
    e->short_of_memory |= !memory;
    e->lost |= !memory;
    return memory;
}

void ovl_lexemes_add(ovl_expander *e, ovl_lexemes *list, ovl_lexeme lexeme) {
    e->lost |= ++e->work > MOST_WORK;
    if (!e->lost && list->count == list->room) {
        int room = 2 * list->room + 64;
        ovl_lexeme *larger = obtained(e, realloc(list->at, room * sizeof lexeme));
        if (larger)
            *list = (ovl_lexemes){larger, list->count, room};
    }
    if (!e->lost)
        list->at[list->count++] = lexeme;
}

static ovl_macro *find(const ovl_expander *e, ovl_token name) {
    for (ovl_macro *macro = ovl_token_is_word(name) ? e->macros : NULL; macro;
         macro = macro->earlier)
        if (ovl_tokens_are_equal(macro->words->token, name))
            return macro->exists ? macro : NULL;
    return NULL;
}

bool ovl_macro_exists(const ovl_expander *e, ovl_token name) {
    return find(e, name);
}

void ovl_macro_define(ovl_expander *e, const ovl_lexeme *line, int count, bool exists) {
    ovl_macro *macro = obtained(e, malloc(sizeof *macro + count * sizeof *line));
    if (!macro)
        return;
    *macro = (ovl_macro){e->macros, exists, *line->token.end == '(', .body = 1, count};
    memcpy(macro->words, line, count * sizeof *line);
    e->macros = macro;
    if (!macro->takes_arguments)
        return;
    while (macro->body < count && !ovl_lexeme_is(&line[macro->body], ")"))
        macro->body++;
    macro->parameters = (macro->body - 1) / 2;
    e->lost |= macro->body++ == count || macro->parameters > MOST_PARAMETERS;
}

/* The parameter that a word of the body names, or -1. */
static int parameter_of(const ovl_macro *macro, const ovl_lexeme *word) {
    for (int p = 0; p < macro->parameters; p++) {
        const ovl_lexeme *name = &macro->words[2 + 2 * p];
        if (ovl_lexeme_is(name, "...") ? ovl_lexeme_is(word, "__VA_ARGS__")
                                       : ovl_tokens_are_equal(name->token, word->token))
            return p;
    }
    return -1;
}

/* From an opening bracket on. Returns how many lexemes the call takes. */
static int collect(ovl_expander *e, const ovl_macro *macro, span in, span arguments[]) {
    int p = 0, depth = 0;
    arguments[0] = (span){in.at + 1};
    for (int i = 1; i < in.count; i++) {
        depth += ovl_lexeme_is(&in.at[i], "(") - ovl_lexeme_is(&in.at[i], ")");
        if (depth < 0) {
            e->lost |= p + 1 < macro->parameters;
            return i + 1;
        }
        if (!depth && ovl_lexeme_is(&in.at[i], ",") && p + 1 < macro->parameters)
            arguments[++p] = (span){in.at + i + 1};
        else
            arguments[p].count++;
    }
    e->lost = true;
    return in.count;
}

static void paste(ovl_expander *e, ovl_lexemes *list, ovl_token right) {
    if (!e->pasted)
        e->pasted = obtained(e, malloc(PASTED_ROOM));
    e->lost |= !list->count;
    if (e->lost)
        return;
    ovl_token *left = &list->at[list->count - 1].token;
    char *text = e->pasted + e->pasted_bytes;
    int bytes =
        snprintf(text, PASTED_ROOM - e->pasted_bytes, "%.*s%.*s", (int)(left->end - left->start),
                 left->start, (int)(right.end - right.start), right.start);
    e->lost |= bytes + 1 >= PASTED_ROOM - e->pasted_bytes;
    if (e->lost)
        return;
    e->pasted_bytes += bytes + 1;
    *left = (ovl_token){text, text + bytes};
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST */
static void substitute(ovl_expander *e, const ovl_macro *macro, const span arguments[],
                       ovl_lexemes *out) {
    for (int i = macro->body; i < macro->count && !e->lost; i++) {
        const ovl_lexeme *word = &macro->words[i];
        e->lost |= ovl_lexeme_is(word, "#");
        if (ovl_lexeme_is(word, "##"))
            continue;
        bool joins = ovl_lexeme_is(word - 1, "##");
        bool is_joined = i + 1 < macro->count && ovl_lexeme_is(word + 1, "##");
        int p = parameter_of(macro, word);
        span text = p < 0 ? (span){word, 1} : arguments[p];
        if (p >= 0 && !joins && !is_joined) {
            ovl_macros_expand(e, text.at, text.count, out);
            continue;
        }
        e->lost |= !text.count;
        for (int t = 0; t < text.count; t++) {
            if (joins && !t)
                paste(e, out, text.at->token);
            else
                ovl_lexemes_add(e, out, text.at[t]);
        }
    }
}

/* Returns how many lexemes after the macro's name the call takes. */
static int call(ovl_expander *e, ovl_macro *macro, span in, ovl_lexemes *out) {
    span arguments[MOST_PARAMETERS] = {0};
    int taken =
        macro->takes_arguments ? collect(e, macro, (span){in.at + 1, in.count - 1}, arguments) : 0;
    ovl_lexemes body = {0};
    substitute(e, macro, arguments, &body);
    for (int i = 0; i < body.count; i++) {
        body.at[i].line = in.at->line;
        body.at[i].from_macro = true;
    }
    if (body.count && in.at->pragma.start)
        body.at->pragma = in.at->pragma;
    macro->active = true;
    ovl_macros_expand(e, body.at, body.count, out);
    macro->active = false;
    free(body.at);
    return taken;
}

/* Takes back the last lexeme of an expansion, if it names a macro that a bracket would call. */
static ovl_macro *take_back(const ovl_expander *e, ovl_lexemes *out, int start) {
    const ovl_lexeme *last = out->count > start ? &out->at[out->count - 1] : NULL;
    ovl_macro *macro = last && !last->spent ? find(e, last->token) : NULL;
    if (!macro || !macro->takes_arguments)
        return NULL;
    out->count--;
    return macro;
}

static bool precedes_bracket(const ovl_lexeme *in, int i, int count) {
    return i + 1 < count && ovl_lexeme_is(&in[i + 1], "(");
}

void ovl_macros_expand(ovl_expander *e, const ovl_lexeme *in, int count, ovl_lexemes *out) {
    e->lost |= ++e->depth > DEEPEST;
    for (int i = 0; i < count && !e->lost; i++) {
        ovl_lexeme next = in[i];
        ovl_macro *macro = find(e, next.token);
        next.spent |= macro && macro->active;
        if (!macro || next.spent || (macro->takes_arguments && !precedes_bracket(in, i, count))) {
            ovl_lexemes_add(e, out, next);
            continue;
        }
        for (int start = out->count; macro && !e->lost;) {
            i += call(e, macro, (span){in + i, count - i}, out);
            macro = precedes_bracket(in, i, count) ? take_back(e, out, start) : NULL;
        }
    }
    e->depth--;
}
/* NOLINTEND(misc-no-recursion) */

void ovl_expander_free(ovl_expander *e) {
    while (e->macros) {
        ovl_macro *earlier = e->macros->earlier;
        free(e->macros);
        e->macros = earlier;
    }
    free(e->pasted);
}
