/* netCDF inputs. Each rank opens the file on its own, so that no call is collective. */
#include "io/catalogue.h"
#include "io/netcdf/calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ovl_input *in;
    int group, id;
} variable;

typedef struct {
    bool is_open;
    int file;
    variable chosen;
} source;

/* With what netCDF gives cells that were never written. For bytes that is no mark. */
static const struct {
    ovl_element element;
    double unwritten;
} types[] = {
    [NC_BYTE] = {{'i', 1}},
    [NC_UBYTE] = {{'u', 1}},
    [NC_SHORT] = {{'i', 2}, NC_FILL_SHORT},
    [NC_USHORT] = {{'u', 2}, NC_FILL_USHORT},
    [NC_INT] = {{'i', 4}, NC_FILL_INT},
    [NC_UINT] = {{'u', 4}, NC_FILL_UINT},
    [NC_INT64] = {{'i', 8}, (double)NC_FILL_INT64},
    [NC_UINT64] = {{'u', 8}, (double)NC_FILL_UINT64},
    [NC_FLOAT] = {{'f', 4}, NC_FILL_FLOAT},
    [NC_DOUBLE] = {{'f', 8}, NC_FILL_DOUBLE},
};

static bool is_number(nc_type type) {
    return type < OVL_COUNT(types) && types[type].element.kind;
}

static ovl_status read_text(const variable *v, const char *name, nc_type type, size_t length,
                            ovl_note *note) {
    char *text = type == NC_CHAR ? calloc(length + 1, 1) : NULL;
    OVL_TRY(OVL_ALLOCATED(text || type != NC_CHAR));
    int result = type == NC_CHAR ? ovl_netcdf.nc_get_att_text(v->group, v->id, name, text)
                                 : ovl_netcdf.nc_get_att_string(v->group, v->id, name, &text);
    snprintf(note->text, sizeof note->text, "%s", text && result == NC_NOERR ? text : "");
    if (type == NC_CHAR)
        free(text);
    else
        ovl_netcdf.nc_free_string(1, &text);
    return OVL_OK;
}

static ovl_status read_note(const void *user, const char *name, ovl_note *note) {
    const variable *v = user;
    nc_type type;
    size_t length;
    note->exists =
        ovl_netcdf.nc_inq_att(v->group, v->id, name, &type, &length) == NC_NOERR && length;
    if (note->exists && (type == NC_CHAR || (type == NC_STRING && length == 1)))
        return read_text(v, name, type, length, note);
    if (!note->exists || !is_number(type) || length > OVL_MOST_NOTED)
        return OVL_OK;
    note->count = (int)length;
    note->floating = type == NC_FLOAT || type == NC_DOUBLE;
    note->single = type == NC_FLOAT;
    OVL_NC_TRY(v->in, nc_get_att_double, v->group, v->id, name, note->values);
    return OVL_OK;
}

/* A coordinate has the name of its one dimension. */
static ovl_status inspect(const variable *v, char name[NC_MAX_NAME + 1], nc_type *type,
                          ovl_array *array, bool *is_coordinate) {
    int dimensions[NC_MAX_VAR_DIMS];
    OVL_NC_TRY(v->in, nc_inq_var, v->group, v->id, name, type, &array->axes, dimensions, NULL);
    OVL_REQUIRE(array->axes <= OVL_ARRAY_AXES, "'%s' has a variable of more than %d axes",
                v->in->path, OVL_ARRAY_AXES);
    for (int a = 0; a < array->axes; a++) {
        char along[NC_MAX_NAME + 1];
        size_t length;
        OVL_NC_TRY(v->in, nc_inq_dim, v->group, dimensions[a], along, &length);
        array->shape[a] = length > INT64_MAX ? INT64_MAX : (int64_t)length;
        *is_coordinate = array->axes == 1 && strcmp(name, along) == 0;
    }
    return OVL_OK;
}

static ovl_status list_variable(const variable *v, const char *prefix, ovl_catalogue *catalogue) {
    char name[NC_MAX_NAME + 1], path[PATH_MAX];
    nc_type type;
    ovl_array array;
    ovl_listing listing = {path, .group = v->group, .id = v->id};
    OVL_TRY(inspect(v, name, &type, &array, &listing.describes_grid));
    snprintf(path, sizeof path, "%.*s%s", PATH_MAX / 2, prefix, name);
    for (int a = 0; a < array.axes; a++)
        listing.long_axes += array.shape[a] != 1;
    listing.is_text = type == NC_CHAR || type == NC_STRING;
    return ovl_catalogue_add(catalogue, listing, &(ovl_notes){read_note, v});
}

