/* An entry is the code followed by a hash of key and code, and is named after its key. */
#include "codegen/cache.h"

#include "core/file.h"
#include "core/hash.h"
#include "core/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

ovl_key ovl_cache_key(const char *target, const ovl_blob *source) {
    ovl_key key;
    for (int h = 0; h < 2; h++) {
        uint64_t hash = ovl_hash_bytes(h, ovl_version(), strlen(ovl_version()));
        hash = ovl_hash_bytes(hash, target, strlen(target));
        key.half[h] = ovl_hash_bytes(hash, source->data, source->bytes);
    }
    return key;
}

static bool find_folder(char folder[PATH_MAX]) {
    static const char *const places[][2] = {{"OVERLAP_CACHE_DIR", ""},
                                            {"XDG_CACHE_HOME", "/liboverlap"},
                                            {"HOME", "/.cache/liboverlap"}};
    for (int i = 0; i < OVL_COUNT(places); i++) {
        const char *base = ovl_setting_text(places[i][0]);
        if (base)
            return snprintf(folder, PATH_MAX, "%s%s", base, places[i][1]) < PATH_MAX;
    }
    return false;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

/* We run what the cache holds, so nobody else may be able to change it. */
static bool is_private(const struct stat *file) {
    return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* Another user's link could be turned to any folder of ours. Slashes at the end would hide it. */
static bool is_foreign_link(char *path) {
    struct stat file;
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
        path[--end] = 0;
    return lstat(path, &file) == 0 && S_ISLNK(file.st_mode) && file.st_uid != geteuid() &&
           file.st_uid != 0;
}

/* Entries are reached through the descriptor, so the folder that was checked is the one in use. */
static int open_folder(bool create) {
    char path[PATH_MAX];
    if (!find_folder(path) || is_foreign_link(path))
        return -1;
    if (create)
        make_folders(path);
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat file;
    if (folder < 0 || (fstat(folder, &file) == 0 && is_private(&file)))
        return folder;
    close(folder);
    return -1;
}

ovl_status ovl_cache_check(void) {
    char path[PATH_MAX];
    if (!find_folder(path))
        return OVL_FAIL(OVL_ERR_IO, "the cache has no folder; name one in OVERLAP_CACHE_DIR");
    int folder = open_folder(true);
    if (folder >= 0)
        close(folder);
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISDIR(file.st_mode))
        return OVL_FAIL(OVL_ERR_IO, "the cache '%s' is no folder, and none can be made there",
                        path);
    if (folder < 0)
        return OVL_FAIL(OVL_ERR_IO, "the cache '%s' is not private: another user could change it",
                        path);
    if (eaccess(path, W_OK | X_OK) != 0)
        return OVL_FAIL(OVL_ERR_IO, "cannot write to the cache '%s': %s", path, strerror(errno));
    return OVL_OK;
}

typedef struct {
    char text[64];
} name;

static name name_of(ovl_key key) {
    name n;
    snprintf(n.text, sizeof n.text, "%016" PRIx64 "%016" PRIx64, key.half[0], key.half[1]);
    return n;
}

static uint64_t checksum_of(ovl_key key, const ovl_blob *code) {
    return ovl_hash_bytes(key.half[0], code->data, code->bytes);
}

static bool strip_checksum(ovl_key key, ovl_blob *entry) {
    uint64_t checksum;
    if (entry->bytes <= sizeof checksum)
        return false;
    entry->bytes -= sizeof checksum;
    memcpy(&checksum, entry->data + entry->bytes, sizeof checksum);
    entry->data[entry->bytes] = 0;
    return checksum == checksum_of(key, entry);
}

bool ovl_cache_load(ovl_key key, ovl_blob *code) {
    int folder = open_folder(false);
    if (folder < 0)
        return false;
    int fd = openat(folder, name_of(key).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    close(folder);
    if (fd < 0)
        return false;
    struct stat file;
    bool found = fstat(fd, &file) == 0 && is_private(&file) && ovl_blob_read(code, fd) &&
                 strip_checksum(key, code);
    close(fd);
    if (!found)
        ovl_blob_free(code);
    return found;
}

/* Jobs that store one entry at once each rename a whole temporary file, so none needs a lock. */
static void store_in(int folder, ovl_key key, const ovl_blob *code) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    name temporary;
    snprintf(temporary.text, sizeof temporary.text, "temporary-%016" PRIx64,
             ovl_hash_bytes(key.half[0] + getpid(), &time, sizeof time));
    int fd = openat(folder, temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    uint64_t checksum = checksum_of(key, code);
    bool written = ovl_blob_write(code, fd) &&
                   ovl_file_write(fd, &checksum, sizeof checksum, (int64_t)code->bytes);
    if (close(fd) != 0 || !written ||
        renameat(folder, temporary.text, folder, name_of(key).text) != 0)
        unlinkat(folder, temporary.text, 0);
}

void ovl_cache_store(ovl_key key, const ovl_blob *code) {
    int folder = open_folder(true);
    if (folder < 0)
        return;
    store_in(folder, key, code);
    close(folder);
}
