#include "io/draft.h"

#include "io/draft_name.h"
#include "io/ranks.h"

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

ovl_status ovl_draft_failure(const ovl_draft *draft) {
    return OVL_FAIL(OVL_ERR_IO, "cannot write '%s': %s", draft->name, strerror(errno));
}

/* A write past the limit would raise SIGXFSZ, which kills. */
static ovl_status check_limit(const ovl_draft *draft, int64_t bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)bytes <= limit.rlim_cur)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_IO,
                    "cannot write '%s': %s: it needs %" PRId64 " bytes, and the limit is %" PRId64
                    "; raise that with ulimit -f",
                    draft->name, strerror(EFBIG), bytes, (int64_t)limit.rlim_cur);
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
static ovl_status reserve(const ovl_draft *draft, int64_t bytes) {
    int fd = draft->fd;
    if (fallocate(fd, 0, 0, bytes) == 0 ||
        (errno != ENOSPC && errno != EDQUOT && seems_to_fit(fd, bytes) &&
         ftruncate(fd, bytes) == 0 && fsync(fd) == 0))
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_IO,
                    "cannot write '%s': %s; it needs %" PRId64
                    " bytes beside any older file of that name, so make room or write elsewhere",
                    draft->name, strerror(errno), bytes);
}

static ovl_status create(ovl_draft *draft, int64_t bytes) {
    const char *path = draft->name;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int cause = errno;
    OVL_REQUIRE(exists || lstat(path, &old) != 0, "cannot write '%s': it is a broken link", path);
    errno = cause;
    OVL_REQUIRE(!exists || S_ISREG(old.st_mode), "cannot write '%s': it is not a regular file",
                path);
    OVL_REQUIRE(exists ? access(path, W_OK) == 0 && realpath(path, draft->target) : errno == ENOENT,
                "cannot write '%s': %s", path, strerror(errno));
    if (!exists)
        snprintf(draft->target, sizeof draft->target, "%s", path);
    ovl_draft_sweep(draft->target);
    ovl_draft_name(draft->target, draft->path, sizeof draft->path);
    draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    OVL_REQUIRE(draft->fd >= 0, "cannot write '%s': %s", path, strerror(errno));
    if (exists)
        fchmod(draft->fd, old.st_mode & 0777);
    return reserve(draft, bytes);
}

static ovl_status prepare(ovl_draft *draft, int64_t bytes) {
    OVL_REQUIRE(draft->name && *draft->name, "the output's path is empty");
    OVL_TRY(check_limit(draft, bytes));
    if (draft->group.rank)
        return OVL_OK;
    OVL_TRY(ovl_io_watch(draft->context, true));
    return ovl_io_end_watch(draft->context, create(draft, bytes));
}

static ovl_status share(ovl_draft *draft, int64_t bytes) {
    const ovl_group *group = &draft->group;
    OVL_TRY(ovl_io_match_path(group, draft->name));
    OVL_TRY(ovl_group_broadcast(group, &bytes, sizeof bytes, 0));
    OVL_TRY(ovl_group_agree(group, prepare(draft, bytes)));
    OVL_TRY(ovl_group_broadcast(group, draft->path, sizeof draft->path, 0));
    ovl_status status = OVL_OK;
    OVL_TRY(ovl_io_watch(draft->context, true));
    if (group->rank && (draft->fd = open(draft->path, O_WRONLY | O_CLOEXEC)) < 0)
        status = OVL_FAIL(OVL_ERR_ARGUMENT, "cannot write '%s': %s; all ranks must see its folder",
                          draft->name, strerror(errno));
    return ovl_group_agree(group, ovl_io_end_watch(draft->context, status));
}

static ovl_status close_file(ovl_draft *draft, ovl_status status) {
    ovl_io_watch(draft->context, true);
    if (close(draft->fd) != 0 && !status)
        status = ovl_draft_failure(draft);
    draft->fd = -1;
    return ovl_io_end_watch(draft->context, status);
}

