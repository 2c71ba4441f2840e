#include "core/sized.h"
#include "reduce/reducer.h"

#include <stdlib.h>

struct ovl_reduction {
    ovl_reducer reducer;
    int64_t number;
    ovl_quantity quantities[OVL_MOST_QUANTITIES];
    ovl_box boxes[OVL_MOST_QUANTITIES]; /* over all ranks */
};

static bool is_rest(ovl_operation operation) {
    return operation >= OVL_SUM_REST;
}

/* The operation whose rest it is, or else itself. */
static ovl_operation base_of(ovl_operation operation) {
    return is_rest(operation) ? operation - OVL_SUM_REST + OVL_SUM : operation;
}

/* How many components make one value of the operand. The real part of a complex dot product, and
 * the L2 norm, are those of the parts. */
static int parts_of(const ovl_quantity *quantity) {
    bool by_parts = quantity->operation == OVL_DOT || quantity->operation == OVL_L2_NORM;
    return by_parts ? 1 : ovl_parts_of(quantity->fields[0]->meaning);
}

static ovl_status check_fields(const ovl_context *context, const ovl_quantity *quantity, int q) {
    const ovl_field *first = quantity->fields[0];
    OVL_REQUIRE(first, "`quantities[%d].fields[0]` is null", q);
    int needed = ovl_operation_arrays(base_of(quantity->operation));
    for (int f = 0; f < 3; f++) {
        const ovl_field *field = quantity->fields[f];
        OVL_REQUIRE(!field == (f >= needed),
                    "`quantities[%d].fields[%d]` is %snull, but this operation takes %d field%s", q,
                    f, field ? "not " : "", needed, needed > 1 ? "s" : "");
        OVL_REQUIRE(!field ||
                        (field->grid == first->grid && field->type == first->type &&
                         field->meaning == first->meaning && field->centring == first->centring &&
                         field->components == first->components),
                    "`quantities[%d].fields` differ in grid, type, centring or components", q);
    }
    OVL_REQUIRE(first->grid->context == context, "`quantities[%d]` belongs to another context", q);
    OVL_REQUIRE(first->type != OVL_BYTES, "`quantities[%d].fields` hold no numbers", q);
    return OVL_OK;
}

static ovl_status check_meaning(const ovl_quantity *quantity, int q) {
    const ovl_field *field = quantity->fields[0];
    ovl_operation base = base_of(quantity->operation);
    if (field->meaning != OVL_COMPLEX) {
        OVL_REQUIRE(!is_rest(quantity->operation) ||
                        (!ovl_type_is_floating(field->type) && base != OVL_DOT),
                    "`quantities[%d].operation` is a rest, which this one of %s does not have", q,
                    ovl_type_name(field->type));
        return OVL_OK;
    }
    OVL_REQUIRE(base != OVL_MIN && base != OVL_MAX,
                "complex numbers have no least or greatest; the max-norm is the greatest modulus");
    OVL_REQUIRE(quantity->first_component % 2 == 0 && quantity->components % 2 == 0,
                "`quantities[%d].first_component` and `components` must be even, as the field is "
                "complex",
                q);
    return OVL_OK;
}

static ovl_status check(const ovl_context *context, const ovl_quantity *quantity, int q) {
    OVL_REQUIRE((unsigned)quantity->operation <= OVL_MAX_REST,
                "`quantities[%d].operation` is %d, which is no ovl_operation", q,
                quantity->operation);
    OVL_TRY(check_fields(context, quantity, q));
    int first = quantity->first_component, all = quantity->fields[0]->components;
    OVL_REQUIRE(first >= 0 && first < all && quantity->components >= 0 &&
                    quantity->components <= all - first,
                "`quantities[%d].first_component` and `components` must lie within the field's %d",
                q, all);
    OVL_TRY(check_meaning(quantity, q));
    double atol = quantity->atol, rtol = quantity->rtol;
    OVL_REQUIRE(quantity->operation != OVL_ERROR_NORM ||
                    (atol >= 0 && rtol >= 0 && atol + rtol > 0 && isfinite(atol + rtol)),
                "`quantities[%d].atol` and `rtol` must be finite, not negative and not both 0", q);
    return ovl_grid_check_clip(quantity->fields[0]->grid, quantity->clip);
}

static void adopt(ovl_reduction *reduction, ovl_quantity quantity) {
    int q = reduction->reducer.count++;
    const ovl_field *first = quantity.fields[0];
    if (!quantity.components)
        quantity.components = first->components - quantity.first_component;
    reduction->boxes[q] = ovl_grid_clip(first->grid, ovl_field_cells(first), quantity.clip);
    quantity.clip = NULL;
    reduction->quantities[q] = quantity;
    int parts = parts_of(&quantity), numbers = quantity.components / parts;
    reduction->reducer.operands.of[q] = (ovl_operand){
        .atol = quantity.atol,
        .rtol = quantity.rtol,
        .values = (double)ovl_box_cells(&reduction->boxes[q]) * numbers,
        .operation = base_of(quantity.operation),
        .type = first->type,
        .in_pairs = parts > 1 && base_of(quantity.operation) != OVL_SUM,
        .rest = parts == 1 && is_rest(quantity.operation),
    };
    for (int f = 0; f < 3 && quantity.fields[f]; f++)
        quantity.fields[f]->references++;
}

