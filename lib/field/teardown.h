/* What comes before memory is freed. That often follows a failure, whose message these keep. */
#ifndef OVL_FIELD_TEARDOWN_H
#define OVL_FIELD_TEARDOWN_H

#include "field/context.h"

/* Waits for the device's work. After a failure of the context that may never end, and the device is
 * then given up. */
void ovl_teardown_settle(ovl_context *context);

/* The same, but only after such a failure: freeing would wait for that work without a deadline. */
void ovl_teardown_guard(ovl_context *context);

/* Before the collective parts of a context's end, which have the timeout: waits without one for
 * ranks that are still at work of their own. A rank whose context has failed only lets the others
 * go on. */
void ovl_teardown_meet(ovl_context *context);

#endif
