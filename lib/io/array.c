#include "io/array.h"

#include "core/file.h"
#include "core/hash.h"

#include <string.h>

bool ovl_array_move(const ovl_array_file *file, const ovl_box *box, char *values, bool writing) {
    int64_t run = 1; /* cells that are adjacent in the file too */
    for (int a = 0; a < OVL_AXES; a++) {
        run *= ovl_box_length(box, a);
        if (ovl_box_length(box, a) != ovl_box_length(&file->whole, a))
            break;
    }
    size_t bytes = run * file->cell_bytes;
    for (ovl_box part = {0}; ovl_box_next_piece(box, run, &part); values += bytes) {
        int64_t offset = file->start + ovl_box_index(&file->whole, part.lo) * file->cell_bytes;
        if (!(writing ? ovl_file_write(file->fd, values, bytes, offset)
                      : ovl_file_read(file->fd, values, bytes, offset)))
            return false;
    }
    return true;
}

ovl_status ovl_io_group(const ovl_context *context, ovl_group *group) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OVL_TRY(ovl_context_describe(context, &info));
    return ovl_group_borrow(info.comm, group);
}

ovl_status ovl_io_match_path(const ovl_group *group, const char *path) {
    uint64_t hash = path ? ovl_hash_bytes(0, path, strlen(path)) : 0;
    return ovl_group_match(group, &(ovl_fact){"`path`", (int64_t)hash}, 1);
}
