/* HDF5 and netCDF-4 inputs. Each rank opens the file on its own, so that no call is collective. */
#include "io/hdf5/dataset.h"
#include "io/hdf5/find.h"
#include "io/hdf5/packing.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    ovl_h5 h;
    hid_t file, dataset;
    ovl_packing packing;
    ovl_type type; /* of the values that it gives */
    hid_t memory_type;
} source;

static ovl_status check_storage(const ovl_h5 *h, hid_t creation) {
    OVL_REQUIRE(H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0,
                "'%s' keeps its values in other files, which are not opened; if you trust it, "
                "copy them into one, as with numpy.save('u.npy', h5py.File(FILE)[DATASET])",
                h->name);
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        H5Z_filter_t filter;
        OVL_H5_TRY(h, filter = H5Pget_filter2(creation, i, NULL, &(size_t){0}, NULL, sizeof name,
                                              name, NULL));
        OVL_REQUIRE(H5Zfilter_avail(filter) > 0,
                    "'%s' is compressed with the filter %d (%s), which this HDF5 lacks; save it "
                    "with gzip instead, or set HDF5_PLUGIN_PATH to that filter's folder",
                    h->name, filter, *name ? name : "unnamed");
    }
    return OVL_OK;
}

static const char *what_else(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_ENUM:
        return H5Tget_size(type) <= 8 ? NULL : "numbers of more than 64 bits; save them as f64";
    case H5T_BITFIELD:
        return H5Tget_size(type) == 1 ? NULL : "bit fields; save them as integers";
    case H5T_STRING:
        return "strings; save them as numbers";
    case H5T_COMPOUND:
        return H5Tget_nmembers(type) == 2 && H5Tget_member_class(type, 0) == H5T_FLOAT &&
                       H5Tget_member_class(type, 1) == H5T_FLOAT
                   ? "complex numbers or pairs; save the real part or the magnitude"
                   : "records; save one member as a dataset of its own";
    default:
        return "elements that are not single numbers; save a plain array of numbers";
    }
}

static ovl_type field_type(hid_t type, const ovl_packing *packing) {
    H5T_class_t kind = H5Tget_class(type);
    size_t bytes = H5Tget_size(type);
    if (packing->scaled || packing->shifted)
        return packing->single ? OVL_F32 : OVL_F64;
    if (kind != H5T_INTEGER)
        return kind == H5T_BITFIELD ? OVL_U8 : kind == H5T_FLOAT && bytes == 4 ? OVL_F32 : OVL_F64;
    bool is_signed = H5Tget_sign(type) != H5T_SGN_NONE && packing->wrap == 0;
    return is_signed && bytes == 4 ? OVL_I32 : !is_signed && bytes == 1 ? OVL_U8 : OVL_F64;
}

/* PyTables saves a bool as a bit field, which HDF5 converts to no number. */
static ovl_status read_type(source *s, ovl_array *array) {
    OVL_HID type = H5Dget_type(s->dataset);
    const char *unfit = what_else(type);
    OVL_REQUIRE(!unfit, "'%s' holds %s", s->h.name, unfit);
    bool bits = H5Tget_class(type) == H5T_BITFIELD;
    if (!bits)
        OVL_TRY(ovl_packing_read(&s->h, s->dataset, &s->packing));
    s->type = field_type(type, &s->packing);
    array->element = ovl_element_of(s->type);
    s->memory_type = bits ? H5T_NATIVE_B8 : ovl_h5_type(array->element);
    return OVL_OK;
}

static ovl_status read_shape(const source *s, ovl_array *array) {
    OVL_HID space = H5Dget_space(s->dataset);
    hsize_t shape[H5S_MAX_RANK];
    OVL_H5_TRY(&s->h, array->axes = H5Sget_simple_extent_dims(space, shape, NULL));
    for (int a = 0; a < array->axes; a++)
        array->shape[a] = shape[a] > INT64_MAX ? INT64_MAX : (int64_t)shape[a];
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        array->shape[array->axes++] = 0;
    return OVL_OK;
}

/* Pieces are bands of rows. Unless a row of chunks stays in the cache, each piece inflates it. */
static ovl_status reopen_with_cache(source *s, const char *path, hid_t creation,
                                    const ovl_array *array) {
    enum { SLOTS = 65521, MOST_BYTES = 1 << 28 };
    hsize_t chunk[H5S_MAX_RANK];
    if (H5Pget_nfilters(creation) <= 0 ||
        H5Pget_chunk(creation, H5S_MAX_RANK, chunk) != array->axes)
        return OVL_OK;
    OVL_HID type = H5Dget_type(s->dataset);
    double one = (double)H5Tget_size(type), across = 1;
    for (int a = 0, long_axes = 0; a < array->axes; a++) {
        one *= (double)chunk[a];
        if (array->shape[a] > 1 && long_axes++)
            across *= ceil((double)array->shape[a] / (double)chunk[a]);
    }
    OVL_HID access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, SLOTS, (size_t)fmax(one, fmin(one * across, MOST_BYTES)), 0);
    ovl_h5_drop(&s->dataset);
    OVL_H5_TRY(&s->h, s->dataset = H5Dopen2(s->file, path, access));
    return OVL_OK;
}

static ovl_status open_input(ovl_input *in) {
    source *s = in->state = calloc(1, sizeof *s);
    OVL_TRY(OVL_ALLOCATED(s));
    s->h = (ovl_h5){in->context, in->name};
    OVL_H5_QUIET;
    OVL_H5_TRY(&s->h, s->file = H5Fopen(in->path, H5F_ACC_RDONLY, H5P_DEFAULT));
    char path[PATH_MAX];
    OVL_TRY(ovl_h5_find(&s->h, in, s->file, path));
    OVL_H5_TRY(&s->h, s->dataset = H5Dopen2(s->file, path, H5P_DEFAULT));
    OVL_HID creation = H5I_INVALID_HID;
    OVL_H5_TRY(&s->h, creation = H5Dget_create_plist(s->dataset));
    OVL_TRY(check_storage(&s->h, creation));
    OVL_TRY(read_type(s, &in->array));
    OVL_TRY(read_shape(s, &in->array));
    return reopen_with_cache(s, path, creation, &in->array);
}

static ovl_status read_slab(const ovl_input *in, const ovl_slab *slab, void *values) {
    const source *s = in->state;
    int axes = in->array.axes;
    OVL_H5_QUIET;
    if (!ovl_packing_applies(&s->packing))
        return ovl_h5_move(&s->h, s->dataset, s->memory_type, axes, slab, values);
    int64_t count = 1;
    for (int a = 0; a < axes; a++)
        count *= slab->count[a];
    double *stored = calloc(count, sizeof *stored);
    OVL_TRY(OVL_ALLOCATED(stored));
    ovl_status status = ovl_h5_move(&s->h, s->dataset, H5T_NATIVE_DOUBLE, axes, slab, stored);
    if (!status)
        status = ovl_unpack(&s->h, &s->packing, stored, count, s->type, values);
    free(stored);
    return status;
}

static void close_input(ovl_input *in) {
    source *s = in->state;
    if (!s)
        return;
    OVL_H5_QUIET;
    ovl_h5_drop(&s->dataset);
    ovl_h5_drop(&s->file);
    free(s);
}

const ovl_reader ovl_hdf5_reader = {open_input, read_slab, close_input};
