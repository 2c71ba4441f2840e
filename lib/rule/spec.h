/* A rule as the user gives it, call by call: its texts or weights, its fields and its numbers. */
#ifndef OVL_RULE_SPEC_H
#define OVL_RULE_SPEC_H

#include "core/blob.h"
#include "core/types.h"
#include "kernels/common/pass.h"
#include "rule/tokens.h"

enum { OVL_LONGEST_RULE = 1 << 20, OVL_DEEPEST_BRACKETS = 1024, OVL_LONGEST_NAME = 63 };

#define OVL_MOST_RECORDED (INT64_C(1) << 40) /* values, of a field's probes or of a total */

typedef char ovl_name[OVL_LONGEST_NAME + sizeof "_prev[32]"];

/* Kernels know only planes: arrays of one number a cell. A field has one for each component. */
typedef struct {
    ovl_name name;
    int role;
    ovl_type type;
    int bytes;  /* of a component */
    int source; /* the field that this one remembers */
    int components, centring;
    bool interleaved, is_bool;
    bool output; /* the texts may assign it, whatever role a part of the step gives it */
    int plane;   /* its first */
} ovl_rule_field;

typedef struct {
    ovl_name name;
    ovl_type type;
    bool constant;
    bool wide;  /* an OVL_INTEGER that an int cannot hold */
    bool total; /* a parameter that the device sets */
    double value;
} ovl_number;

typedef struct {
    ovl_name name;
    ovl_type type;
} ovl_rule_table;

typedef struct {
    char *text; /* null for the weights */
    int first_box, box_count;
} ovl_stage_spec;

/* A total is a stage after the step's own, which assigns a temporary that nothing reads. */
typedef struct {
    char *text;
    ovl_operation operation;
    int number;
    ovl_name output; /* that temporary */
    int64_t every, records;
} ovl_total_spec;

typedef struct {
    int axes; /* of the grid */
    char *prelude;
    double *weights; /* in place of the first stage's text */
    ovl_type real;
    bool flushes;    /* subnormal outputs */
    ovl_sides reach; /* that a stage's reads are checked against; 0 on axes that the grid lacks */
    bool reach_given;
    uint64_t fingerprint; /* of the stages or weights, the prelude, `real` and flushing */
    int stage_count, box_count;
    ovl_stage_spec stages[OVL_MOST_STAGES];
    ovl_box boxes[OVL_MOST_BOXES]; /* from 0 to 1 on axes that the grid lacks */
    /* The fields that change come first, then the inputs, and then the temporaries. */
    int changing, stored, field_count, plane_count;
    ovl_rule_field fields[OVL_MOST_FIELDS];
    int number_count;
    ovl_number numbers[OVL_MOST_NUMBERS];
    int table_count;
    ovl_rule_table tables[OVL_MOST_TABLES];
    int total_count;
    ovl_total_spec totals[OVL_MOST_TOTALS];
} ovl_rule_spec;

/* Whether a stage may assign it. */
static inline bool ovl_role_is_output(int role) {
    return role == OVL_EVOLVES || role == OVL_IS_TEMPORARY;
}

/* ---- spec.c ---- */

/* Of its tokens, whatever the spacing and the comments. */
uint64_t ovl_spec_hash_text(uint64_t hash, const char *text);

/* Checks and copies the config's texts or weights. Free follows a failure too. */
ovl_status ovl_spec_configure(ovl_rule_spec *spec, const ovl_stencil_config *config, int axes);
void ovl_spec_free(ovl_rule_spec *spec);

/* Both add to the end of the step. A total gets its number and its temporary. */
ovl_status ovl_spec_add_stage(ovl_rule_spec *spec, const ovl_stage_config *config);
ovl_status ovl_spec_add_total(ovl_rule_spec *spec, const char *name,
                              const ovl_total_config *config);

int ovl_spec_weight_count(const ovl_rule_spec *spec);

/* What stands between the brackets of a read, as in "1, 0". */
typedef struct {
    char text[OVL_AXES * sizeof ", -9223372036854775808"];
} ovl_offsets_text;
ovl_offsets_text ovl_spec_offsets(const ovl_rule_spec *spec, const int64_t offsets[OVL_AXES]);

/* The same for the cell itself, and for any, as in "dx, dy". */
static inline ovl_offsets_text ovl_spec_no_offsets(const ovl_rule_spec *spec) {
    return ovl_spec_offsets(spec, (int64_t[OVL_AXES]){0});
}

static inline const char *ovl_spec_any_offsets(const ovl_rule_spec *spec) {
    return spec->axes == 1 ? "dx" : spec->axes == 2 ? "dx, dy" : "dx, dy, dz";
}

/* The text that the weights stand for. */
ovl_status ovl_spec_write_weights(const ovl_rule_spec *spec, ovl_blob *text);

/* Whether the step is a volume's weights, with several rows in each slice. The second then gives
 * the same bits from a stage for each slice, so that a march can read each slice just once. Of
 * *split, only the stages' texts are to be freed, after a failure too. */
bool ovl_spec_can_split(const ovl_rule_spec *spec);
ovl_status ovl_spec_split(const ovl_rule_spec *spec, ovl_rule_spec *split);

/* ---- scan.c ---- */

/* What a message calls a stage: "the rule", "stage 2" or "the total energy". */
typedef struct {
    char text[sizeof "the total " + sizeof(ovl_name)];
} ovl_subject;
ovl_subject ovl_spec_subject(const ovl_rule_spec *spec, int stage);

/* ---- names.c ---- */

/* Whether it is that of a maths function, all of which are macros. */
bool ovl_name_is_maths(const char *name, int length);

/* Whether a rule on so many axes may give it to a field, a number or a table. */
bool ovl_name_is_free(const char *name, int axes);

/* The axis along which a word is the cell's position, or else the grid's size, after the prefix ""
 * or "n". It is -1 for other words. */
int ovl_spec_axis_named(const ovl_rule_spec *spec, ovl_token word, const char *prefix);

/* Whether the step can take so many more planes. */
ovl_status ovl_spec_check_room(const ovl_rule_spec *spec, int components);

/* Of the field, the role, the type, the components, the centring and `interleaved` count. A
 * remembering one is given by its source's name. Adding one that has passed the check returns its
 * index, and moves the later ones up. */
ovl_status ovl_spec_check_field(const ovl_rule_spec *spec, const char *name,
                                const ovl_rule_field *field);
int ovl_spec_add_field(ovl_rule_spec *spec, const char *name, ovl_rule_field field);

/* Among the fields of a role, which is OVL_EVOLVES or OVL_IS_TEMPORARY. */
ovl_status ovl_spec_find_field(const ovl_rule_spec *spec, const char *name, int role, int *field);

/* An evolving field of one component, or else one of them, as in "v[1]". */
ovl_status ovl_spec_find_plane(const ovl_rule_spec *spec, const char *name, int *field,
                               int *component);

ovl_status ovl_spec_check_table(const ovl_rule_spec *spec, const char *name, ovl_type type);

/* Refuses a value that the number cannot hold. */
ovl_status ovl_number_set(ovl_number *number, double value);

const char *ovl_number_type_name(ovl_type type);
ovl_status ovl_spec_make_number(const ovl_rule_spec *spec, const char *name, ovl_type type,
                                double value, ovl_number *number);
ovl_status ovl_spec_set_parameter(ovl_rule_spec *spec, const char *name, double value);

#endif
