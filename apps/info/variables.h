/* The environment variables that bear on a run. */
#ifndef INFO_VARIABLES_H
#define INFO_VARIABLES_H

#include "facts.h"

/* Copies those that are set into the facts, sorted, and warns of those that are suspect. */
void variables_list(facts *f);
void variables_free(facts *f);

/* The value that one had then, or null. */
const char *variables_original(const facts *f, const char *name);

/* Writes into zeros the names of those that all ranks should have, each with a zero after it. */
void variables_name(const facts *f, char *names, size_t bytes);

/* The first of such names that was not set here, or an empty one. */
const char *variables_first_lacking(const facts *f, const char *names);

/* Unsets those that would falsify a check or a time. */
void variables_set_aside(void);

/* A rule that an earlier run left in the cache would hide the lack of a compiler. */
void variables_disable_cache(void);

/* Records the last failure as one of ranks whose variables differ. */
void variables_blame_launcher(facts *f);

/* If the status and its message refuse a variable, records that, unsets it and returns true: the
 * call is then worth repeating. Ranks with the same failure do the same. */
bool variables_discard_refused(facts *f, ovl_status status);

/* The same, where the ranks disagree on a grid or a rule. */
bool variables_discard_disputed(facts *f, ovl_status status);

#endif
