/* A rule as the user gives it, call by call: its texts or weights, its fields and its numbers. */
#ifndef OVL_RULE_SPEC_H
#define OVL_RULE_SPEC_H

#include "core/blob.h"
#include "kernels/common/pass.h"

enum { OVL_LONGEST_RULE = 1 << 20, OVL_DEEPEST_BRACKETS = 1024, OVL_LONGEST_NAME = 63 };

typedef char ovl_name[OVL_LONGEST_NAME + sizeof "_prev"];

typedef struct {
    ovl_name name;
    int role;
    ovl_type type;
    int bytes;
    int source; /* the field that this one remembers */
} ovl_rule_field;

typedef struct {
    ovl_name name;
    ovl_type type;
    bool constant;
    bool wide; /* an OVL_INTEGER that an int cannot hold */
    double value;
} ovl_number;

typedef struct {
    char *text, *prelude;
    double *weights; /* in place of the text */
    ovl_type real;
    ovl_sides reach; /* that reads are checked against */
    bool reach_given;
    uint64_t fingerprint;      /* as in ovl_stencil_info */
    int field_count, changing; /* the second: those that are not inputs, and come first */
    ovl_rule_field fields[OVL_MOST_FIELDS];
    int number_count;
    ovl_number numbers[OVL_MOST_NUMBERS];
} ovl_rule_spec;

/* ---- spec.c ---- */

/* Checks and copies the config's texts or weights. Free follows a failure too. */
ovl_status ovl_spec_configure(ovl_rule_spec *spec, const ovl_stencil_config *config);
void ovl_spec_free(ovl_rule_spec *spec);

int ovl_spec_weight_count(const ovl_rule_spec *spec);

/* The text that the weights stand for. */
ovl_status ovl_spec_write_weights(const ovl_rule_spec *spec, ovl_blob *text);

/* ---- names.c ---- */

/* Whether it is that of a maths function, all of which are macros. */
bool ovl_name_is_maths(const char *name, int length);

/* A remembering field is given by its source's name. Adding one that has passed the check returns
 * its index, and moves the later ones up. */
ovl_status ovl_spec_check_field(const ovl_rule_spec *spec, const char *name, int role,
                                ovl_type type);
int ovl_spec_add_field(ovl_rule_spec *spec, const char *name, int role, ovl_type type);
ovl_status ovl_spec_find_evolving(const ovl_rule_spec *spec, const char *name, int *field);

const char *ovl_number_type_name(ovl_type type);
ovl_status ovl_spec_make_number(const ovl_rule_spec *spec, const char *name, ovl_type type,
                                double value, ovl_number *number);
ovl_status ovl_spec_set_parameter(ovl_rule_spec *spec, const char *name, double value);

#endif
