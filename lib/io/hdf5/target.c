#include "io/hdf5/target.h"

#include "core/file.h"
#include "io/input.h"
#include "io/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static ovl_status inspect(const char *path, ovl_target *target) {
    if (stat(path, &target->entry) != 0 || !S_ISREG(target->entry.st_mode))
        return OVL_OK;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    OVL_REQUIRE(fd >= 0, "cannot write '%s', as what it holds cannot be read: %s", path,
                strerror(errno));
    if (ovl_file_is_checkpoint(fd))
        target->kind = OVL_HOLDS_CHECKPOINT;
    else if (ovl_has_hdf5_signature(fd, target->entry.st_size))
        target->kind = OVL_HOLDS_HDF5;
    close(fd);
    return OVL_OK;
}

ovl_status ovl_target_inspect(ovl_context *context, const char *path, ovl_target *target) {
    *target = (ovl_target){0};
    OVL_TRY(ovl_io_watch(context, true));
    return ovl_io_end_watch(context, inspect(path, target));
}
