/* The cache gives back what it was given, or nothing; and nothing that another user could write. */
#include "../support/harness.h"
#include "../support/scratch.h"
#include "codegen/cache.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDER "-a \"cache\" of $mine's"
#define ENTRY FOLDER "/00000000000000010000000000000002"

enum { NOBODY = 65534 };

static const ovl_key key = {{1, 2}};
static char bytes[20000];
static const ovl_blob code = {bytes, sizeof bytes};

static bool hits(void) {
    ovl_blob found = {0};
    bool hit = ovl_cache_load(key, &found);
    if (hit && (found.bytes != code.bytes || memcmp(found.data, bytes, sizeof bytes) != 0))
        abort(); /* in a child too, which cannot use Check */
    ovl_blob_free(&found);
    return hit;
}

static bool stores(void) {
    ovl_cache_store(key, &code);
    return hits();
}

static void begin(void) {
    enter_scratch();
    setenv("OVERLAP_CACHE_DIR", FOLDER, 1);
    ck_assert(!hits() && stores());
}

TEST(a_cache_is_private_whatever_the_umask) {
    mode_t before = umask(0);
    begin();
    umask(before);
    struct stat folder, entry;
    ck_assert(stat(FOLDER, &folder) == 0 && stat(ENTRY, &entry) == 0);
    ck_assert_int_eq((folder.st_mode | entry.st_mode) & 077, 0);
    leave_scratch();
}

TEST(what_others_can_write_is_not_used) {
    begin();
    for (int i = 0; i < 4; i++) {
        const char *path = i % 2 ? ENTRY : FOLDER;
        ck_assert(chmod(path, i / 2 ? 0720 : 0702) == 0 && !hits());
        ck_assert(chmod(path, 0755) == 0 && hits());
    }
    ck_assert(unlink(ENTRY) == 0 && chmod(FOLDER, 01777) == 0 && !stores());
    ck_assert_int_eq(count_files(FOLDER), 0);
    leave_scratch();
}

TEST(only_the_folder_may_be_a_link) {
    begin();
    ck_assert(rename(ENTRY, "elsewhere") == 0 && symlink("../elsewhere", ENTRY) == 0 && !hits());
    write_file("elsewhere", "kept");
    struct stat target;
    ck_assert(stores() && stat("elsewhere", &target) == 0 && target.st_size == 4);
    ck_assert(rename(FOLDER, "moved") == 0 && symlink("moved", FOLDER) == 0 && hits());
    ck_assert(chmod("moved", 0777) == 0 && !hits());
    leave_scratch();
}

/* Only root can give files away. */
TEST_IF(!geteuid(), what_another_user_owns_is_not_used) {
    begin();
    ck_assert(rename(FOLDER, "moved") == 0 && symlink("moved", FOLDER) == 0);
    setenv("OVERLAP_CACHE_DIR", FOLDER "/", 1);
    const char *paths[] = {ENTRY, "moved", FOLDER};
    for (int i = 0; i < COUNT(paths); i++) {
        ck_assert(lchown(paths[i], NOBODY, -1) == 0 && !hits());
        ck_assert(lchown(paths[i], 0, -1) == 0 && hits());
    }
    leave_scratch();
}

TEST(a_damaged_entry_is_a_miss_and_is_replaced) {
    const off_t lengths[] = {0, 1, 8, 9, sizeof bytes, sizeof bytes + 9, (off_t)1 << 32};
    const off_t places[] = {0, sizeof bytes - 1, sizeof bytes + 7};
    begin();
    for (int i = 0; i < COUNT(lengths); i++)
        ck_assert(truncate(ENTRY, lengths[i]) == 0 && !hits() && stores());
    for (int i = 0; i < COUNT(places); i++) {
        int fd = open(ENTRY, O_WRONLY);
        ck_assert(pwrite(fd, "?", 1, places[i]) == 1 && close(fd) == 0 && !hits() && stores());
    }
    ovl_cache_store((ovl_key){{3, 2}}, &(ovl_blob){"another rule", 12});
    ck_assert(rename(FOLDER "/00000000000000030000000000000002", ENTRY) == 0 && !hits());
    ck_assert(unlink(ENTRY) == 0 && mkfifo(ENTRY, 0600) == 0 && !hits() && stores());
    ck_assert(unlink(ENTRY) == 0 && mkdir(ENTRY, 0700) == 0 && !stores());
    ck_assert_int_eq(count_files(FOLDER), 1);
    leave_scratch();
}

TEST(a_full_disk_keeps_the_old_entry_and_no_temporary_file) {
    begin();
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof bytes / 2, before.rlim_max});
    bool kept = stores(), again = unlink(ENTRY) != 0 || stores();
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert(kept && !again);
    ck_assert_int_eq(count_files(FOLDER), 0);
    leave_scratch();
}

/* Root may write anywhere, so it takes another user's part. */
TEST(a_home_that_is_absent_or_read_only_does_no_harm) {
    enter_scratch();
    unsetenv("OVERLAP_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    ck_assert(!stores() && count_files(".") == 0);
    uid_t self = geteuid(), user = self ? self : NOBODY;
    ck_assert(chown(".", user, -1) == 0 && seteuid(user) == 0);
    setenv("HOME", "home", 1);
    bool refused = mkdir("home", 0500) == 0 && !stores();
    bool filled = chmod("home", 0700) == 0 && stores();
    bool read = chmod("home/.cache/liboverlap", 0500) == 0 && stores();
    ck_assert(chmod("home/.cache/liboverlap", 0700) == 0 && seteuid(self) == 0);
    ck_assert(refused && filled && read);
    leave_scratch();
}

/* Once a job has stored the entry, it must find a whole one at every moment. */
TEST(many_jobs_fill_a_new_cache_at_once) {
    enum { JOBS = 8, ROUNDS = 40 };
    enter_scratch();
    setenv("OVERLAP_CACHE_DIR", "not/there/yet", 1);
    for (int job = 0; job < JOBS; job++) {
        if (fork())
            continue;
        for (int round = 0; round < ROUNDS; round++)
            if (!stores())
                _exit(EXIT_FAILURE);
        _exit(EXIT_SUCCESS);
    }
    for (int job = 0, status; job < JOBS; job++)
        ck_assert(wait(&status) > 0 && status == 0);
    ck_assert(hits());
    ck_assert_int_eq(count_files("not/there/yet"), 1);
    leave_scratch();
}

int main(void) {
    return run_unit_tests();
}
