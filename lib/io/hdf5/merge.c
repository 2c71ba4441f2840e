#include "io/hdf5/merge.h"

#include "core/file.h"
#include "io/ranks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 22, STRUCTURE_BYTES = 1 << 20 };

#if !H5_VERSION_GE(1, 12, 0)
#define H5Treclaim H5Dvlen_reclaim
#endif

ovl_status ovl_merge_label(const ovl_h5 *h, hid_t dataset, const ovl_output *out) {
    OVL_TRY(ovl_h5_put(h, dataset, "time", H5T_NATIVE_DOUBLE, 0, &out->config.time));
    return ovl_form_write(h, dataset, &out->info);
}

/* Those that a save writes, and those that say how to read the values that it replaces. */
static bool is_replaced(const char *attribute) {
    static const char *const names[] = {"time",       "scale_factor",  "add_offset",  "_Unsigned",
                                        "_FillValue", "missing_value", "valid_range", "valid_min",
                                        "valid_max",  "MATLAB_class"};
    for (int i = 0; i < OVL_COUNT(names); i++)
        if (strcmp(attribute, names[i]) == 0)
            return true;
    return ovl_form_has(attribute);
}

static herr_t stop_at_kept(hid_t object, const char *name, const H5A_info_t *info, void *unused) {
    return !is_replaced(name);
}

static herr_t stop_at_label(hid_t object, const char *name, const H5A_info_t *info, void *unused) {
    return strcmp(name, "time") == 0 || ovl_form_has(name);
}

static herr_t stop_at_any(hid_t object, const char *name, const H5A_info_t *info, void *unused) {
    return 1;
}

static bool has_attribute(hid_t object, H5A_operator2_t stop) {
    return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, stop, NULL) != 0;
}

typedef struct {
    const ovl_h5 *h;
    const char *name;
    const ovl_array *array;
    ovl_merge *merge;
    ovl_status status;
} survey;

static bool has_shape(hid_t dataset, const ovl_array *array) {
    OVL_HID space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK];
    bool same = H5Sget_simple_extent_dims(space, shape, NULL) == array->axes;
    for (int a = 0; same && a < array->axes; a++)
        same = shape[a] == (hsize_t)array->shape[a];
    return same;
}

/* Another program's dataset may be a whole series, or have a `time` or a `type` of its own. */
static ovl_status check_replaced(const survey *s, hid_t object) {
    OVL_REQUIRE(
        H5Iget_type(object) == H5I_DATASET,
        "cannot write '%s': its '%s' is a group, a link or too new for this HDF5; choose another "
        "`name`, " OVL_OVERWRITE_REMEDY,
        s->h->name, s->name);
    OVL_REQUIRE(H5Aexists(object, "DIMENSION_LIST") <= 0 &&
                    H5Aexists(object, "REFERENCE_LIST") <= 0,
                "cannot write '%s': its dataset '%s' is tied to others as netCDF's variables are; "
                "choose another `name`, " OVL_OVERWRITE_REMEDY,
                s->h->name, s->name);
    OVL_REQUIRE(
        H5Aexists(object, "frame_high") > 0 ||
            (has_shape(object, s->array) && !has_attribute(object, stop_at_label)),
        "cannot write '%s': its dataset '%s' has %s; choose another `name`, " OVL_OVERWRITE_REMEDY,
        s->h->name, s->name,
        has_shape(object, s->array) ? "attributes that a save would change, such as `time`"
                                    : "another shape, and liboverlap did not write it");
    s->merge->needed |= has_attribute(object, stop_at_kept);
    return OVL_OK;
}

static ovl_status note_other(const survey *s, const char *name, hid_t object) {
    ovl_merge *merge = s->merge;
    ovl_xdmf_field field = {0};
    merge->needed = true;
    if (H5Iget_type(object) != H5I_DATASET || !ovl_xdmf_can_name(name) ||
        H5Aexists(object, "frame_high") <= 0 ||
        ovl_h5_get(s->h, object, "time", H5T_NATIVE_DOUBLE, 0, &field.time) ||
        ovl_form_read(s->h, object, &field.form) ||
        !ovl_type_has_numbers((ovl_type)field.form.type))
        return OVL_OK;
    ovl_xdmf_field *longer = realloc(merge->fields, (merge->count + 1) * sizeof field);
    OVL_TRY(OVL_ALLOCATED(longer));
    merge->fields = longer;
    OVL_TRY(OVL_ALLOCATED(field.name = strdup(name)));
    longer[merge->count++] = field;
    return OVL_OK;
}

static herr_t visit(hid_t file, const char *name, const H5L_info_t *link, void *user) {
    survey *s = user;
    OVL_HID object =
        link->type == H5L_TYPE_HARD ? H5Oopen(file, name, H5P_DEFAULT) : H5I_INVALID_HID;
    s->status =
        strcmp(name, s->name) == 0 ? check_replaced(s, object) : note_other(s, name, object);
    return s->status != OVL_OK;
}

static ovl_status take_survey(survey *s) {
    OVL_HID file = H5I_INVALID_HID;
    OVL_H5_TRY(s->h, file = H5Fopen(s->h->name, H5F_ACC_RDONLY, H5P_DEFAULT));
    OVL_HID creation = H5Fget_create_plist(file);
    hsize_t user_block = 0;
    H5Pget_userblock(creation, &user_block);
    s->merge->needed = user_block || has_attribute(file, stop_at_any);
    OVL_H5_TRY(s->h, H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit, s));
    return OVL_OK;
}

