/* What a field's config asks for: its elements, its ghosts and where they lie in memory. */
#include "core/sized.h"
#include "field/field.h"

#include <inttypes.h>

enum { WIDEST_GHOSTS = 1024, MOST_CELL_BYTES = 1 << 20, PLANE_ALIGNMENT = 256 };
#define MOST_BYTES 0x1p60

static ovl_status check_meaning(const ovl_field_config *config) {
    bool is_complex = config->meaning == OVL_COMPLEX;
    OVL_REQUIRE(config->meaning >= OVL_PLAIN && config->meaning <= OVL_BOOL,
                "`meaning` is %" PRId64 "; give OVL_PLAIN, OVL_COMPLEX or OVL_BOOL",
                config->meaning);
    OVL_REQUIRE(config->meaning != OVL_BOOL || config->type == OVL_U8,
                "OVL_BOOL needs the type u8, not %s", ovl_type_name(config->type));
    OVL_REQUIRE(!is_complex || ovl_type_is_floating(config->type),
                "OVL_COMPLEX needs the type f32 or f64, not %s", ovl_type_name(config->type));
    OVL_REQUIRE(!is_complex || config->components % 2 == 0,
                "`components` is %d, but OVL_COMPLEX needs two for each number",
                config->components);
    OVL_REQUIRE(!is_complex || !config->planar,
                "a complex field cannot be `planar`; put its components together in each cell, or "
                "make a field of each");
    return OVL_OK;
}

static ovl_status read_elements(ovl_field *field, const ovl_field_config *config) {
    OVL_REQUIRE(ovl_type_name(config->type), "`type` is %d, which is no ovl_type", config->type);
    OVL_REQUIRE(config->components >= 0 && config->components <= OVL_MOST_COMPONENTS,
                "`components` must be between 1 and %d", OVL_MOST_COMPONENTS);
    int bytes = config->type == OVL_BYTES ? 0 : ovl_type_bytes(config->type);
    OVL_REQUIRE(bytes || config->element_bytes > 0, "OVL_BYTES needs a positive `element_bytes`");
    OVL_REQUIRE(!bytes || !config->element_bytes || config->element_bytes == bytes,
                "`element_bytes` is %d, but the type %s has %d; OVL_BYTES takes any size",
                config->element_bytes, ovl_type_name(config->type), bytes);
    OVL_TRY(check_meaning(config));
    field->type = config->type;
    field->meaning = (int)config->meaning;
    field->element_bytes = bytes ? bytes : config->element_bytes;
    field->components = config->components ? config->components : ovl_parts_of(config->meaning);
    field->planar = config->planar && field->components > 1;
    OVL_REQUIRE(ovl_field_cell_bytes(field) <= MOST_CELL_BYTES,
                "`components` times `element_bytes` must be at most %d", MOST_CELL_BYTES);
    return OVL_OK;
}

static ovl_status read_extent(ovl_field *field, const ovl_field_config *config) {
    OVL_TRY(ovl_grid_read_centring(field->grid, config->centring, &field->centring));
    field->given_centring = config->centring;
    field->tile = ovl_box_centre(field->grid->tile, field->centring);
    double bytes = (double)ovl_field_cell_bytes(field);
    for (int a = 0; a < field->grid->split.axes; a++) {
        int lo = field->ghosts.lo[a] = config->ghosts.lo[a];
        int hi = field->ghosts.hi[a] = config->ghosts.hi[a];
        OVL_REQUIRE(ovl_min(lo, hi) >= 0 && ovl_max(lo, hi) <= WIDEST_GHOSTS,
                    "`ghosts` on axis %d must be between 0 and %d", a, WIDEST_GHOSTS);
        bytes *= (double)(ovl_box_length(&field->tile, a) + lo + hi);
        if (a == 0) /* at most this pads a row, or a plane */
            bytes += (double)ovl_field_planes(field) * PLANE_ALIGNMENT;
    }
    field->asked_margin = field->ghosts;
    OVL_REQUIRE(bytes <= MOST_BYTES,
                "the field is too large: %.3g bytes on a rank, where the limit is 2^60", bytes);
    return OVL_OK;
}

ovl_storage ovl_field_storage(const ovl_field *field, const ovl_sides *margin) {
    ovl_storage storage = ovl_storage_plan(&field->tile, margin, ovl_field_plane_bytes(field));
    storage.component_stride =
        field->planar ? ovl_round_up(storage.bytes, PLANE_ALIGNMENT) : field->element_bytes;
    storage.bytes += (ovl_field_planes(field) - 1) * storage.component_stride;
    return storage;
}

