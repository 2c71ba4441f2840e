/* The arrays that a run is given. They are copied to and from the fields, unless its passes can
 * take them as they lie: the first then reads one, the last writes the other, and those between use
 * the field's two buffers with the same strides. */
#include "stencil/stencil.h"

#include <string.h>

static int field_of(const ovl_stencil *stencil, const ovl_run_array *array) {
    int f = stencil->spec.stored - 1;
    while (f >= 0 && stencil->fields[f] != array->field)
        f--;
    return f;
}

/* With its first component alone, or with all that move together in the field. */
static ovl_view view_of(const ovl_run_array *array, bool whole_cells) {
    const ovl_field *field = array->field;
    ovl_view view = ovl_view_dense(
        &field->tile, whole_cells ? ovl_field_plane_bytes(field) : field->element_bytes,
        array->data);
    for (int a = 0; a < field->grid->split.axes; a++)
        if (ovl_box_length(&field->tile, a) > 1)
            view.stride[a] = array->stride[a];
    return view;
}

static bool has_whole_cells(const ovl_run_array *array) {
    const ovl_field *field = array->field;
    return field->planar || field->components == 1 ||
           array->component_stride == field->element_bytes;
}

typedef struct {
    const char *start, *end;
} extent;

static extent extent_of(const ovl_run_array *array) {
    ovl_view view = view_of(array, false);
    extent it = {array->data, (const char *)array->data + view.cell_bytes};
    for (int a = 0; a <= OVL_AXES; a++) {
        int64_t span = a < OVL_AXES ? (ovl_box_length(&array->field->tile, a) - 1) * view.stride[a]
                                    : (array->field->components - 1) * array->component_stride;
        *(span < 0 ? &it.start : &it.end) += span;
    }
    return it;
}

ovl_status ovl_run_arrays_check(const ovl_stencil *stencil, const ovl_run_config *run) {
    ovl_device *device = &stencil->grid->context->device;
    OVL_REQUIRE(run->count >= 0 && (run->arrays || !run->count),
                "`count` is negative, or `arrays` is null");
    uint32_t given[2] = {0};
    for (const ovl_run_array *array = run->arrays; array < run->arrays + run->count; array++) {
        int f = field_of(stencil, array), at = (int)(array - run->arrays);
        OVL_REQUIRE(f >= 0 && array->data && (unsigned)array->role <= OVL_OUTPUTS,
                    "`arrays[%d]` needs a field of this stencil, its `data` and a `role`", at);
        const char *name = stencil->spec.fields[f].name;
        OVL_REQUIRE(array->role == OVL_INPUTS || f < stencil->spec.changing,
                    "`arrays[%d]` is an output, but %s does not change", at, name);
        OVL_REQUIRE(!(given[array->role] >> f & 1), "`arrays` has two %s for %s",
                    array->role == OVL_INPUTS ? "inputs" : "outputs", name);
        OVL_REQUIRE(array->role == OVL_OUTPUTS || f < stencil->spec.changing || !run->same_inputs,
                    "`arrays` gives %s new values, so `same_inputs` cannot hold", name);
        given[array->role] |= 1U << f;
        extent it = extent_of(array);
        OVL_TRY(device->ops->owns(device, it.start, it.end - it.start, name));
    }
    return OVL_OK;
}

/* Being dense, it is no larger than a buffer. */
static bool suits_sweeps(const ovl_stencil *stencil, int f, const ovl_run_array *array) {
    const ovl_field *field = array->field;
    ovl_view view = view_of(array, true);
    int64_t plane_bytes = ovl_box_cells(&field->tile) * view.cell_bytes;
    if (!has_whole_cells(array) || !ovl_view_is_dense(&view, &field->tile) ||
        (uintptr_t)array->data % field->element_bytes ||
        (ovl_field_planes(field) > 1 && array->component_stride != plane_bytes))
        return false;
    return stencil->codegen->grain(stencil->rule, 1).chunk == 1 ||
           stencil->codegen->is_fast_on(&view, stencil->grid->split.axes,
                                        stencil->spec.fields[f].interleaved);
}

static bool overlaps_another(const ovl_run_config *run, const ovl_run_array *array) {
    extent own = extent_of(array);
    for (const ovl_run_array *other = run->arrays; other < run->arrays + run->count; other++) {
        extent it = extent_of(other);
        if (other != array && (array->role == OVL_OUTPUTS || other->role == OVL_OUTPUTS) &&
            it.start < own.end && own.start < it.end)
            return true;
    }
    return false;
}

