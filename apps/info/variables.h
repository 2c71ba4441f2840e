/* The environment variables that bear on a run. */
#ifndef INFO_VARIABLES_H
#define INFO_VARIABLES_H

#include "facts.h"

/* Copies those that are set into the facts, sorted, and warns of those that are suspect. */
void variables_list(facts *f);
void variables_free(facts *f);

/* The value that one had then, or null. */
const char *variables_original(const facts *f, const char *name);

/* Unsets those that would falsify a check or a time. */
void variables_set_aside(void);

/* If the status and its message refuse a variable, records that, unsets it and returns true: the
 * call is then worth repeating. Ranks with the same failure do the same. */
bool variables_discard_refused(facts *f, ovl_status status);

#endif
