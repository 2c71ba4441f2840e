/* The XML that tells ParaView and VisIt what an HDF5 output holds. No I/O here. */
#ifndef OVL_IO_HDF5_XDMF_H
#define OVL_IO_HDF5_XDMF_H

#include "io/output.h"

#include <limits.h>

typedef struct {
    char path[PATH_MAX + sizeof ".xdmf"];
    char *text;
    size_t bytes;
} ovl_xdmf;

/* Refuses names that XDMF cannot hold. Free the text even then. */
ovl_status ovl_xdmf_compose(ovl_xdmf *xdmf, const ovl_output *out, const char *dataset);

#endif
