/* A field as an HDF5 file, with an XDMF file beside it. */
#include "io/hdf5/contents.h"
#include "io/hdf5/merge.h"
#include "io/hdf5/writer.h"

#include <stdlib.h>

const char *ovl_hdf5_version(void) {
    return H5_VERSION;
}

static const char *name_of(const ovl_output *out) {
    return out->config.name && *out->config.name ? out->config.name : "u";
}

static ovl_status describe(const ovl_h5 *h, hid_t file, const void *user) {
    const ovl_output *out = user;
    OVL_HID dataset = H5I_INVALID_HID;
    OVL_TRY(ovl_h5_create(h, file, name_of(out), &out->array, &dataset));
    return ovl_merge_label(h, dataset, out);
}

typedef struct {
    const ovl_h5 *h;
    hid_t dataset;
    const ovl_array *array;
} target;

static ovl_status write_slab(const ovl_slab *slab, const void *values, void *user) {
    const target *to = user;
    OVL_HID type = ovl_h5_type(to->array->element);
    return ovl_h5_move(to->h, to->dataset, type, to->array->axes, slab, (void *)values);
}

static ovl_status fill(const ovl_h5 *h, hid_t file, const ovl_output *out) {
    OVL_HID dataset = H5I_INVALID_HID;
    ovl_status opened = ovl_h5_open_dataset(h, file, name_of(out), &dataset);
    return ovl_output_slabs(out, write_slab, &(target){h, dataset, &out->array}, opened);
}

static ovl_status save_values(const ovl_output *out, ovl_merge *merge) {
    OVL_TRY(ovl_group_broadcast(&out->group, &merge->needed, sizeof merge->needed, 0));
    if (merge->needed)
        return ovl_merge_save(out, name_of(out), merge);
    ovl_h5_writer writer = {{out->info.context, out->path, true}, out->trial, 0, describe, out};
    OVL_TRY(ovl_h5_writer_open(&writer));
    if (out->trial) {
        ovl_temporary_discard(&writer.temporary);
        return OVL_OK;
    }
    writer.temporary.basis = out->config.flags & OVL_OVERWRITE ? NULL : &merge->target.entry;
    return ovl_temporary_finish(&writer.temporary,
                                ovl_h5_writer_close(&writer, fill(&writer.h, writer.file, out)));
}

/* The XDMF file is written first and named last, so that it never refers to a missing file. */
static ovl_status save_both(const ovl_output *out, const ovl_xdmf *xdmf, ovl_merge *merge) {
    ovl_temporary temporary;
    OVL_TRY(ovl_temporary_open(&temporary, out->info.context, xdmf->path, (int64_t)xdmf->bytes));
    ovl_status status = ovl_group_agree(
        &out->group,
        out->group.rank ? OVL_OK : ovl_output_write(&temporary, xdmf->text, xdmf->bytes, 0));
    if (!status)
        status = save_values(out, merge);
    if (!status && !out->trial)
        return ovl_temporary_finish(&temporary, status);
    ovl_temporary_discard(&temporary);
    return status;
}

static ovl_status prepare(const ovl_output *out, ovl_xdmf *xdmf, ovl_merge *merge) {
    OVL_TRY(ovl_h5_check_name("a dataset", name_of(out)));
    OVL_TRY(ovl_xdmf_place(xdmf, out, name_of(out)));
    if (out->group.rank)
        return OVL_OK;
    if (!(out->config.flags & OVL_OVERWRITE))
        OVL_TRY(ovl_merge_plan(out, name_of(out), merge));
    OVL_REQUIRE(out->config.flags & OVL_OVERWRITE || !ovl_xdmf_is_foreign(xdmf),
                "cannot write '%s': that would replace '%s', which liboverlap did not write; "
                "rename that, or save to another file",
                out->path, xdmf->path);
    return ovl_xdmf_compose(xdmf, out, name_of(out), merge->fields, merge->count);
}

ovl_status ovl_hdf5_save(const ovl_output *out) {
    OVL_H5_QUIET;
    ovl_xdmf xdmf = {0};
    ovl_merge merge = {0};
    ovl_status status = ovl_group_agree(&out->group, prepare(out, &xdmf, &merge));
    if (!status)
        status = save_both(out, &xdmf, &merge);
    ovl_merge_free(&merge);
    free(xdmf.text);
    return status;
}
