/* A rule's syntax tree, for the checks that no compiler makes alike on both devices. Where a text
 * has what the parser does not know, the parser is lost, and the compiler alone judges it. */
#ifndef OVL_RULE_SYNTAX_H
#define OVL_RULE_SYNTAX_H

#include "rule/lexemes.h"
#include "rule/review.h"

enum { OVL_MOST_SUBSCRIPTS = 4, OVL_INT_BITS = 31, OVL_WIDE_BITS = 63 };

typedef enum {
    OVL_SORT_OTHER,
    OVL_SORT_SIGNED,
    OVL_SORT_UNSIGNED,
    OVL_SORT_FLOATING,
    /* A double that OVL_INTEGERs gave. It becomes `real` where it meets a float. */
    OVL_SORT_QUOTIENT
} ovl_sort;

/* What the text alone says of a number; for an array or a pointer, of its elements. */
typedef struct {
    ovl_sort sort;
    int bits;     /* of an integer's size, at most */
    bool exact;   /* an OVL_INTEGER, or a whole number made from one */
    bool known;   /* it is the integer `value` */
    bool literal; /* and is made of literals alone */
    long long value;
    bool wide;      /* its type in C has 64 bits */
    bool oversized; /* a quotient that is whole, but might not fit 64 bits */
    bool precise;   /* it may be made from an i64, whose last bits a double would lose */
    const struct ovl_node *truncated; /* a quotient in it, within a macro, that lost a remainder */
} ovl_nature;

/* What a name stands for, if it is not one that the text declares. */
typedef enum {
    OVL_GIVEN_NOTHING,
    OVL_GIVEN_FIELD,
    OVL_GIVEN_OUTPUT,
    OVL_GIVEN_TABLE,
    OVL_GIVEN_NUMBER,
    OVL_GIVEN_POSITION
} ovl_given;

typedef struct ovl_variable ovl_variable;
struct ovl_variable {
    ovl_variable *earlier; /* in scope */
    ovl_token name;
    ovl_nature is;
    ovl_given given;
    int index; /* of that field, table or number, or the position's axis */
    bool is_type, is_pointer;
    bool is_bracketed; /* its declarator, which may then be an array's without `subscripts` */
    bool is_constant;
    bool is_signed;               /* said in so many words, of a type that is narrower than int */
    bool is_enum;                 /* and so may be unsigned */
    bool varies;                  /* from cell to cell, though it is no local */
    ovl_variable *last_parameter; /* of a function; the others are earlier */
    int parameters;
    const struct ovl_node *body;
    const int *values; /* the first values of an array of integers, if the text gives them all */
    int subscripts;
    long long lengths[OVL_MOST_SUBSCRIPTS]; /* 0 where unknown */
    bool is_unsized;                        /* its first length is left to its initialiser */
    bool local;                             /* it lives for one call */
    int slot, slots; /* of its elements in the flow; none once that has lost track of them */
};

typedef enum {
    OVL_NODE_VALUE, /* a literal, or any name but a variable's */
    OVL_NODE_VARIABLE,
    OVL_NODE_UNARY,   /* sign a */
    OVL_NODE_BINARY,  /* a sign b */
    OVL_NODE_CHOICE,  /* a ? b : c, and if (a) b else c */
    OVL_NODE_ASSIGN,  /* a sign b; or ++ and --, with b = 1 */
    OVL_NODE_ELEMENT, /* a[b] */
    OVL_NODE_MEMBER,  /* of a */
    OVL_NODE_LIST,    /* a and those that are its `next`: a block or an initialiser, for example */
    OVL_NODE_CALL,    /* of the variable, or else of the name `first`, with the list a; see below */
    OVL_NODE_CAST,    /* of a */
    OVL_NODE_MODULO,  /* of a by b, as in Python */
    OVL_NODE_DECLARE, /* variable = a, which may be null */
    OVL_NODE_LOOP,    /* for (; a; c) b; with the sign `do`, b comes first */
    OVL_NODE_SWITCH,  /* on a, in b */
    OVL_NODE_CASE,    /* a, or null for the default */
    OVL_NODE_JUMP     /* the sign is break, continue, goto or return, which may have a */
} ovl_node_kind;

/* A call's b is what it calls, if that is no name. Its c is the component of a field. */
typedef struct ovl_node ovl_node;
struct ovl_node {
    ovl_node_kind kind;
    ovl_lexeme *first, *last, *sign;
    ovl_node *a, *b, *c, *next;
    ovl_variable *variable;
    ovl_nature is;
    ovl_opening *conversion; /* that made it oversized */
    bool designates;         /* an initialiser that names a place */
};

typedef struct ovl_block ovl_block;

typedef struct {
    const ovl_rule_spec *spec;
    bool in_rule; /* and not the prelude */
    ovl_lexeme *next;
    const ovl_lexeme *start;        /* of the text */
    ovl_subject subject;            /* its name */
    const int64_t *cells;           /* of the grid */
    ovl_variable *scope, *members;  /* the second: of all structs */
    const ovl_variable *function;   /* whose body this is */
    bool in_function, in_condition; /* the second: that of an #if */
    int depth, case_depth;  /* the second: of the statements in the block of the innermost switch */
    bool lost;              /* it then takes no more lexemes */
    ovl_status status;      /* of the first fault, after which it is lost */
    bool rewritten, hinted; /* the second: for speed alone */
    bool foreign;           /* the text has had a name that the parser does not know */
    bool uses_position;     /* or x, y or z */
    uint64_t constants; /* a bit for each number that is one, and that it or the prelude has had */
    /* It has met what a flow would get wrong: a label, a case within a statement, an array whose
     * length is computed, or an assignment to a choice. */
    bool unfollowed;
    ovl_block *blocks;
    ovl_node spare_node; /* what it has to work with when memory runs out */
    ovl_variable spare_variable;
} ovl_parser;

