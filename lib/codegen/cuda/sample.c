#include "codegen/cuda/sample.h"

#include <stdio.h>
#include <string.h>

enum {
    FEW_OPERATIONS = 24, /* the compiler makes just what so short a text says */
    LEAST_CELLS = 4,
    MOST_REGISTERS = 400, /* past which no config could be fused anyway */
    EXPANDED = 12         /* instructions that the assembler makes of a division or a root */
};

static ovl_sweep_config config_of(const ovl_rule *rule) {
    return (ovl_sweep_config){1, (int)ovl_max(ovl_cuda_chunk(rule), LEAST_CELLS), 1, INT32_MAX / 2};
}

/* The model weighs the instructions of floating fields. With an offset that it cannot work out,
 * NVRTC may crash on the fused sweep. */
bool ovl_sample_is_wanted(const ovl_rule *rule, ovl_sweep_config *config) {
    *config = config_of(rule);
    bool real = ovl_type_is_floating(rule->fields->type);
    return real && rule->domain.axes == 2 &&
           (rule->usage.cost.plain > FEW_OPERATIONS || rule->usage.cost.dear ||
            ovl_rule_selects_reads(rule)) &&
           !ovl_rule_hides_offsets(rule) &&
           ovl_fused_layout_of(rule, config).registers <= MOST_REGISTERS;
}

/* Whether a name such as "add.rn.f32" starts with one of a list of words, each after a blank. */
static bool is_among(const char *name, const char *list) {
    size_t length = strcspn(name, ".");
    for (; (list = strchr(list, ' ')); list++)
        if (strncmp(list + 1, name, length) == 0 && strcspn(list + 1, " ") == length)
            return true;
    return false;
}

/* Moves and signs cost nothing, and the model knows the sweep's own loads and shuffles. A call
 * that a branch may skip is mostly for a source, or for rare values. */
static void count(const char *name, bool predicated, bool skipped, ovl_instructions *sum) {
    bool wide = strstr(name, ".f64"), real = wide || strstr(name, ".f32");
    if (is_among(name, " mov neg abs shfl st") || strstr(name, ".param") || strstr(name, ".shared"))
        return;
    if (is_among(name, " bra"))
        sum->branches += (float)predicated;
    else if (is_among(name, " call"))
        sum->calls += (float)!skipped;
    else if (strstr(name, ".approx") || (real && is_among(name, " cvt")))
        sum->special++;
    else if (is_among(name, " div rem rcp sqrt")) {
        *(wide ? &sum->wide : &sum->narrow) += EXPANDED;
        sum->special++;
        sum->branches++;
    } else if (wide && !is_among(name, " selp ld"))
        sum->wide++;
    else if (real && is_among(name, " add sub mul fma"))
        sum->narrow++;
    else if (!strstr(name, ".pred") && !is_among(name, " cvt"))
        sum->other += strstr(name, "64") ? 2 : 1;
}

/* The label that a branch goes forward to, before the end; or else the branch itself. */
static const char *target_of(const char *branch, const char *end) {
    char label[48];
    const char *name = branch + strcspn(branch, "$\n");
    snprintf(label, sizeof label, "%.*s:", (int)strcspn(name, ";\n"), name);
    const char *target = strstr(branch, label);
    return target && target < end ? target : branch;
}

ovl_instructions ovl_sample_count(const ovl_rule *rule, const char *ptx) {
    ovl_instructions sum = {0};
    const char *line = strstr(ptx, "// sample begins"), *end = strstr(ptx, "// sample ends");
    const char *joined = ptx; /* where all branches so far have ended */
    while (line && end && (line = strchr(line, '\n')) && line++ < end) {
        const char *word = line + strspn(line, " \t");
        bool predicated = *word == '@';
        if (predicated)
            word += strcspn(word, " \n") + 1;
        char name[32] = "";
        size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789.");
        memcpy(name, word, ovl_min((int64_t)length, sizeof name - 1));
        if (*name >= 'a' && (strchr(name, '.') || is_among(name, " bra call")))
            count(name, predicated, word < joined, &sum);
        const char *target = is_among(name, " bra") && predicated ? target_of(word, end) : ptx;
        joined = target > joined ? target : joined;
    }
    ovl_sweep_config config = config_of(rule);
    float cells = (float)(config.lane_cells * ovl_fused_layout_of(rule, &config).unroll);
    return (ovl_instructions){sum.narrow / cells, sum.wide / cells,     sum.special / cells,
                              sum.other / cells,  sum.branches / cells, sum.calls / cells};
}
