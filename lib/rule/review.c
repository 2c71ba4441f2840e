#include "rule/syntax.h"
#include "rule/trace.h"

#include <stdio.h>
#include <stdlib.h>

static ovl_nature nature_of(ovl_type type, bool wide) {
    if (ovl_type_is_floating(type))
        return (ovl_nature){OVL_SORT_FLOATING};
    if (type == OVL_I64)
        return (ovl_nature){OVL_SORT_SIGNED, OVL_WIDE_BITS, .wide = true, .precise = true};
    return (ovl_nature){OVL_SORT_SIGNED,
                        wide             ? 53
                        : type == OVL_U8 ? 8
                                         : 31,
                        type == OVL_INTEGER, .wide = wide};
}

static ovl_variable *give(ovl_parser *p, const char *name, ovl_nature is, ovl_given given,
                          int index) {
    return ovl_parser_declare(p, (ovl_variable){.name = ovl_token_at(name), is, given, index});
}

static void declare_numbers(ovl_parser *p, bool constants) {
    for (const ovl_number *n = p->spec->numbers; n < p->spec->numbers + p->spec->number_count;
         n++) {
        ovl_nature is = nature_of(n->type, n->wide);
        if (n->constant && is.sort == OVL_SORT_SIGNED) {
            is.known = true;
            is.value = (long long)n->value;
            is.bits = ovl_number_bits(is.value);
        }
        if (n->constant == constants)
            give(p, n->name, is, OVL_GIVEN_NUMBER, (int)(n - p->spec->numbers));
    }
}

/* These hide any of the prelude's names. */
static void declare_place(ovl_parser *p) {
    static const char *const positions[] = {"x", "y", "z"}, *const sizes[] = {"nx", "ny", "nz"};
    const ovl_nature whole = {OVL_SORT_SIGNED, OVL_INT_BITS, .wide = true};
    for (int a = 0; a < p->spec->axes && a < OVL_AXES; a++) {
        give(p, positions[a], whole, OVL_GIVEN_POSITION, a)->varies = true;
        give(p, sizes[a], whole, OVL_GIVEN_NOTHING, a);
    }
    give(p, "step", whole, OVL_GIVEN_NOTHING, 0);
}

static void declare_fields(ovl_parser *p) {
    enum { OUTPUT_BYTES = (sizeof(ovl_name) + sizeof "_next" + 7) / 8 * 8 };
    for (int f = 0; f < p->spec->field_count; f++) {
        const ovl_rule_field *field = &p->spec->fields[f];
        ovl_nature is = nature_of(field->type, false);
        give(p, field->name, is, OVL_GIVEN_FIELD, f);
        char *output =
            ovl_role_is_output(field->role) ? ovl_parser_allocate(p, OUTPUT_BYTES) : NULL;
        if (!output)
            continue;
        snprintf(output, OUTPUT_BYTES, "%s_next", field->name);
        give(p, output, is, OVL_GIVEN_OUTPUT, f)->varies = true;
    }
}

static void declare_tables(ovl_parser *p) {
    for (int t = 0; t < p->spec->table_count; t++)
        give(p, p->spec->tables[t].name, nature_of(p->spec->tables[t].type, false), OVL_GIVEN_TABLE,
             t);
}

/* Constants, fields, outputs and tables are macros. The prelude sees only the constants. */
static bool is_defined(void *user, ovl_token name) {
    const ovl_parser *p = user;
    for (int n = 0; n < p->spec->number_count; n++)
        if (ovl_token_is(name, p->spec->numbers[n].name, ""))
            return p->spec->numbers[n].constant;
    for (const ovl_rule_field *f = p->spec->fields; f < p->spec->fields + p->spec->field_count; f++)
        if (ovl_token_is(name, f->name, "") ||
            (ovl_role_is_output(f->role) && ovl_token_is(name, f->name, "_next")))
            return p->in_rule;
    for (int t = 0; t < p->spec->table_count; t++)
        if (ovl_token_is(name, p->spec->tables[t].name, ""))
            return p->in_rule;
    return ovl_lexeme_is_maths(&(ovl_lexeme){name});
}

static int decide(void *user, ovl_lexemes *condition) {
    ovl_parser *outer = user, p = {outer->spec, outer->in_rule, condition->at,
                                   .subject = outer->subject, .in_condition = true};
    declare_numbers(&p, true);
    ovl_nature is = ovl_parse_expression(&p)->is;
    if (p.status)
        outer->status = p.status;
    outer->constants |= p.constants;
    ovl_parser_free(&p);
    return p.lost || *p.next->token.start || !is.known ? -1 : is.value != 0;
}

