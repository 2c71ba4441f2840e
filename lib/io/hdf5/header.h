/* The lines of text that start a checkpoint. They vouch for its length and for all of HDF5's
 * structure, so that HDF5, which can crash on a damaged file, is never shown one. */
#ifndef OVL_IO_HDF5_HEADER_H
#define OVL_IO_HDF5_HEADER_H

#include "io/temporary.h"

#define OVL_DAMAGE_REMEDY "copy it again, or restart from an older checkpoint"

enum { OVL_HEADER_BYTES = 512, OVL_CHECKPOINT_VERSION = 2 };

typedef struct {
    int64_t version, bytes, head_bytes;
    uint64_t checksum; /* of HDF5's structure, which follows these lines */
} ovl_header;

/* Neither is collective. */
ovl_status ovl_header_write(const ovl_temporary *temporary, int64_t head_bytes, int64_t bytes);
ovl_status ovl_header_check(const char *path, int fd, ovl_header *header);

#endif
