#include "io/hdf5/find.h"

#include "io/catalogue.h"
#include "io/hdf5/notes.h"

#include <stdio.h>
#include <string.h>

enum { LINK_ROOM = 1024 };

typedef struct {
    const ovl_h5 *h;
    const char *group; /* with no slash at its end */
    int group_bytes;
    ovl_catalogue catalogue;
    ovl_status status;
} survey;

bool ovl_h5_keeps_values_elsewhere(hid_t dataset) {
    OVL_HID creation = H5Dget_create_plist(dataset);
    return H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0;
}

/* The shape of a virtual dataset may lie in other files. */
static int count_long_axes(hid_t dataset) {
    if (ovl_h5_keeps_values_elsewhere(dataset))
        return 2;
    OVL_HID space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK];
    int long_axes = 0;
    for (int a = 0, axes = H5Sget_simple_extent_dims(space, shape, NULL); a < axes; a++)
        long_axes += shape[a] != 1;
    return long_axes;
}

static ovl_status add(survey *s, const char *name, hid_t dataset) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%s", s->group_bytes, s->group, s->group_bytes ? "/" : "",
             name);
    ovl_notes notes = {ovl_h5_read_note, &(ovl_h5_object){s->h, dataset}};
    ovl_note role, matlab;
    OVL_TRY(ovl_notes_read(&notes, "CLASS", &role));
    OVL_TRY(ovl_notes_read(&notes, "MATLAB_class", &matlab));
    OVL_HID type = H5Dget_type(dataset);
    ovl_listing listing = {path, count_long_axes(dataset),
                           H5Tget_class(type) == H5T_STRING || strcmp(matlab.text, "char") == 0,
                           strcmp(role.text, "DIMENSION_SCALE") == 0};
    return ovl_catalogue_add(&s->catalogue, listing, &notes);
}

/* MATLAB keeps the parts of its cell arrays under #refs#. */
static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *user) {
    survey *s = user;
    s->catalogue.has_links |= link->type == H5L_TYPE_EXTERNAL;
    if (link->type != H5L_TYPE_HARD || strncmp(name, "#refs#", 6) == 0)
        return 0;
    OVL_HID object = H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0)
        return -1;
    return H5Iget_type(object) == H5I_DATASET && (s->status = add(s, name, object));
}

static ovl_status take_survey(hid_t group, survey *s) {
    s->group_bytes = (int)strlen(s->group);
    while (s->group_bytes && s->group[s->group_bytes - 1] == '/')
        s->group_bytes--;
    OVL_TRY(ovl_catalogue_mention(&s->catalogue,
                                  &(ovl_notes){ovl_h5_read_note, &(ovl_h5_object){s->h, group}}));
    OVL_H5_TRY(s->h, H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, visit, s));
    return s->status;
}

static ovl_status choose(const ovl_h5 *h, const ovl_input *in, hid_t group, char path[PATH_MAX]) {
    survey s = {h, in->dataset ? in->dataset : ""};
    const ovl_listing *chosen = NULL;
    ovl_status status = take_survey(group, &s);
    if (!status && !(status = ovl_catalogue_choose(&s.catalogue, in, &chosen)))
        snprintf(path, PATH_MAX, "%s", chosen->path);
    ovl_catalogue_free(&s.catalogue);
    return status;
}

static ovl_status refuse_missing(const ovl_h5 *h, const ovl_input *in, hid_t file) {
    survey s = {h, ""};
    ovl_status status = take_survey(file, &s);
    if (!status)
        status = ovl_catalogue_refuse(&s.catalogue, in);
    ovl_catalogue_free(&s.catalogue);
    return status;
}

static herr_t stop_at_link(const char *parent_file, const char *parent_group, const char *file,
                           const char *object, unsigned *flags, hid_t access, void *target) {
    snprintf(target, LINK_ROOM, "%s:%s", file, object);
    return -1;
}

/* The handle is bad if there is no such object. */
static ovl_status try_open(const ovl_h5 *h, hid_t file, const char *name, hid_t *object) {
    char target[LINK_ROOM] = "";
    OVL_HID access = H5Pcreate(H5P_LINK_ACCESS);
    OVL_H5_TRY(h, H5Pset_elink_cb(access, stop_at_link, target));
    OVL_TRY(ovl_h5_begin(h));
    *object = H5Oopen(file, name, access);
    OVL_TRY(ovl_h5_end(h, true));
    OVL_REQUIRE(!*target,
                "'%s' is a link to another file, which is not followed; if you trust it, give '%s'",
                h->name, target);
    return OVL_OK;
}

ovl_status ovl_h5_find(const ovl_h5 *h, ovl_input *in, hid_t file, char path[PATH_MAX]) {
    OVL_HID object = H5I_INVALID_HID;
    if (in->literal)
        OVL_TRY(try_open(h, file, in->literal, &object));
    if (object >= 0)
        ovl_input_take_literally(in);
    else if (in->dataset)
        OVL_TRY(try_open(h, file, in->dataset, &object));
    else
        return choose(h, in, file, path);
    if (H5Iget_type(object) == H5I_GROUP)
        return choose(h, in, object, path);
    if (H5Iget_type(object) != H5I_DATASET)
        return refuse_missing(h, in, file);
    snprintf(path, PATH_MAX, "%s", in->dataset);
    return OVL_OK;
}

typedef struct {
    bool marked, unfit;
} traits;

/* netCDF pads such a variable wrongly if it is shorter than its dimension. */
static bool grows_along_later_axis(hid_t dataset) {
    OVL_HID space = H5Dget_space(dataset);
    hsize_t most[H5S_MAX_RANK];
    for (int a = H5Sget_simple_extent_dims(space, NULL, most) - 1; a > 0; a--)
        if (most[a] == H5S_UNLIMITED)
            return true;
    return false;
}

static bool lacks_dimensions(hid_t dataset) {
    return count_long_axes(dataset) && H5Aexists(dataset, "DIMENSION_LIST") <= 0 &&
           H5Aexists(dataset, "CLASS") <= 0;
}

static herr_t inspect(hid_t group, const char *name, const H5L_info_t *link, void *user) {
    traits *found = user;
    found->unfit |= link->type != H5L_TYPE_HARD;
    OVL_HID object =
        link->type == H5L_TYPE_HARD ? H5Oopen(group, name, H5P_DEFAULT) : H5I_INVALID_HID;
    if (H5Iget_type(object) == H5I_DATASET) {
        found->unfit |= ovl_h5_keeps_values_elsewhere(object) || grows_along_later_axis(object) ||
                        lacks_dimensions(object);
        found->marked |=
            H5Aexists(object, "_Netcdf4Dimid") > 0 || H5Aexists(object, "_Netcdf4Coordinates") > 0;
    }
    return 0;
}

/* netCDF would follow links and references to other files, and overlook what others have added, so
 * the HDF5 reader gets such files. */
ovl_status ovl_hdf5_is_netcdf(const ovl_input *in, bool *is) {
    const ovl_h5 h = {in->context, in->name};
    OVL_H5_QUIET;
    OVL_HID file = H5I_INVALID_HID;
    OVL_H5_TRY(&h, file = H5Fopen(in->path, H5F_ACC_RDONLY, H5P_DEFAULT));
    traits found = {H5Aexists(file, "_NCProperties") > 0 || H5Aexists(file, "_nc3_strict") > 0};
    OVL_H5_TRY(&h, H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, inspect, &found));
    *is = found.marked && !found.unfit;
    return OVL_OK;
}
