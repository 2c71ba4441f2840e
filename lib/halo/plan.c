#include "core/settings.h"
#include "core/sized.h"
#include "halo/halo.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ovl_status check_entry(const ovl_halo *halo, const ovl_halo_entry *entry, const char *list) {
    const ovl_field *field = entry->field;
    int e = halo->count;
    OVL_REQUIRE(field, "`%s[%d]` has no field: it is null", list, e);
    OVL_REQUIRE(!e || field->grid == halo->entries[0].field->grid,
                "`%s[%d]` belongs to another grid", list, e);
    for (int earlier = 0; earlier < e; earlier++)
        OVL_REQUIRE(halo->entries[earlier].field != field, "`%s[%d]` is the same field as `%s[%d]`",
                    list, e, list, earlier);
    OVL_REQUIRE(!halo->reverse || field->type != OVL_BYTES,
                "`%s[%d]` holds no numbers, so `reverse` cannot add them", list, e);
    OVL_REQUIRE(!halo->reverse || field->meaning != OVL_BOOL,
                "`%s[%d]` holds bools, so `reverse` cannot add them; count in integers", list, e);
    for (int a = 0; a < field->grid->split.axes && !halo->arrays; a++)
        OVL_REQUIRE(entry->depth.lo[a] >= 0 && entry->depth.lo[a] <= field->ghosts.lo[a] &&
                        entry->depth.hi[a] >= 0 && entry->depth.hi[a] <= field->ghosts.hi[a],
                    "`%s[%d].depth` on axis %d is negative, or more than the field's ghosts", list,
                    e, a);
    return OVL_OK;
}

static ovl_status adopt(ovl_halo *halo, const ovl_halo_config *config) {
    OVL_REQUIRE(config->count > 0 && config->count <= OVL_MOST_HALO_FIELDS,
                "`count` must be between 1 and %d", OVL_MOST_HALO_FIELDS);
    OVL_REQUIRE(!config->fields || !config->entries, "give `fields` or `entries`, not both");
    OVL_REQUIRE(!config->reverse || !config->fill_walls, "`fill_walls` does not go with `reverse`");
    halo->entries = calloc(config->count, sizeof *halo->entries);
    OVL_TRY(OVL_ALLOCATED(halo->entries));
    for (int e = 0; e < config->count; e++) {
        ovl_halo_entry entry =
            config->entries ? config->entries[e] : (ovl_halo_entry){config->fields[e]};
        OVL_TRY(check_entry(halo, &entry, config->entries ? "entries" : "fields"));
        if (config->fields)
            entry.depth = entry.field->ghosts;
        for (int a = entry.field->grid->split.axes; a < OVL_AXES; a++)
            entry.depth.lo[a] = entry.depth.hi[a] = 0;
        entry.corners |= config->corners || config->fields;
        entry.field->references++;
        entry.field->halos++;
        halo->entries[halo->count++] = entry;
    }
    int schedule = OVL_SCHEDULE_AUTO;
    OVL_TRY(ovl_setting_choice("OVERLAP_SCHEDULE", ovl_schedule_name, "schedule", &schedule));
    halo->wanted = schedule;
    ovl_device *device = &halo->context->device;
    return device->ops->event_create(device, &halo->event);
}

static ovl_status match_entry(const ovl_halo_entry *entry, int e) {
    const ovl_field *field = entry->field;
    char types[64], corners[64], depth[64], order[64];
    snprintf(types, sizeof types, "the fields' types, at index %d", e);
    snprintf(order, sizeof order, "the fields, or their order, at index %d", e);
    snprintf(corners, sizeof corners, "`corners` for the field at index %d", e);
    snprintf(depth, sizeof depth, "the depth for the field at index %d", e);
    ovl_fact facts[] = {ovl_fact_word(types, field->type, ovl_type_name(field->type)),
                        {order, field->serial, OVL_AS_FIELD},
                        {corners, entry->corners, OVL_AS_TRUTH}};
    OVL_TRY(ovl_group_match(&field->grid->context->world, facts, OVL_COUNT(facts)));
    return ovl_grid_match_sides(field->grid, depth, &entry->depth);
}

