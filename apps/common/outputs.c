/* The files that an app writes when it ends. */
#include "common/app.h"
#include "common/option_table.h"

#include <assert.h>
#include <libgen.h>
#include <limits.h>
#include <overlap_io.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t deferred;

static void defer(int number) {
    deferred = number;
}

/* A request to stop waits until the outputs are whole, so that no draft is left behind. */
static ovl_status undisturbed(ovl_status (*task)(const app *), const app *a) {
    static const int requests[] = {SIGTERM, SIGINT};
    struct sigaction deferring = {.sa_handler = defer, .sa_flags = SA_RESTART}, before[2];
    for (int i = 0; i < 2; i++)
        sigaction(requests[i], &deferring, &before[i]);
    ovl_status status = ovl_context_agree(a->context, task(a));
    for (int i = 0; i < 2; i++)
        sigaction(requests[i], &before[i], NULL);
    if (deferred)
        raise(deferred);
    return status;
}

static ovl_status check_latest(const app *a) {
    const app_output *o = &a->outputs[a->output_count - 1];
    return o->field ? ovl_file_check_save(o->field, o->path, NULL)
                    : ovl_file_check_save_table(a->context, o->rows, o->columns, o->path);
}

void app_add_output(app *a, app_output output) {
    assert(a->output_count < MOST_OUTPUTS);
    a->outputs[a->output_count++] = output;
    if (output.path)
        app_require(a, undisturbed(check_latest, a));
}

static ovl_status write_one(const app *a, const app_output *o) {
    return o->field ? ovl_file_save(o->field, o->path, NULL)
                    : ovl_file_save_table(a->context, o->table, o->rows, o->columns, o->path);
}

/* One that fails does not cost the others, and the message names each. */
static ovl_status write_all(const app *a) {
    char causes[MOST_OUTPUTS * PATH_MAX] = "";
    for (const app_output *o = a->outputs; o < a->outputs + a->output_count; o++) {
        size_t used = strlen(causes);
        if (o->path && write_one(a, o))
            snprintf(causes + used, sizeof causes - used, "%s%s", used ? "; " : "",
                     ovl_error_message());
    }
    return *causes ? ovl_error_set(OVL_ERR_IO, "%s", causes) : OVL_OK;
}

ovl_status app_write_outputs(app *a) {
    return undisturbed(write_all, a);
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

static const char *written_by(app *a, const app_option *o) {
    return o->kind == OUTPUT ? *(const char **)option_variable(o, &a->options) : NULL;
}

static ovl_status compare(app *a) {
    char room[2][2 * PATH_MAX];
    for (const app_option *o = option_next(a->spec, NULL); o; o = option_next(a->spec, o)) {
        const char *path = written_by(a, o);
        for (const app_option *p = o; path && (p = option_next(a->spec, p));) {
            const char *other = written_by(a, p);
            if (other && strcmp(resolve(path, room[0]), resolve(other, room[1])) == 0)
                return ovl_error_set(OVL_ERR_ARGUMENT, "%s and %s would both write '%s'", o->name,
                                     p->name, path);
        }
    }
    return OVL_OK;
}

void app_compare_outputs(app *a) {
    app_require(a, ovl_context_agree(a->context, compare(a)));
}
