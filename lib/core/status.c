#include "core/status.h"

#include "core/text.h"

#include <stdarg.h>
#include <string.h>

static _Thread_local char message[OVL_MESSAGE_BYTES];
static _Thread_local unsigned count;

unsigned ovl_error_count(void) {
    return count;
}

const char *ovl_error_message(void) {
    return message;
}

ovl_status ovl_error_set(ovl_status status, const char *format, ...) {
    char text[sizeof message] = ""; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    ovl_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof message);
    count++;
    return status;
}
