#include "core/group.h"

ovl_status ovl_group_match(const ovl_group *group, const ovl_fact *facts, int count) {
    int64_t least[OVL_MOST_FACTS][2]; /* of the value and of its complement */
    for (int i = 0; i < count; i++) {
        least[i][0] = facts[i].value;
        least[i][1] = ~facts[i].value;
    }
    OVL_TRY(ovl_group_reduce(group, least, 2 * count, MPI_INT64_T, MPI_MIN));
    for (int i = 0; i < count; i++)
        OVL_REQUIRE(least[i][0] == ~least[i][1],
                    "the ranks disagree on %s; give all of them the same settings", facts[i].name);
    return OVL_OK;
}
