#include "io/input.h"

#include "core/sized.h"
#include "io/ranks.h"
#include "overlap_io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ovl_status ovl_input_failure(const ovl_input *in) {
    return OVL_FAIL(OVL_ERR_IO, "cannot read '%s': %s", in->name, strerror(errno));
}

static void split_picks(ovl_input *in) {
    int length = (int)ovl_picks_parse(in->dataset, &in->picks);
    if (!in->picks.count)
        return;
    snprintf(in->stem, sizeof in->stem, "%.*s", length, in->dataset);
    in->literal = in->dataset;
    in->dataset = length ? in->stem : NULL;
}

/* Paths and datasets may both hold colons, so the longest start that names a file is the path. */
static void split_name(ovl_input *in) {
    const char *name = in->name;
    struct stat file;
    for (const char *end = name + strlen(name); end; end = memrchr(name, ':', end - name)) {
        snprintf(in->path, sizeof in->path, "%.*s", (int)(end - name), name);
        if (stat(in->path, &file) == 0 && !(*end && S_ISDIR(file.st_mode))) {
            in->dataset = *end && end[1] ? end + 1 : NULL;
            if (in->dataset)
                split_picks(in);
            return;
        }
    }
    snprintf(in->path, sizeof in->path, "%s", name);
}

static ovl_status open_file(ovl_input *in) {
    const char *path = in->name;
    OVL_NOT_NULL(path);
    OVL_REQUIRE(*path, "the input's path is empty");
    OVL_REQUIRE(strnlen(path, PATH_MAX) < PATH_MAX,
                "the input's path '%.40s...' is longer than %d bytes", path, PATH_MAX - 1);
    split_name(in);
    struct stat file;
    in->fd = open(in->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    OVL_REQUIRE(in->fd >= 0 && fstat(in->fd, &file) == 0, "cannot open '%s': %s%s", in->path,
                strerror(errno),
                path[strlen(path) - 1] == ']' ? "; indices follow a colon, as in FILE:NAME[0]"
                                              : "");
    OVL_REQUIRE(!S_ISDIR(file.st_mode), "'%s' is a folder; name a .npy, HDF5 or netCDF file",
                in->path);
    OVL_REQUIRE(S_ISREG(file.st_mode),
                "'%s' is a pipe or a device, in which ranks cannot seek their parts; copy its "
                "content to a regular file",
                in->path);
    in->bytes = file.st_size;
    return ovl_input_recognise(in);
}

static ovl_status open_array(ovl_input *in) {
    bool is_netcdf = false;
    if (in->reader == &ovl_hdf5_reader)
        OVL_TRY(ovl_hdf5_is_netcdf(in, &is_netcdf));
    if (is_netcdf)
        in->reader = &ovl_netcdf_reader;
    OVL_TRY(in->reader->open(in));
    OVL_REQUIRE(in->array.element.kind != 'c' || !ovl_conventions_apply(&in->conventions),
                "'%s' holds complex numbers, with attributes that pack them or mark some as "
                "missing; save their plain values",
                in->name);
    char shape[OVL_SHAPE_ROOM];
    OVL_REQUIRE(ovl_array_bytes(&in->array) > 0,
                "'%s' holds an empty or impossible array, of shape %s; save the grid's values",
                in->name, ovl_array_shape(&in->array, shape));
    return OVL_OK;
}

/* Collective. Close the input even if this fails. */
static ovl_status open_input(ovl_input *in, ovl_context *context, const char *name) {
    *in = (ovl_input){.context = context, .name = name, .fd = -1};
    ovl_group group;
    OVL_TRY(ovl_io_group(context, &group));
    OVL_TRY(ovl_io_match_path(&group, name));
    OVL_TRY(ovl_io_watch(context, false));
    ovl_status status = ovl_group_agree(&group, ovl_io_end_watch(context, open_file(in)));
    if (status) {
        in->reader = NULL;
        return status;
    }
    return ovl_group_agree(&group, open_array(in));
}

static void close_input(ovl_input *in) {
    bool watched = in->fd >= 0 && !ovl_io_watch(in->context, false);
    if (in->reader && in->reader->close)
        in->reader->close(in);
    if (in->fd >= 0)
        close(in->fd);
    if (watched)
        ovl_io_end_watch(in->context, OVL_OK);
}

ovl_status ovl_input_part(ovl_input *in, ovl_array *part) {
    *part = in->array;
    if (ovl_conventions_apply(&in->conventions))
        part->element = ovl_element_of(ovl_conventions_type(&in->conventions));
    return ovl_picks_apply(in->name, &in->picks, part);
}

static ovl_status describe(ovl_input *in, ovl_file_info *info) {
    ovl_array part, *array = &part;
    OVL_TRY(ovl_input_part(in, &part));
    ovl_type exact = ovl_element_type(array->element);
    int meaning = ovl_element_meaning(array->element);
    ovl_file_info ours = {.type = exact == OVL_I64 || meaning ? OVL_F64 : exact,
                          .cells = {1, 1, 1, 1},
                          .exact_type = exact,
                          .meaning = meaning};
    int64_t kept[OVL_ARRAY_AXES];
    for (int a = 0, spare = array->axes - 2; a < array->axes; a++)
        if (array->shape[a] != 1 || spare-- <= 0)
            kept[ours.axes++] = array->shape[a];
    char shape[OVL_SHAPE_ROOM];
    OVL_REQUIRE(ours.axes <= OVL_COUNT(ours.cells),
                "'%s' has the shape %s, with more axes than any field; pick a part of it, as in "
                "FILE:NAME[0,0]",
                in->name, ovl_array_shape(array, shape));
    for (int a = 0; a < ours.axes; a++)
        ours.cells[a] = kept[ours.axes - 1 - a];
    return ovl_sized_export(info, &ours, sizeof ours);
}

ovl_status ovl_file_describe(ovl_context *context, const char *path, ovl_file_info *info) {
    OVL_NOT_NULL(context);
    ovl_input in;
    ovl_status status = open_input(&in, context, path);
    if (!status)
        status = ovl_context_agree(context, describe(&in, info));
    close_input(&in);
    return status;
}

static ovl_status match_missing(ovl_context *context, const double *missing) {
    ovl_group group;
    OVL_TRY(ovl_io_group(context, &group));
    ovl_fact facts[] = {{"whether missing cells get a value", missing != NULL, OVL_AS_TRUTH},
                        ovl_fact_real("`missing`", missing ? *missing : 0)};
    return ovl_group_match(&group, facts, OVL_COUNT(facts));
}

static ovl_status load(ovl_field *field, const char *path, const double *missing) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OVL_TRY(ovl_field_describe(field, &info));
    OVL_TRY(match_missing(info.context, missing));
    ovl_input in;
    ovl_status status = open_input(&in, info.context, path);
    in.missing = missing;
    if (!status)
        status = ovl_context_agree(info.context, ovl_input_load(&in, field));
    close_input(&in);
    return status;
}

ovl_status ovl_file_load(ovl_field *field, const char *path) {
    return load(field, path, NULL);
}

ovl_status ovl_file_load_filled(ovl_field *field, const char *path, double missing) {
    return load(field, path, &missing);
}
