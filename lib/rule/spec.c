/* What a rule is given: its texts, or a table of weights that stands for one. */
#include "rule/spec.h"

#include "core/arithmetic.h"
#include "core/hash.h"
#include "rule/footprint.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int ovl_spec_weight_count(const ovl_rule_spec *spec) {
    ovl_box all = ovl_offsets_within(&spec->reach);
    return (int)ovl_box_cells(&all);
}

static void find_offsets(const ovl_rule_spec *spec, int weight, int64_t offsets[OVL_AXES]) {
    for (int a = 0; a < OVL_AXES; a++) {
        int length = spec->reach.lo[a] + 1 + spec->reach.hi[a];
        offsets[a] = weight % length - spec->reach.lo[a];
        weight /= length;
    }
}

ovl_offsets_text ovl_spec_offsets(const ovl_rule_spec *spec, const int64_t offsets[OVL_AXES]) {
    ovl_offsets_text list = {""};
    for (int a = 0, length = 0; a < spec->axes && a < OVL_AXES; a++)
        length += snprintf(list.text + length, sizeof list.text - length, "%s%lld", a ? ", " : "",
                           (long long)offsets[a]);
    return list;
}

/* Scanning looks ahead to the end of each bracket, so its time grows with their depth. */
static ovl_status check_brackets(const char *text, const char *name) {
    int depth = 0;
    for (ovl_token token = ovl_token_at(text); *token.start; token = ovl_token_at(token.end)) {
        depth += (*token.start == '(') - (*token.start == ')' && depth);
        OVL_REQUIRE(depth <= OVL_DEEPEST_BRACKETS, "`%s` nests brackets more than %d deep", name,
                    OVL_DEEPEST_BRACKETS);
    }
    return OVL_OK;
}

static ovl_status copy_text(const char *given, const char *name, char **copy) {
    OVL_REQUIRE(strnlen(given, OVL_LONGEST_RULE + 1) <= OVL_LONGEST_RULE,
                "`%s` is longer than %d bytes", name, OVL_LONGEST_RULE);
    OVL_TRY(check_brackets(given, name));
    *copy = strdup(given);
    return OVL_ALLOCATED(*copy);
}

static ovl_status copy_weights(ovl_rule_spec *spec, const double *given) {
    int count = ovl_spec_weight_count(spec);
    spec->weights = calloc(count, sizeof *spec->weights);
    OVL_TRY(OVL_ALLOCATED(spec->weights));
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(given[i]));
    for (int i = 0; i < count; i++) {
        spec->weights[i] = spec->real == OVL_F32 ? (float)given[i] : given[i];
        OVL_REQUIRE(isfinite(spec->weights[i]), "`weights[%d]` is %g, which is not finite in %s", i,
                    given[i], ovl_type_name(spec->real));
        bool counts = fabs(given[i]) >= largest * 0x1p-24; /* unlike a Gaussian's far tail */
        OVL_REQUIRE(spec->real == OVL_F64 || !counts || ovl_f32_holds(given[i]),
                    "`weights[%d]` is %g, which is 0 in f32; scale the weights, or make `real` f64",
                    i, given[i]);
    }
    return OVL_OK;
}

/* Semicolons count only once something follows them. */
uint64_t ovl_spec_hash_text(uint64_t hash, const char *text) {
    uint64_t so_far = hash;
    for (ovl_token token = ovl_token_at(text); *token.start; token = ovl_token_at(token.end)) {
        so_far = ovl_hash_bytes(so_far, token.start, token.end - token.start);
        hash = *token.start == ';' ? hash : so_far;
    }
    return ovl_hash_mix(hash);
}

/* Of the first stage. Checkpoints store it, so it never changes. */
static uint64_t fingerprint_of(const ovl_rule_spec *spec, const char *text) {
    uint64_t hash = ovl_spec_hash_text(spec->real, spec->prelude) + spec->flushes;
    if (!spec->weights)
        return ovl_spec_hash_text(hash, text);
    for (int w = 0, count = ovl_spec_weight_count(spec); w < count; w++) {
        if (spec->weights[w] == 0)
            continue;
        uint64_t bits;
        memcpy(&bits, &spec->weights[w], sizeof bits);
        hash = ovl_hash_mix(hash + bits);
        int64_t offsets[OVL_AXES];
        find_offsets(spec, w, offsets);
        for (int a = 0; a < spec->axes && a < OVL_AXES; a++)
            hash = ovl_hash_mix(hash + offsets[a]);
    }
    return hash;
}