static ovl_status lay_out(ovl_field *field, const ovl_field_config *config) {
    OVL_REQUIRE(
        !(config->stride[0] | config->stride[1] | config->stride[2] | config->component_stride),
        "`stride` and `component_stride` are for ovl_field_wrap; leave them 0, and ask "
        "ovl_field_describe");
    field->storage = ovl_field_storage(field, &field->ghosts);
    return OVL_OK;
}

typedef struct {
    const char *name;
    int64_t count, *stride;
} dimension;

/* Takes the dimensions by rising stride, so that they may nest in any order. */
static ovl_status check_nesting(dimension *dimensions, int count, int64_t *bytes) {
    const char *inner = "a cell";
    for (; count; count--) {
        dimension *least = dimensions;
        for (dimension *d = dimensions; d < dimensions + count; d++)
            least = *d->stride < *least->stride ? d : least;
        OVL_REQUIRE(least->count == 1 || *least->stride >= *bytes,
                    "%s is %" PRId64
                    " bytes, which is too small: it must step over all of %s, which takes %" PRId64
                    " with any ghosts",
                    least->name, *least->stride, inner, *bytes);
        *bytes += (least->count - 1) * *least->stride;
        inner = least->count > 1 ? least->name : inner;
        *least = dimensions[count - 1];
    }
    return OVL_OK;
}

static ovl_status read_strides(ovl_field *field, const ovl_field_config *config) {
    static const char *const names[] = {"`stride[0]`", "`stride[1]` (the pitch)", "`stride[2]`"};
    ovl_storage *storage = &field->storage;
    ovl_box stored = ovl_field_stored(field);
    int planes = ovl_field_planes(field), alignment = ovl_type_bytes(field->type);
    OVL_REQUIRE(config->planar || !config->component_stride ||
                    config->component_stride == field->element_bytes,
                "`component_stride` needs `planar`");
    *storage = (ovl_storage){.margin = field->ghosts,
                             .component_stride =
                                 planes > 1 ? config->component_stride : field->element_bytes,
                             .bytes = ovl_field_plane_bytes(field)};
    dimension dimensions[OVL_AXES + 1] = {
        [OVL_AXES] = {"`component_stride`", planes, &storage->component_stride}};
    for (int a = 0; a < OVL_AXES; a++) {
        storage->stride[a] = a < field->grid->split.axes ? config->stride[a] : 0;
        dimensions[a] = (dimension){names[a], ovl_box_length(&stored, a), &storage->stride[a]};
    }
    int64_t dense = storage->bytes;
    for (dimension *d = dimensions; d <= dimensions + OVL_AXES; d++) {
        int64_t stride = *d->stride = *d->stride ? *d->stride : dense;
        OVL_REQUIRE(stride > 0 && (double)stride * (double)d->count <= MOST_BYTES,
                    "%s is negative or too large", d->name);
        OVL_REQUIRE(stride % alignment == 0,
                    "%s is %" PRId64 "; it counts bytes, and must be a multiple of %d", d->name,
                    stride, alignment);
        dense = stride * d->count;
    }
    OVL_TRY(check_nesting(dimensions, OVL_COUNT(dimensions), &storage->bytes));
    storage->origin = ovl_round_up(ovl_field_lead(field), OVL_CHUNK_BYTES); /* for a spare */
    storage->bytes += storage->origin - ovl_field_lead(field);
    return OVL_OK;
}

ovl_status ovl_field_configure(ovl_field *field, const ovl_field_config *given, bool wrapped) {
    ovl_field_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    OVL_TRY(read_elements(field, &config));
    OVL_TRY(read_extent(field, &config));
    return wrapped ? read_strides(field, &config) : lay_out(field, &config);
}

ovl_status ovl_field_match(const ovl_field *field) {
    static const char *const centrings[] = {"cells",         "x faces", "y faces",
                                            "x and y faces", "z faces", "x and z faces",
                                            "y and z faces", "nodes"};
    ovl_fact facts[] = {
        ovl_fact_word("the field's type", field->type, ovl_type_name(field->type)),
        ovl_fact_word("the field's type", field->meaning,
                      ovl_type_spelling(field->type, field->meaning)),
        {"the field's element size", field->element_bytes},
        {"the field's number of components", field->components},
        {"whether the field is planar", field->planar, OVL_AS_TRUTH},
        ovl_fact_word("the field's centring", field->centring, centrings[field->given_centring])};
    OVL_TRY(ovl_grid_match(field->grid));
    OVL_TRY(ovl_group_match(&field->grid->context->world, facts, OVL_COUNT(facts)));
    return ovl_grid_match_sides(field->grid, "the width of the field's ghosts", &field->ghosts);
}
