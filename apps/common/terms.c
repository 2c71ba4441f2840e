#include "common/terms.h"
#include "common/json.h"

#include <math.h>

const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

const char *origin_name(ovl_origin origin) {
    return (const char *[]){"modelled", "tuned", "cached"}[origin];
}

bool is_simulated(const ovl_context_info *context) {
    return context->simulate || context->delay > 0 || context->bandwidth > 0;
}

void json_simulated(const ovl_context_info *context) {
    if (!is_simulated(context)) {
        json_null("simulated");
        return;
    }
    json_open("simulated", '{');
    json_number("ranks", context->simulate ? (double)context->simulate : NAN, 15);
    json_number("delay", context->delay, 15);
    json_number("bandwidth", context->bandwidth > 0 ? context->bandwidth : NAN, 15);
    json_close('}');
}
