/* An entry is the code followed by a hash of key and code, and is named after its key. */
#include "stencil/cache.h"

#include "core/file.h"
#include "core/hash.h"
#include "core/settings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

static bool find_entry(ovl_key key, bool create, char path[PATH_MAX]) {
    char folder[PATH_MAX];
    struct stat file;
    if (!find_folder(folder))
        return false;
    if (create)
        make_folders(folder);
    return stat(folder, &file) == 0 && is_private(&file) &&
           snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64, folder, key.half[0],
                    key.half[1]) < PATH_MAX;
}

static uint64_t seal_of(ovl_key key, const ovl_blob *code) {
    return ovl_hash_bytes(key.half[0], code->data, code->bytes);
}

static bool unseal(ovl_key key, ovl_blob *entry) {
    uint64_t seal;
    if (entry->bytes <= sizeof seal)
        return false;
    entry->bytes -= sizeof seal;
    memcpy(&seal, entry->data + entry->bytes, sizeof seal);
    entry->data[entry->bytes] = 0;
    return seal == seal_of(key, entry);
}

bool ovl_cache_load(ovl_key key, ovl_blob *code) {
    char path[PATH_MAX];
    int fd = find_entry(key, false, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return false;
    struct stat file;
    bool found =
        fstat(fd, &file) == 0 && is_private(&file) && ovl_blob_read(code, fd) && unseal(key, code);
    close(fd);
    if (!found)
        ovl_blob_free(code);
    return found;
}

void ovl_cache_store(ovl_key key, const ovl_blob *code) {
    char path[PATH_MAX], draft[PATH_MAX + 8];
    if (!find_entry(key, true, path))
        return;
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return;
    uint64_t seal = seal_of(key, code);
    bool written =
        ovl_blob_write(code, fd) && ovl_file_write(fd, &seal, sizeof seal, (int64_t)code->bytes);
    if (close(fd) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}
