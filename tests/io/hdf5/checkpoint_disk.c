/* A full disk, a limit or a kill leaves the last checkpoint whole. This program's own pwrite and
 * fallocate stand in for the C library's, in MPI-IO too. */
#include "wave.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <hdf5.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#define REPLACES __attribute__((visibility("default")))

static int reserve_error;    /* what fallocate gives, or 0 */
static off_t full_from = -1; /* a write that starts here or later finds the disk full */
static void (*on_write)(void);

REPLACES int fallocate(int fd, int mode, off_t offset, off_t len) {
    errno = reserve_error;
    return reserve_error ? -1 : (int)syscall(SYS_fallocate, fd, mode, offset, len);
}

REPLACES ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset) {
    if (on_write)
        on_write();
    if (full_from < 0 || offset < full_from)
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    errno = ENOSPC;
    return -1;
}

static wave run;
static char *good;
static size_t good_bytes;

static void begin(void) {
    make_folder();
    wave_create(&run, context, (wave_options){.fuse = 3});
    wave_run_to(&run, 3);
    OK(wave_save(&run, path));
    good = read_file(path, &good_bytes);
    MPI_Barrier(world.comm);
}

static void expect_old_file(void) {
    size_t bytes;
    char *content = read_file(path, &bytes);
    ck_assert(bytes == good_bytes && memcmp(content, good, bytes) == 0);
    free(content);
}

/* The run must be none the worse, with its frames where they belong. */
static void end(int files) {
    wave_result got = wave_finish(&run);
    wave_create(&run, context, (wave_options){.fuse = 3});
    wave_result expected = wave_finish(&run);
    wave_compare(&got, &expected);
    free(good);
    remove_folder(files);
}

TEST(no_room_is_an_error_on_all_ranks) {
    begin();
    wave_run_to(&run, 4);
    reserve_error = ENOSPC;
    REFUSED(wave_save(&run, path), OVL_ERR_IO, "No space left on device; it needs");
    REFUSED(ovl_file_save(run.fields[0], path, OVL_SAVE(.flags = OVL_OVERWRITE)), OVL_ERR_IO,
            "No space");
    reserve_error = EDQUOT;
    REFUSED(ovl_checkpoint_check_save(context, path, OVL_CHECKPOINT()), OVL_ERR_IO, "quota");
    reserve_error = 0;
    expect_old_file();
    end(1);
}

TEST(a_limit_on_one_rank_is_an_error_on_all) {
    begin();
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    rlim_t limit = world.rank == world.ranks - 1 ? good_bytes - 1 : usual.rlim_cur;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
    ovl_status limited = wave_save(&run, path);
    setrlimit(RLIMIT_FSIZE, &usual);
    REFUSED(limited, OVL_ERR_IO, "ulimit -f");
    expect_old_file();
    end(1);
}

/* The file ends with the second frame, of which each rank has a part. */
TEST(a_disk_that_reserves_nothing_may_fill_at_any_stage) {
    begin();
    const off_t head = strtol(strstr(good, "head ") + 5, NULL, 10);
    const struct {
        int rank;
        off_t from;
    } stages[] = {{0, 0}, {0, head}, {world.ranks - 1, head}, {0, (off_t)good_bytes - 400}};
    reserve_error = EOPNOTSUPP;
    for (int s = 0; s < COUNT(stages); s++) {
        full_from = world.rank == stages[s].rank ? stages[s].from : -1;
        ovl_status saved = wave_save(&run, path);
        full_from = -1;
        note("stage %d: %s\n", s, ovl_error_message());
        REFUSED(saved, OVL_ERR_IO, "cannot write");
        expect_old_file();
    }
    OK(wave_save(&run, path));
    reserve_error = 0;
    end(1);
}

static char temporary[256];

/* A kill leaves the files as they are at that moment. */
static void look_as_after_a_kill(void) {
    expect_old_file();
    glob_t found;
    snprintf(temporary, sizeof temporary, "%s/.overlap-*", folder);
    ck_assert(glob(temporary, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(temporary, sizeof temporary, "%s", found.gl_pathv[0]);
    globfree(&found);
}

/* A temporary file like the one that was seen, but for its process and one character of the rest.
 */
static void plant_temporary(pid_t writer, int changed, char planted[256]) {
    char *tag = strchr(strchr(strrchr(temporary, '/'), '-') + 1, '-');
    int start = snprintf(planted, 256, "%s/.overlap-%d", folder, (int)writer);
    snprintf(planted + start, 256 - start, "%s", tag);
    planted[start + changed] = 'x';
    write_bytes(planted, good, 100);
}

static pid_t make_zombie(void) {
    pid_t child;
    ck_assert_int_eq(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ),
                     0);
    ck_assert_int_eq(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    return child;
}

TEST(a_kill_leaves_the_old_file_and_a_temporary_that_the_next_save_removes) {
    enum { TARGET = 1, HOST = 10, TIME = 19, NO_PROCESS = INT32_MAX };
    begin();
    wave_run_to(&run, 4);
    on_write = look_as_after_a_kill;
    OK(wave_save(&run, path));
    on_write = NULL;
    pid_t child = world.rank ? 0 : make_zombie();
    char dead[256], zombie[256], remote[256], living[256], other[256];
    if (world.rank == 0) {
        plant_temporary(NO_PROCESS, TIME, dead);
        plant_temporary(child, TIME, zombie);
        plant_temporary(getppid(), HOST, remote);
        plant_temporary(getppid(), TIME, living);
        plant_temporary(NO_PROCESS, TARGET, other);
    }
    OK(wave_save(&run, path));
    if (world.rank == 0) {
        ck_assert(access(dead, F_OK) != 0 && access(zombie, F_OK) != 0 &&
                  access(remote, F_OK) != 0);
        ck_assert(access(living, F_OK) == 0 && access(other, F_OK) == 0);
        waitpid(child, NULL, 0);
    }
    end(3);
}

static atomic_bool timed_out;

static void notice_timeout(const char *message, void *user) {
    timed_out = true;
}

/* A context that has timed out never frees its communicators. */
static ovl_context *create_impatient(void) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable();
#endif
    ovl_context *alone =
        new_context(OVL_CONTEXT(.comm = MPI_COMM_SELF, .timeout = 3, .on_timeout = notice_timeout));
#ifdef __SANITIZE_ADDRESS__
    __lsan_enable();
#endif
    return alone;
}

/* Only the watchdog can end this. Of the writes, the first is the head and the next is HDF5's. */
static void hang(void) {
    static int writes;
    for (writes++; writes > 1 && !timed_out;)
        usleep(10000);
}

TEST(a_write_that_hangs_in_hdf5_meets_the_deadline) {
    begin();
    if (world.rank == 0) {
        ovl_context *alone = create_impatient();
        on_write = hang;
        REFUSED(ovl_checkpoint_save(alone, path,
                                    OVL_CHECKPOINT(.attributes = &(ovl_attribute){"a", "b"}, 1)),
                OVL_ERR_TIMEOUT, "to write a file");
        on_write = NULL;
        hid_t left_open; /* closing might wait for ever, so the library does not try */
        if (H5Fget_obj_ids(H5F_OBJ_ALL, H5F_OBJ_FILE, 1, &left_open) == 1)
            H5Fclose(left_open);
        ovl_context_destroy(alone);
        expect_old_file();
    }
    meet_all_ranks();
    end(1);
}
