/* Which array holds what during a run. A pass reads one array of a member and writes another. */
#include "stencil/stencil.h"

#include <string.h>

static bool can_trade(const ovl_member *a, const ovl_member *b) {
    const ovl_field *first = a->field, *second = b->field;
    return !a->in_place && !b->in_place && !first->uneven && !second->uneven &&
           memcmp(&first->ghosts, &second->ghosts, sizeof(ovl_sides)) == 0 &&
           memcmp(&first->room, &second->room, sizeof(ovl_sides)) == 0;
}

/* Where passes are single steps, the earlier time level needs no writing: it is the array that the
 * step has just read. */
void ovl_arrays_borrow(ovl_stencil *stencil) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    ovl_arrays *arrays = &stencil->arrays;
    *arrays = (ovl_arrays){0};
    for (int m = 0; m < spec->count; m++) {
        const ovl_member *member = &stencil->members[m];
        const ovl_traits *traits = &spec->members[m];
        arrays->now[m] = ovl_field_view(member->field).data;
        if (spec->depth == 1 && traits->duty == OVL_REMEMBERS &&
            can_trade(member, &stencil->members[traits->source]))
            arrays->rotating |= 1U << m;
        else if (m < spec->changing)
            arrays->spare[m] = ovl_field_spare(member->field).data;
    }
}

static void swap(char **a, char **b) {
    char *first = *a;
    *a = *b;
    *b = first;
}

void ovl_arrays_turn(ovl_stencil *stencil) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    ovl_arrays *arrays = &stencil->arrays;
    for (int m = 0; m < spec->changing; m++) /* a source comes before what remembers it */
        swap(&arrays->now[m],
             &arrays->spare[arrays->rotating >> m & 1 ? spec->members[m].source : m]);
}

/* Makes the memory that holds the member's values its field's own, in exchange for what that had.
 */
static void adopt(ovl_stencil *stencil, int m) {
    ovl_memory *own = &stencil->members[m].field->buffers[0];
    for (int other = 0; other < 2 * stencil->rule.spec.changing; other++) {
        ovl_memory *theirs = &stencil->members[other / 2].field->buffers[other % 2];
        if (ovl_memory_holds(theirs, stencil->arrays.now[m])) {
            ovl_memory values = *theirs;
            *theirs = *own;
            *own = values;
            return;
        }
    }
}

ovl_status ovl_arrays_return(ovl_stencil *stencil, void *stream) {
    ovl_copy copies[OVL_MOST_MEMBERS];
    int count = 0;
    for (int m = 0; m < stencil->rule.spec.changing; m++) {
        const ovl_field *field = stencil->members[m].field;
        ovl_view home = ovl_field_view(field), spare = ovl_field_spare(field);
        if (!stencil->members[m].in_place)
            adopt(stencil, m);
        else if (stencil->arrays.now[m] != home.data)
            copies[count++] = ovl_copy_box(&home, &spare, &field->tile);
    }
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}
