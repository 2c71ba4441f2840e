/* Which array holds what during a run. A pass reads one array of a field and writes another. */
#include "stencil/stencil.h"

#include <string.h>

static bool stays(const ovl_stencil *stencil, int f) {
    return stencil->in_place[f] || stencil->run.in_place || stencil->fields[f]->captured;
}

static bool can_trade(const ovl_stencil *stencil, int a, int b) {
    const ovl_field *first = stencil->fields[a], *second = stencil->fields[b];
    return first->planar == second->planar && !stays(stencil, a) && !stays(stencil, b) &&
           !first->uneven && !second->uneven &&
           memcmp(&first->ghosts, &second->ghosts, sizeof(ovl_sides)) == 0 &&
           memcmp(&first->asked_margin, &second->asked_margin, sizeof(ovl_sides)) == 0;
}

/* Where passes are single steps, the earlier time level needs no writing: it is the array that the
 * step has just read. The GPU's sweep for several stages on two axes always writes it. */
void ovl_arrays_borrow(ovl_stencil *stencil) {
    ovl_arrays *arrays = &stencil->run.arrays;
    *arrays = (ovl_arrays){0};
    for (int f = 0; f < stencil->spec.field_count; f++) {
        const ovl_rule_field *given = &stencil->spec.fields[f];
        arrays->now[f] = ovl_field_view(stencil->fields[f]).data;
        if (stencil->build.config.depth == 1 &&
            (!stencil->rule->staged || stencil->grid->split.axes == OVL_AXES) &&
            given->role == OVL_REMEMBERS && can_trade(stencil, f, given->source))
            arrays->rotating |= 1U << f;
        else if (f < stencil->spec.changing)
            arrays->spare[f] = ovl_field_spare(stencil->fields[f]).data;
    }
}

/* The halo's too, as passes between two exchanges read those. */
ovl_status ovl_arrays_equalise(ovl_stencil *stencil, void *stream) {
    ovl_copy copies[OVL_MOST_FIELDS];
    int count = 0;
    for (int f = 0; stencil->divided && f < stencil->spec.changing; f++) {
        const ovl_field *field = stencil->fields[f];
        if (stencil->rule->outside->fields[stencil->spec.fields[f].plane].role <= OVL_REMEMBERS)
            continue;
        ovl_sides halo = ovl_grid_seams(stencil->grid, &stencil->plan.halos[f]);
        ovl_box box = ovl_box_grow(field->tile, &halo);
        count +=
            ovl_field_list_copies(field, ovl_field_spare(field), field->storage.component_stride,
                                  ovl_field_view(field), &box, copies + count);
    }
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}

static void swap(char **a, char **b) {
    char *first = *a;
    *a = *b;
    *b = first;
}

void ovl_arrays_swap(ovl_stencil *stencil) {
    ovl_arrays *arrays = &stencil->run.arrays;
    for (int f = 0; f < stencil->spec.changing; f++) /* a source comes before what remembers it */
        swap(&arrays->now[f],
             &arrays->spare[arrays->rotating >> f & 1 ? stencil->spec.fields[f].source : f]);
}

/* Gives a field the memory that holds its values, in exchange for the memory that it had. */
static void adopt(ovl_stencil *stencil, int f) {
    ovl_memory *own = &stencil->fields[f]->buffers[0];
    for (int other = 0; other < 2 * stencil->spec.changing; other++) {
        ovl_memory *theirs = &stencil->fields[other / 2]->buffers[other % 2];
        if (ovl_memory_holds(theirs, stencil->run.arrays.now[f])) {
            ovl_memory values = *theirs;
            *theirs = *own;
            *own = values;
            return;
        }
    }
}

void ovl_arrays_adopt(ovl_stencil *stencil) {
    for (int f = 0; f < stencil->spec.changing; f++)
        if (!stays(stencil, f))
            adopt(stencil, f);
}

bool ovl_arrays_equal(const ovl_arrays *a, const ovl_arrays *b) {
    return memcmp(a->now, b->now, sizeof a->now) == 0 &&
           memcmp(a->spare, b->spare, sizeof a->spare) == 0;
}

ovl_status ovl_arrays_return(ovl_stencil *stencil, void *stream) {
    ovl_copy copies[OVL_MOST_FIELDS];
    int count = 0;
    ovl_arrays_adopt(stencil);
    for (int f = 0; f < stencil->spec.changing; f++) {
        const ovl_field *field = stencil->fields[f];
        ovl_view home = ovl_field_view(field), spare = ovl_field_spare(field);
        if (stencil->run.arrays.now[f] != home.data && !(stencil->run.direct >> f & 1))
            count += ovl_field_list_copies(field, home, field->storage.component_stride, spare,
                                           &field->tile, copies + count);
    }
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}
