/* How the library calls netCDF. That is opened on first need: it brings some forty libraries, which
 * would slow the start of every program. */
#ifndef OVL_IO_NETCDF_CALLS_H
#define OVL_IO_NETCDF_CALLS_H

#include "core/loader.h"
#include "io/input.h"

#include <netcdf.h>

/* clang-format off */
#define OVL_NETCDF_FUNCTIONS(X)                                                                    \
    X(nc_close) X(nc_get_att_double) X(nc_get_att_string) X(nc_get_att_text) X(nc_get_vara)        \
    X(nc_free_string) X(nc_inq) X(nc_inq_att) X(nc_inq_attname) X(nc_inq_dim) X(nc_inq_format)     \
    X(nc_inq_grpname) X(nc_inq_grps) X(nc_inq_libvers) X(nc_inq_type) X(nc_inq_user_type)          \
    X(nc_inq_var) X(nc_inq_var_chunking) X(nc_open) X(nc_set_var_chunk_cache) X(nc_strerror)
/* clang-format on */

typedef struct {
    OVL_NETCDF_FUNCTIONS(OVL_POINTER_TO)
} ovl_netcdf_api;
extern ovl_netcdf_api ovl_netcdf;

ovl_status ovl_netcdf_open(const ovl_input *in);

/* Returns from the function if the call fails or outlasts the timeout. */
#define OVL_NC_TRY(in, function, ...)                                                              \
    do {                                                                                           \
        OVL_TRY(ovl_context_watch((in)->context, "netCDF, to read a file"));                       \
        OVL_TRY(ovl_netcdf_end(in, ovl_netcdf.function(__VA_ARGS__)));                             \
    } while (0)
ovl_status ovl_netcdf_end(const ovl_input *in, int result);

/* Refuses a classic file that is too short for its variables, for which netCDF would give zeros. */
ovl_status ovl_netcdf_check_length(const ovl_input *in, int file);

#endif
