/* The habits of NumPy, Fortran and plain loops that a rule does not allow. The compiler would
 * refuse most of them too, but in the words of the library's macros.
 *
 * After a name that the parser does not know, a text may declare things that it has not seen. So
 * all is then left to the compiler. */
#include "rule/syntax.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A name, and the brackets that follow it. */
typedef struct {
    ovl_node whole;
    bool subscripted;
    bool twice;                /* as in u[1][0] or u[1, 0] */
    const ovl_lexeme *offsets; /* their opening bracket, or null */
    bool assigned;
} phrase;

__attribute__((format(printf, 3, 4))) static void refuse(ovl_parser *p, const ovl_node *node,
                                                         const char *format, ...) {
    char advice[4 * sizeof(ovl_name) + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice, sizeof advice, format, arguments);
    va_end(arguments);
    ovl_parser_refuse(p, node, "", advice);
}

static int count_commas(const ovl_lexeme *opening, const ovl_lexeme *closing) {
    int commas = 0;
    for (const ovl_lexeme *l = opening + 1; l < closing; l++) {
        commas += ovl_lexeme_is(l, ",");
        l = ovl_lexeme_among(l, " ( [ ") ? ovl_lexeme_closing(l) : l;
    }
    return commas;
}

static phrase phrase_at(ovl_lexeme *name) {
    phrase it = {{.first = name}};
    const ovl_lexeme *last = name;
    while (ovl_lexeme_is(last + 1, "[")) {
        const ovl_lexeme *closing = ovl_lexeme_closing(last + 1);
        it.twice |= it.subscripted || count_commas(last + 1, closing);
        it.subscripted = true;
        last = closing;
    }
    if (ovl_lexeme_is(last + 1, "(")) {
        it.offsets = last + 1;
        last = ovl_lexeme_closing(it.offsets);
    }
    it.whole.last = name + (last - name);
    it.assigned = ovl_lexeme_among(last + 1, " = += -= *= /= %= &= |= ^= <<= >>= ++ -- ");
    return it;
}

static bool may_hold_pointer(const ovl_parser *p, const ovl_node *node) {
    for (const ovl_lexeme *l = node->first; l <= node->last; l++) {
        const ovl_variable *v = ovl_parser_resolve(p, l);
        if (ovl_lexeme_among(l, " & . -> ") || ovl_parser_sees_type(p, l) ||
            (v && (v->is_pointer || v->subscripts || v->is_bracketed)))
            return true;
    }
    return false;
}

static bool follows_branch(const ovl_parser *p, const ovl_lexeme *l) {
    while (l > p->start)
        if (ovl_lexeme_among(--l, " if for while switch goto return sizeof ? && || "))
            return true;
    return false;
}

/* Passes an argument that is a word, with or without a number added. Null if it is not. */
static const ovl_lexeme *pass_shifted(const ovl_lexeme *word, const char *end, int64_t *shift) {
    if (!ovl_token_is_word(word->token))
        return NULL;
    const ovl_lexeme *l = word + 1;
    if (ovl_lexeme_among(l, " + - ") && ovl_token_is_number(l[1].token)) {
        *shift = ovl_min(strtol(l[1].token.start, NULL, 0), INT32_MAX);
        *shift *= ovl_lexeme_is(l, "-") ? -1 : 1;
        l += 2;
    }
    return ovl_lexeme_is(l, end) ? l + 1 : NULL;
}

/* u(i + 1, j) has no meaning. u(x + 1, y) has, so it is refused only where a run would fail. */
static void check_offsets(ovl_parser *p, const phrase *it) {
    int64_t shifts[OVL_AXES] = {0};
    int axes = p->spec->axes, indices = 0, positions = 0;
    bool passes_reach = false;
    const ovl_lexeme *l = it->offsets + 1;
    for (int a = 0; a < axes && l; a++) {
        const ovl_variable *v = ovl_parser_resolve(p, l);
        indices += !v && ovl_lexeme_among(l, " i j k ix iy iz row col ");
        positions += v && v->given == OVL_GIVEN_POSITION && v->index == a;
        l = pass_shifted(l, a + 1 < axes ? "," : ")", &shifts[a]);
        passes_reach |= p->cells[a] - 1 + shifts[a] > p->spec->reach.hi[a];
    }
    if (l &&
        (indices == axes || (positions == axes && passes_reach && !follows_branch(p, it->offsets))))
        refuse(p, &it->whole, "gives a position, but offsets count from the cell; write %s(%s)",
               ovl_lexemes_quote(it->whole.first, it->offsets - 1).text,
               ovl_spec_offsets(p->spec, shifts).text);
}

static void refuse_assignment(ovl_parser *p, const ovl_node *node, const ovl_rule_field *field) {
    if (field->role == OVL_IS_INPUT)
        refuse(p, node, "cannot be assigned, as %s is an input; make it an evolving field",
               field->name);
    else if (field->role == OVL_REMEMBERS)
        refuse(p, node, "cannot be assigned, as the library keeps %s; assign %s_next", field->name,
               p->spec->fields[field->source].name);
    else
        refuse(p, node, "can only be read; write `%s_next%s = ...;` to set this cell", field->name,
               field->components > 1 ? "[c]" : "");
}