static ovl_status adopt_all(ovl_reduction *reduction, const ovl_reduction_config *config) {
    OVL_REQUIRE(config->count > 0 && config->count <= OVL_MOST_QUANTITIES,
                "`count` must be between 1 and %d", OVL_MOST_QUANTITIES);
    for (int q = 0; q < config->count; q++) {
        OVL_TRY(check(reduction->reducer.context, &config->quantities[q], q));
        adopt(reduction, config->quantities[q]);
    }
    return OVL_OK;
}

static ovl_status match(const ovl_quantity *quantity, const ovl_box *box) {
    static const char *const operations[] = {"OVL_SUM",        "OVL_DOT",      "OVL_MIN",
                                             "OVL_MAX",        "OVL_L2_NORM",  "OVL_MAX_NORM",
                                             "OVL_ERROR_NORM", "OVL_SUM_REST", "OVL_DOT_REST",
                                             "OVL_MIN_REST",   "OVL_MAX_REST"};
    ovl_field *const *fields = quantity->fields;
    ovl_fact facts[] = {
        ovl_fact_word("a quantity's operation", quantity->operation,
                      operations[quantity->operation]),
        {"a quantity's first field", fields[0]->serial, OVL_AS_FIELD},
        {"a quantity's second field", fields[1] ? fields[1]->serial : 0, OVL_AS_FIELD},
        {"a quantity's third field", fields[2] ? fields[2]->serial : 0, OVL_AS_FIELD},
        {"a quantity's first component", quantity->first_component},
        {"a quantity's components", quantity->components},
        ovl_fact_real("a quantity's atol", quantity->atol),
        ovl_fact_real("a quantity's rtol", quantity->rtol),
    };
    OVL_TRY(ovl_group_match(&fields[0]->grid->context->world, facts, OVL_COUNT(facts)));
    return ovl_grid_match_box(fields[0]->grid, "a quantity's clip", box);
}

static ovl_status agree_on(ovl_reduction *reduction, const ovl_reduction_config *config) {
    ovl_context *context = reduction->reducer.context;
    const ovl_group *world = &context->world;
    OVL_TRY(ovl_group_agree(world, adopt_all(reduction, config)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"the number of quantities", config->count}, 1));
    for (int q = 0; q < config->count; q++) {
        ovl_status status = match(&reduction->quantities[q], &reduction->boxes[q]);
        if (status)
            return OVL_FAIL(status, "`quantities[%d]`: %s", q, ovl_error_message());
    }
    reduction->number = ++context->plans[OVL_CALL_REDUCTION];
    return OVL_OK;
}

ovl_status ovl_reduction_create(const ovl_reduction_config *given, ovl_reduction **reduction) {
    if (reduction)
        *reduction = NULL;
    ovl_reduction_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    OVL_REQUIRE(config.quantities && config.quantities[0].fields[0],
                "`quantities` must start with one that has a field");
    ovl_context *context = config.quantities[0].fields[0]->grid->context;
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_group_agree(&context->world, OVL_GIVEN(reduction)));
    ovl_reduction *made = calloc(1, sizeof *made);
    ovl_status status = ovl_group_agree(&context->world, OVL_ALLOCATED(made));
    if (!status) {
        made->reducer.context = context;
        status = agree_on(made, &config);
    }
    if (!status)
        status = ovl_reducer_open(&made->reducer);
    if (status)
        ovl_reduction_destroy(made);
    else
        *reduction = made;
    return status;
}

/* Takes the fields' arrays as they are bound now. A complex sum is that of one part of each number.
 */
static void aim(ovl_reduction *reduction, int q) {
    const ovl_quantity *quantity = &reduction->quantities[q];
    int parts = parts_of(quantity);
    int first = quantity->first_component + (parts > 1 && quantity->operation == OVL_SUM_REST);
    ovl_view views[3];
    int64_t component_strides[3];
    ovl_box mine =
        ovl_box_clip(ovl_field_owned(quantity->fields[0], reduction->reducer.context->world.rank),
                     &reduction->boxes[q]);
    for (int f = 0; f < 3 && quantity->fields[f]; f++) {
        views[f] = ovl_field_component(quantity->fields[f], first);
        component_strides[f] = parts * quantity->fields[f]->storage.component_stride;
    }
    ovl_operand_aim(&reduction->reducer.operands.of[q], views, component_strides,
                    quantity->components / parts, &mine);
}

