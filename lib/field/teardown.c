#include "field/teardown.h"

#include "comm/requests.h"

#include <stdio.h>

void ovl_teardown_settle(ovl_context *context) {
    char cause[OVL_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", ovl_error_message());
    if (ovl_context_quiesce(context) && *cause)
        ovl_error_set(OVL_OK, "%s", cause);
}

void ovl_teardown_guard(ovl_context *context) {
    if (ovl_context_has_failed(context))
        ovl_teardown_settle(context);
}

void ovl_teardown_meet(ovl_context *context) {
    ovl_group *closing = &context->closing;
    if (closing->size && ovl_requests_meet(closing, ovl_context_has_failed(context) ? 1 : INFINITY))
        ovl_group_close(closing);
    closing->size = 0;
}
