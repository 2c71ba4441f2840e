#include "io/ranks.h"

#include "core/hash.h"

#include <string.h>

ovl_status ovl_io_group(const ovl_context *context, ovl_group *group) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OVL_TRY(ovl_context_describe(context, &info));
    return ovl_group_borrow(info.comm, group);
}

ovl_status ovl_io_match_path(const ovl_group *group, const char *path) {
    uint64_t hash = path ? ovl_hash_bytes(0, path, strlen(path)) : 0;
    return ovl_group_match(group, &(ovl_fact){"`path`", (int64_t)hash}, 1);
}
