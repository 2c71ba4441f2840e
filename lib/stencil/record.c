/* What tuning found, as an entry of the first rank's cache. Its key is the source of the model's
 * config, followed by all else that the best settings depend on. */
#include "stencil/timed_cache.h"
#include "stencil/tuning.h"

#include <inttypes.h>
#include <string.h>

enum { VERSION = 4 }; /* of ovl_record */

static ovl_status write_machine(const ovl_context *context, ovl_blob *text) {
    return ovl_blob_append(
        text, "%s, %d threads, %d GPUs, %d ranks a node\nlink %d %d %d %a %a %d\n",
        context->device.model, context->device.threads, context->place.gpus, context->node.size,
        context->transport.ops->kind, context->transport.place, context->loopback,
        context->simulation.delay, context->simulation.bandwidth, context->simulation.ranks);
}

static ovl_status write_grid(const ovl_split *split, ovl_blob *text) {
    for (int a = 0; a < split->axes; a++) {
        OVL_TRY(ovl_blob_append(text, "periodic %d, cuts", split->periodic[a]));
        for (int place = 0; place <= split->layout[a]; place++)
            OVL_TRY(ovl_blob_append(text, " %" PRId64, ovl_split_cut(split, a, place)));
    }
    return OVL_OK;
}

static ovl_status write_field(const ovl_stencil *stencil, int f, ovl_blob *text) {
    const ovl_field *field = stencil->fields[f];
    for (int side = 0; side < 2 * stencil->grid->split.axes; side++)
        OVL_TRY(ovl_blob_append(text, "\nwall %d, %d ghosts", field->walls[side],
                                ovl_on_side(&field->ghosts, side)));
    return ovl_blob_append(text, "\nin place %d\n", stencil->in_place[f]);
}

static ovl_status write_problem(const ovl_stencil *stencil, const ovl_sweep_config *config,
                                ovl_blob *text) {
    const ovl_settings *asked = &stencil->asked;
    const ovl_rule *rule = ovl_rule_of(stencil, ovl_main_part(stencil));
    int last = stencil->codegen->programs(rule, config) - 1;
    OVL_TRY(ovl_source_write(stencil->codegen, rule, config, last, text));
    OVL_TRY(ovl_blob_append(text, "stages %" PRIx64 "\n", stencil->spec.fingerprint));
    for (int s = 0; s < stencil->set_count; s++)
        OVL_TRY(ovl_blob_append(text, "%" PRId64 " points\n", stencil->sets[s].count));
    for (int t = 0; t < stencil->spec.total_count; t++)
        OVL_TRY(
            ovl_blob_append(text, "a total every %" PRId64 "\n", stencil->spec.totals[t].every));
    OVL_TRY(ovl_blob_append(text, "record %d: %d %d %d, %d %d %d, %d %d %d\n", VERSION,
                            asked->config.depth, asked->config.lane_cells, asked->config.warp_steps,
                            asked->exchange.interval, asked->exchange.schedule,
                            asked->exchange.graph, stencil->omit, config->tested,
                            config->only_tiled));
    OVL_TRY(ovl_blob_append(text, "%s", stencil->tune > 0 ? "" : "rivals only\n"));
    OVL_TRY(write_machine(stencil->grid->context, text));
    OVL_TRY(write_grid(&stencil->grid->split, text));
    for (int f = 0; f < stencil->spec.field_count; f++)
        OVL_TRY(write_field(stencil, f, text));
    return OVL_OK;
}

static ovl_status make_key(const ovl_stencil *stencil, const ovl_sweep_config *config,
                           ovl_key *key) {
    char target[OVL_TARGET_BYTES];
    OVL_TRY(stencil->codegen->target(&stencil->grid->context->device, target));
    ovl_blob text = {0};
    ovl_status status = write_problem(stencil, config, &text);
    if (!status)
        *key = ovl_cache_key(target, &text);
    ovl_blob_free(&text);
    return status;
}

static bool load(ovl_context *context, ovl_key key, ovl_record *record) {
    ovl_blob entry = {0};
    bool found = ovl_timed_cache_load(context, key, &entry) && entry.bytes == sizeof *record;
    if (found)
        memcpy(record, entry.data, sizeof *record);
    ovl_blob_free(&entry);
    return found;
}

/* A search that ran out of time is made again if there is more now. */
static bool is_fit(const ovl_stencil *stencil, const ovl_configs *configs,
                   const ovl_record *record) {
    const ovl_exchange_schedule *exchange = &record->settings.exchange;
    return ovl_configs_have(configs, &record->settings.config) && exchange->interval > 0 &&
           ovl_schedule_name(exchange->schedule) && record->budget >= stencil->tune;
}

ovl_status ovl_record_find(const ovl_stencil *stencil, const ovl_configs *configs, ovl_key *key,
                           ovl_record *record, bool *found) {
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, world->rank ? OVL_OK : make_key(stencil, configs->of, key)));
    *found = world->rank == 0 && load(stencil->grid->context, *key, record) &&
             is_fit(stencil, configs, record);
    OVL_TRY(ovl_group_broadcast(world, found, sizeof *found, 0));
    return *found ? ovl_group_broadcast(world, record, sizeof *record, 0) : OVL_OK;
}

void ovl_record_keep(const ovl_stencil *stencil, ovl_key key, const ovl_record *record) {
    if (stencil->grid->context->world.rank == 0)
        ovl_timed_cache_store(stencil->grid->context, key,
                              &(ovl_blob){(char *)record, sizeof *record});
}
