/* Totals. The sweeps fill a reducer's accumulator, and the device turns that into numbers and
 * records, which every rank keeps. */
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static ovl_status add(const ovl_stencil *stencil, const char *name, const ovl_total_config *given,
                      ovl_rule_spec *spec, ovl_total_config *config) {
    OVL_TRY(ovl_sized_import(config, sizeof *config, given));
    OVL_TRY(ovl_grid_read_centring(stencil->grid, config->centring, &config->centring));
    return ovl_spec_add_total(spec, name, config);
}

/* It is tried on a copy of the spec, so that a refusal on any rank adds it on none. */
ovl_status ovl_stencil_total(ovl_stencil *stencil, const char *name,
                             const ovl_total_config *given) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    ovl_rule_spec spec = stencil->spec;
    ovl_total_config config;
    ovl_field *output = calloc(1, sizeof *output);
    ovl_status status = ovl_group_agree(world, output ? add(stencil, name, given, &spec, &config)
                                                      : OVL_ALLOCATED(output));
    if (!status) {
        ovl_fact facts[] = {
            ovl_fact_text("`name`", name),         ovl_fact_text("`expression`", config.expression),
            {"`operation`", config.operation},     {"`centring`", config.centring},
            {"`every`", ovl_max(config.every, 1)}, {"`records`", config.records}};
        status = ovl_group_match(world, facts, OVL_COUNT(facts));
    }
    if (!status) {
        stencil->spec = spec;
        stencil->fields[spec.field_count - 1] = output;
        return OVL_OK;
    }
    if (spec.total_count > stencil->spec.total_count)
        free(spec.totals[spec.total_count - 1].text);
    free(output);
    return status;
}

static ovl_status allocate_records(ovl_stencil *stencil) {
    for (int t = 0; t < stencil->spec.total_count; t++)
        OVL_TRY(ovl_memory_allocate(&stencil->grid->context->device, OVL_ON_DEVICE,
                                    stencil->spec.totals[t].records * sizeof(double),
                                    &stencil->plan.total_records[t]));
    return OVL_OK;
}

ovl_status ovl_totals_plan(ovl_stencil *stencil) {
    ovl_reducer *reducer = &stencil->plan.totals;
    *reducer = (ovl_reducer){stencil->grid->context, .count = stencil->spec.total_count};
    if (!reducer->count)
        return OVL_OK;
    for (int t = 0; t < reducer->count; t++)
        reducer->operands.of[t].operation = stencil->spec.totals[t].operation;
    OVL_TRY(ovl_group_agree(&reducer->context->world, allocate_records(stencil)));
    OVL_TRY(ovl_reducer_open(reducer));
    ovl_accumulator *accumulator = reducer->accumulator.data;
    stencil->plan.pass.keys = accumulator->keys;
    stencil->plan.pass.bins = *accumulator->bins;
    return OVL_OK;
}

ovl_status ovl_totals_admit(const ovl_stencil *stencil, int64_t steps) {
    for (int t = 0; t < stencil->spec.total_count; t++) {
        const ovl_total_spec *total = &stencil->spec.totals[t];
        int64_t needed =
            (stencil->run.step + steps) / total->every - stencil->run.gathered_totals[t];
        OVL_REQUIRE(!total->records || needed <= total->records,
                    "the total %s would hold %" PRId64 " records, but `records` is %" PRId64
                    "; call ovl_stencil_gather_total between shorter runs",
                    stencil->spec.numbers[total->number].name, needed, total->records);
    }
    return OVL_OK;
}

/* The steps from one taking of a total to the next, or 0. */
static int64_t period_of(const ovl_stencil *stencil, int t) {
    const ovl_total_spec *total = &stencil->spec.totals[t];
    return stencil->rule->fed >> t & 1 ? 1 : total->records ? total->every : 0;
}

int64_t ovl_totals_depth(const ovl_stencil *stencil) {
    int64_t depth = OVL_MOST_STEPS;
    for (int t = 0; t < stencil->spec.total_count; t++)
        depth = period_of(stencil, t) ? ovl_min(depth, period_of(stencil, t)) : depth;
    return depth;
}

int64_t ovl_totals_due(const ovl_stencil *stencil, int64_t step) {
    int64_t due = INT64_MAX;
    for (int t = 0; t < stencil->spec.total_count; t++) {
        int64_t period = period_of(stencil, t);
        if (period && !(stencil->rule->in_step >> t & 1))
            due = ovl_min(due, (step / period + 1) * period);
    }
    return due;
}

ovl_status ovl_totals_deliver(ovl_stencil *stencil, int steps, uint32_t totals, bool recorded) {
    ovl_context *context = stencil->grid->context;
    ovl_control *control = stencil->plan.pass.control;
    OVL_TRY(ovl_reducer_finish(&stencil->plan.totals, control->totals, stencil->run.stream));
    int which = (int)(totals | (recorded ? totals << OVL_MOST_TOTALS : 0));
    return stencil->codegen->deliver_totals(&context->device, stencil->build.kernels->of[OVL_WHOLE],
                                            control, steps, which, stencil->run.stream);
}

static ovl_status find(const ovl_rule_spec *spec, const char *name, const double *values,
                       const int64_t *records, int *t) {
    OVL_NOT_NULL(name);
    OVL_NOT_NULL(values);
    OVL_NOT_NULL(records);
    for (*t = 0; *t < spec->total_count; ++*t)
        if (strcmp(spec->numbers[spec->totals[*t].number].name, name) == 0) {
            OVL_REQUIRE(spec->totals[*t].records, "the total %s has no `records`", name);
            return OVL_OK;
        }
    return OVL_FAIL(OVL_ERR_ARGUMENT, "`name` is %.*s, which is not a total of this stencil",
                    OVL_LONGEST_NAME, name);
}

static ovl_status fetch(ovl_stencil *stencil, int t, double *values, int64_t records) {
    ovl_context *context = stencil->grid->context;
    int64_t ring = stencil->spec.totals[t].records,
            room = (int64_t)(context->staging.bytes / sizeof *values);
    for (int64_t at = 0, count; at < records; at += count) {
        int64_t place = (stencil->run.gathered_totals[t] + 1 + at) % ring;
        count = ovl_min(ovl_min(records - at, ring - place), room);
        ovl_copy copy = ovl_copy_bytes(context->staging.data,
                                       (double *)stencil->plan.total_records[t].data + place,
                                       count * sizeof *values);
        OVL_TRY(ovl_context_copy_now(context, &copy, 1));
        memcpy(values + at, context->staging.data, count * sizeof *values);
    }
    return OVL_OK;
}

ovl_status ovl_stencil_gather_total(ovl_stencil *stencil, const char *name, double *values,
                                    int64_t *records) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    const ovl_group *world = &stencil->grid->context->world;
    int t = 0;
    OVL_TRY(ovl_group_agree(world, find(&stencil->spec, name, values, records, &t)));
    OVL_TRY(ovl_group_match(world, (ovl_fact[]){ovl_fact_word("`name`", t, name)}, 1));
    int64_t made =
        stencil->run.step / stencil->spec.totals[t].every - stencil->run.gathered_totals[t];
    OVL_TRY(ovl_group_agree(world, fetch(stencil, t, values, made)));
    stencil->run.gathered_totals[t] += *records = made;
    return OVL_OK;
}
