/* HDF5 inputs, MATLAB's too. Each rank opens the file on its own, so that no call is collective. */
#include "io/hdf5/dataset.h"
#include "io/hdf5/find.h"
#include "io/hdf5/notes.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ovl_h5 h;
    hid_t file, dataset;
    hid_t memory_type;
} source;

static ovl_status check_storage(const ovl_h5 *h, hid_t dataset, hid_t creation) {
    OVL_REQUIRE(!ovl_h5_keeps_values_elsewhere(dataset),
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

/* The names of a complex number's parts in h5py, MATLAB and others; null for any other type. */
static const char *const *names_of_parts(hid_t type) {
    static const char *const names[][2] = {{"r", "i"}, {"real", "imag"}, {"re", "im"}};
    if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2 ||
        H5Tget_member_class(type, 0) != H5T_FLOAT || H5Tget_member_class(type, 1) != H5T_FLOAT)
        return NULL;
    for (int n = 0; n < OVL_COUNT(names); n++)
        if (H5Tget_member_index(type, names[n][0]) >= 0 &&
            H5Tget_member_index(type, names[n][1]) >= 0)
            return names[n];
    return NULL;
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
        return names_of_parts(type) && H5Tget_size(type) <= 16
                   ? NULL
                   : "records; save one member as a dataset of its own";
    default:
        return "elements that are not single numbers; save a plain array of numbers";
    }
}

static ovl_element stored_as(hid_t type) {
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_COMPOUND)
        return (ovl_element){'c', H5Tget_size(type) <= 8 ? 8 : 16};
    OVL_HID truth = ovl_h5_type((ovl_element){'b', 1});
    if (class == H5T_ENUM && H5Tequal(type, truth) <= 0)
        return (ovl_element){'f', 8};
    char kind = (char)(class == H5T_FLOAT                                           ? 'f'
                       : class == H5T_ENUM                                          ? 'b'
                       : class == H5T_BITFIELD || H5Tget_sign(type) == H5T_SGN_NONE ? 'u'
                                                                                    : 'i');
    return (ovl_element){kind, (int)H5Tget_size(type)};
}

/* HDF5 converts the types that no field has to f64, which would round a u64. */
static ovl_element read_as(ovl_element stored) {
    return stored.kind == 'u' && stored.bytes == 8
               ? stored
               : ovl_element_meant(ovl_element_type(stored), ovl_element_meaning(stored));
}

/* What HDF5 gives cells that were never written may be a background, such as 1 or 1500. It is a
 * mark if it is like netCDF's, -9999 or NaN. */
static const double *unwritten(hid_t creation, double *value) {
    H5D_fill_value_t origin;
    bool chosen = H5Pfill_value_defined(creation, &origin) >= 0 &&
                  origin == H5D_FILL_VALUE_USER_DEFINED &&
                  H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, value) >= 0;
    return chosen && !(*value > -999 && *value < 9999) ? value : NULL;
}

/* PyTables saves a bool as a bit field, which HDF5 converts to no number. MATLAB lists the axes of
 * a matrix in reverse, as its columns are contiguous. */
static ovl_status read_type(source *s, hid_t creation, ovl_input *in) {
    OVL_HID type = H5Dget_type(s->dataset);
    ovl_notes notes = {ovl_h5_read_note, &(ovl_h5_object){&s->h, s->dataset}};
    ovl_note matlab, empty;
    OVL_TRY(ovl_notes_read(&notes, "MATLAB_class", &matlab));
    OVL_TRY(ovl_notes_read(&notes, "MATLAB_empty", &empty));
    const char *unfit = empty.exists ? "an empty array; save the grid's values"
                        : strcmp(matlab.text, "char") == 0 ? "strings; save them as numbers"
                                                           : what_else(type);
    OVL_REQUIRE(!unfit, "'%s' holds %s", s->h.name, unfit);
    in->array.fortran = matlab.exists;
    in->array.element = read_as(stored_as(type));
    const char *const *parts = names_of_parts(type);
    s->memory_type = parts ? ovl_h5_complex_type(in->array.element, parts[0], parts[1])
                     : H5Tget_class(type) == H5T_BITFIELD ? H5Tcopy(H5T_NATIVE_B8)
                                                          : ovl_h5_type(in->array.element);
    return ovl_conventions_read(in->name, &notes, stored_as(type),
                                unwritten(creation, &(double){0}), &in->conventions);
}

static void reverse(int64_t *list, int count) {
    for (int i = 0; i < count / 2; i++) {
        int64_t first = list[i];
        list[i] = list[count - 1 - i];
        list[count - 1 - i] = first;
    }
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

static ovl_status reopen_with_cache(source *s, const char *path, hid_t creation,
                                    const ovl_array *array) {
    hsize_t chunk[H5S_MAX_RANK];
    if (H5Pget_nfilters(creation) <= 0 ||
        H5Pget_chunk(creation, H5S_MAX_RANK, chunk) != array->axes)
        return OVL_OK;
    OVL_HID type = H5Dget_type(s->dataset);
    int64_t lengths[H5S_MAX_RANK];
    for (int a = 0; a < array->axes; a++)
        lengths[a] = (int64_t)chunk[a];
    OVL_HID access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, OVL_CHUNK_SLOTS,
                       ovl_array_cache_bytes(array, lengths, H5Tget_size(type)), 0);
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
    OVL_TRY(check_storage(&s->h, s->dataset, creation));
    OVL_TRY(read_type(s, creation, in));
    OVL_TRY(read_shape(s, &in->array));
    in->chunked = H5Pget_layout(creation) == H5D_CHUNKED;
    OVL_TRY(reopen_with_cache(s, path, creation, &in->array));
    reverse(in->array.shape, in->array.fortran ? in->array.axes : 0);
    return OVL_OK;
}

static ovl_status read_slab(const ovl_input *in, const ovl_slab *slab, void *values) {
    const source *s = in->state;
    int axes = in->array.axes;
    OVL_H5_QUIET;
    ovl_slab filed = *slab;
    reverse(filed.start, in->array.fortran ? axes : 0);
    reverse(filed.count, in->array.fortran ? axes : 0);
    return ovl_h5_move(&s->h, s->dataset, s->memory_type, axes, &filed, values);
}

static void close_input(ovl_input *in) {
    source *s = in->state;
    if (!s)
        return;
    OVL_H5_QUIET;
    ovl_h5_drop(&s->memory_type);
    ovl_h5_drop(&s->dataset);
    ovl_h5_drop(&s->file);
    free(s);
}

const ovl_reader ovl_hdf5_reader = {open_input, read_slab, close_input};
