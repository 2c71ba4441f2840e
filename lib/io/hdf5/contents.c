#include "io/hdf5/contents.h"

#include "core/sized.h"
#include "io/hdf5/form.h"
#include "io/ranks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

OVL_ENDS_WITH(ovl_checkpoint_config, flags);

ovl_status ovl_h5_check_name(const char *what, const char *name) {
    OVL_REQUIRE(name && *name, "%s has no name", what);
    OVL_REQUIRE(strnlen(name, OVL_LONGEST_NAME + 1) <= OVL_LONGEST_NAME,
                "the name '%.40s...' of %s is longer than %d bytes", name, what, OVL_LONGEST_NAME);
    OVL_REQUIRE(!strchr(name, '/') && strcmp(name, ".") != 0,
                "%s cannot be named '%s', which HDF5 reads as a path", what, name);
    return OVL_OK;
}

static ovl_status add(ovl_contents *contents, const ovl_context *context, ovl_entry entry) {
    OVL_TRY(ovl_h5_check_name("a field", entry.name));
    OVL_REQUIRE(entry.field, "the field '%s' is null", entry.name);
    entry.info.size = sizeof entry.info;
    OVL_TRY(ovl_field_describe(entry.field, &entry.info));
    OVL_REQUIRE(entry.info.context == context, "the field '%s' belongs to another context",
                entry.name);
    for (int i = 0; i < contents->count; i++)
        OVL_REQUIRE(strcmp(contents->entries[i].name, entry.name) != 0,
                    "two fields are named '%s'; those of the stencil need not be listed",
                    entry.name);
    contents->entries[contents->count++] = entry;
    return OVL_OK;
}

static ovl_status list(ovl_contents *contents, const ovl_context *context,
                       const ovl_checkpoint_config *given) {
    ovl_checkpoint_config *config = &contents->config;
    OVL_TRY(ovl_sized_import(config, sizeof *config, given));
    OVL_REQUIRE(config->field_count >= 0 && config->field_count <= OVL_MOST_NAMES,
                "`field_count` is %" PRId64 ", but must be between 0 and %d", config->field_count,
                OVL_MOST_NAMES);
    OVL_REQUIRE(config->fields || !config->field_count, "`fields` is null");
    OVL_REQUIRE(config->flags >= 0 && config->flags < 2L * OVL_KEEP_PARAMETERS,
                "`flags` is %" PRId64 "; combine OVL_OVERWRITE, OVL_KEEP_RULE and the like",
                config->flags);
    ovl_stencil_info stencil = OVL_INIT(ovl_stencil_info);
    if (config->stencil) {
        OVL_TRY(ovl_stencil_describe(config->stencil, &stencil));
        config->step = stencil.step;
    }
    contents->entries = calloc(stencil.fields + config->field_count + 1, sizeof(ovl_entry));
    contents->count = 0;
    OVL_TRY(OVL_ALLOCATED(contents->entries));
    for (int i = 0; i < stencil.fields; i++) {
        ovl_stencil_field_info its = OVL_INIT(ovl_stencil_field_info);
        OVL_TRY(ovl_stencil_describe_field(config->stencil, i, &its));
        OVL_TRY(add(contents, context,
                    (ovl_entry){its.name, its.field, .changes = its.changes, its.alternates,
                                !its.changes && !its.driven, its.written}));
    }
    for (int i = 0; i < config->field_count; i++)
        OVL_TRY(
            add(contents, context, (ovl_entry){config->fields[i].name, config->fields[i].field}));
    return OVL_OK;
}

static ovl_status match_entry(const ovl_group *group, const ovl_entry *entry) {
    ovl_form form = ovl_form_of(&entry->info);
    ovl_fact facts[] = {ovl_fact_text("the name of a field", entry->name),
                        ovl_fact_numbers("the type and shape of a field", (const int64_t *)&form,
                                         sizeof form / sizeof(int64_t)),
                        {"whether a field has a second frame", entry->alternates, OVL_AS_TRUTH}};
    return ovl_group_match(group, facts, OVL_COUNT(facts));
}

static ovl_status match(const ovl_contents *contents) {
    ovl_fact facts[] = {
        {"whether there is a `stencil`", contents->config.stencil != NULL, OVL_AS_TRUTH},
        {"the number of fields", contents->count},
        {"`flags`", contents->config.flags}};
    OVL_TRY(ovl_group_match(&contents->group, facts, OVL_COUNT(facts)));
    for (int i = 0; i < contents->count; i++)
        OVL_TRY(match_entry(&contents->group, &contents->entries[i]));
    return OVL_OK;
}

ovl_status ovl_contents_list(ovl_contents *contents, ovl_context *context,
                             const ovl_checkpoint_config *config) {
    *contents = (ovl_contents){0};
    OVL_TRY(ovl_io_group(context, &contents->group));
    OVL_TRY(ovl_group_agree(&contents->group, list(contents, context, config)));
    return match(contents);
}
