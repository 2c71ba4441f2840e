#include "io/hdf5/checksums.h"

#include "io/hdf5/contents.h"
#include "io/hdf5/dataset.h"
#include "io/hdf5/header.h"

#include <stdio.h>

static const char *locate(const char *path, char place[OVL_H5_PATH_ROOM]) {
    snprintf(place, OVL_H5_PATH_ROOM, "/checksums%s", path);
    return place;
}

static ovl_status move(const ovl_h5 *h, hid_t dataset, uint64_t *sum) {
    return ovl_h5_move(h, dataset, H5T_NATIVE_UINT64, 0, &(ovl_slab){0}, sum);
}

/* The first write gives it its room. */
ovl_status ovl_checksum_create(const ovl_h5 *h, hid_t file, const char *path) {
    char place[OVL_H5_PATH_ROOM];
    OVL_HID dataset = H5I_INVALID_HID;
    OVL_TRY(ovl_h5_create(h, file, locate(path, place), &(ovl_array){{'u', 8}}, &dataset));
    return move(h, dataset, &(uint64_t){0});
}

ovl_status ovl_checksum_settle(const ovl_h5 *h, hid_t file, const char *path, uint64_t sum) {
    char place[OVL_H5_PATH_ROOM];
    OVL_HID dataset = H5I_INVALID_HID;
    OVL_H5_TRY(h, dataset = H5Dopen2(file, locate(path, place), H5P_DEFAULT));
    uint64_t stored = sum;
    OVL_TRY(move(h, dataset, &stored));
    OVL_REQUIRE(stored == sum,
                "the checkpoint '%s' is altered or damaged: the values of '%s' fail their "
                "checksum; " OVL_DAMAGE_REMEDY,
                h->name, path);
    return OVL_OK;
}
