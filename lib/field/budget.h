/* Whether the ranks have the memory for what they are about to allocate. */
#ifndef OVL_FIELD_BUDGET_H
#define OVL_FIELD_BUDGET_H

#include "field/context.h"

/* Collective. Fails unless each GPU or node has room for the `bytes` of all ranks that share it.
 * `what` starts the message, as in "the field". */
ovl_status ovl_budget_check(ovl_context *context, const char *what, double bytes);

#endif
