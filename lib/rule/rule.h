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

enum { OVL_MOST_SHIFT = 3 }; /* in a profile's subscript */

static inline bool ovl_has_shift(uint8_t shifts, int shift) {
    return shifts >> (shift + OVL_MOST_SHIFT) & 1;
}

/* What a text does for one cell. */
typedef struct {
    ovl_footprint reads[OVL_MOST_FIELDS]; /* of each plane */
    uint32_t writes;                      /* a bit for each plane that it may assign */
    uint32_t uses;                        /* and for each whose NAME_next it is known to read */
    uint64_t numbers;                     /* and for each number that it may read */
    /* A profile is a table read as NAME[x + k], or so with y or z. For each table and axis, a bit
     * for each k from the least. */
    uint8_t profiles[OVL_MOST_TABLES][OVL_AXES];
    ovl_cost cost;
    bool followed; /* through all its macros, loops and calls; else the rest is a generous guess */
    bool uses_position;
    bool computes_addresses; /* in an array of its own, which no check guards */
    bool may_not_end;        /* it has a loop whose turns the text does not count */
    bool computes_offsets;   /* some offset or component is not a constant expression */
    bool varies_offsets;     /* nor known once counted loops are unrolled; or it was not followed */
    bool fills_reach;        /* an offset is unknown, and so is taken to be any within the reach */
} ovl_usage;

enum {
    OVL_MOST_DIVIDED_STAGES = 3 * OVL_MOST_STAGES,
    OVL_ALL_STAGES = OVL_MOST_DIVIDED_STAGES + 1 + OVL_MOST_TOTALS, /* graph.c may add one */
    OVL_MOST_VERSIONS = (OVL_ALL_STAGES + 1) * OVL_MOST_FIELDS,
    OVL_MOST_STEP_REACH = 2 * OVL_MOST_REACH,
    OVL_NONE = -1
};

typedef struct ovl_trace ovl_trace;

typedef struct {
    ovl_name name;    /* for the compiler's messages */
    ovl_blob code;    /* as the compiler gets it */
    ovl_trace *trace; /* null unless it was followed */
} ovl_text;

typedef struct {
    ovl_blob code; /* from the scan, until it moves to the rule's texts */
    ovl_usage usage;
    int number; /* of its text, or OVL_NONE */
    int total;  /* that it computes, or OVL_NONE */
    bool boxed; /* it then leaves its outputs as they are outside these boxes */
    int first_box, box_count;
    uint32_t sourced; /* planes that gain their sources after it */
    int centring;     /* of all its outputs together */

    /* If divide.c has made several stages of one text: the planes that the text assigns and this
     * stage leaves to the others, and the tables that its own planes depend on. */
    uint32_t dropped, checked_tables;

    /* For each plane: how far it reads behind a wall; and the cells that it needs, which are those
     * that it reads, or more where a mirror turns a read round. */
    ovl_sides ghosts[OVL_MOST_FIELDS], needs[OVL_MOST_FIELDS];
    ovl_sides later; /* how far beyond the step's cells the later stages need its outputs */
    int row;         /* see ovl_plane_version */
    int in[OVL_MOST_FIELDS], out[OVL_MOST_FIELDS]; /* versions, or OVL_NONE */
} ovl_stage;

/* A plane as a step finds it, which has the plane's own number, or as a stage leaves it.
 *
 * A sweep that marches down the rows runs each stage as soon as its inputs are there. While the
 * step finishes a row, the stages work on rows further south. All rows here count from that one,
 * along ovl_march_axis: with three axes, a row is all cells of one z. */
typedef struct {
    int plane;
    int top, row; /* the oldest that is still needed, and the newest */
    bool kept;    /* it is read, or waits for other planes of its row */
    ovl_sides ghosts;
    signed char beside[OVL_OFFSETS]
                      [2]; /* as a footprint's rows, for all stages together; not with three axes */
    int before[2]; /* bytes of a cell before it in the tiled kernel's memory, by the step's parity
                    */
} ovl_plane_version;

/* The grid on which a rule runs, and the points on it. */
typedef struct {
    int axes;
    int64_t cells[OVL_AXES];
    int64_t last_tile[OVL_AXES]; /* the cells of those at the high end */
    bool periodic[OVL_AXES];
    ovl_wall walls[OVL_MOST_FIELDS][OVL_SIDES]; /* of each plane */
    uint32_t frameless[OVL_SIDES];              /* planes with no ghosts there */
    uint32_t probed, sourced;                   /* planes */
    int64_t source_stages[OVL_MOST_FIELDS];     /* as in ovl_sources_config */
    int64_t table_lengths[OVL_MOST_TABLES];     /* at planning */
    bool narrow; /* its passes are single steps on a plane, whose lanes should hold one cell */
} ovl_domain;

typedef struct ovl_rule ovl_rule;
struct ovl_rule {
    ovl_type real;
    /* Its fields are planes. One that a part of a step does not touch is a temporary there. */
    int field_count;
    ovl_rule_field fields[OVL_MOST_FIELDS];
    int number_count;
    ovl_number numbers[OVL_MOST_NUMBERS]; /* a parameter's value is only its first */
    int table_count;
    ovl_rule_table tables[OVL_MOST_TABLES];
    /* The length with which no read of a profile can fail, if the table has it; else 0. */
    int64_t safe_lengths[OVL_MOST_TABLES];
    int total_count;
    ovl_operation operations[OVL_MOST_TOTALS];
    uint32_t fed, in_step; /* totals that stages read, and those that the step itself takes */
    ovl_domain domain;
    ovl_blob prelude; /* as the compiler gets it */
    int text_count;
    ovl_text texts[OVL_ALL_STAGES]; /* of the step's stages, and then of its totals */
    bool flushes;
    bool truncates; /* it may convert a floating value to an integer */

