/* From a rule's text and names to the source of its kernels. */
#ifndef OVL_STENCIL_RULE_H
#define OVL_STENCIL_RULE_H

#include "device/device.h"

enum { OVL_LONGEST_RULE = 1 << 20, OVL_DEEPEST_BRACKETS = 1024, OVL_LONGEST_NAME = 63 };

typedef char ovl_name[OVL_LONGEST_NAME + sizeof "_prev"];

typedef struct {
    ovl_name name;
    ovl_type type;
    bool constant;
    bool wide; /* an OVL_INTEGER that an int cannot hold */
    double value;
} ovl_number;

typedef struct {
    char *text, *prelude; /* there is no text until the weights are turned into one */
    double *weights;
    ovl_type real;
    ovl_sides reach;
    uint64_t fingerprint; /* as in ovl_stencil_info */
    ovl_sweep_spec spec;
    ovl_name names[OVL_MOST_MEMBERS];
    ovl_number numbers[OVL_MOST_NUMBERS];
    int number_count;

    /* Made by scanning: the two texts as the compiler gets them. */
    ovl_blob typed_text, typed_prelude;
    bool uses_position, computes_offsets;
} ovl_rule;

/* ---- rule.c ---- */

/* Checks and copies the config's texts or weights. Free follows a failure too. */
ovl_status ovl_rule_configure(ovl_rule *rule, const ovl_stencil_config *config);
void ovl_rule_free(ovl_rule *rule);

/* How many there are within the reach, and so how many weights. */
int ovl_rule_offsets(const ovl_rule *rule);

/* Writes the text for a table of weights, if that is what the rule has. */
ovl_status ovl_rule_spell_weights(ovl_rule *rule);

/* ---- names.c ---- */

/* A remembering member is given by its source's name. Adding one that has passed the check returns
 * its index, and moves the later ones up. */
ovl_status ovl_rule_check_member(const ovl_rule *rule, const char *name, int duty, ovl_type type);
int ovl_rule_add_member(ovl_rule *rule, const char *name, int duty, ovl_type type);

const char *ovl_number_type_name(ovl_type type);
ovl_status ovl_rule_make_number(const ovl_rule *rule, const char *name, ovl_type type, double value,
                                ovl_number *number);
ovl_status ovl_rule_set_parameter(ovl_rule *rule, const char *name, double value);

ovl_status ovl_rule_find_evolving(const ovl_rule *rule, const char *name, int *member);

/* ---- scan.c ---- */

/* Finds which cells the rule reads, and refuses the faults that its text shows. `mirrored` says for
 * each member and axis whether a wall there is a mirror. */
ovl_status ovl_rule_scan(ovl_rule *rule, bool mirrored[][2]);

/* The error for a fault, found by scanning or by a sweep. */
ovl_status ovl_rule_blame(const ovl_rule *rule, int fault);

/* ---- source.c ---- */

/* Writes a whole program for the device from a scanned rule. */
ovl_status ovl_rule_source(const ovl_rule *rule, const ovl_sweep_ops *sweeps, ovl_blob *source);

#endif
