#include "core/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool move(int fd, char *data, size_t bytes, int64_t offset, bool writing) {
    while (bytes) {
        ssize_t moved = writing ? pwrite(fd, data, bytes, offset) : pread(fd, data, bytes, offset);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved == 0)
            errno = ENODATA;
        if (moved <= 0)
            return false;
        data += moved;
        offset += moved;
        bytes -= moved;
    }
    return true;
}

bool ovl_file_read(int fd, void *data, size_t bytes, int64_t offset) {
    return move(fd, data, bytes, offset, false);
}

bool ovl_file_write(int fd, const void *data, size_t bytes, int64_t offset) {
    return move(fd, (char *)data, bytes, offset, true);
}

bool ovl_file_is_checkpoint(int fd) {
    char line[sizeof OVL_CHECKPOINT_TITLE] = "";
    return ovl_file_read(fd, line, sizeof line - 1, 0) && strcmp(line, OVL_CHECKPOINT_TITLE) == 0;
}
