/* Bytes on the heap: source text and compiled code. A zero byte follows them. */
#ifndef OVL_CORE_BLOB_H
#define OVL_CORE_BLOB_H

#include "core/status.h"

typedef struct {
    char *data;
    size_t bytes;
} ovl_blob;

ovl_status ovl_blob_allocate(ovl_blob *blob, size_t bytes);
ovl_status ovl_blob_append(ovl_blob *blob, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void ovl_blob_free(ovl_blob *blob);

/* Whole regular files, by descriptor. These set no message. */
bool ovl_blob_read(ovl_blob *blob, int fd);
bool ovl_blob_write(const ovl_blob *blob, int fd);

#endif
