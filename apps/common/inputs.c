/* The arrays that an app reads, and whether they have changed since a checkpoint. */
#include "common/app.h"
#include "common/job.h"
#include "common/values.h"

#include <assert.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const option *option_of(app *a, const char *path) {
    const option *o = a->options.table;
    while ((o->kind != ARRAY && o->kind != PATH) || *(const char **)o->variable != path)
        o++;
    return o;
}

/* Collective. */
static bool has_own_format(app *a, const char *path) {
    const app_format *format = a->spec->format;
    if (!format || strcmp(option_of(a, path)->name, format->option) != 0)
        return false;
    int has = format->is_used_by(path);
    app_check(a, job_reduce(a->context, &has, 1, MPI_INT, MPI_MAX, "the format of an input"));
    return has;
}

/* Sets `size` to that of an array, with zeros after its axes. */
static ovl_status find_size(const app *a, const char *path, const ovl_file_info *file,
                            int64_t size[OVL_AXES]) {
    const int *components = a->spec->components;
    int first = path == a->options.input && *components, axes = file->axes - first;
    bool fits = axes == 2 || (axes == 3 && a->spec->volumes);
    if (first && !(fits && (file->cells[0] == components[axes - 2] ||
                            (a->options.size[2] && file->cells[0] == components[1]))))
        return REFUSE("'%s' does not have the shape (NY, NX, %d) or (NZ, NY, NX, %d)", path,
                      components[0], components[1]);
    if (!fits)
        return REFUSE("'%s' has %d dimension%s, but needs 2%s%s", path, axes, plural(axes),
                      a->spec->volumes ? " or 3" : "",
                      axes < 2           ? ""
                      : a->spec->volumes ? "; pick a part, as in FILE:NAME[0]"
                                         : "; pick a plane, as in FILE:NAME[0]");
    for (int axis = 0; axis < OVL_AXES; axis++)
        size[axis] = axis < axes ? file->cells[first + axis] : 0;
    return OVL_OK;
}

/* A file's description leaves out an axis of length 1, which --size may give a volume. */
static bool is_flat_volume(const int64_t volume[OVL_AXES], const int64_t plane[OVL_AXES]) {
    for (int flat = 0; volume[2] && !plane[2] && flat < OVL_AXES; flat++)
        if (volume[flat] == 1 && volume[flat == 0] == plane[0] &&
            volume[1 + (flat < 2)] == plane[1])
            return true;
    return false;
}

/* `sized_by` is the file that has set the size, if one has. */
static ovl_status adopt(app *a, const char *path, const ovl_file_info *file, const char *sized_by) {
    app_options *o = &a->options;
    int64_t size[OVL_AXES] = {0};
    TRY(find_size(a, path, file, size));
    if (is_flat_volume(o->size, size))
        memcpy(size, o->size, sizeof size);
    const char *text = COUNTS_TEXT(size), *order = size[2] ? "NXxNYxNZ" : "NXxNY";
    for (int axis = 0; axis < OVL_AXES; axis++) {
        bool is_set = o->size[axis] || (axis == 2 && o->size[0]);
        if (sized_by && o->size[axis] != size[axis])
            return REFUSE("'%s' has the size %s (%s), but '%s' has %s", path, text, order, sized_by,
                          COUNTS_TEXT(o->size));
        if (is_set && o->size[axis] != size[axis])
            return REFUSE(
                "'%s' has the size %s (%s), but the options give another; leave theirs out", path,
                text, order);
    }
    memcpy(o->size, size, sizeof size);
    if (path == o->input && o->type == UNSET)
        o->type = file->type == OVL_F32 ? OVL_F32 : OVL_F64;
    return OVL_OK;
}

void app_adopt_arrays(app *a) {
    const char *sized_by = NULL;
    for (const option *o = a->options.table; o->name; o++) {
        const char **path = o->variable;
        if (o->kind != ARRAY || !*path || has_own_format(a, *path))
            continue;
        ovl_file_info file = OVL_INIT(ovl_file_info);
        app_require(a, ovl_file_describe(a->context, *path, &file));
        app_require(a, ovl_context_agree(a->context, adopt(a, *path, &file, sized_by)));
        sized_by = *path;
    }
    if (!sized_by && !isnan(a->options.missing))
        APP_REFUSE(a, "--missing is for an array that is read from a file");
}

