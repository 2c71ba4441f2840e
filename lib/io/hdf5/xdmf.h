/* The XML that tells ParaView and VisIt what an HDF5 output holds. */
#ifndef OVL_IO_HDF5_XDMF_H
#define OVL_IO_HDF5_XDMF_H

#include "io/hdf5/form.h"
#include "io/output.h"

#include <limits.h>

typedef struct {
    char path[PATH_MAX + sizeof ".xdmf"];
    char *text;
    size_t bytes;
} ovl_xdmf;

typedef struct {
    const char *name;
    ovl_form form;
    double time;
} ovl_xdmf_field;

bool ovl_xdmf_can_name(const char *dataset);

/* Sets the path. Refuses names that XDMF cannot hold. */
ovl_status ovl_xdmf_place(ovl_xdmf *xdmf, const ovl_output *out, const char *dataset);

/* For the field that is being saved, and the file's others. Free the text even if this fails. */
ovl_status ovl_xdmf_compose(ovl_xdmf *xdmf, const ovl_output *out, const char *dataset,
                            const ovl_xdmf_field *others, int count);

/* Whether the path has a file that someone else wrote. */
bool ovl_xdmf_is_foreign(const ovl_xdmf *xdmf);

#endif
