/* The timers' part of a report. */
#ifndef APP_PHASES_H
#define APP_PHASES_H

#include <overlap.h>

void phases_print_text(const ovl_timers_report *timers);

/* The key `timers`, as in the library's report. */
void phases_print_json(const ovl_timers_report *timers);

#endif
