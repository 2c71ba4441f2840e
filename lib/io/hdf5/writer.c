#include "io/hdf5/writer.h"

#include "io/output.h"
#include "io/ranks.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Adds up the datasets that have no room yet. Opened for writing through MPI-IO, they get it. */
static herr_t visit(hid_t file, const char *path, const H5L_info_t *link, void *bytes) {
    OVL_HID object = H5Oopen(file, path, H5P_DEFAULT);
    if (object < 0)
        return -1;
    if (H5Iget_type(object) != H5I_DATASET || H5Dget_storage_size(object))
        return 0;
    OVL_HID type = H5Dget_type(object);
    OVL_HID space = H5Dget_space(object);
    *(int64_t *)bytes += (int64_t)H5Tget_size(type) * H5Sget_simple_extent_npoints(space);
    return 0;
}

static ovl_status count_unplaced(const ovl_h5 *h, hid_t file, int64_t *bytes) {
    *bytes = 0;
    OVL_H5_TRY(h, H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, bytes));
    return OVL_OK;
}

/* HDF5 first looks for a file of the name that it is given, so that is one that cannot exist. */
static ovl_status build_head(ovl_h5_writer *w, void **head) {
    enum { GROWTH_BYTES = 1 << 16 };
    const ovl_h5 *h = &w->h;
    OVL_HID access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_small_data_block_size(access, 0);
    OVL_H5_TRY(h, H5Pset_fapl_core(access, GROWTH_BYTES, false));
    OVL_HID file = H5I_INVALID_HID;
    OVL_H5_TRY(h, file = H5Fcreate("/dev/null/liboverlap", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    OVL_TRY(w->describe(h, file, w->user));
    int64_t image_bytes, value_bytes;
    OVL_TRY(count_unplaced(h, file, &value_bytes));
    OVL_H5_TRY(h, H5Fflush(file, H5F_SCOPE_LOCAL));
    OVL_H5_TRY(h, image_bytes = H5Fget_file_image(file, NULL, 0));
    OVL_TRY(OVL_ALLOCATED(*head = malloc(image_bytes)));
    OVL_H5_TRY(h, H5Fget_file_image(file, *head, image_bytes));
    w->head_bytes = w->lead + image_bytes;
    w->bytes = w->head_bytes + value_bytes;
    return OVL_OK;
}

static ovl_status place_datasets(const ovl_h5_writer *w) {
    hid_t file;
    OVL_TRY(ovl_h5_open_alone(&w->h, w->temporary.path, w->temporary.fd, &file));
    int64_t unplaced;
    ovl_status status = count_unplaced(&w->h, file, &unplaced);
    ovl_status closed = ovl_h5_close(&w->h, &file);
    OVL_TRY(closed ? closed : status);
    struct stat placed;
    if (fstat(w->temporary.fd, &placed) != 0)
        return ovl_temporary_failure(&w->temporary);
    if (unplaced || placed.st_size != w->bytes)
        return OVL_FAIL(OVL_ERR_IO,
                        "cannot write '%s': HDF5 %d.%d lays it out in an unknown way; build with "
                        "a release from 1.10 to 1.14",
                        w->h.name, H5_VERS_MAJOR, H5_VERS_MINOR);
    return OVL_OK;
}

static ovl_status lay_out(const ovl_h5_writer *w, const void *head) {
    OVL_TRY(ovl_output_write(&w->temporary, head, w->head_bytes - w->lead, w->lead));
    OVL_TRY(ovl_temporary_flush(&w->temporary));
    return place_datasets(w);
}

static ovl_status open_file(ovl_h5_writer *w, const void *head) {
    const ovl_group *group = &w->temporary.group;
    OVL_TRY(ovl_group_agree(group, group->rank ? OVL_OK : lay_out(w, head)));
    return ovl_h5_open(&w->h, group, w->temporary.path, w->temporary.fd, &w->file);
}

static ovl_status open_temporary(ovl_h5_writer *w, void **head) {
    ovl_group group;
    OVL_TRY(ovl_io_group(w->h.context, &group));
    OVL_TRY(ovl_group_agree(&group, group.rank ? OVL_OK : build_head(w, head)));
    return ovl_temporary_open(&w->temporary, w->h.context, w->h.name, w->bytes);
}

ovl_status ovl_h5_writer_open(ovl_h5_writer *w) {
    void *head = NULL;
    ovl_status status = open_temporary(w, &head);
    if (!status && !w->trial && (status = open_file(w, head)))
        ovl_temporary_discard(&w->temporary);
    free(head);
    return status;
}

/* NFS reports a full disk late, and must do so before HDF5 closes the file. Then the ranks meet,
 * where one that is missing can be named and the wait broken off. */
ovl_status ovl_h5_writer_close(ovl_h5_writer *w, ovl_status status) {
    const ovl_group *group = &w->temporary.group;
    ovl_status flushed = ovl_temporary_flush(&w->temporary);
    status = ovl_group_agree(group, flushed ? flushed : status);
    ovl_status closed = ovl_h5_close(&w->h, &w->file);
    return status ? status : ovl_group_agree(group, closed);
}
