/* Which options there are, and how they are described. */
#ifndef APP_OPTION_TABLE_H
#define APP_OPTION_TABLE_H

#include "common/options.h"

typedef enum { FLAG, COUNT, POSITIVE, AMOUNT, SEED, PATH, SIZE, LAYOUT, DEPTH, ROWS, CHOICE } kind;

typedef struct {
    const char *name, *value, *help;
    size_t member; /* its offset in app_options */
    kind kind;
    const char *(*choices)(int); /* null for the app's problems */
} option;

enum { OPTION_TEXT_BYTES = 128 };

/* Both return null if the app has none. */
const option *option_find(const app_spec *spec, const char *word, size_t length);
const app_note *option_note(const app_spec *spec, const option *o);

bool option_is_nvidias(const option *o);

/* What the option takes, as the help shows it. */
const char *option_value(const app_spec *spec, const option *o, char text[OPTION_TEXT_BYTES]);

#endif