static const ovl_node *parse(ovl_parser *p, ovl_expander *e, const char *text,
                             ovl_lexemes *lexemes) {
    ovl_lexemes_read(e, text, lexemes);
    if (e->short_of_memory)
        p->status = OVL_ALLOCATED(!e->short_of_memory);
    p->lost |= e->lost;
    if (p->lost)
        return NULL;
    p->start = p->next = lexemes->at;
    declare_numbers(p, !p->in_rule);
    if (p->in_rule) {
        declare_place(p);
        declare_fields(p);
        declare_tables(p);
    }
    return ovl_parse_text(p);
}

/* A stage starts where the prelude left the parser. Only macros carry over from other stages, as
 * they do for the compiler. */
static void enter_stage(ovl_parser *p, const ovl_parser *after_prelude, int stage) {
    ovl_block *blocks = p->blocks;
    bool rewritten = p->rewritten, hinted = p->hinted;
    *p = *after_prelude;
    p->blocks = blocks;
    p->rewritten = rewritten;
    p->hinted = hinted;
    p->in_rule = true;
    p->foreign = false;
    p->subject = ovl_spec_subject(p->spec, stage);
}

static void follow(ovl_parser *p, const ovl_node *body, ovl_usage *usage, ovl_trace **trace) {
    *trace = calloc(1, sizeof **trace);
    if (!*trace)
        p->status = OVL_ALLOCATED(*trace);
    usage->followed = ovl_flow_follow(p, body, usage, *trace);
    for (ovl_lexeme *l = (ovl_lexeme *)p->start; !usage->followed && l < p->next; l++)
        l->must_branch = true;
    if (*trace && !p->status)
        p->status = OVL_ALLOCATED(!(*trace)->short_of_memory);
    usage->numbers |= p->constants;
    usage->uses_position = p->uses_position;
}

static void note_stuck(const ovl_rule_spec *spec, int stage, ovl_review *review) {
    for (int n = 0; n < spec->number_count && !review->stuck_on; n++) {
        review->stuck_on = spec->numbers[n].type == OVL_INTEGER ? spec->numbers[n].name : NULL;
        review->stuck_in = stage;
    }
}

/* Macros could hide a subscript from the translation, or which stage has a use for them. */
static bool needs_expanding(const ovl_rule_spec *spec, const ovl_rule *rule) {
    return rule->stage_count > 1 || spec->table_count || spec->plane_count > spec->field_count;
}

/* Where it had to assume what the compiler defines, it can neither rewrite the texts nor say what
 * they read. */
static ovl_status review_once(const ovl_rule_spec *spec, const char *const *texts,
                              const ovl_rule *rule, bool *assumes, ovl_review *review) {
    ovl_parser p = {spec, .subject = {"the prelude"}, rule->domain.cells};
    ovl_expander e = {is_defined, decide, &p, *assumes};
    ovl_lexemes lexemes[1 + OVL_ALL_STAGES] = {0};
    parse(&p, &e, spec->prelude, lexemes);
    const ovl_parser after_prelude = p;
    bool lost = false;
    for (int s = 0; s < rule->stage_count && !p.status; s++) {
        enter_stage(&p, &after_prelude, s);
        const ovl_node *body = parse(&p, &e, texts[s], &lexemes[1 + s]);
        ovl_usage *usage = &review->stages[s].usage;
        if (!p.lost && !e.has_assumed && !*assumes)
            follow(&p, body, usage, &review->traces[s]);
        else if (!p.lost && e.has_assumed && needs_expanding(spec, rule))
            review->followed_assuming[s][*assumes] = ovl_flow_follow(&p, body, usage, NULL);
        lost |= p.lost || (e.has_assumed && p.rewritten);
        if (lost)
            note_stuck(spec, s, review);
    }
    *assumes = e.has_assumed;
    bool expands = !e.lost && !e.has_assumed &&
                   (needs_expanding(spec, rule) || ((p.rewritten || p.hinted) && !lost));
    ovl_status status = p.status;
    for (int t = 0; t <= rule->stage_count; t++) {
        if (!status && expands)
            status =
                ovl_lexemes_write(&lexemes[t], t ? &review->stages[t - 1].code : &review->prelude);
        free(lexemes[t].at);
    }
    ovl_parser_free(&p);
    ovl_expander_free(&e);
    return status;
}

ovl_status ovl_review_texts(const ovl_rule_spec *spec, const char *const *texts,
                            const ovl_rule *rule, ovl_review *review) {
    bool assumes = false;
    OVL_TRY(review_once(spec, texts, rule, &assumes, review));
    return assumes ? review_once(spec, texts, rule, &assumes, review) : OVL_OK;
}

void ovl_review_free(ovl_review *review) {
    ovl_blob_free(&review->prelude);
    for (int s = 0; s < OVL_ALL_STAGES; s++) {
        ovl_blob_free(&review->stages[s].code);
        ovl_trace_free(review->traces[s]);
        review->traces[s] = NULL;
    }
}
