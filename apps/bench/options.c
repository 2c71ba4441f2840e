#include "options.h"

#include "common/util.h"
#include "common/values.h"
#include "problems.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FREE = 1 << RULES | 1 << STEPS | 1 << VOLUMES |
           1 << PASS, /* sections whose workloads the user chooses */
    STENCILS = FREE | 1 << TARGETS,
    ALL = (1 << SECTIONS) - 1,
    LOOPED = 1 << PASS | 1 << EXCHANGE | 1 << HALO | 1 << OVERLAP | 1 << TIMEOUT, /* always */
    MOST_SETTING = 1 << 20,
    OPTIONS = 23
};

static option table[OPTIONS + 1];

const char *section_name(int index) {
    static const char *const names[] = {"rules",    "steps",   "volumes", "pass",
                                        "exchange", "targets", "halo",    "overlap",
                                        "reduce",   "timeout", "calls"};
    return index < SECTIONS ? names[index] : NULL;
}

static const ovl_type types[] = {OVL_F32, OVL_F64, OVL_U8};

static const char *type_name(int choice) {
    return choice < COUNT(types) ? ovl_type_name(types[choice]) : NULL;
}

static const char *switch_name(int choice) {
    static const char *const names[] = {"auto", "on", "off"};
    return choice <= OVL_SWITCH_OFF ? names[choice] : NULL;
}

bool list_allows(const option_list *l, int64_t first, int64_t second) {
    for (int i = 0; i < l->count; i++)
        if (l->items[i][0] == first && l->items[i][1] == second)
            return true;
    return l->count == 0;
}

const option_list *list_or(const option_list *l, const option_list *fallback) {
    return l->count ? l : fallback;
}

static void make_table(options *o) {
    static char refusal[OPTION_TEXT_BYTES];
    /* clang-format off */
    const struct { int sections; option option; } rows[OPTIONS] = {
        {STENCILS, {"--rule", NULL, "which rules (all; laplace in a pass)", CHOICE, &o->rules, .choices = o->section == STEPS ? scheme_name : o->section == VOLUMES ? volume_name : problem_name, .is_list = true}},
        {STENCILS, {"--type", NULL, "their cells; only life has u8 (all; f32 in a pass)", CHOICE, &o->types, .choices = type_name, .is_list = true}},
        {ALL & ~(1 << EXCHANGE), {"--size", o->section == VOLUMES ? "NXxNYxNZ" : "NXxNY", "with the frame (16384, or 8192 for steps or a CPU; 512 for volumes; 16384x2048 in a pass)", SIZE, &o->sizes, .takes = "", .is_list = true, .volumes = true}},
        {FREE, {"--residual", NULL, "test the residual at every step", FLAG, &o->residual}},
        {STENCILS, {"--fuse", "auto|K", "the most steps in a pass (auto)", DEPTH, &o->depths, .most = MOST_SETTING, .is_list = true}},
        {STENCILS, {"--shape", "auto|CxS", "the most cells a lane and steps a warp (auto)", SHAPE, &o->shapes, .most = MOST_SETTING, .is_list = true}},
        {STENCILS, {"--interval", "auto|N", "the most passes for each exchange (auto)", DEPTH, &o->intervals, .most = MOST_SETTING, .is_list = true}},
        {STENCILS, {"--schedule", NULL, "how a pass overlaps its exchange (auto)", CHOICE, &o->schedules, .choices = ovl_schedule_name, .is_list = true}},
        {STENCILS, {"--graph", NULL, "replay passes from a CUDA graph (auto)", CHOICE, &o->graphs, .choices = switch_name, .is_list = true}},
        {STENCILS, {"--tune", "SECONDS", "let each plan time its automatic settings (0)", AMOUNT, &o->tune, .most = 3600}},
        {STENCILS, {"--steps", "N", "in a timed run (at least 960, or 96 on a CPU; a tenth for steps; up to 240 for volumes)", POSITIVE, &o->steps, .most = 1000000000}},
        {STENCILS, {"--plan", NULL, "compile into the cache, and run nothing", FLAG, &o->plan}},
        {1 << EXCHANGE, {"--bytes", "N", "in a row of each field (256,4096,65536,1048576)", POSITIVE, &o->bytes, .most = 1 << 30, .is_list = true}},
        {1 << EXCHANGE, {"--fields", "N", "in an exchange (1,4,16)", POSITIVE, &o->fields, .most = MOST_FIELDS, .is_list = true}},
        {ALL, {"--device", NULL, "where to compute (auto)", CHOICE, &o->device, .choices = ovl_device_name}},
        {ALL, {"--transport", NULL, "how halos travel (auto; for an exchange also mpi, and peer beside nccl)", CHOICE, &o->transports, .choices = ovl_transport_name, .is_list = true}},
        {FREE | 1 << EXCHANGE | 1 << SHORT_RUNS, {"--loopback", NULL, "send to the rank itself through the transport", FLAG, &o->loopback}},
        {FREE | 1 << EXCHANGE, {"--delay", "TIME", "add to each exchange, as 5us, to simulate a link; sets --loopback", TIME, &o->delay_us}},
        {ALL, {"--repeats", "N", "timed runs for each figure (3; 15 from halo on)", POSITIVE, &o->repeats, .most = MOST_REPEATS}},
        {STENCILS | 1 << EXCHANGE, {"--no-baseline", NULL, "leave the baseline out", FLAG, &o->no_baseline}},
        {ALL, {"--json", NULL, "print one JSON object", FLAG, &o->json}},
        {ALL, {"--help", NULL, "print this text", FLAG, &o->help}},
        {ALL, {"--version", NULL, "print the version", FLAG, &o->version}},
    };
    /* clang-format on */
    for (int i = 0; i < OPTIONS; i++) {
        table[i] = rows[i].option;
        if (o->section == SECTIONS || rows[i].sections >> o->section & 1)
            continue;
        snprintf(refusal, sizeof refusal, "does not apply to the section %s",
                 section_name(o->section));
        table[i].refusal = refusal;
    }
}

