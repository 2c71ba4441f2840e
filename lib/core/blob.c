#include "core/blob.h"

#include "core/file.h"
#include "core/text.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 28 };

ovl_status ovl_blob_allocate(ovl_blob *blob, size_t bytes) {
    *blob = (ovl_blob){calloc(bytes + 1, 1), bytes};
    return OVL_ALLOCATED(blob->data);
}

ovl_status ovl_blob_append(ovl_blob *blob, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t added = ovl_vformat(NULL, 0, format, arguments);
    va_end(arguments);
    char *grown = realloc(blob->data, blob->bytes + added + 1);
    OVL_TRY(OVL_ALLOCATED(grown));
    va_start(arguments, format);
    ovl_vformat(grown + blob->bytes, added + 1, format, arguments);
    va_end(arguments);
    *blob = (ovl_blob){grown, blob->bytes + added};
    return OVL_OK;
}

void ovl_blob_free(ovl_blob *blob) {
    free(blob->data);
    *blob = (ovl_blob){0};
}

bool ovl_blob_read(ovl_blob *blob, int fd) {
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > LARGEST_FILE)
        return false;
    *blob = (ovl_blob){calloc(file.st_size + 1, 1), file.st_size};
    if (blob->data && ovl_file_read(fd, blob->data, blob->bytes, 0))
        return true;
    ovl_blob_free(blob);
    return false;
}

bool ovl_blob_write(const ovl_blob *blob, int fd) {
    return ovl_file_write(fd, blob->data, blob->bytes, 0);
}
