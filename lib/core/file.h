/* Reads and writes that go on until all bytes have moved. On failure errno has the cause. */
#ifndef OVL_CORE_FILE_H
#define OVL_CORE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool ovl_file_read(int fd, void *data, size_t bytes, int64_t offset);
bool ovl_file_write(int fd, const void *data, size_t bytes, int64_t offset);

/* By its first line alone, so it may be damaged or of a later release. */
#define OVL_CHECKPOINT_TITLE "liboverlap checkpoint\n"
bool ovl_file_is_checkpoint(int fd);

#endif
