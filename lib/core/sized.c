#include "core/sized.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096 };

OVL_ENDS_WITH(ovl_context_config, user);
OVL_ENDS_WITH(ovl_grid_config, cuts);
OVL_ENDS_WITH(ovl_field_config, meaning);
OVL_ENDS_WITH(ovl_halo_config, user);
OVL_ENDS_WITH(ovl_kernel_config, clip); /* NOLINT(bugprone-sizeof-expression): it is a pointer */
OVL_ENDS_WITH(ovl_reduction_config, count);
OVL_ENDS_WITH(ovl_stencil_config, flush_subnormals);
OVL_ENDS_WITH(ovl_stage_config, count);
OVL_ENDS_WITH(ovl_probes_config, points);
OVL_ENDS_WITH(ovl_sources_config, stage);
OVL_ENDS_WITH(ovl_total_config, records);
OVL_ENDS_WITH(ovl_run_config, count);

static size_t size_of(const void *sized) {
    return *(const size_t *)sized;
}

ovl_status ovl_sized_check(const void *theirs) {
    OVL_REQUIRE(theirs, "a config or info argument is null");
    OVL_REQUIRE(size_of(theirs) >= sizeof(size_t) && size_of(theirs) <= LARGEST_STRUCT,
                "a struct's `size` is not set; initialise it with its macro or with OVL_INIT");
    return OVL_OK;
}

ovl_status ovl_sized_import(void *ours, size_t size, const void *theirs) {
    memset(ours, 0, size);
    OVL_TRY(ovl_sized_check(theirs));
    for (size_t i = size; i < size_of(theirs); i++)
        OVL_REQUIRE(!((const char *)theirs)[i],
                    "a config sets a member that liboverlap %s does not have; upgrade the library",
                    ovl_version());
    memcpy(ours, theirs, size < size_of(theirs) ? size : size_of(theirs));
    return OVL_OK;
}

ovl_status ovl_sized_export(void *theirs, const void *ours, size_t size) {
    OVL_TRY(ovl_sized_check(theirs));
    size_t shared = size < size_of(theirs) ? size : size_of(theirs);
    memcpy((size_t *)theirs + 1, (const size_t *)ours + 1, shared - sizeof(size_t));
    return OVL_OK;
}
