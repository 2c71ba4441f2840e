#include "io/temporary.h"

#include "io/ranks.h"
#include "io/temporary_name.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LOCK_TRIES = 1000, LOCK_PAUSE_US = 1000 };

ovl_status ovl_temporary_failure(const ovl_temporary *temporary) {
    return OVL_FAIL(OVL_ERR_IO, "cannot write '%s': %s", temporary->name, strerror(errno));
}

/* A write past the limit would raise SIGXFSZ, which kills. */
static ovl_status check_limit(const ovl_temporary *temporary, int64_t bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)bytes <= limit.rlim_cur)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_IO,
                    "cannot write '%s': %s: it needs %" PRId64 " bytes, and the limit is %" PRId64
                    "; raise that with ulimit -f",
                    temporary->name, strerror(EFBIG), bytes, (int64_t)limit.rlim_cur);
}

static bool seems_to_fit(int fd, int64_t bytes) {
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0 || !disk.f_blocks || !disk.f_frsize ||
        (uint64_t)bytes / disk.f_frsize <= disk.f_bavail)
        return true;
    errno = ENOSPC;
    return false;
}

/* Fails early on a full disk, where the file system can tell. The file must have its length before
 * other nodes open it: an NFS client that writes past the end pads the page with zeros, over what
 * another has written. */
static ovl_status reserve(const ovl_temporary *temporary, int64_t bytes) {
    int fd = temporary->fd;
    if (fallocate(fd, 0, 0, bytes) == 0 ||
        (errno != ENOSPC && errno != EDQUOT && seems_to_fit(fd, bytes) &&
         ftruncate(fd, bytes) == 0 && fsync(fd) == 0))
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_IO,
                    "cannot write '%s': %s; it needs %" PRId64
                    " bytes beside any older file of that name, so make room or write elsewhere",
                    temporary->name, strerror(errno), bytes);
}

static ovl_status create(ovl_temporary *temporary, int64_t bytes) {
    const char *path = temporary->name;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int cause = errno;
    OVL_REQUIRE(exists || lstat(path, &old) != 0, "cannot write '%s': it is a broken link", path);
    errno = cause;
    OVL_REQUIRE(!exists || S_ISREG(old.st_mode), "cannot write '%s': it is not a regular file",
                path);
    OVL_REQUIRE(exists ? access(path, W_OK) == 0 && realpath(path, temporary->target)
                       : errno == ENOENT,
                "cannot write '%s': %s", path, strerror(errno));
    if (!exists)
        snprintf(temporary->target, sizeof temporary->target, "%s", path);
    ovl_temporary_sweep(temporary->target);
    ovl_temporary_name(temporary->target, temporary->path, sizeof temporary->path);
    temporary->fd = open(temporary->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    OVL_REQUIRE(temporary->fd >= 0, "cannot write '%s': %s", path, strerror(errno));
    if (exists)
        fchmod(temporary->fd, old.st_mode & 0777);
    return reserve(temporary, bytes);
}

static ovl_status prepare(ovl_temporary *temporary, int64_t bytes) {
    OVL_REQUIRE(temporary->name && *temporary->name, "the output's path is empty");
    OVL_TRY(check_limit(temporary, bytes));
    if (temporary->group.rank)
        return OVL_OK;
    OVL_TRY(ovl_io_watch(temporary->context, true));
    return ovl_io_end_watch(temporary->context, create(temporary, bytes));
}

static ovl_status share(ovl_temporary *temporary, int64_t bytes) {
    const ovl_group *group = &temporary->group;
    OVL_TRY(ovl_io_match_path(group, temporary->name));
    OVL_TRY(ovl_group_broadcast(group, &bytes, sizeof bytes, 0));
    OVL_TRY(ovl_group_agree(group, prepare(temporary, bytes)));
    OVL_TRY(ovl_group_broadcast(group, temporary->path, sizeof temporary->path, 0));
    ovl_status status = OVL_OK;
    OVL_TRY(ovl_io_watch(temporary->context, true));
    if (group->rank && (temporary->fd = open(temporary->path, O_WRONLY | O_CLOEXEC)) < 0)
        status = OVL_FAIL(OVL_ERR_ARGUMENT, "cannot write '%s': %s; all ranks must see its folder",
                          temporary->name, strerror(errno));
    return ovl_group_agree(group, ovl_io_end_watch(temporary->context, status));
}

static ovl_status close_file(ovl_temporary *temporary, ovl_status status) {
    ovl_io_watch(temporary->context, true);
    if (close(temporary->fd) != 0 && !status)
        status = ovl_temporary_failure(temporary);
    temporary->fd = -1;
    return ovl_io_end_watch(temporary->context, status);
}

static void remove_file(const ovl_temporary *temporary) {
    ovl_io_watch(temporary->context, true);
    if (temporary->group.rank == 0)
        unlink(temporary->path);
    ovl_io_end_watch(temporary->context, OVL_OK);
}

void ovl_temporary_discard(ovl_temporary *temporary) {
    if (temporary->fd < 0)
        return;
    close_file(temporary, OVL_ERR_IO); /* as after a failure, which keeps the last message */
    remove_file(temporary);
}

/* Every file that is saved starts as a temporary file. */
static ovl_status refuse_simulation(const ovl_temporary *temporary) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OVL_TRY(ovl_context_describe(temporary->context, &info));
    OVL_REQUIRE(!info.simulate,
                "cannot write '%s': this run only simulates a larger job, so its values are "
                "meaningless; save nothing, or unset OVERLAP_SIMULATE (the context's `simulate`)",
                temporary->name ? temporary->name : "");
    return OVL_OK;
}

