#include "io/ranks.h"

ovl_status ovl_io_group(const ovl_context *context, ovl_group *group) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OVL_TRY(ovl_context_describe(context, &info));
    return ovl_group_adopt(OVL_WAITER((ovl_context *)context), info.comm, group);
}

ovl_status ovl_io_watch(ovl_context *context, bool writing) {
    return ovl_context_watch(context, writing ? "the file system, to write a file"
                                              : "the file system, to read a file");
}

ovl_status ovl_io_match_path(const ovl_group *group, const char *path) {
    ovl_fact fact = ovl_fact_text("`path`", path ? path : "");
    return ovl_group_match(group, &fact, 1);
}
