/* What a field must share with a checkpoint's to be loaded from it. */
#ifndef OVL_IO_HDF5_FORM_H
#define OVL_IO_HDF5_FORM_H

#include "io/hdf5/dataset.h"

typedef struct {
    int64_t type, meaning, element_bytes, components, centring, axes;
    int64_t cells[OVL_AXES], frame_low[OVL_AXES], frame_high[OVL_AXES];
} ovl_form;

ovl_form ovl_form_of(const ovl_field_info *field);

/* As attributes of the field's dataset. */
ovl_status ovl_form_write(const ovl_h5 *h, hid_t dataset, const ovl_field_info *field);
bool ovl_form_has(const char *attribute);
ovl_status ovl_form_read(const ovl_h5 *h, hid_t dataset, ovl_form *form);
ovl_status ovl_form_check(const ovl_h5 *h, hid_t dataset, const char *name,
                          const ovl_field_info *field);

#endif