/* ---- parser.c ---- */

/* Zeroed memory that lasts until the parser is freed, or null. */
void *ovl_parser_allocate(ovl_parser *p, size_t bytes);
void ovl_parser_free(ovl_parser *p);

/* Refuses the rule, with a message that quotes a node. */
void ovl_parser_refuse(ovl_parser *p, const ovl_node *node, const char *before, const char *after);

/* Whether the next lexeme is that, or one of those; the first two then pass it. */
bool ovl_parser_accept(ovl_parser *p, const char *text);
void ovl_parser_expect(ovl_parser *p, const char *text);
bool ovl_parser_sees(const ovl_parser *p, const char *list);

/* Around each recursive step. False if the parser is lost. */
bool ovl_parser_descend(ovl_parser *p);

/* A node from `first` to the last lexeme that was passed. */
ovl_node *ovl_parser_node(ovl_parser *p, ovl_node_kind kind, ovl_lexeme *first, ovl_node *a,
                          ovl_node *b);

ovl_variable *ovl_parser_declare(ovl_parser *p, ovl_variable variable);

/* The latest of that name, from a scope on. */
ovl_variable *ovl_variable_find(ovl_variable *scope, ovl_token name);

/* What a name means where it stands, or null. A field's or a table's may be a variable's too. */
ovl_variable *ovl_parser_resolve(const ovl_parser *p, const ovl_lexeme *name);

/* Of a field or its output; 0 for any other variable. */
int ovl_parser_components(const ovl_parser *p, const ovl_variable *variable);

/* For a name that is the text's own: keeps its subscript from being taken for a table's or an
 * output's. */
void ovl_parser_shield(ovl_parser *p, ovl_lexeme *name);

/* Whether it is that of a maths function or constant. */
bool ovl_lexeme_is_maths(const ovl_lexeme *name);

/* ---- mistakes.c: these refuse what cannot be right, and say what to write instead ---- */

/* For a name and the brackets that follow it, before they are parsed. The variable may be null. */
void ovl_mistakes_in_name(ovl_parser *p, ovl_lexeme *name, const ovl_variable *variable);
void ovl_mistakes_in_binary(ovl_parser *p, const ovl_node *node);
void ovl_mistakes_in_element(ovl_parser *p, const ovl_node *node);

/* ---- expressions.c ---- */

/* With commas, and without. */
ovl_node *ovl_parse_expression(ovl_parser *p);
ovl_node *ovl_parse_assignment(ovl_parser *p);
ovl_node *ovl_parse_initialiser(ovl_parser *p, const ovl_nature *target);

/* ---- statements.c ---- */

bool ovl_parser_sees_type(const ovl_parser *p, const ovl_lexeme *lexeme);

/* As in a cast. */
ovl_variable ovl_parse_type_name(ovl_parser *p);

/* All the rest of a text: statements, or else declarations and functions. Checks their flow. */
const ovl_node *ovl_parse_text(ovl_parser *p);

/* ---- numbers.c: these set a node's `is`, and check it ---- */

void ovl_number_literal(ovl_parser *p, ovl_node *node);
void ovl_number_unary(ovl_parser *p, ovl_node *node);
void ovl_number_binary(ovl_parser *p, ovl_node *node);
void ovl_number_choice(ovl_parser *p, ovl_node *node);

/* For a value that becomes a float, one that must be an integer, and one that is converted to a
 * type by a cast, an assignment, a call or a return. */
void ovl_number_float(ovl_parser *p, ovl_node *node);
void ovl_number_index(ovl_parser *p, ovl_node *node);
void ovl_number_store(ovl_parser *p, ovl_node *node, const ovl_nature *type);

bool ovl_number_is_integer(const ovl_nature *is);
int ovl_number_bits(long long value);

/* C's result for two integers; the sign may be that of an assignment. False if there is none. */
bool ovl_number_fold(const ovl_lexeme *sign, long long a, long long b, long long *result);

/* ---- exact.c: these rewrite arithmetic on OVL_INTEGERs ---- */

/* Puts a text that ends in a bracket before a node, and closes it after. May return null. */
ovl_opening *ovl_exact_enclose(ovl_parser *p, ovl_node *node, const char *text);

/* For an operation, or an assignment with one, that has an OVL_INTEGER on either side. */
void ovl_exact_binary(ovl_parser *p, ovl_node *node);
void ovl_exact_assignment(ovl_parser *p, const ovl_node *node);

/* Computes an oversized value in 64 bits after all, with a check for overflow. */
void ovl_exact_narrow(ovl_parser *p, ovl_node *node);

/* ---- tables.c ---- */

/* In the part of an array that so many subscripts select; 0 if that is unknown, or very many. */
long long ovl_array_elements(const ovl_variable *array, int subscripts);

/* Sets an array's first length and its `values` from its initialiser, as far as that tells them. */
void ovl_table_read(ovl_parser *p, ovl_variable *array, const ovl_node *initialiser);

/* ---- flow.c ---- */

/* Refuses a function's body that may read a local before it is set. */
void ovl_flow_check(ovl_parser *p, const ovl_node *body);

/* Adds what a rule's body reads and costs to a usage, and to a trace unless that is null. False if
 * it could not follow all of it. */
bool ovl_flow_follow(ovl_parser *p, const ovl_node *body, ovl_usage *usage, ovl_trace *trace);

#endif
