#include "rule/syntax.h"

#include <stdlib.h>

static ovl_nature nature_of(const ovl_given_name *given) {
    if (given->type == OVL_F64 || given->type == OVL_F32)
        return (ovl_nature){OVL_SORT_FLOATING};
    ovl_nature is = {OVL_SORT_SIGNED,
                     given->wide             ? 53
                     : given->type == OVL_U8 ? 8
                                             : 31,
                     given->type == OVL_INTEGER};
    is.wide = given->wide;
    if (given->kind == OVL_NAMES_CONSTANT) {
        is.known = true;
        is.value = (long long)given->value;
        is.bits = ovl_number_bits(is.value);
    }
    return is;
}

/* The prelude sees only the constants. */
static void declare_names(ovl_parser *p, bool constants) {
    for (int i = 0; i < p->review->count; i++) {
        const ovl_given_name *given = &p->review->names[i];
        if ((given->kind == OVL_NAMES_CONSTANT) == constants)
            ovl_parser_declare(p, (ovl_variable){.name = ovl_token_at(given->name),
                                                 nature_of(given),
                                                 .is_field = given->kind == OVL_NAMES_FIELD});
    }
}

static bool is_defined(void *user, ovl_token name) {
    const ovl_parser *p = user;
    for (const ovl_given_name *given = p->review->names;
         given < p->review->names + p->review->count; given++)
        if (ovl_token_is(name, given->name, ""))
            return given->kind == OVL_NAMES_CONSTANT ||
                   (p->in_rule && given->kind != OVL_NAMES_PARAMETER);
    return ovl_lexeme_among(&(ovl_lexeme){name}, " M_PI INFINITY NAN ");
}

static int decide(void *user, ovl_lexemes *condition) {
    ovl_parser *outer = user,
               p = {outer->review, outer->in_rule, condition->at, .in_condition = true};
    declare_names(&p, true);
    ovl_nature is = ovl_parse_expression(&p)->is;
    if (p.status)
        outer->status = p.status;
    ovl_parser_free(&p);
    return p.lost || *p.next->token.start || !is.known ? -1 : is.value != 0;
}

static void parse(ovl_parser *p, ovl_expander *e, bool is_rule, ovl_lexemes *lexemes) {
    p->in_rule = is_rule;
    ovl_lexemes_read(e, is_rule ? p->review->rule : p->review->prelude, lexemes);
    if (e->short_of_memory)
        p->status = OVL_ALLOCATED(!e->short_of_memory);
    p->lost |= e->lost;
    if (p->lost)
        return;
    p->next = lexemes->at;
    declare_names(p, !is_rule);
    ovl_parse_text(p);
}

static const char *first_integer(const ovl_review *review) {
    for (int i = 0; i < review->count; i++)
        if (review->names[i].type == OVL_INTEGER)
            return review->names[i].name;
    return NULL;
}

/* The compiler then says first what else is wrong. */
static ovl_status leave_to_compiler(const ovl_review *review, ovl_blob *prelude, ovl_blob *rule) {
    const char *name = first_integer(review);
    if (!name)
        return OVL_OK;
    OVL_TRY(ovl_blob_append(prelude, "%s", review->prelude));
    return ovl_blob_append(
        rule,
        "%s\n#error \"the library cannot follow the arithmetic on %s in this text; if the text is "
        "right, give its whole numbers the type i32 or f64\"\n",
        review->rule, name);
}

/* Where it had to assume what the compiler defines, it cannot rewrite the texts. */
static ovl_status review_once(const ovl_review *review, bool assumes, bool *has_assumed,
                              ovl_blob *prelude, ovl_blob *rule) {
    ovl_parser p = {review};
    ovl_expander e = {is_defined, decide, &p, assumes};
    ovl_lexemes lexemes[2] = {0};
    for (int is_rule = 0; is_rule < 2 && !p.lost; is_rule++)
        parse(&p, &e, is_rule, &lexemes[is_rule]);
    ovl_status status = p.status;
    *has_assumed = e.has_assumed;
    p.lost |= e.has_assumed && p.rewritten;
    if (!status && p.lost && !rule->data)
        status = leave_to_compiler(review, prelude, rule);
    for (int is_rule = 0; is_rule < 2; is_rule++) {
        if (!status && !p.lost && p.rewritten)
            status = ovl_lexemes_write(&lexemes[is_rule], is_rule ? rule : prelude);
        free(lexemes[is_rule].at);
    }
    ovl_parser_free(&p);
    ovl_expander_free(&e);
    return status;
}

ovl_status ovl_review_texts(const ovl_review *review, ovl_blob *prelude, ovl_blob *rule) {
    bool has_assumed;
    OVL_TRY(review_once(review, false, &has_assumed, prelude, rule));
    return has_assumed ? review_once(review, true, &has_assumed, prelude, rule) : OVL_OK;
}
