#include "io/draft.h"

#include "io/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_TRIES = 1000 };

ovl_status ovl_draft_failure(const ovl_draft *draft) {
    return OVL_FAIL(OVL_ERR_IO, "cannot write '%s': %s", draft->name, strerror(errno));
}

/* The draft's name is short, so that it fits wherever the target's does. */
static void open_beside(ovl_draft *draft) {
    const char *slash = strrchr(draft->target, '/');
    int folder = slash ? (int)(slash + 1 - draft->target) : 0;
    errno = EEXIST;
    for (int i = 0; i < NAME_TRIES && draft->fd < 0 && errno == EEXIST; i++) {
        snprintf(draft->path, sizeof draft->path, "%.*s.overlap-%d-%d", folder, draft->target,
                 (int)getpid(), i);
        draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
}

/* Fails early on a full disk, where the file system can tell. The file must have its length before
 * other nodes open it: an NFS client that writes past the end pads the page with zeros, over what
 * another has written. */
static bool reserve(int fd, int64_t bytes) {
    if (fallocate(fd, 0, 0, bytes) == 0)
        return true;
    return errno != ENOSPC && errno != EDQUOT && ftruncate(fd, bytes) == 0 && fsync(fd) == 0;
}

static ovl_status create(ovl_draft *draft, int64_t bytes) {
    const char *path = draft->name;
    OVL_REQUIRE(path && *path, "the output's path is empty");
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
    open_beside(draft);
    OVL_REQUIRE(draft->fd >= 0, "cannot write '%s': %s", path, strerror(errno));
    if (exists)
        fchmod(draft->fd, old.st_mode & 0777);
    return reserve(draft->fd, bytes) ? OVL_OK : ovl_draft_failure(draft);
}

static ovl_status share(ovl_draft *draft, int64_t bytes) {
    const ovl_group *group = &draft->group;
    OVL_TRY(ovl_io_match_path(group, draft->name));
    OVL_TRY(ovl_group_agree(group, group->rank == 0 ? create(draft, bytes) : OVL_OK));
    OVL_TRY(ovl_group_broadcast(group, draft->path, sizeof draft->path, 0));
    ovl_status status = OVL_OK;
    if (group->rank && (draft->fd = open(draft->path, O_WRONLY | O_CLOEXEC)) < 0)
        status = OVL_FAIL(OVL_ERR_ARGUMENT, "cannot write '%s': %s; all ranks must see its folder",
                          draft->name, strerror(errno));
    return ovl_group_agree(group, status);
}

void ovl_draft_discard(ovl_draft *draft) {
    if (draft->fd < 0)
        return;
    close(draft->fd);
    if (draft->group.rank == 0)
        unlink(draft->path);
}

ovl_status ovl_draft_open(ovl_draft *draft, const ovl_context *context, const char *name,
                          int64_t bytes) {
    *draft = (ovl_draft){.name = name, .fd = -1};
    OVL_TRY(ovl_io_group(context, &draft->group));
    ovl_status status = share(draft, bytes);
    if (status)
        ovl_draft_discard(draft);
    return status;
}

ovl_status ovl_draft_finish(ovl_draft *draft, ovl_status status) {
    if (!status && fsync(draft->fd) != 0)
        status = ovl_draft_failure(draft);
    if (close(draft->fd) != 0 && !status)
        status = ovl_draft_failure(draft);
    status = ovl_group_agree(&draft->group, status);
    if (draft->group.rank == 0 && !status && rename(draft->path, draft->target) != 0)
        status = ovl_draft_failure(draft);
    if (draft->group.rank == 0 && status)
        unlink(draft->path);
    return ovl_group_agree(&draft->group, status);
}
