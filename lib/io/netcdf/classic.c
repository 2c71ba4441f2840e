/* The least length of a classic file: where its values begin, and their bytes. netCDF has no call
 * that gives it, so the header is counted as the format's specification lays it out. */
#include "core/file.h"
#include "io/netcdf/calls.h"

#include <math.h>
#include <string.h>

typedef struct {
    const ovl_input *in;
    int file;
    int count_bytes; /* of a number in the header */
    double bytes;    /* of the header so far */
    double begin, values;
} total;

static double padded(double bytes) {
    return 4 * ceil(bytes / 4);
}

static void add_name(total *t, const char *name) {
    t->bytes += t->count_bytes + padded((double)strlen(name));
}

static ovl_status add_attributes(total *t, int variable, int count) {
    t->bytes += 4 + t->count_bytes;
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1];
        nc_type type;
        size_t length, size;
        OVL_NC_TRY(t->in, nc_inq_attname, t->file, variable, i, name);
        OVL_NC_TRY(t->in, nc_inq_att, t->file, variable, name, &type, &length);
        OVL_NC_TRY(t->in, nc_inq_type, t->file, type, NULL, &size);
        add_name(t, name);
        t->bytes += 4 + t->count_bytes + padded((double)length * (double)size);
    }
    return OVL_OK;
}

static ovl_status add_variable(total *t, int variable, int offset_bytes) {
    char name[NC_MAX_NAME + 1];
    nc_type type;
    int axes, dimensions[NC_MAX_VAR_DIMS], attributes;
    size_t size;
    OVL_NC_TRY(t->in, nc_inq_var, t->file, variable, name, &type, &axes, dimensions, &attributes);
    OVL_NC_TRY(t->in, nc_inq_type, t->file, type, NULL, &size);
    double values = (double)size;
    for (int a = 0; a < axes; a++) {
        OVL_NC_TRY(t->in, nc_inq_dim, t->file, dimensions[a], NULL, &size);
        values *= (double)size;
    }
    add_name(t, name);
    t->bytes += (2 + axes) * t->count_bytes + 4 + offset_bytes;
    t->values += values;
    OVL_TRY(add_attributes(t, variable, attributes));
    unsigned char digits[8]; /* its entry ends with its offset, the highest byte first */
    if (!ovl_file_read(t->in->fd, digits, offset_bytes, (int64_t)t->bytes - offset_bytes))
        return OVL_OK;
    double begin = 0;
    for (int i = 0; i < offset_bytes; i++)
        begin = 256 * begin + digits[i];
    t->begin = variable ? fmin(t->begin, begin) : begin;
    return OVL_OK;
}

ovl_status ovl_netcdf_check_length(const ovl_input *in, int file) {
    int format, dimensions, variables, attributes;
    OVL_NC_TRY(in, nc_inq_format, file, &format);
    if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC)
        return OVL_OK;
    total t = {in, file, format == NC_FORMAT_CDF5 ? 8 : 4};
    t.bytes = 3 * (4 + t.count_bytes);
    OVL_NC_TRY(in, nc_inq, file, &dimensions, &variables, &attributes, NULL);
    for (int d = 0; d < dimensions; d++) {
        char name[NC_MAX_NAME + 1];
        OVL_NC_TRY(in, nc_inq_dim, file, d, name, NULL);
        add_name(&t, name);
        t.bytes += t.count_bytes;
    }
    OVL_TRY(add_attributes(&t, NC_GLOBAL, attributes));
    for (int v = 0; v < variables; v++)
        OVL_TRY(add_variable(&t, v, format == NC_FORMAT_CLASSIC ? 4 : 8));
    double least = fmax(t.bytes, t.values > 0 ? t.begin : 0) + t.values;
    OVL_REQUIRE((double)in->bytes >= least,
                "'%s' is truncated: it has %.0f of at least %.0f bytes; write or copy it again",
                in->path, (double)in->bytes, least);
    return OVL_OK;
}
