/* From a rule's text to the source of its kernels. */
#ifndef OVL_STENCIL_RULE_H
#define OVL_STENCIL_RULE_H

#include "device/device.h"

enum { OVL_LONGEST_RULE = 1 << 20, OVL_LONGEST_NAME = 63 };

typedef struct {
    char *text;
    char name[OVL_LONGEST_NAME + 1]; /* of the evolving field */
    ovl_sides reach;
} ovl_rule;

ovl_status ovl_rule_name(ovl_rule *rule, const char *name);

/* Checks the rule's reads against its reach, and writes a whole program for the device. */
ovl_status ovl_rule_source(const ovl_rule *rule, const ovl_sweep_ops *sweeps,
                           const ovl_sweep_spec *spec, ovl_blob *source);

#endif
