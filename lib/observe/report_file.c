/* The file is opened with the context, so that a bad path is an error before the run. It is
 * written when the context ends, or else in MPI_Finalize, which first deletes the attributes of
 * MPI_COMM_SELF. */
#include "core/file.h"
#include "core/settings.h"
#include "field/teardown.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE "OVERLAP_REPORT"

ovl_status ovl_report_is_asked(const ovl_context *context, bool *asked) {
    *asked = ovl_setting_text(VARIABLE);
    return ovl_group_broadcast(&context->world, asked, sizeof *asked, 0);
}

/* Whether the program's own output goes there, which must stay. */
static bool is_shared(const struct stat *file) {
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat output;
        if (fstat(fd, &output) == 0 && output.st_dev == file->st_dev &&
            output.st_ino == file->st_ino)
            return true;
    }
    return false;
}

static bool is_replaceable(const char *path, int fd) {
    struct stat file;
    return (path ? stat(path, &file) : fstat(fd, &file)) != 0 ||
           (S_ISREG(file.st_mode) && !is_shared(&file));
}

static bool holds_checkpoint(const char *path) {
    int fd = is_replaceable(path, -1) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool holds = fd >= 0 && ovl_file_is_checkpoint(fd);
    if (fd >= 0)
        close(fd);
    return holds;
}

/* Only the first context of the job's first process gets the plain name. */
static ovl_status open_file(int *fd) {
    static atomic_int opened;
    const char *name = ovl_setting_text(VARIABLE);
    char path[PATH_MAX + 32];
    int process = 0, earlier = opened;
    MPI_Comm_rank(MPI_COMM_WORLD, &process);
    if ((process || earlier) && is_replaceable(name, -1))
        snprintf(path, sizeof path, "%s.%d.%d", name, process, earlier);
    else
        snprintf(path, sizeof path, "%s", name);
    OVL_REQUIRE(!holds_checkpoint(path),
                "'%s', which " VARIABLE " names, is a checkpoint; name another file", path);
    *fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
    OVL_REQUIRE(*fd >= 0, "cannot write '%s', which " VARIABLE " names: %s", path, strerror(errno));
    fcntl(*fd, F_SETFL, O_APPEND);
    opened++;
    return OVL_OK;
}

/* No status can come back from here, and the report was asked for, so it goes somewhere. */
static void write_file(int fd, const ovl_blob *text) {
    fflush(stdout);
    bool emptied = !is_replaceable(NULL, fd) || ftruncate(fd, 0) == 0;
    if (!emptied || dprintf(fd, "%s", text->data) < 0)
        fprintf(stderr,
                "liboverlap: cannot write " VARIABLE "'s file (%s), so here is the report:\n%s",
                strerror(errno), text->data);
}

/* After a failure the other ranks may never come. */
static int finish(MPI_Comm self, int key, void *attribute, void *unused) {
    ovl_context *context = attribute;
    ovl_teardown_meet(context);
    ovl_blob text = {0};
    bool composed =
        !ovl_context_has_failed(context) && !context->busy && !ovl_report_compose(context, &text);
    if (composed && context->world.rank == 0)
        write_file(context->report.file, &text);
    if (context->world.rank == 0)
        close(context->report.file);
    ovl_blob_free(&text);
    context->report.hooked = false;
    return MPI_SUCCESS;
}

ovl_status ovl_report_open(ovl_context *context) {
    ovl_report *report = &context->report;
    const ovl_group *world = &context->world;
    OVL_TRY(ovl_group_agree(world, world->rank ? OVL_OK : open_file(&report->file)));
    OVL_TRY(OVL_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, finish, &report->key, NULL));
    OVL_TRY(OVL_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, report->key, context));
    report->hooked = true;
    return OVL_OK;
}

void ovl_report_close(ovl_context *context) {
    if (!context->report.hooked)
        return;
    MPI_Comm_delete_attr(MPI_COMM_SELF, context->report.key);
    MPI_Comm_free_keyval(&context->report.key);
}