ovl_status ovl_temporary_open(ovl_temporary *temporary, ovl_context *context, const char *name,
                              int64_t bytes) {
    *temporary = (ovl_temporary){.context = context, .name = name, .fd = -1};
    OVL_TRY(ovl_io_group(context, &temporary->group));
    OVL_TRY(refuse_simulation(temporary));
    ovl_status status = share(temporary, bytes);
    if (status)
        ovl_temporary_discard(temporary);
    return status;
}

ovl_status ovl_temporary_reopen(ovl_temporary *temporary) {
    OVL_TRY(ovl_io_watch(temporary->context, true));
    int fd = open(temporary->path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return ovl_io_end_watch(temporary->context, ovl_temporary_failure(temporary));
    close(temporary->fd);
    temporary->fd = fd;
    return ovl_io_end_watch(temporary->context, OVL_OK);
}

ovl_status ovl_temporary_flush(const ovl_temporary *temporary) {
    OVL_TRY(ovl_io_watch(temporary->context, true));
    return ovl_io_end_watch(temporary->context,
                            fsync(temporary->fd) == 0 ? OVL_OK : ovl_temporary_failure(temporary));
}

static bool has_its_basis(const ovl_temporary *temporary) {
    const struct stat *then = temporary->basis;
    struct stat now;
    return !then || stat(temporary->target, &now) != 0 ||
           (now.st_ino == then->st_ino && now.st_size == then->st_size &&
            now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == then->st_mtim.tv_nsec);
}

static ovl_status replace_target(const ovl_temporary *temporary) {
    if (!has_its_basis(temporary))
        return OVL_FAIL(OVL_ERR_IO,
                        "cannot write '%s': another program has written it meanwhile; save again, "
                        "or give each job a file of its own",
                        temporary->name);
    if (rename(temporary->path, temporary->target) != 0)
        return errno != ENOENT
                   ? ovl_temporary_failure(temporary)
                   : OVL_FAIL(OVL_ERR_IO,
                              "cannot write '%s': its temporary file has been removed; give "
                              "each job a file of its own",
                              temporary->name);
    return OVL_OK;
}

/* The folder's lock keeps another save from coming between the check and the renaming. Whoever
 * holds it for longer is no save. The folder is flushed, so that the new name outlasts a power cut.
 * Not all folders allow either. */
static ovl_status take_name(const ovl_temporary *temporary) {
    int folder = ovl_temporary_folder(temporary->target);
    for (int tries = temporary->basis && folder >= 0 ? LOCK_TRIES : 0;
         tries && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries--)
        usleep(LOCK_PAUSE_US);
    ovl_status status = replace_target(temporary);
    if (folder >= 0) {
        flock(folder, LOCK_UN);
        fsync(folder);
        close(folder);
    }
    return status;
}

static ovl_status publish(const ovl_temporary *temporary) {
    OVL_TRY(ovl_io_watch(temporary->context, true));
    return ovl_io_end_watch(temporary->context, take_name(temporary));
}

ovl_status ovl_temporary_finish(ovl_temporary *temporary, ovl_status status) {
    if (!status)
        status = ovl_temporary_flush(temporary);
    status = ovl_group_agree(&temporary->group, close_file(temporary, status));
    if (temporary->group.rank == 0 && !status)
        status = publish(temporary);
    if (status)
        remove_file(temporary);
    return ovl_group_agree(&temporary->group, status);
}
