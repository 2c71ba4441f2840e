/* The first rank learns what the compiler makes of a rule, before its depth and shape are chosen.
 */
#include "comm/requests.h"
#include "stencil/stencil.h"
#include "stencil/timed_cache.h"

#include <string.h>

static ovl_status obtain(const ovl_stencil *stencil, const ovl_sweep_config *config,
                         ovl_program *sample, ovl_instructions *instructions) {
    ovl_context *context = stencil->grid->context;
    char target[OVL_TARGET_BYTES];
    OVL_TRY(stencil->codegen->target(&context->device, target));
    OVL_TRY(ovl_source_write(stencil->codegen, sample->rule, config, OVL_SAMPLE, &sample->source));
    ovl_key key = ovl_cache_key(target, &sample->source);
    if (ovl_timed_cache_load(context, key, &sample->code) &&
        sample->code.bytes == sizeof *instructions) {
        memcpy(instructions, sample->code.data, sizeof *instructions);
        return OVL_OK;
    }
    ovl_blob_free(&sample->code);
    OVL_TRY(ovl_programs_compile(&context->device, context->watch.timeout, sample, 1));
    *instructions = stencil->codegen->count_sample(sample->rule, sample->code.data);
    ovl_timed_cache_store(context, key, &(ovl_blob){(char *)instructions, sizeof *instructions});
    return OVL_OK;
}

ovl_status ovl_sample_take(const ovl_stencil *stencil, ovl_instructions *instructions) {
    ovl_context *context = stencil->grid->context;
    const ovl_rule *rule = stencil->rule;
    ovl_sweep_config config;
    if (!stencil->codegen->wants_sample || !stencil->codegen->wants_sample(rule, &config))
        return OVL_OK;
    ovl_program sample = {.rule = rule, .is_sample = true};
    ovl_status status =
        context->world.rank ? OVL_OK : obtain(stencil, &config, &sample, instructions);
    ovl_blob_free(&sample.source);
    ovl_blob_free(&sample.code);
    OVL_TRY(
        ovl_requests_rest(&context->watch, &context->world, "the first rank to compile a rule"));
    OVL_TRY(ovl_group_agree(&context->world, status));
    return ovl_group_broadcast(&context->world, instructions, sizeof *instructions, 0);
}
