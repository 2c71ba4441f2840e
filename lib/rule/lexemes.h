/* A rule's texts as the compiler's parser gets them, with their macros expanded. */
#ifndef OVL_RULE_LEXEMES_H
#define OVL_RULE_LEXEMES_H

#include "core/blob.h"
#include "rule/tokens.h"

/* Text that is put before a lexeme, and opens a bracket. */
typedef struct ovl_opening ovl_opening;
struct ovl_opening {
    const char *text;
    const ovl_opening *next;
};

/* A token, or an operator of several. */
typedef struct ovl_lexeme {
    ovl_token token;
    ovl_token pragma; /* a directive that precedes it, or null */
    int line;
    bool from_macro;
    bool spent;    /* it names a macro within that macro's own expansion */
    bool unrolled; /* it starts a loop that the compiler must unroll */
    int division;  /* as in kernels/common/pass.h, if it is the sign of one; or 0 */
    /* Of a `?` whose arms may both be evaluated: its `:`, and the last lexeme of its second arm. */
    struct ovl_lexeme *colon, *end;
    bool must_branch; /* they may not, after all */
    bool parts_arms;  /* it is such a `:` */
    const ovl_opening *openings;
    int closings;
} ovl_lexeme;

/* Starts zeroed. */
typedef struct {
    ovl_lexeme *at;
    int count, room;
} ovl_lexemes;

typedef struct ovl_macro ovl_macro;

/* Starts zeroed, but for the callbacks. Macros are remembered from one text to the next. */
typedef struct {
    /* Whether the library defines a macro of that name; and the value of an #if, or -1. */
    bool (*is_defined)(void *user, ovl_token name);
    int (*decide)(void *user, ovl_lexemes *condition);
    void *user;
    /* Whether to take the compiler's own macros, such as __CUDACC__, as defined; and whether an #if
     * has asked for one. */
    bool assumes, has_assumed;
    bool lost;            /* it met what only the compiler can judge */
    bool short_of_memory; /* it is then lost too */
    ovl_macro *macros;
    char *pasted;
    int pasted_bytes, depth;
    long work;
} ovl_expander;

bool ovl_lexeme_is(const ovl_lexeme *lexeme, const char *text);

/* Whether it is one of the words of a list that has a blank around each. */
bool ovl_lexeme_among(const ovl_lexeme *lexeme, const char *list);

/* The last lexeme of the brackets that one opens, or of its text if they are never closed. */
const ovl_lexeme *ovl_lexeme_closing(const ovl_lexeme *opening);

/* The start of their text, for a message. */
typedef struct {
    char text[100];
} ovl_quote;
ovl_quote ovl_lexemes_quote(const ovl_lexeme *first, const ovl_lexeme *last);

/* ---- macros.c ---- */

void ovl_lexemes_add(ovl_expander *e, ovl_lexemes *list, ovl_lexeme lexeme);

/* `line` is what follows #define or #undef. */
void ovl_macro_define(ovl_expander *e, const ovl_lexeme *line, int count, bool exists);
bool ovl_macro_exists(const ovl_expander *e, ovl_token name);
void ovl_macros_expand(ovl_expander *e, const ovl_lexeme *in, int count, ovl_lexemes *out);
void ovl_expander_free(ovl_expander *e);

/* ---- lexemes.c ---- */

/* The list ends with an empty lexeme, unless the expander is lost. Free `at` even then. */
void ovl_lexemes_read(ovl_expander *e, const char *text, ovl_lexemes *out);

/* As text, on their own lines, with their openings and closings. It can be called once. */
ovl_status ovl_lexemes_write(ovl_lexemes *list, ovl_blob *text);

#endif