static ovl_status load(app *a, ovl_field *field, const char *path) {
    if (has_own_format(a, path))
        return a->spec->format->load(field, path);
    return isnan(a->options.missing) ? ovl_file_load(field, path)
                                     : ovl_file_load_filled(field, path, a->options.missing);
}

bool app_is_named_again(app *a, const char *path) {
    int exists = false;
    for (const char *end = path + strlen(path); end; end = memrchr(path, ':', end - path)) {
        char start[PATH_MAX];
        snprintf(start, sizeof start, "%.*s", (int)(end - path), path);
        exists |= access(start, F_OK) == 0;
    }
    app_check(a, job_reduce(a->context, &exists, 1, MPI_INT, MPI_MAX, "the search for an input"));
    return exists && option_of(a, path)->given;
}

static app_fingerprint fingerprint_of(app *a, ovl_field *field) {
    ovl_box framed = app_describe(a, field).framed;
    uint64_t checksum;
    app_fingerprint print = {""};
    app_check(a, ovl_field_checksum(field, &framed, &checksum));
    snprintf(print.text, sizeof print.text, "%016" PRIx64, checksum);
    return print;
}

void app_refuse_change(app *a, const char *path, const char *what_then) {
    APP_REFUSE(a,
               "%s '%s' has other values than when the run in '%s' read it; start anew without "
               "--restart, or give --accept-changes to go on %s",
               option_of(a, path)->name, path, a->options.restart, what_then);
}

static void load_prepared(app *a, ovl_field *field, const char *path,
                          void (*prepare)(app *a, ovl_field *values)) {
    app_require(a, load(a, app_model(a, field), path));
    if (prepare)
        prepare(a, app_model(a, field));
    app_embed(a, field);
    app_extend(a, field);
}

ovl_field *app_load(app *a, const ovl_field_config *config, const char *name, const char *path,
                    void (*prepare)(app *a, ovl_field *values)) {
    ovl_field *field = app_field(a, config);
    const ovl_named_field named = {name, field};
    if (!a->restart) {
        load_prepared(a, field, path, prepare);
        return field;
    }
    app_require(a,
                ovl_checkpoint_load(a->restart, OVL_CHECKPOINT(.fields = &named, .field_count = 1,
                                                               .flags = OVL_KEEP_WALLS)));
    if (!app_is_named_again(a, path))
        return field;
    app_fingerprint saved = fingerprint_of(a, field);
    load_prepared(a, field, path, prepare);
    if (!a->options.accept_changes && strcmp(saved.text, fingerprint_of(a, field).text) != 0)
        app_refuse_change(a, path, "with the new values");
    return field;
}

void app_load_start(app *a, ovl_field *field, const char *path) {
    app_fingerprint print = {""};
    snprintf(print.name, sizeof print.name, "%s_checksum", option_of(a, path)->kept);
    bool known = a->fingerprint_count && strcmp(a->fingerprints->name, print.name) == 0;
    if (!a->restart)
        app_require(a, load(a, field, path));
    const ovl_attribute *saved = ovl_checkpoint_attribute(a->restart, print.name);
    if (known || (a->restart ? !saved || !saved->text : !a->options.checkpoint))
        return;
    snprintf(print.text, sizeof print.text, "%s",
             saved ? saved->text : fingerprint_of(a, field).text);
    assert(a->fingerprint_count < MOST_STARTS);
    a->fingerprints[a->fingerprint_count++] = print;
    if (!saved || a->options.accept_changes || !app_is_named_again(a, path))
        return;
    app_require(a, load(a, field, path));
    if (strcmp(print.text, fingerprint_of(a, field).text) != 0)
        app_refuse_change(a, path, "from the saved step");
}
