#include "io/dense.h"

#include "core/file.h"

/* The bytes of a slab that are adjacent in the file too. */
static int64_t run_bytes(const ovl_array *array, const ovl_slab *slab) {
    int64_t run = array->element.bytes;
    for (int i = 0; i < array->axes; i++) {
        int a = array->fortran ? i : array->axes - 1 - i;
        run *= slab->count[a];
        if (slab->count[a] != array->shape[a])
            break;
    }
    return run;
}

static bool move(const ovl_dense_file *file, const ovl_slab *slab, char *into, const char *from) {
    const ovl_array *array = file->array;
    int64_t in_file[OVL_ARRAY_AXES], in_slab[OVL_ARRAY_AXES];
    ovl_array_strides(array, array->shape, in_file);
    ovl_array_strides(array, slab->count, in_slab);
    int64_t run = run_bytes(array, slab), bytes = array->element.bytes;
    for (int a = 0; a < array->axes; a++)
        bytes *= slab->count[a];
    for (int64_t done = 0; done < bytes; done += run) {
        int64_t offset = file->start;
        for (int a = 0; a < array->axes; a++)
            offset += (slab->start[a] + done / in_slab[a] % slab->count[a]) * in_file[a];
        if (!(into ? ovl_file_read(file->fd, into + done, run, offset)
                   : ovl_file_write(file->fd, from + done, run, offset)))
            return false;
    }
    return true;
}

bool ovl_dense_read(const ovl_dense_file *file, const ovl_slab *slab, void *values) {
    return move(file, slab, values, NULL);
}

bool ovl_dense_write(const ovl_dense_file *file, const ovl_slab *slab, const void *values) {
    return move(file, slab, NULL, values);
}
