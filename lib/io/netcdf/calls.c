#include "io/netcdf/calls.h"

#include "config.h"
#include "io/output.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define OVL_API_TABLE ovl_netcdf
ovl_netcdf_api ovl_netcdf;

static char version[32];

static ovl_status load(void) {
    static const ovl_symbol symbols[] = {OVL_NETCDF_FUNCTIONS(OVL_SYMBOL_OF)};
    return ovl_library_load(OVL_NETCDF_SONAME, OVL_NETCDF_LIBDIR, symbols, OVL_COUNT(symbols));
}

ovl_status ovl_netcdf_open(const ovl_input *in) {
    if (!load())
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "'%s' needs netCDF, which cannot be opened (%s); install it, or add its folder "
                    "to LD_LIBRARY_PATH",
                    in->path, ovl_error_message());
}

static void find_version(void) {
    const char *text = ovl_netcdf.nc_inq_libvers();
    snprintf(version, sizeof version, "%.*s", (int)strcspn(text, " "), text);
}

const char *ovl_netcdf_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return load() || pthread_once(&once, find_version) ? NULL : version;
}

ovl_status ovl_netcdf_end(const ovl_input *in, int result) {
    OVL_TRY(ovl_context_watch(in->context, NULL));
    OVL_REQUIRE(result == NC_NOERR,
                "cannot read '%s': it is truncated, damaged, or compressed with a filter that "
                "netCDF lacks; write or copy it again (%s)",
                in->name, ovl_netcdf.nc_strerror(result));
    return OVL_OK;
}
