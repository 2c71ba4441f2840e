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
    ovl_element part; /* of its elements */
    bool unpacks;     /* its numbers may stand for other values */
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
    if (array->axes > field.axes + (ovl_filed_components(&field) > 1))
        return "pick a part of it, as in FILE:NAME[0], or make the grid fit this one";
    return "save an array of that shape, or make the grid fit this one";
}

static ovl_status match_shape(load *l) {
    ovl_array wanted;
    OVL_TRY(ovl_array_of(&l->info, &wanted));
    const ovl_array *array = &l->array;
    OVL_REQUIRE(array->element.kind != 'c' || l->info.meaning == OVL_COMPLEX,
                "'%s' holds complex numbers, which a field of %s cannot hold; save the real part, "
                "as with a.real, or load a complex field",
                l->in->name, ovl_type_spelling(l->info.type, l->info.meaning));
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

/* What the element at `raw` stands for: its real and its imaginary part. */
static ovl_status read_value(const load *l, const char *raw, double value[2]) {
    const ovl_input *in = l->in;
    value[0] = ovl_element_value(l->part, raw);
    value[1] = in->array.element.kind == 'c' ? ovl_element_value(l->part, raw + l->part.bytes) : 0;
    if (in->missing && (isnan(value[0]) || isnan(value[1]))) {
        value[0] = NAN;
        value[1] = 0;
    }
    return l->unpacks ? ovl_conventions_unpack(in->name, &in->conventions, in->missing, value)
                      : OVL_OK;
}

/* An integer that no convention has changed goes into an i64 with no rounding. */
static bool store(const load *l, const char *raw, double value, void *values, int64_t index) {
    int64_t whole;
    if (l->info.type == OVL_I64 && ovl_element_integer(l->part, raw, &whole) &&
        (double)whole == value) {
        ((int64_t *)values)[index] = whole;
        return true;
    }
    bool is_truth = l->info.meaning == OVL_BOOL && !isnan(value);
    return ovl_element_store(l->info.type, values, index, is_truth ? value != 0 : value);
}

static ovl_status convert_row(const load *l, const char *raw, const int64_t *stride, int64_t cells,
                              void *values, int64_t index) {
    ovl_type type = l->info.type;
    int components = ovl_filed_components(&l->info), parts = ovl_parts_of(l->info.meaning);
    char text[OVL_NUMBER_ROOM];
    for (int64_t x = 0; x < cells; x++) {
        for (int c = 0; c < components; c++) {
            const char *element = raw + x * stride[0] + c * stride[OVL_COMPONENT_AXIS];
            double value[2];
            OVL_TRY(read_value(l, element, value));
            for (int p = 0; p < parts; p++)
                OVL_REQUIRE(
                    store(l, element, value[p], values, index++),
                    "'%s' has the value %s, which a field of %s cannot hold; %s", l->in->name,
                    ovl_number_text(value[p], text), ovl_type_spelling(type, l->info.meaning),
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
        const char *raw = l->raw;
        for (int a = 1; a < OVL_AXES; a++)
            raw += (row.lo[a] - piece->lo[a]) * stride[a];
        OVL_TRY(convert_row(l, raw, stride, ovl_box_length(piece, 0), values,
                            ovl_box_index(piece, row.lo) * l->info.components));
    }
    return OVL_OK;
}

/* A file's bool may be any byte. */
static bool needs_no_conversion(const load *l) {
    const ovl_array *array = &l->in->array;
    return !l->unpacks && !array->fortran && ovl_element_is(l->part, l->info.type) &&
           ovl_element_meaning(array->element) == l->info.meaning;
}

static ovl_status read_band(const ovl_box *band, void *values, void *user) {
    const load *l = user;
    const ovl_input *in = l->in;
    ovl_slab slab = ovl_array_slab(&l->map, &l->filed, band);
    for (int a = 0; a < in->picks.count; a++)
        slab.start[a] += in->picks.index[a];
    if (needs_no_conversion(l))
        return in->reader->read(in, &slab, values);
    OVL_TRY(in->reader->read(in, &slab, l->raw));
    fenv_t before = ovl_arithmetic_enter();
    ovl_status status = convert(l, band, &slab, values);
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
    l->unpacks = in->missing || ovl_conventions_apply(&in->conventions);
    l->array.element = in->array.element;
    l->part = ovl_element_part(in->array.element);
    size_t elements = ovl_piece_cells(&l->info) * ovl_filed_components(&l->info);
    l->raw = calloc(elements, in->array.element.bytes);
    return OVL_ALLOCATED(l->raw);
}

ovl_status ovl_input_load(ovl_input *in, ovl_field *field) {
    load l = {in, field, OVL_INIT(ovl_field_info)};
    OVL_TRY(ovl_field_describe(field, &l.info));
    OVL_TRY(match_layout(in));
    ovl_status status = prepare(&l, in);
    for (; l.wrapped < OVL_HELD_PARTS; l.wrapped++)
        status = load_part(&l, status);
    free(l.raw);
    return status;
}
