#include "io/npy_format.h"
#include "io/output.h"
#include "io/ranks.h"
#include "io/temporary.h"

#include <inttypes.h>

typedef struct {
    ovl_array array;
    char header[OVL_NPY_HEADER_ROOM];
    int header_bytes;
    ovl_temporary temporary;
} npy_file;

static ovl_status open_file(npy_file *file, ovl_context *context, const char *path) {
    file->header_bytes = ovl_npy_compose(&file->array, file->header);
    return ovl_temporary_open(&file->temporary, context, path,
                              file->header_bytes + ovl_array_bytes(&file->array));
}

static ovl_status finish_file(npy_file *file, ovl_status status) {
    ovl_temporary *temporary = &file->temporary;
    if (!status && temporary->group.rank == 0)
        status = ovl_output_write(temporary, file->header, file->header_bytes, 0);
    return ovl_temporary_finish(temporary, status);
}

ovl_status ovl_npy_save(const ovl_output *out) {
    npy_file file = {out->array};
    OVL_TRY(open_file(&file, out->info.context, out->path));
    if (!out->trial)
        return finish_file(&file, ovl_output_dense(out, &file.temporary, file.header_bytes));
    ovl_temporary_discard(&file.temporary);
    return OVL_OK;
}

static ovl_status measure_table(ovl_array *table, int64_t rows, int64_t columns, const char *path) {
    table->shape[0] = rows;
    table->shape[1] = columns;
    OVL_REQUIRE(rows >= 0 && columns >= 0 && ovl_array_bytes(table) >= 0,
                "a file cannot hold %" PRId64 " rows of %" PRId64 " values", rows, columns);
    OVL_REQUIRE(!path || !*path || ovl_has_extension(path, ".npy"),
                "cannot write '%s': a table is saved only as .npy; end the name in that", path);
    return OVL_OK;
}

static ovl_status open_table(npy_file *file, ovl_context *context, int64_t rows, int64_t columns,
                             const char *path) {
    ovl_group group;
    OVL_TRY(ovl_io_group(context, &group));
    file->array = (ovl_array){ovl_element_of(OVL_F64), .axes = 2};
    OVL_TRY(ovl_group_agree(&group, group.rank ? OVL_OK
                                               : measure_table(&file->array, rows, columns, path)));
    return open_file(file, context, path);
}

static ovl_status write_table(const npy_file *file, const double *values) {
    int64_t bytes = ovl_array_bytes(&file->array);
    if (bytes)
        OVL_NOT_NULL(values);
    return ovl_output_write(&file->temporary, values, bytes, file->header_bytes);
}

ovl_status ovl_file_save_table(ovl_context *context, const double *values, int64_t rows,
                               int64_t columns, const char *path) {
    npy_file file;
    OVL_TRY(open_table(&file, context, rows, columns, path));
    return finish_file(&file, write_table(&file, values));
}

ovl_status ovl_file_check_save_table(ovl_context *context, int64_t rows, int64_t columns,
                                     const char *path) {
    npy_file file;
    OVL_TRY(open_table(&file, context, rows, columns, path));
    ovl_temporary_discard(&file.temporary);
    return OVL_OK;
}