ovl_status ovl_merge_plan(const ovl_output *out, const char *name, ovl_merge *merge) {
    OVL_TRY(ovl_target_inspect(out->info.context, out->path, &merge->target));
    OVL_REQUIRE(merge->target.kind != OVL_HOLDS_CHECKPOINT,
                "cannot write '%s': it is a checkpoint; " OVL_OVERWRITE_REMEDY, out->path);
    if (merge->target.kind != OVL_HOLDS_HDF5)
        return OVL_OK;
    survey s = {&(ovl_h5){out->info.context, out->path}, name, &out->array, merge};
    ovl_status status = take_survey(&s);
    return status ? OVL_FAIL(status,
                             "cannot save into '%s' without losing what it holds: %s. "
                             "Or " OVL_OVERWRITE_REMEDY,
                             out->path, ovl_error_message())
                  : s.status;
}

void ovl_merge_free(ovl_merge *merge) {
    for (int i = 0; i < merge->count; i++)
        free((char *)merge->fields[i].name);
    free(merge->fields);
}

static ovl_status copy_pieces(const ovl_temporary *temporary, int from, char *piece,
                              int64_t bytes) {
    OVL_TRY(OVL_ALLOCATED(piece));
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
        size_t length = ovl_min(bytes - at, PIECE_BYTES);
        OVL_TRY(ovl_io_watch(temporary->context, true));
        bool done = ovl_file_read(from, piece, length, at) &&
                    ovl_file_write(temporary->fd, piece, length, at);
        OVL_TRY(
            ovl_io_end_watch(temporary->context, done ? OVL_OK : ovl_temporary_failure(temporary)));
    }
    return ovl_temporary_flush(temporary);
}

static ovl_status copy_file(const ovl_temporary *temporary, int64_t bytes) {
    int from = open(temporary->target, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return ovl_temporary_failure(temporary);
    char *piece = malloc(PIECE_BYTES);
    ovl_status status = copy_pieces(temporary, from, piece, bytes);
    free(piece);
    close(from);
    return status;
}

static herr_t copy_attribute(hid_t from, const char *name, const H5A_info_t *info, void *to) {
    if (is_replaced(name))
        return 0;
    OVL_HID attribute = H5Aopen(from, name, H5P_DEFAULT);
    OVL_HID type = H5Aget_type(attribute);
    OVL_HID space = H5Aget_space(attribute);
    OVL_HID copy = H5Acreate2(*(hid_t *)to, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    void *values =
        copy < 0 ? NULL : calloc(H5Sget_simple_extent_npoints(space) + 1, H5Tget_size(type));
    herr_t result =
        values && H5Aread(attribute, type, values) >= 0 ? H5Awrite(copy, type, values) : -1;
    if (result >= 0)
        H5Treclaim(type, space, H5P_DEFAULT, values);
    free(values);
    return result;
}

static ovl_status copy_attributes(const ovl_h5 *h, hid_t from, hid_t to) {
    OVL_H5_TRY(h, H5Aiterate2(from, H5_INDEX_NAME, H5_ITER_INC, NULL, copy_attribute, &to));
    return OVL_OK;
}

/* The old dataset is gone before the new one is made, which can then have its place. */
static ovl_status replace(const ovl_h5 *h, hid_t file, const ovl_output *out, const char *name,
                          int64_t *start) {
    OVL_HID shelf = H5I_INVALID_HID;
    OVL_HID dataset = H5I_INVALID_HID;
    htri_t exists;
    OVL_H5_TRY(h, exists = H5Lexists(file, name, H5P_DEFAULT));
    if (exists) {
        OVL_H5_TRY(h, shelf = H5Gcreate_anon(file, H5P_DEFAULT, H5P_DEFAULT));
        OVL_H5_TRY(h, dataset = H5Dopen2(file, name, H5P_DEFAULT));
        OVL_TRY(copy_attributes(h, dataset, shelf));
        ovl_h5_drop(&dataset);
        OVL_H5_TRY(h, H5Ldelete(file, name, H5P_DEFAULT));
    }
    OVL_TRY(ovl_h5_create_placed(h, file, name, &out->array, &dataset));
    OVL_TRY(ovl_merge_label(h, dataset, out));
    OVL_H5_TRY(h, *start = (int64_t)H5Dget_offset(dataset));
    return exists ? copy_attributes(h, shelf, dataset) : OVL_OK;
}

static ovl_status rebuild(const ovl_temporary *temporary, const ovl_output *out, const char *name,
                          int64_t *start) {
    const ovl_h5 h = {out->info.context, out->path, true};
    OVL_TRY(copy_file(temporary, temporary->basis->st_size));
    hid_t file = H5I_INVALID_HID;
    OVL_H5_TRY(&h, file = H5Fopen(temporary->path, H5F_ACC_RDWR, H5P_DEFAULT));
    ovl_status status = replace(&h, file, out, name, start);
    ovl_status closed = ovl_h5_close(&h, &file);
    return status ? status : closed ? closed : ovl_temporary_flush(temporary);
}

ovl_status ovl_merge_save(const ovl_output *out, const char *name, const ovl_merge *merge) {
    ovl_temporary temporary;
    int64_t start = 0,
            most = merge->target.entry.st_size + ovl_array_bytes(&out->array) + STRUCTURE_BYTES;
    OVL_TRY(ovl_temporary_open(&temporary, out->info.context, out->path, most));
    if (out->trial) {
        ovl_temporary_discard(&temporary);
        return OVL_OK;
    }
    temporary.basis = &merge->target.entry;
    ovl_status status = ovl_group_agree(
        &out->group, out->group.rank ? OVL_OK : rebuild(&temporary, out, name, &start));
    if (!status)
        status = ovl_group_broadcast(&out->group, &start, sizeof start, 0);
    if (!status)
        status = ovl_group_agree(&out->group, ovl_temporary_reopen(&temporary));
    return ovl_temporary_finish(&temporary,
                                status ? status : ovl_output_dense(out, &temporary, start));
}