    /* Parts of the step, which share its texts: what is left of it far from all boxes, and all its
     * totals alone. Null where there are none. */
    const ovl_rule *outside, *totals;

    /* graph.c works out the rest. */
    ovl_usage usage; /* of all stages together */
    /* The cells of each plane that a step needs, and the most that it needs or makes of any. */
    ovl_sides needs[OVL_MOST_FIELDS], reach;
    ovl_sides ghosts[OVL_MOST_FIELDS], stage_reach; /* the most of any stage */
    int centring;                                   /* of all stages together */
    int scratch_bytes;                              /* of a cell, in the tiled kernel */
    int last[OVL_MOST_FIELDS];                      /* version of each plane */
    bool staged;        /* it is more than one stage that assigns stored fields */
    bool uses_position; /* or boxes */
    bool reflects;      /* a wall takes its ghosts from the cells */
    bool thin;          /* and they may lie behind the opposite wall */
    int laps;           /* how often a step may reach round a periodic axis; at least 1 */
    int stage_count, version_count;
    ovl_stage stages[OVL_ALL_STAGES];
    ovl_plane_version versions[OVL_MOST_VERSIONS];
};

/* ---- rule.c ---- */

/* Refuses the faults that the text shows, and then leaves *rule null. Destroy accepts null. */
ovl_status ovl_rule_describe(const ovl_rule_spec *spec, const ovl_domain *domain,
                             const ovl_rule **rule);
void ovl_rule_destroy(const ovl_rule *rule);

/* The error for a fault that a kernel has found. */
ovl_status ovl_rule_blame(const ovl_rule_spec *spec, const ovl_rule *rule, int fault);

static inline bool ovl_is_volume(const ovl_rule *rule) {
    return rule->domain.axes == OVL_AXES;
}

/* The axis that sweeps march along. A grid of one axis is a single row. */
static inline int ovl_march_axis(const ovl_rule *rule) {
    return ovl_is_volume(rule) ? 2 : 1;
}

static inline const ovl_sides *ovl_rule_reads(const ovl_rule *rule, int field) {
    return &rule->usage.reads[field].reach;
}

static inline bool ovl_rule_stores(const ovl_rule *rule, int field) {
    return rule->fields[field].role != OVL_IS_TEMPORARY;
}

/* Whether offsets that come from the data have so few values that a read can select among them. */
bool ovl_rule_selects_reads(const ovl_rule *rule);

/* Whether some other offset may not be a constant to the compiler. */
static inline bool ovl_rule_hides_offsets(const ovl_rule *rule) {
    return rule->usage.computes_offsets && rule->usage.varies_offsets &&
           !ovl_rule_selects_reads(rule);
}

static inline bool ovl_wall_reflects(ovl_wall wall) {
    return wall != OVL_WALL_CONSTANT && wall != OVL_WALL_UNTOUCHED;
}

/* Whether it shows value k, and not k - 1, as ghost -k. */
static inline bool ovl_wall_skips(ovl_wall wall, int centring, int axis) {
    return wall == OVL_WALL_MIRROR_CELL || ovl_on_faces(centring, axis);
}

/* Of some planes together. */
int ovl_rule_centring(const ovl_rule *rule, uint32_t planes);

/* Of the planes with a role up to that one: their number, and the bytes of a cell. */
int ovl_rule_planes(const ovl_rule *rule, int last_role);
int ovl_rule_cell_bytes(const ovl_rule *rule, int last_role);

/* Of a cell in all buffers, two for each plane that changes. */
static inline int ovl_rule_buffer_bytes(const ovl_rule *rule) {
    return ovl_rule_cell_bytes(rule, OVL_IS_INPUT) + ovl_rule_cell_bytes(rule, OVL_REMEMBERS);
}

/* Of any stored plane's element; and the reach on any side. */
int ovl_rule_widest_bytes(const ovl_rule *rule);
int ovl_rule_farthest(const ovl_rule *rule);

/* How many more cells along an axis some steps read than they make. */
static inline int ovl_rule_spread(const ovl_rule *rule, int axis, int steps) {
    return steps * (rule->reach.lo[axis] + rule->reach.hi[axis]);
}

/* f32 where that holds the difference of any two evolving values to its own precision. */
ovl_type ovl_rule_sum_type(const ovl_rule *rule);

/* ---- graph.c ---- */

/* From the stages' usage. */
void ovl_graph_follow(ovl_rule *rule);

/* ---- divide.c ---- */

/* Takes a rule with a stage for each text. Makes several of one, where its outputs have different
 * indices or the step then reaches less far. */
ovl_status ovl_divide_stages(ovl_rule *rule);

/* ---- unread_walls.c ---- */

/* Takes a rule with all its stages. Where a plane has neither a wall nor a frame, and only results
 * that are discarded depend on one, it gives the domain a constant wall. */
void ovl_unread_walls_close(const ovl_rule_spec *spec, ovl_rule *rule);

/* ---- profiles.c ---- */

/* The indices along an axis, from lo up to hi, at which a stage runs. */
void ovl_stage_range(const ovl_rule_spec *spec, const ovl_rule *rule, const ovl_stage *stage,
                     int axis, int64_t *lo, int64_t *hi);

/* Takes a rule with all its stages, and sets its `safe_lengths`. */
void ovl_profiles_measure(const ovl_rule_spec *spec, ovl_rule *rule);

/* ---- parts.c ---- */

/* Takes a rule with all its stages, of which the totals are the last. Makes its parts, leaves in it
 * only the totals that each step takes, and follows all their graphs. */
ovl_status ovl_parts_make(const ovl_rule_spec *spec, ovl_rule *rule);

#endif
