#include "options.h"

#include "common/basics.h"
#include "common/values.h"
#include "common/words.h"

#include <stdio.h>

enum { USUAL_TIMEOUT = 60, MOST_TIMEOUT = 86400 };

static bool take_device(const char *text, options *o) {
    return parse_choice(text, ovl_device_name, &o->device);
}

static bool take_transport(const char *text, options *o) {
    return parse_choice(text, ovl_transport_name, &o->transport);
}

static bool take_timeout(const char *text, options *o) {
    return parse_amount(text, &o->timeout) && o->timeout >= 0.1 && o->timeout <= MOST_TIMEOUT;
}

typedef struct {
    const char *name, *value, *help;
    bool (*take)(const char *text, options *o);
    size_t flag; /* without a value: its offset in `options` */
} option;

/* clang-format off */
static const option table[] = {
    {"--device", "auto|gpu|cpu", "gpu insists on GPUs, and cpu tries none (auto)", take_device},
    {"--transport", "auto|nccl|mpi", "nccl insists on NCCL, and mpi does not try it (auto)", take_transport},
    {"--timeout", "SECONDS", "for each step, from 0.1 to 86400 (60)", take_timeout},
    {"--strict", NULL, "exit with 1 after a warning too", .flag = offsetof(options, strict)},
    {"--all-ranks", NULL, "list every rank of a large job", .flag = offsetof(options, all_ranks)},
    {"--json", NULL, "print one JSON object", .flag = offsetof(options, json)},
    {"--help", NULL, "print this text", .flag = offsetof(options, help)},
    {"--version", NULL, "print the version", .flag = offsetof(options, version)},
};
/* clang-format on */

static const option *find(const char *word) {
    for (const option *o = table; o < table + COUNT(table); o++)
        if (word_is_option(word, o->name))
            return o;
    return NULL;
}

/* Takes the option at **words, and moves on to its value if that is the next word. */
static ovl_status parse_one(char ***words, options *all) {
    const option *o = find(**words);
    if (!o)
        return word_refuse_unknown(**words);
    if (!o->value)
        return word_take_flag(**words, o->name, (bool *)((char *)all + o->flag));
    char *text;
    TRY(word_take_value(words, o->name, o->value, find((*words)[1]), &text));
    TRY(word_check_repeat(*words + 1, o->name, text, o->name));
    return o->take(text, all)
               ? OVL_OK
               : REFUSE("%s takes %s, not '%s': %s", o->name, o->value, text, o->help);
}

ovl_status options_parse(char **words, options *o) {
    *o = (options){.timeout = USUAL_TIMEOUT};
    for (; *words; words++)
        TRY(parse_one(&words, o));
    return OVL_OK;
}

void options_help(void) {
    puts("Usage: mpiexec -n RANKS overlap-info [OPTION]...\n"
         "Describes the build and the machine, tries each transport, and says what is wrong.\n"
         "Start it as you start your own program. Defaults are in brackets.\n");
    for (const option *o = table; o < table + COUNT(table); o++) {
        word_print_help(o->name, o->value ? o->value : "", o->help);
        putchar('\n');
    }
    puts("\nExit status: 0 if the machine is fit, which warnings do not change; 1 if it is not;\n"
         "2 for a bad option.");
}