static ovl_status check_start(ovl_reduction *reduction, const double *results, bool waits,
                              void *stream) {
    OVL_NOT_NULL(results);
    ovl_context *context = reduction->reducer.context;
    ovl_device *device = &context->device;
    bool captured = false;
    if (waits)
        OVL_TRY(device->ops->stream_captured(device, stream, &captured));
    else
        OVL_TRY(device->ops->owns(device, results, reduction->reducer.results.bytes, "results"));
    OVL_REQUIRE(!captured, "`stream` is being captured; ovl_reduction_queue suits a graph");
    return context->connected ? ovl_transport_admit(&context->transport, stream) : OVL_OK;
}

static ovl_status admit(ovl_reduction *reduction, const double *results, bool waits, void *stream) {
    OVL_NOT_NULL(reduction);
    ovl_context *context = reduction->reducer.context;
    OVL_TRY(ovl_context_idle(context));
    for (int q = 0; q < reduction->reducer.count; q++)
        aim(reduction, q);
    return ovl_order_check(&context->order, check_start(reduction, results, waits, stream),
                           OVL_CALL_REDUCTION, reduction->number);
}

static ovl_status run(ovl_reduction *reduction, double *results, void *stream) {
    OVL_TRY(admit(reduction, results, true, stream));
    return ovl_reducer_run(&reduction->reducer, results, stream);
}

ovl_status ovl_reduction_run(ovl_reduction *reduction, double *results, void *stream) {
    OVL_TRY(run(reduction, results, stream));
    return ovl_context_find_fault(reduction->reducer.context);
}

ovl_status ovl_reduction_queue(ovl_reduction *reduction, double *results, void *stream) {
    OVL_TRY(admit(reduction, results, false, stream));
    return ovl_reducer_queue(&reduction->reducer, results, stream);
}

static void release_fields(const ovl_reduction *reduction) {
    for (int q = 0; q < reduction->reducer.count; q++)
        for (int f = 0; f < 3; f++)
            ovl_field_destroy(reduction->quantities[q].fields[f]);
}

void ovl_reduction_destroy(ovl_reduction *reduction) {
    if (!reduction)
        return;
    ovl_reducer_close(&reduction->reducer);
    release_fields(reduction);
    free(reduction);
}

/* The context keeps the memory for the next one, unless a failure may have left terms in it. */
static ovl_status run_once(ovl_reduction *reduction, double *result, void *stream) {
    ovl_reducer *reducer = &reduction->reducer;
    ovl_context *context = reducer->context;
    reducer->accumulator = context->idle_reducer.accumulator;
    reducer->results = context->idle_reducer.results;
    reducer->mailbox = context->idle_reducer.mailbox;
    ovl_status status = reducer->results.data ? OVL_OK : ovl_reducer_open(reducer);
    if (!status)
        status = run(reduction, result, stream);
    if (status)
        ovl_reducer_close(reducer);
    context->idle_reducer.accumulator = reducer->accumulator;
    context->idle_reducer.results = reducer->results;
    context->idle_reducer.mailbox = reducer->mailbox;
    return status ? status : ovl_context_find_fault(context);
}

ovl_status ovl_reduce(const ovl_quantity *quantity, double *result, void *stream) {
    OVL_REQUIRE(quantity && quantity->fields[0], "`quantity` is null, or has no field");
    ovl_context *context = quantity->fields[0]->grid->context;
    OVL_TRY(ovl_context_idle(context));
    ovl_reduction reduction = {.reducer = {context}};
    OVL_TRY(ovl_group_agree(&context->world, check_start(&reduction, result, true, stream)));
    ovl_status status = agree_on(&reduction, OVL_REDUCTION(.quantities = quantity, .count = 1));
    if (!status)
        status = run_once(&reduction, result, stream);
    release_fields(&reduction);
    return status;
}

static ovl_status check_alone(const ovl_field *field, ovl_operation operation,
                              const double *result) {
    OVL_NOT_NULL(result);
    OVL_REQUIRE((unsigned)operation <= OVL_MAX_REST &&
                    ovl_operation_arrays(base_of(operation)) == 1,
                "`operation` is %d, which is no ovl_operation of one field", operation);
    OVL_REQUIRE(field->type != OVL_BYTES, "`field` holds no numbers");
    return OVL_OK;
}

ovl_status ovl_field_reduce(ovl_field *field, ovl_operation operation, double *result) {
    OVL_NOT_NULL(field);
    ovl_context *context = field->grid->context;
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_group_agree(&context->world, check_alone(field, operation, result)));
    OVL_TRY(ovl_group_agree(&context->world, ovl_context_settle(context)));
    return ovl_reduce(&(ovl_quantity){operation, {field}}, result, context->bulk);
}
