#include "io/hdf5/attributes.h"

#include "io/hdf5/checksums.h"
#include "io/hdf5/contents.h"
#include "io/hdf5/dataset.h"
#include "io/hdf5/sum.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_VALUES (INT64_C(1) << 40)
enum { LONGEST_TEXT = 1 << 26, PIECE_VALUES = 1 << 19 };

static const char *locate(const char *group, const char *name, char path[OVL_H5_PATH_ROOM]) {
    snprintf(path, OVL_H5_PATH_ROOM, "%s/%s", group, name);
    return path;
}

static ovl_status check_one(const ovl_attribute *attribute, bool trial) {
    const char *name = attribute->name;
    OVL_TRY(ovl_h5_check_name("an attribute", name));
    if (attribute->text) {
        OVL_REQUIRE(!attribute->count, "the attribute '%s' has both a text and numbers", name);
        OVL_REQUIRE(strnlen(attribute->text, LONGEST_TEXT + 1) <= LONGEST_TEXT,
                    "the attribute '%s' is longer than %d bytes", name, LONGEST_TEXT);
    }
    OVL_REQUIRE(attribute->count >= 0 && attribute->count <= MOST_VALUES,
                "the attribute '%s' has the `count` %" PRId64 ", which must be between 0 and 2^40",
                name, attribute->count);
    OVL_REQUIRE(attribute->values || !attribute->count || trial,
                "the attribute '%s' has null `values`", name);
    return OVL_OK;
}

ovl_status ovl_attributes_check(const ovl_checkpoint_config *config, bool trial) {
    const ovl_attribute *list = config->attributes;
    OVL_REQUIRE(config->attribute_count >= 0 && config->attribute_count <= OVL_MOST_NAMES,
                "`attribute_count` is %" PRId64 ", but must be between 0 and %d",
                config->attribute_count, OVL_MOST_NAMES);
    OVL_REQUIRE(list || !config->attribute_count, "`attributes` is null");
    for (int i = 0; i < config->attribute_count; i++) {
        OVL_TRY(check_one(&list[i], trial));
        for (int j = 0; j < i; j++)
            OVL_REQUIRE(strcmp(list[i].name, list[j].name) != 0, "two attributes are named '%s'",
                        list[i].name);
    }
    return OVL_OK;
}

static ovl_status create_text(const ovl_h5 *h, hid_t file, const char *path, const char *text,
                              hid_t *dataset) {
    OVL_HID type = H5Tcopy(H5T_C_S1);
    OVL_HID space = H5Screate(H5S_SCALAR);
    H5Tset_cset(type, H5T_CSET_UTF8);
    OVL_H5_TRY(h, H5Tset_size(type, strlen(text) + 1));
    return ovl_h5_create_as(h, file, path, type, space, dataset);
}

ovl_status ovl_attributes_create(const ovl_h5 *h, hid_t file, const char *group,
                                 const ovl_attributes *attributes) {
    OVL_HID creation = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(creation, false);
    H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    OVL_HID made = H5I_INVALID_HID;
    OVL_H5_TRY(h, made = H5Gcreate2(file, group, H5P_DEFAULT, creation, H5P_DEFAULT));
    for (int i = 0; i < attributes->count; i++) {
        const ovl_attribute *attribute = &attributes->list[i];
        char path[OVL_H5_PATH_ROOM];
        locate(group, attribute->name, path);
        ovl_array table = {ovl_element_of(OVL_F64), .axes = 1, {attribute->count}};
        OVL_HID dataset = H5I_INVALID_HID;
        OVL_TRY(attribute->text ? create_text(h, file, path, attribute->text, &dataset)
                                : ovl_h5_create(h, file, path, &table, &dataset));
        OVL_TRY(ovl_checksum_create(h, file, path));
    }
    return OVL_OK;
}

static ovl_status move_text(const ovl_h5 *h, hid_t dataset, char *text, uint64_t *sum) {
    OVL_HID type = H5Dget_type(dataset);
    OVL_TRY(ovl_h5_move(h, dataset, type, 0, &(ovl_slab){0}, text));
    *sum = ovl_sum(text, 1, 0, (int64_t)H5Tget_size(type));
    return OVL_OK;
}

static ovl_status move_table(const ovl_h5 *h, hid_t dataset, double *values, int64_t count,
                             uint64_t *sum) {
    for (int64_t at = 0; at < count; at += PIECE_VALUES) {
        ovl_slab slab = {{at}, {ovl_min(count - at, PIECE_VALUES)}};
        OVL_TRY(ovl_h5_move(h, dataset, H5T_NATIVE_DOUBLE, 1, &slab, values + at));
    }
    *sum = ovl_sum(values, sizeof *values, 0, count);
    return OVL_OK;
}

