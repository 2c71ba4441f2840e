/* What a checkpoint needs of a stencil: its fields and numbers by name, and a way to set its step.
 */
#include "core/hash.h"
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <string.h>

static uint64_t hash_temporary(const ovl_stencil *stencil, int f) {
    const ovl_rule_field *field = &stencil->spec.fields[f];
    uint64_t hash = ovl_spec_hash_text(field->type, field->name) + field->centring;
    for (int side = 0; side < OVL_SIDES; side++)
        hash = ovl_hash_mix(hash) + stencil->fields[f]->walls[side];
    return ovl_hash_mix(hash);
}

static uint64_t hash_total(const ovl_rule_spec *spec, const ovl_total_spec *total, int centring) {
    uint64_t hash = ovl_spec_hash_text(total->operation, spec->numbers[total->number].name);
    return ovl_spec_hash_text(hash + centring, strchr(total->text, '='));
}

static uint64_t hash_sources(const ovl_stencil *stencil, const ovl_point_set *set) {
    const char *name = stencil->rule->fields[ovl_points_plane(stencil, set)].name;
    uint64_t hash = ovl_spec_hash_text(set->stage, name);
    for (const ovl_point_term *term = set->terms; term < set->terms + set->term_count; term++) {
        uint64_t weight;
        memcpy(&weight, &term->weight, sizeof weight);
        for (int a = 0; a < stencil->grid->split.axes; a++)
            hash = ovl_hash_mix(hash + set->cells[term->cell][a]);
        hash = ovl_hash_mix(hash + weight);
    }
    return hash;
}

/* Checkpoints store it, so it never changes. It is a sum, so the order of the calls does not count.
 */
uint64_t ovl_stencil_fingerprint(const ovl_stencil *stencil) {
    const ovl_rule_spec *spec = &stencil->spec;
    uint64_t sum = spec->fingerprint;
    for (int f = spec->stored, t = 0; f < spec->field_count; f++) {
        if (t == spec->total_count || strcmp(spec->fields[f].name, spec->totals[t].output) != 0)
            sum += hash_temporary(stencil, f);
        else if (stencil->rule->fed >> t++ & 1)
            sum += hash_total(spec, &spec->totals[t - 1], spec->fields[f].centring);
    }
    for (const ovl_point_set *set = stencil->sets; set < stencil->sets + stencil->set_count; set++)
        sum += set->kind == OVL_SOURCES_OF ? hash_sources(stencil, set) : 0;
    return sum;
}

static bool is_driven(const ovl_stencil *stencil, const ovl_field *field) {
    for (const ovl_stencil *other = stencil->grid->context->stencils; other; other = other->next)
        for (int f = 0; other != stencil && other->planned && f < other->spec.changing; f++)
            if (other->fields[f] == field)
                return true;
    return false;
}

ovl_status ovl_stencil_describe_field(const ovl_stencil *stencil, int index,
                                      ovl_stencil_field_info *info) {
    OVL_NOT_NULL(stencil);
    OVL_REQUIRE(stencil->planned, "the stencil is not planned; call ovl_stencil_plan first");
    OVL_REQUIRE(index >= 0 && index < stencil->spec.stored,
                "`index` is %d, but the stencil has %d fields", index, stencil->spec.stored);
    ovl_stencil_field_info ours = {
        .name = stencil->spec.fields[index].name,
        .field = stencil->fields[index],
        .changes = index < stencil->spec.changing,
        .alternates = stencil->plan.frames[stencil->spec.fields[index].plane].alternate,
        .driven = is_driven(stencil, stencil->fields[index]),
        .written = stencil->fields[index]->written};
    return ovl_sized_export(info, &ours, sizeof ours);
}

ovl_status ovl_stencil_describe_number(const ovl_stencil *stencil, int index,
                                       ovl_stencil_number_info *info) {
    OVL_NOT_NULL(stencil);
    int count = stencil->spec.number_count - stencil->spec.total_count;
    OVL_REQUIRE(index >= 0 && index < count,
                "`index` is %d, but the stencil has %d constants and parameters", index, count);
    const ovl_number *number = stencil->spec.numbers;
    while (number->total || index--)
        number++;
    ovl_stencil_number_info ours = {.name = number->name,
                                    .value = number->value,
                                    .type = number->type,
                                    .constant = number->constant};
    return ovl_sized_export(info, &ours, sizeof ours);
}

static ovl_status check_step(int64_t step) {
    OVL_REQUIRE(step >= 0 && step <= OVL_LAST_STEP,
                "`step` is %" PRId64 ", but must be between 0 and 2^53", step);
    return OVL_OK;
}

ovl_status ovl_stencil_set_step(ovl_stencil *stencil, int64_t step) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, check_step(step)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`step`", step}, 1));
    if (step % 2 != stencil->run.step % 2)
        OVL_TRY(ovl_group_agree(world, ovl_frames_flip(stencil)));
    stencil->run.step = step;
    for (int s = 0; s < stencil->set_count; s++)
        stencil->run.gathered[s] = step / ovl_max(stencil->sets[s].every, 1);
    for (int t = 0; t < stencil->spec.total_count; t++)
        stencil->run.gathered_totals[t] = step / stencil->spec.totals[t].every;
    ovl_status status = ovl_control_send(stencil, OVL_RUN(), true);
    return ovl_group_agree(
        world, status ? status : ovl_context_await(stencil->grid->context, stencil->run.stream));
}