static void check_field(ovl_parser *p, const phrase *it, const ovl_rule_field *field) {
    const char *name = field->name, *offsets = ovl_spec_any_offsets(p->spec);
    if (it->assigned)
        refuse_assignment(p, &it->whole, field);
    else if (field->components > 1 && (!it->subscripted || it->twice || !it->offsets))
        refuse(p, &it->whole, "is not how to read %s, which has %d components; write %s[c](%s)",
               name, field->components, name, offsets);
    else if (field->components == 1 && it->subscripted && it->offsets)
        refuse(p, &it->whole, "picks a component, but %s has only one; write %s(%s)", name, name,
               offsets);
    else if (field->components == 1 && it->subscripted)
        refuse(p, &it->whole, "has square brackets; write %s(%s), with offsets from the cell%s",
               name, offsets, p->spec->axes > 1 ? " and x first" : "");
    else if (!it->offsets)
        refuse(p, &it->whole, "is a field, and needs offsets; write %s(%s) for this cell", name,
               ovl_spec_no_offsets(p->spec).text);
    else if (ovl_lexeme_is(it->whole.last, ")") &&
             count_commas(it->offsets, it->whole.last) + 1 != p->spec->axes)
        refuse(p, &it->whole,
               "needs one offset for each axis of the grid; a rule must read %s%s(%s)", name,
               it->subscripted ? "[c]" : "", offsets);
    else
        check_offsets(p, it);
}

static void check_output(ovl_parser *p, const phrase *it, const ovl_rule_field *field) {
    const char *name = field->name, *component = field->components > 1 ? "[c]" : "";
    if (it->offsets && it->assigned)
        refuse(p, &it->whole,
               "has offsets, but a rule sets only its own cell; write `%s_next%s = ...;`", name,
               component);
    else if (it->offsets)
        refuse(
            p, &it->whole,
            "has offsets, but only this cell's %s_next is known; read %s%s, in a later stage than "
            "the one that sets it",
            name, name, ovl_lexemes_quote(it->whole.first + 1, it->whole.last).text);
    else if (field->components > 1 && (!it->subscripted || it->twice))
        refuse(p, &it->whole, "must pick one of the %d components of %s; write %s_next[c]",
               field->components, name, name);
    else if (field->components == 1 && it->subscripted && !may_hold_pointer(p, &it->whole))
        refuse(p, &it->whole,
               "has a subscript, but %s has one component and a rule sets only its own cell; write "
               "%s_next",
               name, name);
}

static void check_table(ovl_parser *p, const phrase *it, const char *name) {
    if (!it->subscripted || it->twice || it->offsets)
        refuse(p, &it->whole, "is not how to read a table; write %s[i], with one subscript", name);
    else if (it->assigned)
        refuse(p, &it->whole, "cannot be assigned, as %s is a table; change it between runs", name);
}

/* For a name that nothing declares. */
static void check_unknown(ovl_parser *p, ovl_lexeme *name) {
    const char *start = name->token.start;
    int stem = (int)(name->token.end - start) - (int)strlen("_next");
    if (stem <= 0 || !ovl_token_is((ovl_token){start + stem, name->token.end}, "_next", ""))
        return;
    const ovl_node node = {.first = name, name};
    for (const ovl_rule_field *f = p->spec->fields; f < p->spec->fields + p->spec->field_count; f++)
        if (ovl_token_is(name->token, f->name, "_next"))
            refuse_assignment(p, &node, f);
    refuse(p, &node, "belongs to no field; make %.*s an evolving field or a temporary",
           (int)ovl_min(stem, OVL_LONGEST_NAME), start);
}

void ovl_mistakes_in_name(ovl_parser *p, ovl_lexeme *name, const ovl_variable *v) {
    if (p->foreign || !p->in_rule || p->in_condition)
        return;
    if (!v)
        check_unknown(p, name);
    if (!v || !(ovl_parser_components(p, v) || v->given == OVL_GIVEN_TABLE))
        return;
    phrase it = phrase_at(name);
    if (v->given == OVL_GIVEN_FIELD)
        check_field(p, &it, &p->spec->fields[v->index]);
    else if (v->given == OVL_GIVEN_OUTPUT)
        check_output(p, &it, &p->spec->fields[v->index]);
    else
        check_table(p, &it, p->spec->tables[v->index].name);
}

/* The difference of two pointers has the sort of what they point to. */
static bool is_floating(const ovl_parser *p, const ovl_node *node) {
    return node->is.sort == OVL_SORT_FLOATING && !may_hold_pointer(p, node);
}

void ovl_mistakes_in_binary(ovl_parser *p, const ovl_node *node) {
    if (p->foreign || p->lost)
        return;
    bool stars = ovl_lexeme_is(node->sign, "*") && ovl_lexeme_is(node->b->first, "*") &&
                 !may_hold_pointer(p, node->b);
    bool caret =
        ovl_lexeme_is(node->sign, "^") && (is_floating(p, node->a) || is_floating(p, node->b));
    if (stars || caret)
        refuse(p, node, "is no power in C; write pow(a, b), or a * a for a square");
}

void ovl_mistakes_in_element(ovl_parser *p, const ovl_node *node) {
    const ovl_variable *v = node->a->kind == OVL_NODE_VARIABLE ? node->a->variable : NULL;
    if (!p->foreign && !p->lost && v &&
        (v->given == OVL_GIVEN_TABLE || ovl_parser_components(p, v) > 1) && is_floating(p, node->b))
        refuse(p, node, "needs an integer subscript; write (int)(...) around it");
}
