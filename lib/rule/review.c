#include "rule/syntax.h"

#include <stdio.h>
#include <stdlib.h>

static ovl_nature nature_of(ovl_type type, bool wide) {
    if (type == OVL_F64 || type == OVL_F32)
        return (ovl_nature){OVL_SORT_FLOATING};
    return (ovl_nature){OVL_SORT_SIGNED,
                        wide             ? 53
                        : type == OVL_U8 ? 8
                                         : 31,
                        type == OVL_INTEGER, .wide = wide};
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
            ovl_parser_declare(p, (ovl_variable){.name = ovl_token_at(n->name), is});
    }
}

/* These hide any of the prelude's names. */
static void declare_place(ovl_parser *p) {
    static const char *const names[] = {"x", "y", "nx", "ny", "step"};
    for (int i = 0; i < OVL_COUNT(names); i++)
        ovl_parser_declare(p, (ovl_variable){.name = ovl_token_at(names[i]),
                                             {OVL_SORT_SIGNED, OVL_INT_BITS, .wide = true},
                                             .varies = i < 2});
}

static void declare_fields(ovl_parser *p) {
    enum { OUTPUT_BYTES = (sizeof(ovl_name) + sizeof "_next" + 7) / 8 * 8 };
    for (int f = 0; f < p->spec->field_count; f++) {
        const ovl_rule_field *field = &p->spec->fields[f];
        ovl_nature is = nature_of(field->type, false);
        ovl_parser_declare(
            p, (ovl_variable){.name = ovl_token_at(field->name), is, .is_field = true, .field = f});
        char *output = field->role == OVL_EVOLVES ? ovl_parser_allocate(p, OUTPUT_BYTES) : NULL;
        if (!output)
            continue;
        snprintf(output, OUTPUT_BYTES, "%s_next", field->name);
        ovl_parser_declare(p, (ovl_variable){.name = ovl_token_at(output), is, .varies = true});
    }
}

/* Constants, fields and outputs are macros. The prelude sees only the constants. */
static bool is_defined(void *user, ovl_token name) {
    const ovl_parser *p = user;
    for (int n = 0; n < p->spec->number_count; n++)
        if (ovl_token_is(name, p->spec->numbers[n].name, ""))
            return p->spec->numbers[n].constant;
    for (const ovl_rule_field *f = p->spec->fields; f < p->spec->fields + p->spec->field_count; f++)
        if (ovl_token_is(name, f->name, "") ||
            (f->role == OVL_EVOLVES && ovl_token_is(name, f->name, "_next")))
            return p->in_rule;
    return ovl_name_is_maths(name.start, (int)(name.end - name.start)) ||
           ovl_lexeme_among(&(ovl_lexeme){name}, " M_PI INFINITY NAN ");
}

static int decide(void *user, ovl_lexemes *condition) {
    ovl_parser *outer = user,
               p = {outer->spec, outer->in_rule, condition->at, .in_condition = true};
    declare_numbers(&p, true);
    ovl_nature is = ovl_parse_expression(&p)->is;
    if (p.status)
        outer->status = p.status;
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
    p->next = lexemes->at;
    declare_numbers(p, !p->in_rule);
    if (p->in_rule) {
        declare_place(p);
        declare_fields(p);
    }
    return ovl_parse_text(p);
}

/* The compiler then says first what else is wrong. */
static ovl_status leave_to_compiler(const ovl_rule_spec *spec, const char *text,
                                    ovl_review *review) {
    const ovl_number *number = spec->numbers, *end = number + spec->number_count;
    while (number < end && number->type != OVL_INTEGER)
        number++;
    if (number == end)
        return OVL_OK;
    OVL_TRY(ovl_blob_append(&review->prelude, "%s", spec->prelude));
    return ovl_blob_append(
        &review->rule,
        "%s\n#error \"the library cannot follow the arithmetic on %s in this text; if the text is "
        "right, give its whole numbers the type i32 or f64\"\n",
        text, number->name);
}

/* Where it had to assume what the compiler defines, it can neither rewrite the texts nor say what
 * they do. */
static ovl_status review_once(const ovl_rule_spec *spec, const char *text, bool assumes,
                              bool *has_assumed, ovl_review *review) {
    ovl_parser p = {spec};
    ovl_expander e = {is_defined, decide, &p, assumes};
    ovl_lexemes lexemes[2] = {0};
    parse(&p, &e, spec->prelude, &lexemes[0]);
    p.in_rule = true;
    const ovl_node *body = p.lost ? NULL : parse(&p, &e, text, &lexemes[1]);
    *has_assumed = e.has_assumed;
    review->followed = !p.lost && !e.has_assumed && ovl_flow_follow(&p, body, &review->usage);
    ovl_status status = p.status;
    p.lost |= e.has_assumed && p.rewritten;
    if (!status && p.lost && !review->rule.data)
        status = leave_to_compiler(spec, text, review);
    for (int is_rule = 0; is_rule < 2; is_rule++) {
        if (!status && !p.lost && p.rewritten)
            status =
                ovl_lexemes_write(&lexemes[is_rule], is_rule ? &review->rule : &review->prelude);
        free(lexemes[is_rule].at);
    }
    ovl_parser_free(&p);
    ovl_expander_free(&e);
    return status;
}

ovl_status ovl_review_texts(const ovl_rule_spec *spec, const char *text, ovl_review *review) {
    bool has_assumed;
    OVL_TRY(review_once(spec, text, false, &has_assumed, review));
    return has_assumed ? review_once(spec, text, true, &has_assumed, review) : OVL_OK;
}
