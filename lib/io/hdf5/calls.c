#include "io/hdf5/calls.h"

#include <stdio.h>
#include <string.h>

enum { CAUSE_ROOM = 512 };

ovl_status ovl_h5_begin(const ovl_h5 *h) {
    return ovl_context_watch(h->context,
                             h->writing ? "HDF5, to write a file" : "HDF5, to read a file");
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *cause) {
    if (depth == 0 && error->desc)
        snprintf(cause, CAUSE_ROOM, "%s", error->desc);
    return 0;
}

static ovl_status explain(const ovl_h5 *h) {
    char cause[CAUSE_ROOM] = "no cause given";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, cause);
    for (char *end = cause; (end = strchr(end, '\n'));)
        *end = ' ';
    if (h->writing)
        return OVL_FAIL(OVL_ERR_IO, "cannot write '%s'; check the disk and its room (HDF5: %s)",
                        h->name, cause);
    if (strstr(cause, "lock file"))
        return OVL_FAIL(OVL_ERR_IO,
                        "cannot lock '%s'; close the program that is writing it or, if there is "
                        "none, set HDF5_USE_FILE_LOCKING=FALSE",
                        h->name);
    return OVL_FAIL(OVL_ERR_ARGUMENT,
                    "cannot read '%s': it is truncated, damaged or too new for HDF5 %d.%d; write "
                    "or copy it again (HDF5: %s)",
                    h->name, H5_VERS_MAJOR, H5_VERS_MINOR, cause);
}

ovl_status ovl_h5_end(const ovl_h5 *h, bool succeeded) {
    OVL_TRY(ovl_context_watch(h->context, NULL));
    return succeeded ? OVL_OK : explain(h);
}

void ovl_h5_drop(hid_t *id) {
    if (*id > 0)
        H5Idec_ref(*id);
    *id = H5I_INVALID_HID;
}

/* A printer that was set through HDF5's first API can only be had through that. */
ovl_h5_printer ovl_h5_silence(void) {
    ovl_h5_printer printer = {0};
#ifndef H5_NO_DEPRECATED_SYMBOLS
    unsigned is_v2 = 1;
    H5Eauto_is_v2(H5E_DEFAULT, &is_v2);
    if (!is_v2) {
        H5Eget_auto1(&printer.print_v1, &printer.data);
        if (printer.print_v1)
            H5Eset_auto1(NULL, NULL);
        return printer;
    }
#endif
    H5Eget_auto2(H5E_DEFAULT, &printer.print, &printer.data);
    if (printer.print)
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return printer;
}

void ovl_h5_restore(const ovl_h5_printer *printer) {
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (printer->print_v1)
        H5Eset_auto1(printer->print_v1, printer->data);
#endif
    if (printer->print)
        H5Eset_auto2(H5E_DEFAULT, printer->print, printer->data);
}

/* MPI-IO reads what precedes a colon as the name of a file system. */
static ovl_status open_shared(const ovl_h5 *h, MPI_Comm comm, const char *path, int fd,
                              hid_t *file) {
    char alias[32];
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", fd);
    OVL_HID access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_small_data_block_size(access, 0);
    OVL_H5_TRY(h, H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
    OVL_H5_TRY(h, *file = H5Fopen(strchr(path, ':') ? alias : path,
                                  h->writing ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access));
    return OVL_OK;
}

/* Closing needs all ranks, so a file that only some could open is left to HDF5. */
ovl_status ovl_h5_open(const ovl_h5 *h, const ovl_group *group, const char *path, int fd,
                       hid_t *file) {
    ovl_status status = open_shared(h, group->comm, path, fd, file);
    if (group->size > 1)
        status = ovl_group_agree(group, status);
    if (status)
        *file = H5I_INVALID_HID;
    return status;
}

ovl_status ovl_h5_open_alone(const ovl_h5 *h, const char *path, int fd, hid_t *file) {
    return ovl_h5_open(h, &(ovl_group){MPI_COMM_SELF, 0, 1, OVL_WAITER(NULL)}, path, fd, file);
}

ovl_status ovl_h5_close(const ovl_h5 *h, hid_t *file) {
    hid_t id = *file;
    *file = H5I_INVALID_HID;
    if (id > 0)
        OVL_H5_TRY(h, H5Fclose(id));
    return OVL_OK;
}