ovl_status ovl_spec_configure(ovl_rule_spec *spec, const ovl_stencil_config *config, int axes) {
    OVL_REQUIRE(!config->rule || !config->weights, "give `rule` or `weights`, not both");
    OVL_REQUIRE(config->real == OVL_F64 || config->real == OVL_F32,
                "`real` must be OVL_F64 or OVL_F32");
    spec->axes = axes;
    spec->real = config->real;
    spec->flushes = config->flush_subnormals;
    for (int a = 0; a < spec->axes; a++) {
        int lo = spec->reach.lo[a] = config->reach.lo[a];
        int hi = spec->reach.hi[a] = config->reach.hi[a];
        OVL_REQUIRE(ovl_min(lo, hi) >= 0 && ovl_max(lo, hi) <= OVL_MOST_REACH,
                    "`reach` must be between 0 and %d on each side", OVL_MOST_REACH);
        spec->reach_given |= lo || hi || config->weights;
    }
    for (int a = 0; a < spec->axes && !spec->reach_given; a++)
        spec->reach.lo[a] = spec->reach.hi[a] = OVL_MOST_REACH;
    OVL_TRY(copy_text(config->prelude ? config->prelude : "", "prelude", &spec->prelude));
    if (!config->weights)
        return config->rule ? ovl_spec_add_stage(spec, OVL_STAGE(.rule = config->rule)) : OVL_OK;
    OVL_TRY(copy_weights(spec, config->weights));
    spec->stage_count = 1;
    spec->fingerprint = fingerprint_of(spec, NULL);
    return OVL_OK;
}

static ovl_status check_boxes(const ovl_rule_spec *spec, const ovl_stage_config *config) {
    OVL_REQUIRE(config->count >= 0 && config->count <= OVL_MOST_BOXES - spec->box_count,
                "`count` is negative, or gives the step more than %d boxes", OVL_MOST_BOXES);
    OVL_REQUIRE(!config->boxes == !config->count,
                "give both `boxes` and their `count`, or neither");
    for (int b = 0; b < config->count; b++)
        for (int a = 0; a < spec->axes; a++)
            OVL_REQUIRE(config->boxes[b].lo[a] <= config->boxes[b].hi[a],
                        "`boxes[%d]` ends before it starts, on axis %d", b, a);
    return OVL_OK;
}

ovl_status ovl_spec_add_stage(ovl_rule_spec *spec, const ovl_stage_config *config) {
    OVL_REQUIRE(config->rule, "`rule` is null");
    OVL_REQUIRE(spec->stage_count < OVL_MOST_STAGES, "a step has at most %d stages",
                OVL_MOST_STAGES);
    OVL_TRY(check_boxes(spec, config));
    ovl_stage_spec *stage = &spec->stages[spec->stage_count];
    *stage = (ovl_stage_spec){NULL, spec->box_count, (int)config->count};
    OVL_TRY(copy_text(config->rule, "rule", &stage->text));
    spec->fingerprint = spec->stage_count++ ? ovl_spec_hash_text(spec->fingerprint, stage->text)
                                            : fingerprint_of(spec, stage->text);
    for (const ovl_box *box = config->boxes; box && box < config->boxes + config->count; box++) {
        ovl_box *kept = &spec->boxes[spec->box_count++];
        *kept = (ovl_box){.hi = {1, 1, 1}};
        for (int a = 0; a < spec->axes; a++) {
            kept->lo[a] = box->lo[a];
            kept->hi[a] = box->hi[a];
            spec->fingerprint =
                ovl_hash_mix(ovl_hash_mix(spec->fingerprint + box->lo[a]) + box->hi[a]);
        }
    }
    return OVL_OK;
}

static ovl_status check_total(const ovl_rule_spec *spec, const ovl_total_config *config) {
    OVL_REQUIRE(spec->total_count < OVL_MOST_TOTALS, "a step has at most %d totals",
                OVL_MOST_TOTALS);
    OVL_TRY(ovl_spec_check_room(spec, 1));
    OVL_REQUIRE(config->operation == OVL_SUM || config->operation == OVL_MIN ||
                    config->operation == OVL_MAX,
                "`operation` must be OVL_SUM, OVL_MIN or OVL_MAX");
    OVL_REQUIRE(config->expression, "`expression` is null");
    OVL_REQUIRE(config->every >= 0 && config->every <= INT64_C(1) << 53,
                "`every` is negative or too large");
    OVL_REQUIRE(config->records >= 0 && config->records <= OVL_MOST_RECORDED,
                "`records` must be between 0 and 2^40");
    return OVL_OK;
}

