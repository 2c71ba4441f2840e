/* The OVERLAP_* variables. Each reader leaves its value alone if the variable is unset, empty or
 * "auto". */
#ifndef OVL_CORE_SETTINGS_H
#define OVL_CORE_SETTINGS_H

#include "core/status.h"

/* Null if unset or empty. */
const char *ovl_setting_text(const char *variable);

/* Checks the caller's choice, and reads the variable if that choice is 0, the automatic one. */
ovl_status ovl_setting_choice(const char *variable, const char *(*name_of)(int), const char *member,
                              int *choice);

/* The same for a switch, whose variable is 0 or 1. */
ovl_status ovl_setting_tristate(const char *variable, const char *member, ovl_switch *choice);

ovl_status ovl_setting_number(const char *variable, int64_t least, int64_t *number);
ovl_status ovl_setting_amount(const char *variable, const char *hint, double *amount);
ovl_status ovl_setting_seconds(const char *variable, double *seconds);
ovl_status ovl_setting_switch(const char *variable, bool *on);
ovl_status ovl_setting_layout(const char *variable, int layout[OVL_AXES]);
ovl_status ovl_setting_shape(const char *variable, int shape[2]);

#endif
