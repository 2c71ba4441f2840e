#include "common/words.h"
#include "common/basics.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28 };

bool word_is_option(const char *word, const char *name) {
    if (!word)
        return false;
    if (strcmp(word, "-h") == 0)
        word = "--help";
    size_t length = strcspn(word, "=");
    return strlen(name) == length && strncmp(name, word, length) == 0;
}

ovl_status word_refuse_unknown(const char *word) {
    return REFUSE("unknown option '%s'; --help lists them", word);
}

ovl_status word_take_flag(const char *word, const char *name, bool *flag) {
    *flag = true;
    return strchr(word, '=') ? REFUSE("%s takes no value", name) : OVL_OK;
}

ovl_status word_take_value(char ***words, const char *name, const char *shown, bool option_follows,
                           char **value) {
    char *equals = strchr(**words, '=');
    *value = equals ? equals + 1 : option_follows ? NULL : *++*words;
    return *value ? OVL_OK : REFUSE("%s needs a value: %s", name, shown);
}

ovl_status word_check_repeat(char *const *rest, const char *name, const char *value,
                             const char *again) {
    for (; *rest; rest++) {
        const char *equals = strchr(*rest, '='), *other = equals ? equals + 1 : rest[1];
        if (word_is_option(*rest, again) && other && strcmp(other, value) != 0)
            return REFUSE("%s %s and %s %s contradict each other; give one of them", name, value,
                          again, other);
    }
    return OVL_OK;
}

const char *word_list_choices(const char *(*name_of)(int), char text[OPTION_TEXT_BYTES]) {
    for (int i = 0, used = 0; name_of(i) && used < OPTION_TEXT_BYTES; i++)
        used += snprintf(text + used, OPTION_TEXT_BYTES - used, "%s%s", i ? "|" : "", name_of(i));
    return text;
}

void word_print_help(const char *name, const char *shown, const char *help) {
    int used = printf("  %s %s", name, shown);
    if (used >= HELP_COLUMN)
        used = printf("\n") - 1;
    printf("%*s%s", HELP_COLUMN - used, "", help);
}

void word_print_version(const char *program) {
    printf("%s (liboverlap) %s\n", program, ovl_version());
}
