/* What the reports of several programs say alike. */
#ifndef APP_TERMS_H
#define APP_TERMS_H

#include <overlap.h>

const char *plural(int64_t count);

const char *origin_name(ovl_origin origin);

/* Its link or its job. */
bool is_simulated(const ovl_context_info *context);

/* The key `simulated`, as in the library's report but for the job's size and layout. */
void json_simulated(const ovl_context_info *context);

#endif
