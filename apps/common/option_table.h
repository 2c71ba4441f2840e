/* Which options there are, and how they are described. */
#ifndef APP_OPTION_TABLE_H
#define APP_OPTION_TABLE_H

#include "common/options.h"
#include "common/words.h"

/* Walks the app's options in the order of the help, from null to null. */
const app_option *option_next(const app_spec *spec, const app_option *o);

/* Both return null if the app has none. */
const app_option *option_find(const app_spec *spec, const char *word);
const app_note *option_note(const app_spec *spec, const app_option *o);

bool option_is_nvidias(const app_option *o);

/* Its bit in `given`. */
uint64_t option_bit(const app_spec *spec, const app_option *o);

/* Whether both set the same thing. */
bool option_is_alias(const app_option *a, const app_option *b, app_options *options);

/* Whether the command line has it, under any of its names. */
bool option_given(const app_spec *spec, const app_option *o, app_options *options);

/* Whether it says when to stop, and changes no step. */
bool option_only_ends_run(const app_spec *spec, const app_option *o);

/* Where its value is kept. */
void *option_variable(const app_option *o, app_options *options);

typedef const char *(*option_namer)(int choice);
option_namer option_choices(const app_spec *spec, const app_option *o);

/* What the option takes, as the help shows it. */
const char *option_value(const app_spec *spec, const app_option *o, char text[OPTION_TEXT_BYTES]);

#endif
