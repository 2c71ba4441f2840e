#include "io/hdf5/dataset.h"

static hid_t native_type(ovl_element element) {
    if (element.kind == 'f')
        return element.bytes == 8 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    if (element.kind == 'i')
        return element.bytes == 8 ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
    return element.bytes == 8 ? H5T_NATIVE_UINT64 : H5T_NATIVE_UINT8;
}

hid_t ovl_h5_complex_type(ovl_element element, const char *real, const char *imaginary) {
    ovl_element part = ovl_element_part(element);
    hid_t type = H5Tcreate(H5T_COMPOUND, element.bytes);
    H5Tinsert(type, real, 0, native_type(part));
    H5Tinsert(type, imaginary, part.bytes, native_type(part));
    return type;
}

hid_t ovl_h5_type(ovl_element element) {
    if (element.kind == 'c')
        return ovl_h5_complex_type(element, "r", "i");
    if (element.kind != 'b')
        return H5Tcopy(native_type(element));
    hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(type, "FALSE", &(int8_t){0});
    H5Tenum_insert(type, "TRUE", &(int8_t){1});
    return type;
}

static void convert(const int64_t *from, int axes, hsize_t *to) {
    for (int a = 0; a < axes; a++)
        to[a] = from[a];
}

static hid_t make_space(int axes, const int64_t *shape) {
    hsize_t lengths[OVL_ARRAY_AXES];
    convert(shape, axes, lengths);
    return axes ? H5Screate_simple(axes, lengths, NULL) : H5Screate(H5S_SCALAR);
}

/* Without time stamps, the same values give the same file. */
static ovl_status create(const ovl_h5 *h, hid_t file, const char *path, hid_t type, hid_t space,
                         bool placed, hid_t *dataset) {
    OVL_HID link = H5Pcreate(H5P_LINK_CREATE);
    OVL_HID creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(link, 1);
    H5Pset_obj_track_times(creation, false);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    if (placed)
        H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    OVL_H5_TRY(h, *dataset = H5Dcreate2(file, path, type, space, link, creation, H5P_DEFAULT));
    return OVL_OK;
}

ovl_status ovl_h5_create_as(const ovl_h5 *h, hid_t file, const char *path, hid_t type, hid_t space,
                            hid_t *dataset) {
    return create(h, file, path, type, space, false, dataset);
}

ovl_status ovl_h5_create_placed(const ovl_h5 *h, hid_t file, const char *path,
                                const ovl_array *array, hid_t *dataset) {
    OVL_HID space = make_space(array->axes, array->shape);
    OVL_HID type = ovl_h5_type(array->element);
    return create(h, file, path, type, space, true, dataset);
}

ovl_status ovl_h5_create(const ovl_h5 *h, hid_t file, const char *path, const ovl_array *array,
                         hid_t *dataset) {
    OVL_HID space = make_space(array->axes, array->shape);
    OVL_HID type = ovl_h5_type(array->element);
    return ovl_h5_create_as(h, file, path, type, space, dataset);
}

ovl_status ovl_h5_open_dataset(const ovl_h5 *h, hid_t file, const char *path, hid_t *dataset) {
    OVL_H5_TRY(h, *dataset = H5Dopen2(file, path, H5P_DEFAULT));
    return OVL_OK;
}

/* Transfers are independent, as collective ones hang when a disk fills. */
ovl_status ovl_h5_move(const ovl_h5 *h, hid_t dataset, hid_t type, int axes, const ovl_slab *slab,
                       void *values) {
    hsize_t start[OVL_ARRAY_AXES], count[OVL_ARRAY_AXES];
    convert(slab->start, axes, start);
    convert(slab->count, axes, count);
    OVL_HID memory = make_space(axes, slab->count);
    OVL_HID space = H5Dget_space(dataset);
    if (axes)
        OVL_H5_TRY(h, H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL));
    OVL_H5_TRY(h, h->writing ? H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, values)
                             : H5Dread(dataset, type, memory, space, H5P_DEFAULT, values));
    return OVL_OK;
}

ovl_status ovl_h5_put(const ovl_h5 *h, hid_t object, const char *name, hid_t type, int count,
                      const void *values) {
    OVL_HID space = make_space(count > 0, &(int64_t){count});
    OVL_HID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    OVL_H5_TRY(h, H5Awrite(attribute, type, values));
    return OVL_OK;
}

ovl_status ovl_h5_get(const ovl_h5 *h, hid_t object, const char *name, hid_t type, int count,
                      void *values) {
    OVL_HID attribute = H5I_INVALID_HID;
    OVL_H5_TRY(h, attribute = H5Aopen(object, name, H5P_DEFAULT));
    OVL_HID space = H5Aget_space(attribute);
    OVL_REQUIRE(H5Sget_simple_extent_npoints(space) == ovl_max(count, 1),
                "'%s' has an attribute %s with the wrong number of values", h->name, name);
    OVL_H5_TRY(h, H5Aread(attribute, type, values));
    return OVL_OK;
}
