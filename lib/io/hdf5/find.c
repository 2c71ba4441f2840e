#include "io/hdf5/find.h"

#include <stdio.h>
#include <string.h>

enum { MOST_LISTED = 12, LIST_ROOM = 1536, LINK_ROOM = 1024 };

typedef struct {
    int64_t count;
    char first[PATH_MAX], list[LIST_ROOM];
} findings;

typedef struct {
    const char *group; /* with no slash at its end */
    int group_bytes;
    findings all, planes;
    int64_t external_links;
} survey;

static void record(const survey *s, findings *found, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%s", s->group_bytes, s->group, s->group_bytes ? "/" : "",
             name);
    if (!found->count++)
        memcpy(found->first, path, sizeof path);
    size_t used = strlen(found->list);
    if (found->count <= MOST_LISTED + 1)
        snprintf(found->list + used, LIST_ROOM - used, "%s%.100s", used ? ", " : "",
                 found->count > MOST_LISTED ? "..." : path);
}

/* The shape of a virtual dataset may lie in other files. */
static bool is_plane(hid_t dataset) {
    OVL_HID creation = H5Dget_create_plist(dataset);
    OVL_HID type = H5Dget_type(dataset);
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        return true;
    OVL_HID space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK];
    int long_axes = 0;
    for (int a = 0, axes = H5Sget_simple_extent_dims(space, shape, NULL); a < axes; a++)
        long_axes += shape[a] != 1;
    return long_axes == 2 && H5Tget_class(type) != H5T_STRING;
}

static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *user) {
    survey *s = user;
    s->external_links += link->type == H5L_TYPE_EXTERNAL;
    if (link->type != H5L_TYPE_HARD)
        return 0;
    OVL_HID object = H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0)
        return -1;
    if (H5Iget_type(object) != H5I_DATASET)
        return 0;
    record(s, &s->all, name);
    if (is_plane(object))
        record(s, &s->planes, name);
    return 0;
}

static ovl_status take_survey(const ovl_h5 *h, hid_t group, const char *name, survey *s) {
    *s = (survey){name, (int)strlen(name)};
    while (s->group_bytes && name[s->group_bytes - 1] == '/')
        s->group_bytes--;
    OVL_H5_TRY(h, H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, visit, s));
    return OVL_OK;
}

static ovl_status choose(const ovl_h5 *h, const ovl_input *in, hid_t group, char path[PATH_MAX]) {
    survey s;
    OVL_TRY(take_survey(h, group, in->dataset ? in->dataset : "", &s));
    const findings *found = s.planes.count ? &s.planes : &s.all;
    OVL_REQUIRE(found->count, "'%s' has no dataset; %s", in->name,
                s.external_links ? "it has links to other files, so name one of those"
                                 : "save the grid's values in it");
    OVL_REQUIRE(found->count == 1, "'%s' has %s (%s); pick one, as in '%s:%s'", in->name,
                s.planes.count ? "several datasets of two axes"
                               : "several datasets, but none of two axes",
                found->list, in->path, found->first);
    memcpy(path, found->first, PATH_MAX);
    return OVL_OK;
}

static herr_t stop_at_link(const char *parent_file, const char *parent_group, const char *file,
                           const char *object, unsigned *flags, hid_t access, void *target) {
    snprintf(target, LINK_ROOM, "%s:%s", file, object);
    return -1;
}

static ovl_status refuse_missing(const ovl_h5 *h, const ovl_input *in, hid_t file) {
    survey s;
    OVL_TRY(take_survey(h, file, "", &s));
    return OVL_FAIL(OVL_ERR_ARGUMENT, "'%s' has no dataset '%s'; %s%s", in->path, in->dataset,
                    s.all.count ? "pick one of " : "it has none at all", s.all.list);
}

ovl_status ovl_h5_find(const ovl_h5 *h, const ovl_input *in, hid_t file, char path[PATH_MAX]) {
    if (!in->dataset)
        return choose(h, in, file, path);
    char target[LINK_ROOM] = "";
    OVL_HID access = H5Pcreate(H5P_LINK_ACCESS);
    OVL_H5_TRY(h, H5Pset_elink_cb(access, stop_at_link, target));
    OVL_TRY(ovl_h5_begin(h));
    OVL_HID object = H5Oopen(file, in->dataset, access);
    OVL_TRY(ovl_h5_end(h, true));
    OVL_REQUIRE(!*target,
                "'%s' is a link to another file, which is not followed; if you trust it, give '%s'",
                in->name, target);
    if (H5Iget_type(object) == H5I_GROUP)
        return choose(h, in, object, path);
    if (H5Iget_type(object) != H5I_DATASET)
        return refuse_missing(h, in, file);
    snprintf(path, PATH_MAX, "%s", in->dataset);
    return OVL_OK;
}
