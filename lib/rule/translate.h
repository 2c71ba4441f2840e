/* From a stage's text to the code that the compiler gets, a token at a time. */
#ifndef OVL_RULE_TRANSLATE_H
#define OVL_RULE_TRANSLATE_H

#include "rule/scan.h"

typedef struct {
    const char *prelude, *stages[OVL_ALL_STAGES];
    bool expanded; /* their macros, so an offset may not be one that the user wrote out */
    bool compiled; /* and not only checked, before the expanded ones take their place */
} ovl_texts;

/* Sets the rule's prelude, and a stage's code and a guess at its usage. May set `truncates`. */
ovl_status ovl_translate(const ovl_rule_spec *spec, const ovl_texts *texts, int stage,
                         ovl_rule *rule);

#endif
