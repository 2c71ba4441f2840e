/* What a rule is given: its texts, or a table of weights that stands for one. */
#include "stencil/rule.h"

#include "core/arithmetic.h"
#include "core/hash.h"
#include "rule/tokens.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int ovl_rule_offsets(const ovl_rule *rule) {
    const ovl_sides *reach = &rule->reach;
    return (reach->lo[0] + 1 + reach->hi[0]) * (reach->lo[1] + 1 + reach->hi[1]);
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

static ovl_status copy_weights(ovl_rule *rule, const double *given) {
    int count = ovl_rule_offsets(rule);
    rule->weights = calloc(count, sizeof *rule->weights);
    OVL_TRY(OVL_ALLOCATED(rule->weights));
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(given[i]));
    for (int i = 0; i < count; i++) {
        rule->weights[i] = rule->real == OVL_F32 ? (float)given[i] : given[i];
        OVL_REQUIRE(isfinite(rule->weights[i]), "`weights[%d]` is %g, which is not finite in %s", i,
                    given[i], ovl_type_name(rule->real));
        bool counts = fabs(given[i]) >= largest * 0x1p-24; /* unlike a Gaussian's far tail */
        OVL_REQUIRE(rule->real == OVL_F64 || !counts || ovl_f32_holds(given[i]),
                    "`weights[%d]` is %g, which is 0 in f32; scale the weights, or make `real` f64",
                    i, given[i]);
    }
    return OVL_OK;
}

/* Semicolons count only once something follows them. */
static uint64_t hash_text(uint64_t hash, const char *text) {
    uint64_t so_far = hash;
    for (ovl_token token = ovl_token_at(text); *token.start; token = ovl_token_at(token.end)) {
        so_far = ovl_hash_bytes(so_far, token.start, token.end - token.start);
        hash = *token.start == ';' ? hash : so_far;
    }
    return ovl_hash_mix(hash);
}

/* Checkpoints store it, so it never changes. */
static uint64_t fingerprint_of(const ovl_rule *rule) {
    uint64_t hash = hash_text(rule->real, rule->prelude);
    if (!rule->weights)
        return hash_text(hash, rule->text);
    const double *weight = rule->weights;
    for (int dy = -rule->reach.lo[1]; dy <= rule->reach.hi[1]; dy++) {
        for (int dx = -rule->reach.lo[0]; dx <= rule->reach.hi[0]; dx++, weight++) {
            uint64_t bits;
            memcpy(&bits, weight, sizeof bits);
            if (*weight != 0)
                hash = ovl_hash_mix(ovl_hash_mix(ovl_hash_mix(hash + bits) + dx) + dy);
        }
    }
    return hash;
}

ovl_status ovl_rule_configure(ovl_rule *rule, const ovl_stencil_config *config) {
    OVL_REQUIRE(config->rule || config->weights, "`rule` is null, and so is `weights`");
    OVL_REQUIRE(!config->rule || !config->weights, "give `rule` or `weights`, not both");
    OVL_REQUIRE(config->real == OVL_F64 || config->real == OVL_F32,
                "`real` must be OVL_F64 or OVL_F32");
    rule->real = config->real;
    for (int a = 0; a < 2; a++) {
        int lo = rule->reach.lo[a] = config->reach.lo[a];
        int hi = rule->reach.hi[a] = config->reach.hi[a];
        OVL_REQUIRE(ovl_min(lo, hi) >= 0 && ovl_max(lo, hi) <= OVL_MOST_REACH,
                    "`reach` must be between 0 and %d on each side", OVL_MOST_REACH);
    }
    OVL_TRY(copy_text(config->prelude ? config->prelude : "", "prelude", &rule->prelude));
    OVL_TRY(config->rule ? copy_text(config->rule, "rule", &rule->text)
                         : copy_weights(rule, config->weights));
    rule->fingerprint = fingerprint_of(rule);
    return OVL_OK;
}

void ovl_rule_free(ovl_rule *rule) {
    free(rule->text);
    free(rule->prelude);
    free(rule->weights);
    ovl_blob_free(&rule->typed_text);
    ovl_blob_free(&rule->typed_prelude);
}

/* A fused multiply-add halves the arithmetic, and rounds less. */
static ovl_status spell_term(const ovl_rule *rule, double weight, int dx, int dy, ovl_blob *text) {
    ovl_literal w = ovl_literal_of(weight);
    const char *name = rule->names[0];
    if (text->bytes)
        return ovl_blob_append(text, "ovl_total = fma(%s, %s(%d, %d), ovl_total);\n", w.text, name,
                               dx, dy);
    bool wide = rule->real == OVL_F64 || rule->spec.members[0].type == OVL_F64;
    return ovl_blob_append(text, "%s ovl_total = %s * %s(%d, %d);\n", wide ? "double" : "float",
                           w.text, name, dx, dy);
}

static ovl_status spell(const ovl_rule *rule, ovl_blob *text) {
    const double *weight = rule->weights;
    for (int dy = -rule->reach.lo[1]; dy <= rule->reach.hi[1]; dy++)
        for (int dx = -rule->reach.lo[0]; dx <= rule->reach.hi[0]; dx++, weight++)
            if (*weight != 0)
                OVL_TRY(spell_term(rule, *weight, dx, dy, text));
    return ovl_blob_append(text, "%s_next = %s;", rule->names[0], text->bytes ? "ovl_total" : "0");
}

ovl_status ovl_rule_spell_weights(ovl_rule *rule) {
    if (!rule->weights)
        return OVL_OK;
    OVL_REQUIRE(rule->spec.count == 1, "`weights` go with one evolving field and no other");
    ovl_blob text = {0};
    ovl_status status = spell(rule, &text);
    free(rule->text);
    rule->text = text.data;
    return status;
}
