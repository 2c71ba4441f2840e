/* Tables. Each rank has all of one on its device, in its own type. */
#include "field/teardown.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 1 << 30 };

static ovl_status convert(const ovl_rule_table *table, const double *values, int64_t count,
                          char *elements) {
    ovl_number number = {.type = table->type};
    memcpy(number.name, table->name, sizeof number.name);
    for (int64_t i = 0; i < count; i++) {
        /* A profile's or a wavelet's tail may be too small for f32. */
        bool vanishes = table->type == OVL_F32 && (float)values[i] == 0;
        if (!vanishes && ovl_number_set(&number, values[i]))
            return OVL_FAIL(OVL_ERR_ARGUMENT, "element %" PRId64 " of the table: %s", i,
                            ovl_error_message());
        ovl_store_value(table->type, values[i], elements + i * ovl_type_bytes(table->type));
    }
    return OVL_OK;
}

static ovl_status prepare(const ovl_rule_table *table, const double *values, int64_t count,
                          char **elements) {
    OVL_NOT_NULL(values);
    OVL_REQUIRE(count > 0 && count <= MOST_ELEMENTS, "`count` must be between 1 and 2^30");
    *elements = malloc(count * ovl_type_bytes(table->type));
    OVL_TRY(OVL_ALLOCATED(*elements));
    return convert(table, values, count, *elements);
}

/* Graphs hold a table's address and length, so one of another length has them captured anew. */
static ovl_status store(ovl_stencil *stencil, ovl_memory *memory, const char *elements,
                        size_t bytes) {
    ovl_context *context = stencil->grid->context;
    if (bytes == memory->bytes)
        return ovl_group_agree(&context->world,
                               ovl_context_upload(context, memory->data, elements, bytes));
    OVL_REQUIRE(!stencil->run.replayed,
                "a graph of yours holds a run of this stencil, so its tables keep their length");
    ovl_memory other = {0};
    ovl_status status = ovl_memory_allocate(&context->device, OVL_ON_DEVICE, bytes, &other);
    status =
        ovl_group_agree(&context->world,
                        status ? status : ovl_context_upload(context, other.data, elements, bytes));
    if (!status) {
        ovl_memory old = *memory;
        *memory = other;
        other = old;
    }
    ovl_teardown_guard(context);
    ovl_memory_release(&context->device, &other);
    if (status || !stencil->planned)
        return status;
    ovl_graphs_drop(stencil);
    ovl_tables_aim(stencil);
    status = ovl_group_agree(&context->world, ovl_graphs_capture(stencil));
    if (status)
        ovl_graphs_drop(stencil);
    return status;
}

static ovl_status fill(ovl_stencil *stencil, int t, const ovl_rule_table *table,
                       const double *values, int64_t count) {
    const ovl_group *world = &stencil->grid->context->world;
    char *elements = NULL;
    ovl_status status = ovl_group_agree(world, prepare(table, values, count, &elements));
    if (!status) {
        ovl_fact facts[] = {ovl_fact_text("`name`", table->name),
                            ovl_fact_word("`type`", table->type, ovl_type_name(table->type)),
                            {"`count`", count},
                            ovl_fact_reals("`values`", values, count)};
        status = ovl_group_match(world, facts, OVL_COUNT(facts));
    }
    if (!status)
        status = store(stencil, &stencil->tables[t], elements, count * ovl_type_bytes(table->type));
    free(elements);
    return status;
}

ovl_status ovl_stencil_table(ovl_stencil *stencil, const char *name, ovl_type type,
                             const double *values, int64_t count) {
    OVL_TRY(ovl_stencil_admit(stencil));
    ovl_rule_spec *spec = &stencil->spec;
    OVL_TRY(
        ovl_group_agree(&stencil->grid->context->world, ovl_spec_check_table(spec, name, type)));
    ovl_rule_table table = {.type = type};
    snprintf(table.name, sizeof table.name, "%s", name);
    OVL_TRY(fill(stencil, spec->table_count, &table, values, count));
    spec->tables[spec->table_count++] = table;
    return OVL_OK;
}

static ovl_status find(const ovl_rule_spec *spec, const char *name, int *t) {
    OVL_NOT_NULL(name);
    for (*t = 0; *t < spec->table_count; ++*t)
        if (strcmp(spec->tables[*t].name, name) == 0)
            return OVL_OK;
    return OVL_FAIL(OVL_ERR_ARGUMENT, "`name` is %.*s, which is not a table of this stencil",
                    OVL_LONGEST_NAME, name);
}

ovl_status ovl_stencil_set_table(ovl_stencil *stencil, const char *name, const double *values,
                                 int64_t count) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(stencil->planned ? ovl_stencil_expect(stencil, true) : ovl_stencil_admit(stencil));
    int t = 0;
    OVL_TRY(ovl_group_agree(&stencil->grid->context->world, find(&stencil->spec, name, &t)));
    return fill(stencil, t, &stencil->spec.tables[t], values, count);
}

int64_t ovl_table_length(const ovl_stencil *stencil, int t) {
    return (int64_t)stencil->tables[t].bytes / ovl_type_bytes(stencil->spec.tables[t].type);
}

void ovl_tables_aim(ovl_stencil *stencil) {
    stencil->plan.tables_shrank = false;
    for (int t = 0; t < stencil->spec.table_count; t++) {
        int64_t length = ovl_table_length(stencil, t);
        stencil->plan.pass.tables[t] = (ovl_array){stencil->tables[t].data, length};
        stencil->plan.tables_shrank |= length < stencil->rule->safe_lengths[t];
    }
}
