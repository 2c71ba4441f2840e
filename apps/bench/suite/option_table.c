#include "option_table.h"

#include "common/basics.h"
#include "problems.h"

#include <stdio.h>

const char *section_name(int index) {
    static const char *const names[] = {"rules", "pass", "exchange", "targets"};
    return index < SECTIONS ? names[index] : NULL;
}

static const ovl_type types[] = {OVL_F32, OVL_F64, OVL_U8};

ovl_type chosen_type(int64_t choice) {
    return types[choice];
}

static const char *type_name(int choice) {
    return choice < COUNT(types) ? ovl_type_name(types[choice]) : NULL;
}

static const char *switch_name(int choice) {
    static const char *const names[] = {"auto", "on", "off"};
    return choice <= OVL_SWITCH_OFF ? names[choice] : NULL;
}

enum {
    FREE = 1 << RULES | 1 << PASS, /* sections whose workloads are for the user to choose */
    STENCILS = FREE | 1 << TARGETS,
    ALL = STENCILS | 1 << EXCHANGE,
    MOST_SETTING = 1 << 20
};

#define AT(name) offsetof(options, name)

/* clang-format off */
static const option table[] = {
    {"--rule", NULL, "which rules (all; laplace in a pass)", STENCILS, CHOICES, AT(rules), .choices = problem_name},
    {"--type", NULL, "their cells; only life has u8 (all; f32 in a pass)", STENCILS, CHOICES, AT(types), .choices = type_name},
    {"--size", "NXxNY", "with the frame (16384, or 8192 on a CPU; 16384x2048 in a pass)", STENCILS, SIZES, AT(sizes)},
    {"--residual", NULL, "test the residual at every step", FREE, FLAG, AT(residual)},
    {"--fuse", "auto|K", "the most steps in a pass (auto)", STENCILS, SETTINGS, AT(depths), MOST_SETTING},
    {"--shape", "auto|CxS", "the most cells a lane and steps a warp (auto)", STENCILS, SHAPES, AT(shapes), MOST_SETTING},
    {"--interval", "auto|N", "the most passes for each exchange (auto)", STENCILS, SETTINGS, AT(intervals), MOST_SETTING},
    {"--schedule", NULL, "how a pass overlaps its exchange (auto)", STENCILS, CHOICES, AT(schedules), .choices = ovl_schedule_name},
    {"--graph", NULL, "replay passes from a CUDA graph (auto)", STENCILS, CHOICES, AT(graphs), .choices = switch_name},
    {"--tune", "SECONDS", "let each plan time its automatic settings (0)", STENCILS, AMOUNT, AT(tune), 3600},
    {"--steps", "N", "in a timed run (at least 960, or 96 on a CPU)", STENCILS, NUMBER, AT(steps), 1000000000},
    {"--plan", NULL, "compile into the cache, and run nothing", STENCILS, FLAG, AT(plan)},
    {"--bytes", "N", "in a row of each field (256,4096,65536,1048576)", 1 << EXCHANGE, NUMBERS, AT(bytes), 1 << 30},
    {"--fields", "N", "in an exchange (1,4,16)", 1 << EXCHANGE, NUMBERS, AT(fields), MOST_FIELDS},
    {"--device", NULL, "where to compute (auto)", ALL, CHOICE, AT(device), .choices = ovl_device_name},
    {"--transport", NULL, "how halos travel (auto; for an exchange also mpi)", ALL, CHOICES, AT(transports), .choices = ovl_transport_name},
    {"--loopback", NULL, "send to the rank itself through the transport", ALL & ~(1 << TARGETS), FLAG, AT(loopback)},
    {"--delay", "TIME", "add to each exchange, as 5us, to simulate a link; sets --loopback", ALL & ~(1 << TARGETS), TIME, AT(delay_us)},
    {"--repeats", "N", "timed runs for each figure (3)", ALL, NUMBER, AT(repeats), MOST_REPEATS},
    {"--no-baseline", NULL, "leave the baseline out", ALL, FLAG, AT(no_baseline)},
    {"--json", NULL, "print one JSON object", ALL, FLAG, AT(json)},
    {"--help", NULL, "print this text", ALL, FLAG, AT(help)},
    {"--version", NULL, "print the version", ALL, FLAG, AT(version)},
};
/* clang-format on */

const option *option_find(const char *word) {
    for (const option *o = table; o < table + COUNT(table); o++)
        if (word_is_option(word, o->name))
            return o;
    return NULL;
}

const char *option_value(const option *o, char text[OPTION_TEXT_BYTES]) {
    if (o->choices)
        return word_list_choices(o->choices, text);
    return o->value ? o->value : "";
}

void options_help(void) {
    puts("Usage: mpiexec -n RANKS overlap-bench SECTION [OPTION]...\n"
         "Verifies and then times liboverlap, beside the copy bound and a plain baseline.\n\n"
         "  rules                     rules by type, size and setting\n"
         "  pass                      compute only, exchange only, serial and overlapped\n"
         "  exchange                  latency and bandwidth by size, field count and transport\n"
         "  targets                   the headline rows; --rule, --type and --size pick among "
         "them\n\n"
         "Defaults are in brackets. Values shown with ,... may be lists.\n");
    for (const option *o = table; o < table + COUNT(table); o++) {
        char room[OPTION_TEXT_BYTES], shown[OPTION_TEXT_BYTES + sizeof ",..."];
        snprintf(shown, sizeof shown, "%s%s", option_value(o, room),
                 o->kind >= CHOICES ? ",..." : "");
        word_print_help(o->name, shown, o->help);
        putchar('\n');
    }
    puts("\nExit status: 0 if all rows were verified and timed; 2 for a bad option, or a row that\n"
         "does not fit; 1 for a wrong result or a failure while running.");
}