/* Lists the variables whose paths start with `within`. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the groups, whose paths are bounded */
static ovl_status list_group(const ovl_input *in, int group, const char *prefix, const char *within,
                             ovl_catalogue *catalogue) {
    int variables, groups;
    OVL_NC_TRY(in, nc_inq, group, NULL, &variables, NULL, NULL);
    OVL_NC_TRY(in, nc_inq_grps, group, &groups, NULL);
    OVL_REQUIRE(strlen(prefix) < PATH_MAX / 8, "'%s' nests its groups too deeply", in->path);
    OVL_TRY(ovl_catalogue_mention(catalogue,
                                  &(ovl_notes){read_note, &(variable){in, group, NC_GLOBAL}}));
    for (int id = 0; id < variables && strncmp(prefix, within, strlen(within)) == 0; id++)
        OVL_TRY(list_variable(&(variable){in, group, id}, prefix, catalogue));
    int *ids = calloc(groups + 1, sizeof *ids);
    ovl_status status = OVL_ALLOCATED(ids);
    if (ids)
        ovl_netcdf.nc_inq_grps(group, NULL, ids);
    for (int g = 0; !status && g < groups; g++) {
        char name[NC_MAX_NAME + 1] = "", path[PATH_MAX / 4];
        ovl_netcdf.nc_inq_grpname(ids[g], name);
        snprintf(path, sizeof path, "%.*s%s/", PATH_MAX / 8, prefix, name);
        status = list_group(in, ids[g], path, within, catalogue);
    }
    free(ids);
    return status;
}

static const ovl_listing *named(const ovl_catalogue *catalogue, const char *name) {
    for (int i = 0; name && i < catalogue->count; i++)
        if (strcmp(catalogue->listings[i].path, name + strspn(name, "/")) == 0)
            return &catalogue->listings[i];
    return NULL;
}

static ovl_status find(ovl_input *in, source *s, ovl_catalogue *all, ovl_catalogue *within) {
    OVL_TRY(list_group(in, s->file, "", "", all));
    if (named(all, in->literal))
        ovl_input_take_literally(in);
    const ovl_listing *found = named(all, in->dataset);
    if (!found) {
        const char *name = in->dataset ? in->dataset + strspn(in->dataset, "/") : "";
        char group[PATH_MAX + 1];
        snprintf(group, sizeof group, "%s%s", name,
                 *name && name[strlen(name) - 1] != '/' ? "/" : "");
        OVL_TRY(list_group(in, s->file, "", group, within));
        if (*name && !within->count)
            return ovl_catalogue_refuse(all, in);
        OVL_TRY(ovl_catalogue_choose(within, in, &found));
    }
    s->chosen = (variable){in, found->group, found->id};
    return OVL_OK;
}

static ovl_status inspect_chunks(ovl_input *in, const variable *v) {
    const ovl_array *array = &in->array;
    int storage;
    size_t chunk[OVL_ARRAY_AXES];
    int64_t lengths[OVL_ARRAY_AXES];
    OVL_NC_TRY(v->in, nc_inq_var_chunking, v->group, v->id, &storage, chunk);
    in->chunked = storage == NC_CHUNKED;
    if (!in->chunked)
        return OVL_OK;
    for (int a = 0; a < array->axes; a++)
        lengths[a] = (int64_t)chunk[a];
    OVL_NC_TRY(v->in, nc_set_var_chunk_cache, v->group, v->id,
               ovl_array_cache_bytes(array, lengths, array->element.bytes), OVL_CHUNK_SLOTS, 0);
    return OVL_OK;
}

static ovl_status describe(ovl_input *in, const variable *v) {
    char name[NC_MAX_NAME + 1];
    nc_type type, base = NC_NAT;
    int class = NC_NAT;
    OVL_TRY(inspect(v, name, &type, &in->array, &(bool){false}));
    if (type > NC_MAX_ATOMIC_TYPE)
        OVL_NC_TRY(in, nc_inq_user_type, v->group, type, NULL, NULL, &base, NULL, &class);
    type = class == NC_ENUM ? base : type;
    OVL_REQUIRE(is_number(type), "'%s' holds %s; save a plain array of numbers", in->name,
                type == NC_CHAR || type == NC_STRING ? "strings" : "records or lists");
    in->array.element = types[type].element;
    OVL_TRY(inspect_chunks(in, v));
    return ovl_conventions_read(in->name, &(ovl_notes){read_note, v}, in->array.element,
                                types[type].unwritten != 0 ? &types[type].unwritten : NULL,
                                &in->conventions);
}

/* By its descriptor, as netCDF takes some names for addresses on the network. */
static ovl_status open_input(ovl_input *in) {
    source *s = in->state = calloc(1, sizeof *s);
    OVL_TRY(OVL_ALLOCATED(s));
    OVL_TRY(ovl_netcdf_open(in));
    char alias[32];
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", in->fd);
    OVL_NC_TRY(in, nc_open, alias, NC_NOWRITE, &s->file);
    s->is_open = true;
    OVL_TRY(ovl_netcdf_check_length(in, s->file));
    ovl_catalogue all = {0}, within = {0};
    ovl_status status = find(in, s, &all, &within);
    ovl_catalogue_free(&all);
    ovl_catalogue_free(&within);
    return status ? status : describe(in, &s->chosen);
}

static ovl_status read_slab(const ovl_input *in, const ovl_slab *slab, void *values) {
    const variable *v = &((const source *)in->state)->chosen;
    size_t start[OVL_ARRAY_AXES], count[OVL_ARRAY_AXES];
    for (int a = 0; a < OVL_ARRAY_AXES; a++) {
        start[a] = slab->start[a];
        count[a] = slab->count[a];
    }
    OVL_NC_TRY(in, nc_get_vara, v->group, v->id, start, count, values);
    return OVL_OK;
}

static void close_input(ovl_input *in) {
    source *s = in->state;
    if (s && s->is_open)
        ovl_netcdf.nc_close(s->file);
    free(s);
}

const ovl_reader ovl_netcdf_reader = {open_input, read_slab, close_input};
