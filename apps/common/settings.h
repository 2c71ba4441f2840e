/* Options as text, so that a checkpoint can keep them and ranks can compare them. */
#ifndef APP_SETTINGS_H
#define APP_SETTINGS_H

#include "common/option_table.h"

/* Text that parses to the option's very value, the same for equal values. Null if it has none. */
const char *setting_text(const app_spec *spec, const app_option *o, app_options *options,
                         char room[OPTION_TEXT_BYTES]);

/* Takes the value that the checkpoint of --restart has for an option, or null if it has none. The
 * text must outlive the options. Fails if the command line contradicts it. */
ovl_status setting_adopt(const app_spec *spec, const app_option *o, app_options *options,
                         const char *saved);

#endif