static ovl_status match(const ovl_halo *halo) {
    ovl_fact facts[] = {{"the number of fields", halo->count},
                        {"`reverse`", halo->reverse, OVL_AS_TRUTH}};
    OVL_TRY(ovl_group_match(&halo->context->world, facts, OVL_COUNT(facts)));
    for (int e = 0; e < halo->count; e++)
        OVL_TRY(match_entry(&halo->entries[e], e));
    return OVL_OK;
}

static ovl_status set_up(ovl_halo *halo, const ovl_halo_config *config) {
    ovl_context *context = halo->context;
    OVL_TRY(ovl_group_agree(&context->world, adopt(halo, config)));
    OVL_TRY(match(halo));
    halo->number = ++context->plans[OVL_CALL_HALO];
    return ovl_halo_prepare(halo);
}

static ovl_status make(ovl_context *context, const ovl_halo_config *config, char *const *arrays,
                       ovl_idle_planes *idle, ovl_memory *common, ovl_halo **halo) {
    ovl_halo *made = calloc(1, sizeof *made);
    ovl_status status = ovl_group_agree(&context->world, OVL_ALLOCATED(made));
    if (status) {
        free(made);
        return status;
    }
    *made = (ovl_halo){.context = context,
                       .next = context->halos,
                       .reverse = config->reverse,
                       .poisons = context->check && !config->reverse && !arrays,
                       .arrays = arrays,
                       .common = common,
                       .fill_walls = config->fill_walls,
                       .user = config->user};
    if (idle)
        memcpy(made->idle, idle, config->count * sizeof *idle);
    context->halos = made;
    status = set_up(made, config);
    if (status)
        ovl_halo_destroy(made);
    else
        *halo = made;
    return status;
}

ovl_status ovl_halo_plan_deep(const ovl_halo_entry *entries, ovl_idle_planes *idle, int count,
                              char *const *arrays, ovl_memory *common, ovl_halo **halo) {
    return make(entries->field->grid->context, OVL_HALO(.entries = entries, .count = count), arrays,
                idle, common, halo);
}

ovl_status ovl_halo_create(const ovl_halo_config *given, ovl_halo **halo) {
    if (halo)
        *halo = NULL;
    ovl_halo_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    ovl_field *first = config.fields    ? config.fields[0]
                       : config.entries ? config.entries[0].field
                                        : NULL;
    OVL_REQUIRE(first, "`fields` or `entries` must start with a field");
    ovl_context *context = first->grid->context;
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_group_agree(&context->world, OVL_GIVEN(halo)));
    return make(context, &config, NULL, NULL, NULL, halo);
}

ovl_status ovl_halo_describe(const ovl_halo *halo, ovl_halo_info *info) {
    OVL_NOT_NULL(halo);
    ovl_halo_info ours = {.messages = halo->messages,
                          .bytes = halo->bytes,
                          .direct = halo->direct && halo->exchange.count,
                          .schedule = halo->used};
    for (int i = 0, last = OVL_NO_RANK; i < halo->exchange.count; i++) {
        const ovl_message *message = &halo->exchange.messages[i];
        if (!message->outgoing)
            continue;
        ours.peers += message->peer != last;
        last = message->peer;
    }
    ours.launches = halo->at_once;
    for (int stage = halo->at_once ? OVL_WALLS : 0; stage <= OVL_WALLS; stage++)
        ours.launches += halo->stages[stage].count > 0;
    return ovl_sized_export(info, &ours, sizeof ours);
}

void ovl_halo_destroy(ovl_halo *halo) {
    if (!halo)
        return;
    ovl_context *context = halo->context;
    halo->fill_walls = NULL;
    if (halo->in_flight)
        ovl_halo_end(halo, context->edge);
    ovl_halo_unprepare(halo);
    if (halo->event)
        context->device.ops->event_destroy(&context->device, halo->event);
    ovl_halo **link = &context->halos;
    while (*link != halo)
        link = &(*link)->next;
    *link = halo->next;
    for (int e = 0; e < halo->count; e++) {
        halo->entries[e].field->halos--;
        ovl_field_destroy(halo->entries[e].field);
    }
    free(halo->entries);
    free(halo);
}
