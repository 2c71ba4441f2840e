/* The description of a time step, from which halos are planned and kernels are made. It is worked
 * out once from what the user gave, and never changes. It knows neither MPI nor the device. */
#ifndef OVL_RULE_RULE_H
#define OVL_RULE_RULE_H

#include "rule/footprint.h"
#include "rule/spec.h"

/* The work of a cell, roughly, in additions of its type. */
typedef struct {
    int plain; /* of which the compiler may save much: what cells share, or repeat */
    int dear;  /* in the divisions and maths functions that differ from cell to cell */
} ovl_cost;

/* What a text does for one cell. */
typedef struct {
    ovl_footprint reads[OVL_MOST_FIELDS]; /* of each plane */
    uint32_t writes;                      /* a bit for each plane that it may assign */
    uint32_t uses;                        /* and for each whose NAME_next it is known to read */
    uint64_t numbers;                     /* and for each number that it may read */
    ovl_cost cost;
    bool followed; /* through all its macros, loops and calls; else the rest is a generous guess */
    bool uses_position;
    bool computes_offsets; /* some offset or component is not a constant expression */
    bool varies_offsets;   /* nor known once counted loops are unrolled; or it was not followed */
    bool fills_reach;      /* an offset is unknown, and so is taken to be any within the reach */
} ovl_usage;

typedef struct {
    ovl_blob code; /* as the compiler gets it */
    ovl_usage usage;
} ovl_stage;

/* The grid on which a rule runs. */
typedef struct {
    int axes;
    int64_t cells[OVL_AXES];
    bool periodic[OVL_AXES];
    ovl_wall walls[OVL_MOST_FIELDS][OVL_SIDES];
} ovl_domain;

typedef struct {
    ovl_type real;
    int field_count, changing;
    ovl_rule_field fields[OVL_MOST_FIELDS];
    int number_count;
    ovl_number numbers[OVL_MOST_NUMBERS]; /* a parameter's value is only its first */
    ovl_domain domain;
    ovl_blob prelude; /* as the compiler gets it */
    int stage_count;
    ovl_stage stages[OVL_MOST_STAGES];

    /* The rest is about a whole step. */
    ovl_usage usage;
    /* The ghosts of each field that it needs: those that it reads, or more where a mirror turns a
     * read round. And the most of those. */
    ovl_sides needs[OVL_MOST_FIELDS], reach;
    bool uses_position;
    bool truncates; /* it may convert a floating value to an integer */
    bool reflects;  /* a wall copies or mirrors */
    bool thin;      /* and the rule reads further than an axis is long */
} ovl_rule;

/* Refuses the faults that the text shows, and then leaves *rule null. Destroy accepts null. */
ovl_status ovl_rule_describe(const ovl_rule_spec *spec, const ovl_domain *domain,
                             const ovl_rule **rule);
void ovl_rule_destroy(const ovl_rule *rule);

/* The error for a fault that a kernel has found. */
ovl_status ovl_rule_blame(const ovl_rule_spec *spec, int fault);

static inline const ovl_sides *ovl_rule_reads(const ovl_rule *rule, int field) {
    return &rule->usage.reads[field].reach;
}

/* Whether every field has a frame or a constant behind a wall on that side. */
bool ovl_rule_is_fixed(const ovl_rule *rule, int side);

/* The bytes of a cell of the first fields; and of their buffers, two for each that changes. */
int ovl_rule_cell_bytes(const ovl_rule *rule, int fields);
int ovl_rule_buffer_bytes(const ovl_rule *rule, int fields);

/* Of any field's element; and the reach on any side. */
int ovl_rule_widest_bytes(const ovl_rule *rule);
int ovl_rule_farthest(const ovl_rule *rule);

/* How many more cells along an axis some steps read than they make. */
static inline int ovl_rule_spread(const ovl_rule *rule, int axis, int steps) {
    return steps * (rule->reach.lo[axis] + rule->reach.hi[axis]);
}

/* f32 where that holds the difference of any two evolving values to its own precision. */
ovl_type ovl_rule_sum_type(const ovl_rule *rule);

#endif
