/* Goes through a syntax tree as a run would, with what the text alone tells of each value. It
 * follows both ways of a branch that the text does not decide, and takes a loop turn by turn while
 * it knows its counter. That finds the locals that are read before they are set. Followed into the
 * prelude's functions too, it finds the cells that a rule reads, what a cell costs, and which
 * of these each output depends on. */
#ifndef OVL_RULE_FLOW_H
#define OVL_RULE_FLOW_H

#include "rule/trace.h"
#include "rule/values.h"

enum { OVL_MOST_SLOTS = 1024, OVL_DEEPEST_FLOW = 2000 };

/* A scalar local, or an element of a local array. */
typedef struct {
    ovl_variable *variable;
    bool set;
    ovl_value value;
    int origin; /* in the trace. That of slot 0 is of the conditions that lead here. */
} ovl_slot;

typedef struct ovl_construct ovl_construct;

typedef struct {
    ovl_parser *parser;
    ovl_usage *usage; /* null if it only checks the locals */
    ovl_trace *trace; /* may be null */
    int origin;       /* of all that the innermost node has evaluated so far */
    int jumps;        /* that have not yet landed */
    int uniform_cost; /* of what is the same for all cells of a step */
    ovl_slot slots[OVL_MOST_SLOTS];
    int count;
    int effects;    /* so far: assignments, and all that may fault or is not followed */
    int in_static;  /* initialisers, which the compiler must work out */
    int untracked;  /* variables that have lost their slots */
    bool reached;   /* some path leads here */
    bool doubted;   /* a loop that is under way has had a branch that the text does not decide */
    uint64_t picks; /* a hash of the computed components, and their offsets, in this turn */
    ovl_construct *to_break, *to_continue, *to_choose, *to_return;
    int depth;
    long work;
    bool lost;
} ovl_flow;

/* ---- flow.c ---- */

/* Accepts null. */
ovl_value ovl_flow_run(ovl_flow *f, const ovl_node *node);

/* ---- locals.c ---- */

/* Gives a variable its slots, and its first value unless that is null. */
void ovl_local_declare(ovl_flow *f, ovl_variable *variable, const ovl_value *first);

/* For a node that is a variable, an element or a member; one that takes an address; and one that
 * assigns. */
ovl_value ovl_local_read(ovl_flow *f, const ovl_node *node);
ovl_value ovl_local_address(ovl_flow *f, const ovl_node *node);
ovl_value ovl_local_assign(ovl_flow *f, const ovl_node *node);

/* ---- usage.c: these do nothing where no path leads, or if there is no usage ---- */

/* Follows a `?:` that has had no effect, or else some, and whose arms have cost that much. */
void ovl_usage_choice(ovl_flow *f, const ovl_node *node, ovl_value truth, bool pure, ovl_cost cost);

/* Makes the innermost node depend on an origin. */
void ovl_usage_depend(ovl_flow *f, int origin);

/* The origin of a value that is stored here: the innermost node's, and the conditions'. */
int ovl_usage_origin(ovl_flow *f);

/* For what the trace cannot follow; and for a node that wrong operands could make fault or trap. */
void ovl_usage_untraced(ovl_flow *f);
void ovl_usage_hazard(ovl_flow *f);

/* Counts an operation on these operands. Returns its result. */
ovl_value ovl_usage_operate(ovl_flow *f, const ovl_node *node, ovl_value a, ovl_value b);
void ovl_usage_count(ovl_flow *f, const ovl_node *node, int changes);

/* For any use of a variable, whose last subscript is given. It `sets` with a plain `=`. */
void ovl_usage_name(ovl_flow *f, const ovl_node *node, const ovl_variable *variable,
                    ovl_value subscript, bool sets);

/* For a call of a field, and of a maths function. Both run the arguments. */
ovl_value ovl_usage_read(ovl_flow *f, const ovl_node *call);
ovl_value ovl_usage_call(ovl_flow *f, const ovl_node *call);

#endif
