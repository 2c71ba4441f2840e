#include "io/temporary_name.h"

#include "core/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A name is .overlap-PROCESS-TARGET-HOST-TIME. The middle two are hashes, and make its tag. */
#define START ".overlap-"
enum { TARGET_END = sizeof "-12345678-" - 1, HOST_END = sizeof "-12345678-12345678-" - 1 };

static int folder_length(const char *target) {
    const char *slash = strrchr(target, '/');
    return slash ? (int)(slash + 1 - target) : 0;
}

static unsigned short_hash(const char *text) {
    return (uint32_t)ovl_hash_bytes(0, text, strlen(text));
}

static void compose_tag(const char *target, char tag[HOST_END + 1]) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    snprintf(tag, HOST_END + 1, "-%08x-%08x-", short_hash(target + folder_length(target)),
             short_hash(host));
}

void ovl_temporary_name(const char *target, char *path, size_t room) {
    char tag[HOST_END + 1];
    compose_tag(target, tag);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(path, room, "%.*s" START "%d%s%lx", folder_length(target), target, (int)getpid(), tag,
             now.tv_nsec);
}

int ovl_temporary_folder(const char *target) {
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(target), target);
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A killed rank stays a zombie while nothing reaps it, as in many containers. */
static bool is_running(pid_t process) {
    if (kill(process, 0) != 0 && errno == ESRCH)
        return false;
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    ssize_t bytes = read(fd, text, sizeof text - 1);
    close(fd);
    text[bytes > 0 ? bytes : 0] = 0;
    const char *after_name = strrchr(text, ')');
    return !after_name || strncmp(after_name, ") Z", 3) != 0;
}

/* If a job on another host is writing the same file after all, its save fails and harms nothing. */
static bool is_abandoned(const char *name, const char *our_tag) {
    if (strncmp(name, START, strlen(START)) != 0)
        return false;
    char *tag;
    pid_t writer = (pid_t)strtol(name + strlen(START), &tag, 10);
    if (strncmp(tag, our_tag, TARGET_END) != 0)
        return false;
    if (strncmp(tag, our_tag, HOST_END) != 0)
        return true;
    return writer <= 0 || writer == getpid() || !is_running(writer);
}

void ovl_temporary_sweep(const char *target) {
    int fd = ovl_temporary_folder(target);
    if (fd < 0)
        return;
    DIR *folder = fdopendir(fd);
    if (!folder) {
        close(fd);
        return;
    }
    char tag[HOST_END + 1];
    compose_tag(target, tag);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_abandoned(entry->d_name, tag))
            unlinkat(fd, entry->d_name, 0);
    closedir(folder);
}