/* Passes must write all of it, and nothing may lie around it. */
static bool can_bypass(const ovl_stencil *stencil, int f) {
    const ovl_field *field = stencil->fields[f];
    bool can = !stencil->divided && !stencil->run.arrays.rotating && !stencil->in_place[f] &&
               !stencil->omit &&
               !memcmp(&field->storage.margin, &(ovl_sides){0}, sizeof(ovl_sides));
    for (int a = 0; a < OVL_AXES; a++)
        can &= !ovl_split_has_seams(&stencil->grid->split, a);
    return can;
}

static void choose_direct(ovl_stencil *stencil, const ovl_run_config *run) {
    ovl_run *state = &stencil->run;
    uint32_t suit[2] = {0};
    for (const ovl_run_array *array = run->arrays; array < run->arrays + run->count; array++) {
        int f = field_of(stencil, array);
        bool suits = can_bypass(stencil, f) && suits_sweeps(stencil, f, array);
        suit[array->role] |= (uint32_t)(suits && !overlaps_another(run, array)) << f;
    }
    uint32_t changing = (uint32_t)((UINT64_C(1) << stencil->spec.changing) - 1);
    state->direct = suit[OVL_INPUTS] & (suit[OVL_OUTPUTS] | ~changing);
    for (const ovl_run_array *array = run->arrays; array < run->arrays + run->count; array++) {
        int f = field_of(stencil, array);
        if (state->direct >> f & 1)
            (array->role == OVL_INPUTS ? state->arrays.now : state->results)[f] = array->data;
    }
}

static ovl_status copy(ovl_stencil *stencil, const ovl_run_config *run, ovl_role role) {
    ovl_copy copies[OVL_MOST_FIELDS];
    int count = 0;
    for (const ovl_run_array *array = run->arrays; array < run->arrays + run->count; array++) {
        ovl_field *field = array->field;
        if (array->role != role || stencil->run.direct >> field_of(stencil, array) & 1)
            continue;
        bool whole = has_whole_cells(array);
        for (int c = 0; c < (whole ? ovl_field_planes(field) : field->components); c++) {
            ovl_view ours = (whole ? ovl_field_plane : ovl_field_component)(field, c);
            ovl_view theirs = view_of(array, whole);
            theirs.offset = c * array->component_stride;
            copies[count++] = role == OVL_INPUTS ? ovl_copy_box(&ours, &theirs, &field->tile)
                                                 : ovl_copy_box(&theirs, &ours, &field->tile);
        }
        field->written |= role == OVL_INPUTS;
    }
    stencil->run.copies_out |= role == OVL_OUTPUTS && count;
    return ovl_context_copy(stencil->grid->context, copies, count, stencil->run.stream);
}

ovl_status ovl_run_arrays_load(ovl_stencil *stencil, const ovl_run_config *run, bool may_bypass) {
    if (!run->count)
        return OVL_OK;
    if (may_bypass && run->steps && ovl_run_is_short(stencil, run->steps))
        choose_direct(stencil, run);
    return copy(stencil, run, OVL_INPUTS);
}

ovl_status ovl_run_arrays_store(ovl_stencil *stencil, const ovl_run_config *run) {
    return run->count ? copy(stencil, run, OVL_OUTPUTS) : OVL_OK;
}

void ovl_run_arrays_aim(ovl_stencil *stencil, int steps) {
    ovl_run *state = &stencil->run;
    for (int f = 0; f < stencil->spec.changing; f++) {
        char *own = ovl_field_view(stencil->fields[f]).data;
        if (state->direct >> f & 1)
            state->arrays.spare[f] = state->left == steps ? state->results[f]
                                     : state->arrays.now[f] == own
                                         ? ovl_field_spare(stencil->fields[f]).data
                                         : own;
    }
}

ovl_storage ovl_run_storage(const ovl_stencil *stencil, int f) {
    const ovl_field *field = stencil->fields[f];
    ovl_storage storage = field->storage;
    if (stencil->run.direct >> f & 1) {
        ovl_view dense = ovl_view_dense(&field->tile, ovl_field_plane_bytes(field), NULL);
        memcpy(storage.stride, dense.stride, sizeof dense.stride);
        if (field->planar)
            storage.component_stride = ovl_box_cells(&field->tile) * dense.cell_bytes;
    }
    return storage;
}
