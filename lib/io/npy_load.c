#include "core/file.h"
#include "io/dense.h"
#include "io/input.h"
#include "io/npy_format.h"
#include "io/ranks.h"

#include <stdlib.h>

static ovl_status named(const ovl_input *in, ovl_status status) {
    return status ? OVL_FAIL(status, "'%s' %s", in->path, ovl_error_message()) : OVL_OK;
}

static ovl_status read_header(ovl_input *in, char *header) {
    OVL_TRY(OVL_ALLOCATED(header));
    if (!ovl_file_read(in->fd, header, in->start, 0))
        return ovl_input_failure(in);
    return named(in, ovl_npy_parse(header, in->start, in->bytes, &in->array));
}

static ovl_status find_array(ovl_input *in) {
    OVL_REQUIRE(!in->dataset, "'%s' is a .npy file, which has no datasets; leave out ':%s'",
                in->path, in->dataset);
    char prefix[OVL_NPY_PREFIX_BYTES];
    if (!ovl_file_read(in->fd, prefix, ovl_min(in->bytes, sizeof prefix), 0))
        return ovl_input_failure(in);
    OVL_TRY(named(in, ovl_npy_measure(prefix, in->bytes, &in->start)));
    char *header = malloc(in->start);
    ovl_status status = read_header(in, header);
    free(header);
    return status;
}

static ovl_status open_input(ovl_input *in) {
    OVL_TRY(ovl_io_watch(in->context, false));
    return ovl_io_end_watch(in->context, find_array(in));
}

static ovl_status read_slab(const ovl_input *in, const ovl_slab *slab, void *values) {
    ovl_dense_file file = {in->fd, in->start, &in->array};
    OVL_TRY(ovl_io_watch(in->context, false));
    bool done = ovl_dense_read(&file, slab, values);
    return ovl_io_end_watch(in->context, done ? OVL_OK : ovl_input_failure(in));
}

const ovl_reader ovl_npy_reader = {open_input, read_slab};
