/* What tuning found, as an entry of the first rank's cache. Its key is the source of the model's
 * form, followed by all else that the best settings depend on. */
#include "stencil/shelf.h"
#include "stencil/tuner.h"

#include <inttypes.h>
#include <string.h>

enum { VERSION = 1 }; /* of ovl_record */

static ovl_status write_machine(const ovl_context *context, ovl_blob *text) {
    return ovl_blob_append(
        text, "%s, %d threads, %d GPUs, %d ranks a node\nlink %d %d %d %a %a %d\n",
        context->device.model, context->device.threads, context->place.gpus, context->node.size,
        context->transport.ops->kind, context->transport.place, context->loopback,
        context->simulation.delay, context->simulation.bandwidth, context->simulation.ranks);
}

static ovl_status write_grid(const ovl_split *split, ovl_blob *text) {
    for (int a = 0; a < 2; a++) {
        OVL_TRY(ovl_blob_append(text, "periodic %d, cuts", split->periodic[a]));
        for (int place = 0; place <= split->layout[a]; place++)
            OVL_TRY(ovl_blob_append(text, " %" PRId64, ovl_split_cut(split, a, place)));
    }
    return OVL_OK;
}

static ovl_status write_member(const ovl_member *member, ovl_blob *text) {
    const ovl_field *field = member->field;
    for (int side = 0; side < 4; side++)
        OVL_TRY(ovl_blob_append(text, "\nwall %d, %d ghosts", field->walls[side],
                                ovl_on_side(&field->ghosts, side)));
    return ovl_blob_append(text, "\nin place %d, %" PRId64 " probes\n", member->in_place,
                           member->probes.config.count);
}

static ovl_status write_problem(const ovl_stencil *stencil, const ovl_form *form, ovl_blob *text) {
    ovl_context *context = stencil->grid->context;
    const ovl_settings *asked = &stencil->asked;
    ovl_rule rule = stencil->rule;
    ovl_plan_shape(&rule.spec, form);
    OVL_TRY(ovl_rule_source(&rule, context->device.ops->sweeps, text));
    OVL_TRY(ovl_blob_append(text, "record %d: %d %d %d, %d %d %d, %d %d %d\n", VERSION,
                            asked->form.depth, asked->form.cells, asked->form.levels,
                            asked->pace.interval, asked->pace.schedule, asked->pace.graph,
                            stencil->omit, rule.spec.tested, rule.spec.staged));
    OVL_TRY(write_machine(context, text));
    OVL_TRY(write_grid(&stencil->grid->split, text));
    for (int m = 0; m < rule.spec.count; m++)
        OVL_TRY(write_member(&stencil->members[m], text));
    return context->device.ops->sweeps->prepare(&context->device);
}

static ovl_status make_key(const ovl_stencil *stencil, const ovl_form *form, ovl_key *key) {
    ovl_blob text = {0};
    ovl_status status = write_problem(stencil, form, &text);
    if (!status)
        *key = ovl_cache_key(stencil->grid->context->device.target, &text);
    ovl_blob_free(&text);
    return status;
}

static bool load(ovl_context *context, ovl_key key, ovl_record *record) {
    ovl_blob entry = {0};
    bool found = ovl_shelf_load(context, key, &entry) && entry.bytes == sizeof *record;
    if (found)
        memcpy(record, entry.data, sizeof *record);
    ovl_blob_free(&entry);
    return found;
}

/* A search that ran out of time is made again if there is more now. */
static bool is_fit(const ovl_stencil *stencil, const ovl_forms *forms, const ovl_record *record) {
    const ovl_pace *pace = &record->settings.pace;
    bool listed = false;
    for (int f = 0; f < forms->count; f++)
        listed |= ovl_same_form(&forms->of[f], &record->settings.form);
    return listed && pace->interval > 0 && ovl_schedule_name(pace->schedule) &&
           record->budget >= stencil->tune;
}

ovl_status ovl_record_find(const ovl_stencil *stencil, const ovl_forms *forms, ovl_key *key,
                           ovl_record *record, bool *found) {
    const ovl_group *world = &stencil->grid->context->world;
    OVL_TRY(ovl_group_agree(world, world->rank ? OVL_OK : make_key(stencil, forms->of, key)));
    *found =
        world->rank == 0 && load(world->context, *key, record) && is_fit(stencil, forms, record);
    OVL_TRY(ovl_group_broadcast(world, found, sizeof *found, 0));
    return *found ? ovl_group_broadcast(world, record, sizeof *record, 0) : OVL_OK;
}

void ovl_record_keep(const ovl_stencil *stencil, ovl_key key, const ovl_record *record) {
    if (stencil->grid->context->world.rank == 0)
        ovl_shelf_store(stencil->grid->context, key, &(ovl_blob){(char *)record, sizeof *record});
}
