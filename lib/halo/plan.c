#include "core/sized.h"
#include "halo/halo.h"

#include <stdlib.h>

enum { PORTABLE_TAGS = 32768 };

static ovl_status adopt_fields(ovl_halo *halo, const ovl_halo_config *config) {
    OVL_REQUIRE(config->count > 0, "`count` must be positive");
    halo->fields = calloc(config->count, sizeof(ovl_field *));
    OVL_TRY(OVL_ALLOCATED(halo->fields));
    for (int f = 0; f < config->count; f++) {
        ovl_field *field = config->fields[f];
        OVL_REQUIRE(field && field->grid == config->fields[0]->grid,
                    "`fields[%d]` is null or belongs to another grid", f);
        field->references++;
        halo->fields[halo->count++] = field;
    }
    return OVL_OK;
}

static ovl_status match(const ovl_halo *halo, bool corners) {
    const ovl_group *world = &halo->context->world;
    ovl_fact facts[] = {{"the number of fields", halo->count}, {"corners", corners}};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    for (int f = 0; f < halo->count; f++) {
        const ovl_field *field = halo->fields[f];
        OVL_TRY(ovl_group_match(world, &(ovl_fact){"the fields' types", field->type}, 1));
        OVL_TRY(ovl_grid_match_sides(field->grid, "the fields' ghosts", &field->ghosts));
    }
    return OVL_OK;
}

/* Transports connect on first use, so the buffer makes one trip now. No field is touched. */
static ovl_status connect_peers(ovl_halo *halo) {
    ovl_context *context = halo->context;
    if (!halo->exchange.count)
        return OVL_OK;
    OVL_TRY(ovl_halo_send(halo, context->edge));
    OVL_TRY(context->transport.ops->finish(&context->transport, &halo->exchange, context->edge));
    return ovl_context_drain(context, context->edge);
}

static ovl_status set_up(ovl_halo *halo, const ovl_halo_config *config, int depth) {
    const ovl_group *world = &halo->context->world;
    halo->exchange.tag = halo->context->plans;
    halo->context->plans = (halo->context->plans + 1) % PORTABLE_TAGS;
    OVL_TRY(ovl_group_agree(world, adopt_fields(halo, config)));
    OVL_TRY(match(halo, config->corners));
    OVL_TRY(ovl_group_agree(world, ovl_halo_route(halo, config->corners, depth)));
    return ovl_group_agree(world, connect_peers(halo));
}

ovl_status ovl_halo_plan(const ovl_halo_config *config, int depth, ovl_halo **halo) {
    ovl_context *context = config->fields[0]->grid->context;
    ovl_halo *made = calloc(1, sizeof *made);
    ovl_status status = ovl_group_agree(&context->world, OVL_ALLOCATED(made));
    if (!status) {
        made->context = context;
        status = set_up(made, config, depth);
    }
    if (status)
        ovl_halo_destroy(made);
    else
        *halo = made;
    return status;
}

ovl_status ovl_halo_create(const ovl_halo_config *given, ovl_halo **halo) {
    if (halo)
        *halo = NULL;
    ovl_halo_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    OVL_REQUIRE(config.fields && config.fields[0], "`fields` must name at least one field");
    OVL_TRY(ovl_group_agree(&config.fields[0]->grid->context->world, OVL_GIVEN(halo)));
    return ovl_halo_plan(&config, 0, halo);
}

void ovl_halo_destroy(ovl_halo *halo) {
    if (!halo)
        return;
    if (halo->in_flight)
        ovl_halo_end(halo, halo->context->edge);
    if (halo->buffer.data) {
        ovl_context_drain(halo->context, halo->context->edge);
        ovl_memory_release(&halo->context->device, &halo->buffer);
    }
    for (int f = 0; f < halo->count; f++)
        ovl_field_destroy(halo->fields[f]);
    free(halo->fields);
    free(halo->leaving.parts);
    free(halo->arriving.parts);
    free(halo->copies);
    free(halo->exchange.messages);
    free(halo->exchange.requests);
    free(halo);
}