static void remove_file(const ovl_draft *draft) {
    ovl_io_watch(draft->context, true);
    if (draft->group.rank == 0)
        unlink(draft->path);
    ovl_io_end_watch(draft->context, OVL_OK);
}

void ovl_draft_discard(ovl_draft *draft) {
    if (draft->fd < 0)
        return;
    close_file(draft, OVL_ERR_IO); /* as after a failure, which keeps the last message */
    remove_file(draft);
}

/* Every file that is saved starts as a draft. */
static ovl_status refuse_simulation(const ovl_draft *draft) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OVL_TRY(ovl_context_describe(draft->context, &info));
    OVL_REQUIRE(!info.simulate,
                "cannot write '%s': this run only simulates a larger job, so its values are "
                "meaningless; save nothing, or unset OVERLAP_SIMULATE (the context's `simulate`)",
                draft->name ? draft->name : "");
    return OVL_OK;
}

ovl_status ovl_draft_open(ovl_draft *draft, ovl_context *context, const char *name, int64_t bytes) {
    *draft = (ovl_draft){.context = context, .name = name, .fd = -1};
    OVL_TRY(ovl_io_group(context, &draft->group));
    OVL_TRY(refuse_simulation(draft));
    ovl_status status = share(draft, bytes);
    if (status)
        ovl_draft_discard(draft);
    return status;
}

ovl_status ovl_draft_reopen(ovl_draft *draft) {
    OVL_TRY(ovl_io_watch(draft->context, true));
    int fd = open(draft->path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return ovl_io_end_watch(draft->context, ovl_draft_failure(draft));
    close(draft->fd);
    draft->fd = fd;
    return ovl_io_end_watch(draft->context, OVL_OK);
}

ovl_status ovl_draft_flush(const ovl_draft *draft) {
    OVL_TRY(ovl_io_watch(draft->context, true));
    return ovl_io_end_watch(draft->context,
                            fsync(draft->fd) == 0 ? OVL_OK : ovl_draft_failure(draft));
}

static bool has_its_basis(const ovl_draft *draft) {
    const struct stat *then = draft->basis;
    struct stat now;
    return !then || stat(draft->target, &now) != 0 ||
           (now.st_ino == then->st_ino && now.st_size == then->st_size &&
            now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == then->st_mtim.tv_nsec);
}

static ovl_status replace_target(const ovl_draft *draft) {
    if (!has_its_basis(draft))
        return OVL_FAIL(OVL_ERR_IO,
                        "cannot write '%s': another program has written it meanwhile; save again, "
                        "or give each job a file of its own",
                        draft->name);
    if (rename(draft->path, draft->target) != 0)
        return errno != ENOENT ? ovl_draft_failure(draft)
                               : OVL_FAIL(OVL_ERR_IO,
                                          "cannot write '%s': its draft has been removed; give "
                                          "each job a file of its own",
                                          draft->name);
    return OVL_OK;
}

/* The folder's lock keeps another save from coming between the check and the renaming. Whoever
 * holds it for longer is no save. The folder is flushed, so that the new name outlasts a power cut.
 * Not all folders allow either. */
static ovl_status take_name(const ovl_draft *draft) {
    int folder = ovl_draft_folder(draft->target);
    for (int tries = draft->basis && folder >= 0 ? LOCK_TRIES : 0;
         tries && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries--)
        usleep(LOCK_PAUSE_US);
    ovl_status status = replace_target(draft);
    if (folder >= 0) {
        flock(folder, LOCK_UN);
        fsync(folder);
        close(folder);
    }
    return status;
}

static ovl_status publish(const ovl_draft *draft) {
    OVL_TRY(ovl_io_watch(draft->context, true));
    return ovl_io_end_watch(draft->context, take_name(draft));
}

ovl_status ovl_draft_finish(ovl_draft *draft, ovl_status status) {
    if (!status)
        status = ovl_draft_flush(draft);
    status = ovl_group_agree(&draft->group, close_file(draft, status));
    if (draft->group.rank == 0 && !status)
        status = publish(draft);
    if (status)
        remove_file(draft);
    return ovl_group_agree(&draft->group, status);
}
