#include "io/hdf5/packing.h"

#include "core/arithmetic.h"
#include "io/number.h"

#include <math.h>
#include <string.h>

typedef struct {
    int count; /* 0 if there is no such attribute */
    bool single;
    double values[(OVL_MOST_MARKS - 1) / 2];
} numbers;

static ovl_status open_if_there(const ovl_h5 *h, hid_t dataset, const char *name,
                                hid_t *attribute) {
    htri_t exists;
    OVL_H5_TRY(h, exists = H5Aexists(dataset, name));
    if (exists)
        OVL_H5_TRY(h, *attribute = H5Aopen(dataset, name, H5P_DEFAULT));
    return OVL_OK;
}

static ovl_status read_numbers(const ovl_h5 *h, hid_t dataset, const char *name, numbers *found) {
    *found = (numbers){0};
    OVL_HID attribute = H5I_INVALID_HID;
    OVL_TRY(open_if_there(h, dataset, name, &attribute));
    if (attribute < 0)
        return OVL_OK;
    OVL_HID type = H5Aget_type(attribute);
    OVL_HID space = H5Aget_space(attribute);
    H5T_class_t kind = H5Tget_class(type);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    OVL_REQUIRE((kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM) && count >= 0 &&
                    count <= OVL_COUNT(found->values),
                "'%s' has an attribute %s that is not a number, so its values are unclear; "
                "correct or remove that",
                h->name, name);
    found->count = (int)count;
    found->single = kind == H5T_FLOAT && H5Tget_size(type) <= sizeof(float);
    OVL_H5_TRY(h, H5Aread(attribute, H5T_NATIVE_DOUBLE, found->values));
    return OVL_OK;
}

/* As in NumPy, f32 factors and numbers that f32 holds give f32. */
static ovl_status read_scaling(const ovl_h5 *h, hid_t dataset, hid_t type, ovl_packing *packing) {
    numbers scale, offset;
    OVL_TRY(read_numbers(h, dataset, "scale_factor", &scale));
    OVL_TRY(read_numbers(h, dataset, "add_offset", &offset));
    OVL_REQUIRE(scale.count <= 1 && offset.count <= 1,
                "'%s' has several values of scale_factor or add_offset; save it unpacked", h->name);
    packing->scaled = scale.count;
    packing->shifted = offset.count;
    packing->scale = scale.count ? scale.values[0] : 1;
    packing->offset = offset.values[0];
    packing->single = H5Tget_size(type) <= (H5Tget_class(type) == H5T_FLOAT ? 4 : 2) &&
                      (scale.single || !scale.count) && (offset.single || !offset.count);
    return OVL_OK;
}

static ovl_status read_sign(const ovl_h5 *h, hid_t dataset, hid_t type, ovl_packing *packing) {
    OVL_HID attribute = H5I_INVALID_HID;
    OVL_TRY(open_if_there(h, dataset, "_Unsigned", &attribute));
    if (attribute < 0 || H5Tget_class(type) != H5T_INTEGER || H5Tget_sign(type) == H5T_SGN_NONE)
        return OVL_OK;
    OVL_HID text_type = H5Aget_type(attribute);
    OVL_HID space = H5Aget_space(attribute);
    union {
        char fixed[16], *variable;
    } text = {0};
    OVL_REQUIRE(
        H5Tget_class(text_type) == H5T_STRING && H5Tget_size(text_type) < sizeof text &&
            H5Sget_simple_extent_npoints(space) == 1,
        "'%s' has an attribute _Unsigned that is neither \"true\" nor \"false\"; correct it",
        h->name);
    OVL_H5_TRY(h, H5Aread(attribute, text_type, &text));
    bool variable = H5Tis_variable_str(text_type) > 0;
    const char *word = variable ? text.variable : text.fixed;
    if (word && (*word == 't' || *word == 'T'))
        packing->wrap = ldexp(1, (int)H5Tget_precision(type));
    if (variable)
        H5free_memory(text.variable);
    return OVL_OK;
}

/* A mark that is wider than the numbers stands for the nearest of them. A NaN shows itself. */
static void add_mark(ovl_packing *packing, hid_t type, double mark) {
    bool single = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
    if (!isnan(mark))
        packing->marks[packing->mark_count++] = single ? (float)mark : mark;
}

/* netCDF gives HDF5 the value that cells have until they are written. Its own choice is never 0,
 * and for bytes is no mark. */
static ovl_status read_default_mark(const ovl_h5 *h, hid_t dataset, hid_t type,
                                    ovl_packing *packing) {
    OVL_HID creation = H5Dget_create_plist(dataset);
    H5D_fill_value_t origin;
    OVL_H5_TRY(h, H5Pfill_value_defined(creation, &origin));
    if (origin != H5D_FILL_VALUE_USER_DEFINED || H5Tget_size(type) == 1 ||
        (H5Aexists(dataset, "_Netcdf4Coordinates") <= 0 &&
         H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT) <= 0))
        return OVL_OK;
    double mark;
    OVL_H5_TRY(h, H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &mark));
    if (mark != 0)
        add_mark(packing, type, mark);
    return OVL_OK;
}

ovl_status ovl_packing_read(const ovl_h5 *h, hid_t dataset, ovl_packing *packing) {
    static const char *const marks[] = {"_FillValue", "missing_value"};
    *packing = (ovl_packing){0};
    OVL_HID type = H5Dget_type(dataset);
    OVL_TRY(read_scaling(h, dataset, type, packing));
    OVL_TRY(read_sign(h, dataset, type, packing));
    for (int m = 0; m < OVL_COUNT(marks); m++) {
        numbers found;
        OVL_TRY(read_numbers(h, dataset, marks[m], &found));
        for (int i = 0; i < found.count; i++)
            add_mark(packing, type, found.values[i]);
    }
    return read_default_mark(h, dataset, type, packing);
}

bool ovl_packing_applies(const ovl_packing *packing) {
    return packing->scaled || packing->shifted || packing->wrap != 0 || packing->mark_count;
}

static double unpacked(const ovl_packing *packing, double value) {
    if (value < 0 && packing->wrap != 0)
        value += packing->wrap;
    if (packing->scaled)
        value = packing->single ? (float)value * (float)packing->scale : value * packing->scale;
    if (packing->shifted)
        value = packing->single ? (float)value + (float)packing->offset : value + packing->offset;
    return value;
}

static ovl_status unpack(const ovl_h5 *h, const ovl_packing *packing, const double *stored,
                         int64_t count, ovl_type type, void *values) {
    char text[OVL_NUMBER_ROOM];
    for (int64_t i = 0; i < count; i++) {
        for (int m = 0; m < packing->mark_count; m++)
            OVL_REQUIRE(stored[i] != packing->marks[m],
                        "'%s' has missing values, marked by the fill value %s; give every cell a "
                        "value, as with xarray's fillna",
                        h->name, ovl_number_text(stored[i], text));
        OVL_REQUIRE(ovl_element_store(type, values, i, unpacked(packing, stored[i])),
                    "'%s' has a value that its own type cannot hold; save it unpacked", h->name);
    }
    return OVL_OK;
}

ovl_status ovl_unpack(const ovl_h5 *h, const ovl_packing *packing, const double *stored,
                      int64_t count, ovl_type type, void *values) {
    fenv_t before = ovl_arithmetic_enter();
    ovl_status status = unpack(h, packing, stored, count, type, values);
    ovl_arithmetic_leave(&before);
    return status;
}
