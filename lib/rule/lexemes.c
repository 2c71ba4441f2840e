/* From text to lexemes, following its directives, and back. */
#include "rule/lexemes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_IF = 64 };

typedef enum { TAKING, SEEKING, DONE } branch;

typedef struct {
    ovl_expander *e;
    ovl_lexemes pending, line;
    ovl_token pragma;
    branch branches[DEEPEST_IF];
    int depth;
} reader;

bool ovl_lexeme_is(const ovl_lexeme *lexeme, const char *text) {
    return ovl_token_is(lexeme->token, text, "");
}

bool ovl_lexeme_among(const ovl_lexeme *lexeme, const char *list) {
    size_t length = lexeme->token.end - lexeme->token.start;
    for (const char *blank = list; length && blank; blank = strchr(blank + 1, ' '))
        if (strncmp(blank + 1, lexeme->token.start, length) == 0 && blank[1 + length] == ' ')
            return true;
    return false;
}

const ovl_lexeme *ovl_lexeme_closing(const ovl_lexeme *opening) {
    const ovl_lexeme *l = opening;
    for (int depth = 1; depth && *l[1].token.start;) {
        char c = *(++l)->token.start;
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    }
    return l;
}

static bool touches_next(const ovl_lexeme *lexeme) {
    return lexeme->token.end == lexeme[1].token.start;
}

ovl_quote ovl_lexemes_quote(const ovl_lexeme *first, const ovl_lexeme *last) {
    ovl_quote quote = {""};
    for (const ovl_lexeme *l = first; l <= last; l++) {
        size_t used = strlen(quote.text);
        snprintf(quote.text + used, sizeof quote.text - used, "%s%.*s",
                 used && !touches_next(l - 1) ? " " : "", (int)(l->token.end - l->token.start),
                 l->token.start);
    }
    return quote;
}

static ovl_token operator_at(const char *text) {
    ovl_token token = ovl_token_at(text);
    bool is_sign = token.end == token.start + 1 && !ovl_token_is_word(token);
    for (int length = 3; is_sign && length > 1; length--) {
        ovl_lexeme joined = {{token.start, token.start + strnlen(token.start, length)}};
        if (!memchr(token.start, ' ', joined.token.end - token.start) &&
            ovl_lexeme_among(
                &joined,
                " <<= >>= ... ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= -> ## "))
            return joined.token;
    }
    return token;
}

static bool assume(ovl_expander *e, ovl_token name) {
    e->has_assumed |= *name.start == '_';
    return *name.start == '_' && e->assumes;
}

static int decide(reader *r, const ovl_lexeme *words, int count) {
    ovl_lexemes plain = {0}, expanded = {0};
    bool tests_name = ovl_lexeme_among(words, " ifdef ifndef ");
    for (int i = 1; i < count; i++) {
        ovl_lexeme next = words[i];
        if (tests_name || ovl_lexeme_is(&next, "defined")) {
            bool bracketed = i + 3 < count && ovl_lexeme_is(&words[i + 1], "(");
            i += !tests_name && i + 1 < count ? 1 + bracketed : 0;
            ovl_token name = words[i].token;
            bool is = ovl_macro_exists(r->e, name) || r->e->is_defined(r->e->user, name) ||
                      assume(r->e, name);
            next.token = ovl_token_at(is != ovl_lexeme_is(words, "ifndef") ? "1" : "0");
            i += bracketed;
        }
        ovl_lexemes_add(r->e, &plain, next);
    }
    ovl_macros_expand(r->e, plain.at, plain.count, &expanded);
    for (int i = 0; i < expanded.count; i++)
        if (assume(r->e, expanded.at[i].token))
            expanded.at[i].token = ovl_token_at("99999999");
    ovl_lexemes_add(r->e, &expanded, (ovl_lexeme){ovl_token_at("")});
    int value = r->e->lost ? -1 : r->e->decide(r->e->user, &expanded);
    r->e->lost |= value < 0;
    free(plain.at);
    free(expanded.at);
    return value;
}

