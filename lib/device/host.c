#include "device/host.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The two versions of control groups. Cached files count as used, but make way. */
static const struct hierarchy {
    const char *controller, *mount, *limit, *used, *cached[2];
} hierarchies[] = {
    {"", "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file ", "inactive_file "}},
    {"memory",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file ", "total_inactive_file "}},
};

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number after `key` at the start of a line, or else `otherwise`. */
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (!file)
        return otherwise;
    char line[128], *end;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (!found)
        return otherwise;
    uint64_t number = strtoull(line + strlen(key), &end, 10);
    return end == line + strlen(key) ? otherwise : number;
}

/* With the swap space. */
static uint64_t node_bytes(const char *root, const char *memory, const char *swap) {
    uint64_t kib = read_number(root, "proc/meminfo", memory, UINT64_MAX >> 11);
    return (kib + read_number(root, "proc/meminfo", swap, 0)) << 10;
}

static uint64_t less_by(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

typedef struct {
    ovl_host_room room;
    uint64_t total, least_limit;
} survey;

static void note_group(const struct hierarchy *h, const char *folder, survey *s) {
    uint64_t limit = read_number(folder, h->limit, "", UINT64_MAX);
    struct stat group;
    if (limit >= s->total || stat(folder, &group) != 0)
        return;
    uint64_t used = read_number(folder, h->used, "", 0);
    for (int i = 0; i < 2; i++)
        used = less_by(used, read_number(folder, "memory.stat", h->cached[i], 0));
    if (less_by(limit, used) < s->room.bytes)
        s->room.bytes = less_by(limit, used);
    if (limit <= s->least_limit) {
        s->least_limit = limit;
        s->room.pool = group.st_ino;
    }
}

/* A batch system limits the job, some levels above the process. A container may see only the end of
 * the path, as the top of the hierarchy. */
static void note_ancestors(const char *root, const struct hierarchy *h, const char *path,
                           survey *s) {
    char folder[PATH_MAX];
    size_t top = strlen(root) + strlen(h->mount);
    if (snprintf(folder, sizeof folder, "%s%s%s/", root, h->mount, path) >= PATH_MAX)
        return;
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = 0;
        note_group(h, folder, s);
    }
}

ovl_host_room ovl_host_measure(const char *root) {
    survey s = {{node_bytes(root, "MemAvailable:", "SwapFree:")},
                node_bytes(root, "MemTotal:", "SwapTotal:"),
                UINT64_MAX};
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return s.room;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) { /* number:controller:path */
        char *rest = line;
        strsep(&rest, ":");
        const char *controller = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        for (int v = 0; path && v < 2; v++)
            if (strcmp(controller, hierarchies[v].controller) == 0)
                note_ancestors(root, &hierarchies[v], path, &s);
    }
    fclose(file);
    return s.room;
}