/* Makes room for what the dataset holds. */
static ovl_status allocate(const ovl_h5 *h, hid_t dataset, ovl_attribute *attribute) {
    OVL_HID type = H5Dget_type(dataset);
    OVL_HID space = H5Dget_space(dataset);
    int64_t count;
    OVL_H5_TRY(h, count = H5Sget_simple_extent_npoints(space));
    bool is_text = H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_ndims(space) == 0;
    size_t bytes = is_text ? H5Tget_size(type) : ovl_min(count, MOST_VALUES) * sizeof(double);
    void *room = calloc(bytes + 1, 1);
    if (!room)
        return OVL_FAIL(
            OVL_ERR_MEMORY,
            "out of host memory: the attribute '%s' of '%s' needs %zu bytes on each rank",
            attribute->name, h->name, bytes);
    if (is_text)
        attribute->text = room;
    else
        *attribute = (ovl_attribute){attribute->name, .values = room, ovl_min(count, MOST_VALUES)};
    return OVL_OK;
}

static ovl_status move(const ovl_h5 *h, hid_t file, const char *group, ovl_attribute *attribute) {
    char path[OVL_H5_PATH_ROOM];
    OVL_HID dataset = H5I_INVALID_HID;
    OVL_H5_TRY(h, dataset = H5Dopen2(file, locate(group, attribute->name, path), H5P_DEFAULT));
    if (!h->writing)
        OVL_TRY(allocate(h, dataset, attribute));
    uint64_t sum = 0;
    OVL_TRY(attribute->text
                ? move_text(h, dataset, (char *)attribute->text, &sum)
                : move_table(h, dataset, (double *)attribute->values, attribute->count, &sum));
    return ovl_checksum_settle(h, file, path, sum);
}

ovl_status ovl_attributes_write(const ovl_h5 *h, hid_t file, const char *group,
                                const ovl_attributes *attributes) {
    for (int i = 0; i < attributes->count; i++)
        OVL_TRY(move(h, file, group, &attributes->list[i]));
    return OVL_OK;
}

const ovl_attribute *ovl_attributes_find(const ovl_attributes *attributes, const char *name) {
    for (int i = 0; i < attributes->count; i++)
        if (strcmp(attributes->list[i].name, name) == 0)
            return &attributes->list[i];
    return NULL;
}

ovl_status ovl_attributes_add(ovl_attributes *attributes, const char *name, const double *values,
                              int count) {
    ovl_attribute *longer = realloc(attributes->list, (attributes->count + 1) * sizeof *longer);
    OVL_TRY(OVL_ALLOCATED(longer));
    double *copy = malloc(count * sizeof *copy);
    if (copy)
        memcpy(copy, values, count * sizeof *copy);
    attributes->list = longer;
    ovl_attribute *added = &longer[attributes->count++];
    *added = (ovl_attribute){strdup(name), .values = copy, count};
    return OVL_ALLOCATED(added->name && copy);
}

ovl_status ovl_attributes_read(const ovl_h5 *h, hid_t file, const char *group,
                               ovl_attributes *attributes) {
    H5G_info_t info;
    OVL_H5_TRY(h, H5Gget_info_by_name(file, group, &info, H5P_DEFAULT));
    OVL_TRY(OVL_ALLOCATED(attributes->list = calloc(info.nlinks + 1, sizeof(ovl_attribute))));
    for (hsize_t i = 0; i < info.nlinks; i++) {
        char name[OVL_LONGEST_NAME + 1];
        OVL_H5_TRY(h, H5Lget_name_by_idx(file, group, H5_INDEX_CRT_ORDER, H5_ITER_INC, i, name,
                                         sizeof name, H5P_DEFAULT));
        ovl_attribute *attribute = &attributes->list[attributes->count++];
        OVL_TRY(OVL_ALLOCATED(attribute->name = strdup(name)));
        OVL_TRY(move(h, file, group, attribute));
    }
    return OVL_OK;
}

void ovl_attributes_free(ovl_attributes *attributes) {
    for (int i = 0; i < attributes->count; i++) {
        free((char *)attributes->list[i].name);
        free((char *)attributes->list[i].text);
        free((double *)attributes->list[i].values);
    }
    free(attributes->list);
}