static void obey(reader *r, const ovl_lexeme *words, int count) {
    branch *now = &r->branches[r->depth];
    if (ovl_lexeme_among(words, " if ifdef ifndef ") && r->depth + 1 < DEEPEST_IF) {
        r->depth++;
        now[1] = *now != TAKING ? DONE : decide(r, words, count) ? TAKING : SEEKING;
    } else if (ovl_lexeme_among(words, " elif else ") && r->depth) {
        bool takes = *now == SEEKING && (ovl_lexeme_is(words, "else") || decide(r, words, count));
        *now = takes ? TAKING : *now == SEEKING ? SEEKING : DONE;
    } else if (ovl_lexeme_is(words, "endif") && r->depth) {
        r->depth--;
    } else if (*now == TAKING && ovl_lexeme_among(words, " define undef ") && count > 1) {
        ovl_macro_define(r->e, words + 1, count - 1, ovl_lexeme_is(words, "define"));
    } else if (*now == TAKING && ovl_lexeme_is(words, "pragma")) {
        r->pragma = (ovl_token){words->token.start, words[count - 1].token.end};
    } else {
        r->e->lost |= *now == TAKING;
    }
}

void ovl_lexemes_read(ovl_expander *e, const char *text, ovl_lexemes *out) {
    reader r = {e};
    bool in_directive = false;
    e->work = 0;
    for (ovl_lexeme next = {{text, text}, .line = 1}; !e->lost;) {
        ovl_token last = next.token;
        next.token = operator_at(last.end);
        for (const char *at = last.end; at < next.token.start; at++)
            next.line += *at == '\n';
        bool ends = !*next.token.start;
        if (in_directive && (ends || ovl_tokens_span_lines(last, next.token))) {
            if (r.line.count)
                obey(&r, r.line.at, r.line.count);
            in_directive = false;
            r.line.count = 0;
        }
        if (in_directive) {
            ovl_lexemes_add(e, &r.line, next);
            continue;
        }
        in_directive = ovl_lexeme_is(&next, "#");
        if (!in_directive && r.branches[r.depth] == TAKING) {
            e->lost |= ovl_lexeme_among(&next, " \" ' ");
            ovl_lexeme kept = next;
            kept.pragma = r.pragma;
            r.pragma = (ovl_token){0};
            ovl_lexemes_add(e, &r.pending, kept);
        }
        if (in_directive || ends) {
            ovl_macros_expand(e, r.pending.at, r.pending.count, out);
            r.pending.count = 0;
        }
        if (ends)
            break;
    }
    e->lost |= r.depth;
    free(r.pending.at);
    free(r.line.at);
}

/* Makes `? a : b` into `OVL_EITHER((a), (b))`, where that is allowed. */
static ovl_token spelling_of(ovl_lexeme *l) {
    static const char start[] = " OVL_EITHER((", middle[] = "), (";
    if (l->parts_arms)
        return (ovl_token){middle, middle + sizeof middle - 1};
    if (!l->colon || l->must_branch)
        return l->token;
    l->colon->parts_arms = true;
    l->end->closings += 2;
    return (ovl_token){start, start + sizeof start - 1};
}

ovl_status ovl_lexemes_write(ovl_lexemes *list, ovl_blob *text) {
    int line = 1;
    for (ovl_lexeme *l = list->at; l < list->at + list->count; l++) {
        for (; line < l->line - (l->pragma.start != NULL); line++)
            OVL_TRY(ovl_blob_append(text, "\n"));
        if (l->pragma.start) {
            OVL_TRY(ovl_blob_append(text, "#%.*s\n", (int)(l->pragma.end - l->pragma.start),
                                    l->pragma.start));
            line++;
        } else if (l->unrolled) {
            OVL_TRY(ovl_blob_append(text, " OVL_UNROLLED "));
        }
        if (l->division && ovl_lexeme_is(l, "/"))
            OVL_TRY(ovl_blob_append(text, " OVL_DIVIDEND(%d) ", l->division));
        for (const ovl_opening *opening = l->openings; opening; opening = opening->next)
            OVL_TRY(ovl_blob_append(text, "%s", opening->text));
        bool joined = l + 1 < list->at + list->count && touches_next(l) && !l[1].openings;
        ovl_token spelt = spelling_of(l);
        OVL_TRY(ovl_blob_append(text, "%.*s%s", (int)(spelt.end - spelt.start), spelt.start,
                                joined ? "" : " "));
        if (l->division && ovl_lexeme_is(l, "/="))
            OVL_TRY(ovl_blob_append(text, " OVL_DIVISOR(%d) ", l->division));
        for (int i = 0; i < l->closings; i++)
            OVL_TRY(ovl_blob_append(text, ")"));
    }
    return OVL_OK;
}
