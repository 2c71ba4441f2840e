/* Sets a field from an array of any format, type and order. */
#include "core/arithmetic.h"
#include "io/bands.h"
#include "io/held.h"
#include "io/input.h"
#include "io/number.h"
#include "io/ranks.h"

#include <stdlib.h>

typedef struct {
    const ovl_input *in;
    ovl_field *field;
    ovl_field_info info;
    ovl_field_info filed; /* the same, but `framed` is what the file has of it */
    ovl_array array;      /* the picked part */
    ovl_axis_map map;
    char *raw;        /* a band as the file has it */
    double *unpacked; /* its values, or null if the numbers are those */
    int wrapped;      /* the part that is being loaded, as for ovl_held_part */
} load;

static ovl_array transposed(const ovl_array *array) {
    ovl_array turned = *array;
    for (int a = 0; a < array->axes; a++)
        turned.shape[a] = array->shape[array->axes - 1 - a];
    return turned;
}

static const char *shape_remedy(const ovl_array *array, ovl_field_info field) {
    ovl_axis_map map;
    ovl_array turned = transposed(array);
    if (ovl_array_match(&turned, &field, &map))
        return "x is the last axis, so save its transpose";
    field.framed = field.cells;
    if (ovl_array_match(array, &field, &map))
        return "the frame is missing, so set the field's walls first, or add it, as with numpy.pad";
    if (array->axes > field.axes + (field.components > 1))
        return "pick a part of it, as in FILE:NAME[0], or make the grid fit this one";
    return "save an array of that shape, or make the grid fit this one";
}

static ovl_status match_shape(load *l) {
    ovl_array wanted;
    OVL_TRY(ovl_array_of(&l->info, &wanted));
    const ovl_array *array = &l->array;
    char has[OVL_SHAPE_ROOM], needs[OVL_SHAPE_ROOM];
    l->filed = l->info;
    if (!ovl_array_match(array, &l->filed, &l->map))
        l->filed.framed = ovl_held_data(l->field, &l->info);
    OVL_REQUIRE(ovl_array_match(array, &l->filed, &l->map),
                "'%s' has the shape %s, but the field needs %s with its frame; %s", l->in->name,
                ovl_array_shape(array, has), ovl_array_shape(&wanted, needs),
                shape_remedy(array, l->info));
    return OVL_OK;
}

static ovl_status convert_row(const load *l, const char *raw, const int64_t *stride, int64_t cells,
                              void *values, int64_t index) {
    ovl_type type = l->info.type;
    char text[OVL_NUMBER_ROOM];
    for (int64_t x = 0; x < cells; x++) {
        for (int c = 0; c < l->info.components; c++) {
            double value = ovl_element_value(l->array.element,
                                             raw + x * stride[0] + c * stride[OVL_COMPONENT_AXIS]);
            OVL_REQUIRE(ovl_element_store(type, values, index++, value),
                        "'%s' has the value %s, which a field of %s cannot hold; %s", l->in->name,
                        ovl_number_text(value, text), ovl_type_name(type),
                        type == OVL_F32 ? "scale the values, or use f64"
                                        : "round the values and clip them to that type's range");
        }
    }
    return OVL_OK;
}

static ovl_status convert(const load *l, const ovl_box *piece, const ovl_slab *slab, void *values) {
    int64_t in_slab[OVL_ARRAY_AXES], stride[OVL_AXES + 1];
    ovl_array_strides(&l->array, slab->count, in_slab);
    for (int a = 0; a <= OVL_AXES; a++)
        stride[a] = l->map.of[a] < 0 ? 0 : in_slab[l->map.of[a]];
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        const char *raw = l->unpacked ? (const char *)l->unpacked : l->raw;
        for (int a = 1; a < OVL_AXES; a++)
            raw += (row.lo[a] - piece->lo[a]) * stride[a];
        OVL_TRY(convert_row(l, raw, stride, ovl_box_length(piece, 0), values,
                            ovl_box_index(piece, row.lo) * l->info.components));
    }
    return OVL_OK;
}

