#include "io/ranks.h"

ovl_status ovl_io_group(const ovl_context *context, ovl_group *group) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OVL_TRY(ovl_context_describe(context, &info));
    return ovl_group_borrow(info.comm, group);
}

ovl_status ovl_io_match_path(const ovl_group *group, const char *path) {
    ovl_fact fact = ovl_fact_text("`path`", path ? path : "");
    return ovl_group_match(group, &fact, 1);
}