static ovl_status check(const options *o) {
    if (o->section == SECTIONS)
        return REFUSE("the first word must be a section: rules, steps, volumes, pass, exchange, "
                      "targets, halo, overlap, reduce, timeout or calls");
    const int64_t *size = o->sizes.items[0];
    if (o->section >= HALO && o->sizes.count && (o->sizes.count > 1 || size[0] < 3 || size[1] < 3))
        return REFUSE("the section %s takes one --size, of at least 3x3", section_name(o->section));
    for (int i = 0; i < o->bytes.count; i++)
        if (o->bytes.items[i][0] % sizeof(float))
            return REFUSE("--bytes takes multiples of 4, not %" PRId64, o->bytes.items[i][0]);
    return OVL_OK;
}

/* The table reads N as NxN. */
static ovl_status settle_axes(options *o) {
    for (int i = 0; i < o->sizes.count; i++) {
        int64_t *size = o->sizes.items[i];
        if (o->section == VOLUMES && !size[2] && size[0] == size[1])
            size[2] = size[0];
        if (o->section == VOLUMES && !size[2])
            return REFUSE("the section volumes takes --size N or NXxNYxNZ, not %s",
                          COUNTS_TEXT(size));
        if (o->section != VOLUMES && size[2])
            return REFUSE("only the section volumes takes a --size of three axes");
    }
    return OVL_OK;
}

ovl_status options_parse(char **words, options *o) {
    *o = (options){.section = SECTIONS};
    if (*words && **words != '-' && !parse_choice(*words++, section_name, &o->section))
        return check(o);
    o->repeats = o->section < HALO ? 3 : 15;
    make_table(o);
    TRY(options_read(table, words));
    TRY(settle_axes(o));
    for (int i = 0; i < o->types.count; i++)
        o->types.items[i][0] = types[o->types.items[i][0]];
    o->loopback |= o->delay_us > 0 || LOOPED >> o->section & 1;
    return o->help || o->version ? OVL_OK : check(o);
}

void options_help(void) {
    puts(
        "Usage: mpiexec -n RANKS overlap-bench SECTION [OPTION]...\n"
        "Verifies and then times liboverlap, beside the copy bound and a plain baseline.\n\n"
        "  rules                     rules by type, size and setting\n"
        "  steps                     whole schemes as stages; 'steps --help' names them\n"
        "  volumes                   rules and schemes on three axes; 'volumes --help' names them\n"
        "  pass                      compute only, exchange only, serial, overlapped and late\n"
        "  exchange                  latency and bandwidth by size, field count and transport\n"
        "  targets                   the headline rows; --rule, --type and --size pick among "
        "them\n"
        "  halo                      exchanges of your own arrays, by plain calls and in a graph\n"
        "  overlap                   how much of an exchange shows beside your own kernel\n"
        "  reduce                    reductions, beside a kernel that only reads\n"
        "  timeout                   what the timeout adds to an exchange\n"
        "  calls                     short runs of a stencil: plain, queued and in a graph\n\n"
        "Defaults are in brackets. Values shown with ,... may be lists.\n");
    options_print_help(table);
    puts("\nExit status: 0 if all rows were verified and timed; 2 for a bad option, or a row that\n"
         "does not fit; 1 for a wrong result or a failure while running.");
}
