/* How all the programs read a command line, and lay out its help. An option is NAME, NAME VALUE or
 * NAME=VALUE, and -h is --help. */
#ifndef APP_WORDS_H
#define APP_WORDS_H

#include <overlap.h>

enum { OPTION_TEXT_BYTES = 160 };

/* Whether the word, which may be null, gives the option of that name. */
bool word_is_option(const char *word, const char *name);

ovl_status word_refuse_unknown(const char *word);

/* For an option that takes no value. */
ovl_status word_take_flag(const char *word, const char *name, bool *flag);

/* Finds the value of the option at **words, and moves on to it if it is the next word; which it
 * cannot be if `option_follows`. `shown` is what the option takes. */
ovl_status word_take_value(char ***words, const char *name, const char *shown, bool option_follows,
                           char **value);

/* Refuses a later word that gives the option another value, under the name `again`. `rest` follows
 * the value. */
ovl_status word_check_repeat(char *const *rest, const char *name, const char *value,
                             const char *again);

/* name_of(0), name_of(1) and so on, as in "auto|gpu|cpu". */
const char *word_list_choices(const char *(*name_of)(int), char text[OPTION_TEXT_BYTES]);

/* Prints an option's line of the help, without its end. */
void word_print_help(const char *name, const char *shown, const char *help);

void word_print_version(const char *program);

#endif
