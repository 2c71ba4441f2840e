/* How the library calls HDF5: silently, under the context's deadline, and with no handle lost. */
#ifndef OVL_IO_HDF5_CALLS_H
#define OVL_IO_HDF5_CALLS_H

#include "comm/group.h"
#include "io/array.h"

#include <hdf5.h>

/* Who calls, and about which file. */
typedef struct {
    ovl_context *context;
    const char *name; /* as the user gave it */
    bool writing;
} ovl_h5;

/* Returns from the function if an HDF5 call gives a negative result. Calls that only make a handle
 * in memory need none of this: the call that is given a bad handle fails. */
#define OVL_H5_TRY(h, call)                                                                        \
    do {                                                                                           \
        OVL_TRY(ovl_h5_begin(h));                                                                  \
        OVL_TRY(ovl_h5_end(h, (call) >= 0));                                                       \
    } while (0)
ovl_status ovl_h5_begin(const ovl_h5 *h);
ovl_status ovl_h5_end(const ovl_h5 *h, bool succeeded);

/* The type of a handle that is closed at the end of its block. */
#define OVL_HID __attribute__((cleanup(ovl_h5_drop))) hid_t
void ovl_h5_drop(hid_t *id);

/* HDF5 prints no errors until the end of the block. Then the user's own setting is back. */
#define OVL_H5_QUIET                                                                               \
    __attribute__((cleanup(ovl_h5_restore), unused)) ovl_h5_printer printer = ovl_h5_silence()
typedef struct {
    H5E_auto2_t print;
    herr_t (*print_v1)(void *data);
    void *data;
} ovl_h5_printer;
ovl_h5_printer ovl_h5_silence(void);
void ovl_h5_restore(const ovl_h5_printer *printer);

/* Collective. Opens a file, which each rank already has as `fd`, through MPI-IO. */
ovl_status ovl_h5_open(const ovl_h5 *h, const ovl_group *group, const char *path, int fd,
                       hid_t *file);

/* The same for this rank alone, so that closing it waits for no other. */
ovl_status ovl_h5_open_alone(const ovl_h5 *h, const char *path, int fd, hid_t *file);

/* Collective if the opening was, but the status is this rank's. Does nothing if the file is not
 * open. */
ovl_status ovl_h5_close(const ovl_h5 *h, hid_t *file);

#endif
