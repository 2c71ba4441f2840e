#include "io/hdf5/notes.h"

#include <stdio.h>

static ovl_status read_text(const ovl_h5 *h, hid_t attribute, hid_t type, ovl_note *note) {
    if (H5Tis_variable_str(type) > 0) {
        char *text = NULL;
        OVL_H5_TRY(h, H5Aread(attribute, type, &text));
        snprintf(note->text, sizeof note->text, "%s", text ? text : "");
        H5free_memory(text);
        return OVL_OK;
    }
    OVL_HID room = H5Tcopy(type);
    H5Tset_size(room, sizeof note->text);
    H5Tset_strpad(room, H5T_STR_NULLTERM);
    OVL_H5_TRY(h, H5Aread(attribute, room, note->text));
    return OVL_OK;
}

ovl_status ovl_h5_read_note(const void *object, const char *name, ovl_note *note) {
    const ovl_h5_object *its = object;
    htri_t exists;
    OVL_H5_TRY(its->h, exists = H5Aexists(its->id, name));
    if (!exists)
        return OVL_OK;
    OVL_HID attribute = H5I_INVALID_HID;
    OVL_H5_TRY(its->h, attribute = H5Aopen(its->id, name, H5P_DEFAULT));
    OVL_HID type = H5Aget_type(attribute);
    OVL_HID space = H5Aget_space(attribute);
    H5T_class_t kind = H5Tget_class(type);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    note->exists = count > 0;
    if (kind == H5T_STRING && count == 1)
        return read_text(its->h, attribute, type, note);
    if ((kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) || count < 1 ||
        count > OVL_MOST_NOTED)
        return OVL_OK;
    note->count = (int)count;
    note->floating = kind == H5T_FLOAT;
    note->single = note->floating && H5Tget_size(type) <= sizeof(float);
    OVL_H5_TRY(its->h, H5Aread(attribute, H5T_NATIVE_DOUBLE, note->values));
    return OVL_OK;
}