ovl_status ovl_spec_add_total(ovl_rule_spec *spec, const char *name,
                              const ovl_total_config *config) {
    OVL_TRY(check_total(spec, config));
    ovl_number number;
    OVL_TRY(ovl_spec_make_number(spec, name, spec->real, 0, &number));
    ovl_total_spec total = {NULL, config->operation,         spec->number_count,
                            "",   ovl_max(config->every, 1), config->records};
    snprintf(total.output, sizeof total.output, "ovl_total_%d", spec->total_count);
    ovl_blob text = {0};
    ovl_status status =
        ovl_blob_append(&text, "%s_next = (%s\n);", total.output, config->expression);
    if (!status)
        status = copy_text(text.data, "expression", &total.text);
    ovl_blob_free(&text);
    OVL_TRY(status);
    number.total = true;
    spec->numbers[spec->number_count++] = number;
    spec->totals[spec->total_count++] = total;
    ovl_spec_add_field(spec, total.output,
                       (ovl_rule_field){.role = OVL_IS_TEMPORARY, .centring = config->centring});
    return OVL_OK;
}

void ovl_spec_free(ovl_rule_spec *spec) {
    for (int s = 0; s < spec->stage_count; s++)
        free(spec->stages[s].text);
    for (int t = 0; t < spec->total_count; t++)
        free(spec->totals[t].text);
    free(spec->prelude);
    free(spec->weights);
}

static ovl_type sum_type(const ovl_rule_spec *spec) {
    return spec->real == OVL_F64 || spec->fields[0].type == OVL_F64 ? OVL_F64 : OVL_F32;
}

/* Adds the weights from `first` up to `end` to a temporary, unless that is null, and assigns the
 * sum. A fused multiply-add halves the arithmetic, and rounds less. */
static ovl_status write_sum(const ovl_rule_spec *spec, int first, int end, const char *from,
                            const char *to, ovl_blob *text) {
    const char *name = spec->fields[0].name, *type = sum_type(spec) == OVL_F64 ? "double" : "float";
    if (from)
        OVL_TRY(ovl_blob_append(text, "%s ovl_total = %s(0, 0, 0);\n", type, from));
    for (int weight = first; weight < end; weight++) {
        if (spec->weights[weight] == 0)
            continue;
        ovl_literal w = ovl_literal_of(spec->weights[weight]);
        int64_t offsets[OVL_AXES];
        find_offsets(spec, weight, offsets);
        ovl_offsets_text at = ovl_spec_offsets(spec, offsets);
        OVL_TRY(text->bytes ? ovl_blob_append(text, "ovl_total = fma(%s, %s(%s), ovl_total);\n",
                                              w.text, name, at.text)
                            : ovl_blob_append(text, "%s ovl_total = %s * %s(%s);\n", type, w.text,
                                              name, at.text));
    }
    return ovl_blob_append(text, "%s_next = %s;", to, text->bytes ? "ovl_total" : "0");
}

ovl_status ovl_spec_write_weights(const ovl_rule_spec *spec, ovl_blob *text) {
    OVL_REQUIRE(spec->plane_count == 1 + spec->total_count,
                "`weights` go with one evolving field, of one component, and no other");
    return write_sum(spec, 0, ovl_spec_weight_count(spec), NULL, spec->fields->name, text);
}

static int slices_of(const ovl_rule_spec *spec) {
    return spec->reach.lo[2] + 1 + spec->reach.hi[2];
}

/* A partial sum must not be flushed. */
bool ovl_spec_can_split(const ovl_rule_spec *spec) {
    if (!spec->weights || spec->stage_count > 1 || spec->flushes || slices_of(spec) < 2 ||
        slices_of(spec) > OVL_MOST_STAGES)
        return false;
    uint32_t slices = 0;
    for (int w = 0, count = ovl_spec_weight_count(spec); w < count; w++) {
        int64_t offsets[OVL_AXES];
        find_offsets(spec, w, offsets);
        slices |= (uint32_t)(spec->weights[w] != 0 && offsets[1])
                  << (spec->reach.lo[2] + offsets[2]);
    }
    return slices == (1U << slices_of(spec)) - 1;
}

ovl_status ovl_spec_split(const ovl_rule_spec *spec, ovl_rule_spec *split) {
    *split = *spec;
    split->weights = NULL;
    int each = ovl_spec_weight_count(spec) / slices_of(spec);
    const char *from = NULL;
    for (split->stage_count = 0; split->stage_count < slices_of(spec);) {
        int s = split->stage_count++;
        const char *to = spec->fields->name;
        if (split->stage_count < slices_of(spec)) {
            ovl_name name;
            snprintf(name, sizeof name, "ovl_sum_%d", s);
            to = split
                     ->fields[ovl_spec_add_field(
                         split, name,
                         (ovl_rule_field){.role = OVL_IS_TEMPORARY, .type = sum_type(spec)})]
                     .name;
        }
        ovl_blob text = {0};
        ovl_status status = write_sum(spec, s * each, (s + 1) * each, from, to, &text);
        split->stages[s] = (ovl_stage_spec){text.data};
        OVL_TRY(status);
        from = to;
    }
    return OVL_OK;
}
