#include "domain/teardown.h"

#include <stdio.h>

void ovl_teardown_settle(ovl_context *context) {
    char cause[OVL_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", ovl_error_message());
    if (ovl_context_settle(context) && *cause)
        ovl_error_set(OVL_OK, "%s", cause);
}

void ovl_teardown_guard(ovl_context *context) {
    if (ovl_context_has_failed(context))
        ovl_teardown_settle(context);
}
