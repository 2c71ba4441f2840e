/* The files that an app writes. */
#include "common/app.h"
#include "common/job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The same whatever --steps is, so that a restart with more of them goes on with the series. */
enum { STEP_DIGITS = 9 };

typedef ovl_status saver(ovl_field *field, const char *path, const ovl_save_config *config);

/* By its first line, which every version has, so that one that cannot be opened counts too. */
static bool is_checkpoint(const char *path) {
    static const char title[] = "liboverlap checkpoint\n";
    char line[sizeof title] = "";
    struct stat entry;
    int fd =
        stat(path, &entry) == 0 && S_ISREG(entry.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is = read(fd, line, sizeof line - 1) > 0 && strcmp(line, title) == 0;
    close(fd);
    return is;
}

static ovl_status refuse_to_replace(const char *path) {
    return REFUSE("'%s' is a checkpoint that this run does not continue; continue it with "
                  "--restart and --checkpoint, name another file, or replace it with --overwrite",
                  path);
}

/* Collective. *flags is for the save. */
static ovl_status guard(app *a, const char *path, int64_t *flags) {
    ovl_status found = ovl_context_agree(
        a->context, a->rank == 0 && is_checkpoint(path) ? refuse_to_replace(path) : OVL_OK);
    *flags = found == OVL_ERR_ARGUMENT && a->options.overwrite ? OVL_OVERWRITE : 0;
    return *flags ? OVL_OK : found;
}

static ovl_status apply(app *a, saver *save, const char *path) {
    const app_options *o = &a->options;
    int64_t flags;
    TRY(guard(a, path, &flags));
    bool drawn = a->picture && output_is_picture(o);
    if (save == ovl_file_save && drawn)
        a->draw(a);
    else if (save == ovl_file_save)
        app_crop(a, a->state);
    ovl_field *field = drawn ? a->picture : app_model(a, a->state);
    ovl_save_config config =
        *OVL_SAVE(.name = app_state_name(a), .time = (double)a->outcome.step * a->dt,
                  .range = {o->range[0], o->range[1]}, .flags = flags);
    int64_t axis = o->slice[0], index = o->slice[1];
    if (axis != UNSET) {
        config.slice_normal = OVL_X_FACE << axis;
        config.slice =
            app_describe(a, field).framed.lo[axis] + (index == UNSET ? o->size[axis] / 2 : index);
    }
    return save(field, path, &config);
}

/* The step goes before the extension, which --output has once it has been checked. */
static ovl_status apply_to_series(app *a, saver *save, int64_t step) {
    const char *output = a->options.output, *extension = strrchr(output, '.');
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%.*s_%0*" PRId64 "%s", (int)(extension - output), output,
             STEP_DIGITS, step, extension);
    return apply(a, save, path);
}

void app_check_output(app *a) {
    const app_options *o = &a->options;
    if (!o->output)
        return;
    app_require(a, apply(a, ovl_file_check_save, o->output));
    if (o->output_every)
        app_require(a, apply_to_series(a, ovl_file_check_save, o->steps));
}

void app_add_table(app *a, app_table table) {
    a->table = table;
    if (!table.path)
        return;
    app_require(a, guard(a, table.path, &(int64_t){0}));
    app_require(a, ovl_file_check_save_table(a->context, table.rows, table.columns, table.path));
}

static ovl_status write_table(app *a) {
    const app_table *t = &a->table;
    TRY(guard(a, t->path, &(int64_t){0}));
    return ovl_file_save_table(a->context, t->values, t->rows, t->columns, t->path);
}

/* One file that fails does not cost the others, and the message names each. */
typedef struct {
    char text[3 * PATH_MAX];
} causes;

static void note(app *a, causes *c, ovl_status status) {
    if (status == OVL_ERR_TIMEOUT)
        app_check(a, status);
    size_t used = strlen(c->text);
    if (status)
        snprintf(c->text + used, sizeof c->text - used, "%s%s", used ? "; " : "",
                 ovl_error_message());
}

static void fail_on(app *a, const causes *c) {
    if (!*c->text)
        return;
    ovl_error_set(OVL_ERR_IO, "%s", c->text);
    app_fail(a);
}

void app_write_series(app *a) {
    causes c = {""};
    note(a, &c, apply_to_series(a, ovl_file_save, a->outcome.step));
    if (*c.text)
        note(a, &c, app_write_checkpoint(a));
    fail_on(a, &c);
}

/* An unfinished run leaves no output that could pass for its result. */
void app_write_files(app *a) {
    causes c = {""};
    note(a, &c, app_write_checkpoint(a));
    if (a->outcome.finished && a->options.output)
        note(a, &c, apply(a, ovl_file_save, a->options.output));
    if (a->outcome.finished && a->table.path)
        note(a, &c, write_table(a));
    fail_on(a, &c);
}

/* One spelling for a file that need not exist yet. */
static const char *resolve(const char *path, char resolved[2 * PATH_MAX]) {
    if (realpath(path, resolved))
        return resolved;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (!realpath(dirname(copy), resolved))
        return path;
    const char *slash = strrchr(path, '/');
    snprintf(resolved + strlen(resolved), PATH_MAX, "/%s", slash ? slash + 1 : path);
    return resolved;
}

static bool are_one_file(const char *first, const char *second) {
    char resolved[2][2 * PATH_MAX];
    return first && second &&
           strcmp(resolve(first, resolved[0]), resolve(second, resolved[1])) == 0;
}

ovl_status app_guard_checkpoint(app *a) {
    if (a->outcome.checkpoint_step != UNSET || a->replaces_restart)
        return OVL_OK;
    return guard(a, a->options.checkpoint, &(int64_t){0});
}

static const char *written_by(const option *o) {
    return o->kind == OUTPUT ? *(const char **)o->variable : NULL;
}

static ovl_status compare(app *a) {
    for (const option *o = a->options.table; o->name; o++)
        for (const option *p = o + 1; p->name; p++)
            if (are_one_file(written_by(o), written_by(p)))
                return REFUSE("%s and %s would both write '%s'", o->name, p->name, written_by(o));
    return OVL_OK;
}

void app_compare_outputs(app *a) {
    app_require(a, ovl_context_agree(a->context, compare(a)));
    int same = are_one_file(a->options.checkpoint, a->options.restart);
    app_check(a, job_reduce(a->context, &same, 1, MPI_INT, MPI_MIN, "the comparison of the paths"));
    a->replaces_restart = same;
    if (a->options.checkpoint)
        app_require(a, app_guard_checkpoint(a));
}