static ovl_status unpack(const load *l, int64_t count) {
    const ovl_input *in = l->in;
    for (int64_t i = 0; i < count; i++)
        l->unpacked[i] = ovl_element_value(in->array.element, l->raw + i * in->array.element.bytes);
    return ovl_conventions_unpack(in->name, &in->conventions, in->missing, l->unpacked, count);
}

static ovl_status read_band(const ovl_box *band, void *values, void *user) {
    const load *l = user;
    const ovl_input *in = l->in;
    ovl_slab slab = ovl_array_slab(&l->map, &l->filed, band);
    for (int a = 0; a < in->picks.count; a++)
        slab.start[a] += in->picks.index[a];
    if (!l->unpacked && ovl_element_is(in->array.element, l->info.type) && !in->array.fortran)
        return in->reader->read(in, &slab, values);
    OVL_TRY(in->reader->read(in, &slab, l->raw));
    fenv_t before = ovl_arithmetic_enter();
    ovl_status status = l->unpacked ? unpack(l, ovl_box_cells(band) * l->info.components) : OVL_OK;
    if (!status)
        status = convert(l, band, &slab, values);
    ovl_arithmetic_leave(&before);
    return status;
}

static ovl_status write_cells(const ovl_box *box, void *values, void *user) {
    const load *l = user;
    ovl_box place = ovl_held_place(&l->info, l->wrapped, *box);
    return ovl_field_write(l->field, &place, values);
}

/* Periodic seams are too thin to be worth passing. And bands cut across chunks, so every rank of a
 * team would inflate them all. */
static ovl_status load_part(load *l, ovl_status status) {
    const ovl_field_info *info = &l->info;
    ovl_bands bands = {.field = info,
                       .cells = ovl_box_clip(ovl_held_part(info, l->wrapped), &l->filed.framed),
                       .tile = write_cells,
                       .file = read_band,
                       .user = l,
                       .band_cells = ovl_piece_cells(info),
                       .fortran = l->in->array.fortran,
                       .apart = l->wrapped || l->in->chunked};
    return ovl_bands_move(&bands, status);
}

/* The ranks pass cells by the file's layout, so they must not have found different files. */
static ovl_status match_layout(const ovl_input *in) {
    ovl_group group;
    OVL_TRY(ovl_io_group(in->context, &group));
    const ovl_fact facts[] = {
        {"whether the file is in Fortran order", in->array.fortran, OVL_AS_TRUTH},
        {"whether the file has chunks", in->chunked, OVL_AS_TRUTH}};
    return ovl_group_match(&group, facts, OVL_COUNT(facts));
}

static ovl_status prepare(load *l, ovl_input *in) {
    OVL_TRY(ovl_input_part(in, &l->array));
    OVL_TRY(match_shape(l));
    bool unpacks = in->missing || ovl_conventions_apply(&in->conventions);
    l->array.element = unpacks ? ovl_element_of(OVL_F64) : in->array.element;
    size_t elements = ovl_piece_cells(&l->info) * l->info.components;
    l->raw = calloc(elements, in->array.element.bytes);
    l->unpacked = unpacks ? calloc(elements, sizeof(double)) : NULL;
    return OVL_ALLOCATED(l->raw && (l->unpacked || !unpacks));
}

ovl_status ovl_input_load(ovl_input *in, ovl_field *field) {
    load l = {in, field, OVL_INIT(ovl_field_info)};
    OVL_TRY(ovl_field_describe(field, &l.info));
    OVL_TRY(match_layout(in));
    ovl_status status = prepare(&l, in);
    for (; l.wrapped < OVL_HELD_PARTS; l.wrapped++)
        status = load_part(&l, status);
    free(l.raw);
    free(l.unpacked);
    return status;
}
