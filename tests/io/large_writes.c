/* On any layout, a file is written and read in a few large calls. This program's own pwrite and
 * pread stand in for the C library's, in MPI-IO and HDF5 too. */
#include "../support/arrays.h"
#include "../support/scratch.h"

#include <errno.h>
#include <overlap_io.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPLACES __attribute__((visibility("default")))

/* Headers and HDF5's structure take short calls, but no more for a larger field. */
enum { MIB = 1 << 20, SHORT_BYTES = 1 << 14, MOST_SHORT_CALLS = 60 };

static struct tally {
    int64_t short_calls, calls, bytes, longest; /* the last three leave out the short ones */
} writes, reads;
static bool disk_is_full;

static void count(struct tally *tally, size_t bytes) {
    if (bytes < SHORT_BYTES) {
        tally->short_calls++;
        return;
    }
    tally->calls++;
    tally->bytes += (int64_t)bytes;
    if ((int64_t)bytes > tally->longest)
        tally->longest = (int64_t)bytes;
}

REPLACES ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset) {
    count(&writes, n);
    if (!disk_is_full || n < SHORT_BYTES)
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    errno = ENOSPC;
    return -1;
}

REPLACES ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset) {
    count(&reads, nbytes);
    return syscall(SYS_pread64, fd, buf, nbytes, offset);
}

/* These files need not outlast a power cut, and a busy disk would make the test slow. */
REPLACES int fsync(int fd) {
    return 0;
}

/* The third replaces a dataset in a file that exists. */
typedef enum { NPY, HDF5, MERGED, CHECKPOINT, FORMATS } format;

static char path[256];

static format count_formats(void) {
    ovl_formats_info info = OVL_INIT(ovl_formats_info);
    OK(ovl_formats_describe(&info));
    return info.hdf5 ? FORMATS : HDF5;
}

static void name_file(format f) {
    snprintf(path, sizeof path, "%s", shared_path(world.comm, f == NPY ? ".npy" : ".h5"));
}

static void remove_file(void) {
    meet_all_ranks();
    if (world.rank == 0) {
        unlink(path);
        memcpy(strrchr(path, '.'), ".xdmf", sizeof ".xdmf");
        unlink(path);
    }
    meet_all_ranks();
}

static ovl_status save(ovl_field *field, format f) {
    if (f != CHECKPOINT)
        return ovl_file_save(field, path, OVL_SAVE(.flags = f == HDF5 ? OVL_OVERWRITE : 0));
    ovl_named_field named = {"u", field};
    return ovl_checkpoint_save(field_info(field).context, path,
                               OVL_CHECKPOINT(.fields = &named, .field_count = 1));
}

static void load(ovl_field *field, format f) {
    if (f != CHECKPOINT) {
        OK(ovl_file_load(field, path));
        return;
    }
    ovl_checkpoint *checkpoint;
    ovl_named_field named = {"u", field};
    OK(ovl_checkpoint_open(context, path, &checkpoint));
    OK(ovl_checkpoint_load(checkpoint, OVL_CHECKPOINT(.fields = &named, .field_count = 1)));
    ovl_checkpoint_close(checkpoint);
}

/* A file for MERGED to replace its dataset in. It is small, so its copy takes a short call. */
static void prepare_file(ovl_context *within, format f) {
    if (f != MERGED)
        return;
    ovl_grid *grid = new_grid(within, OVL_GRID(.cells = {MOST_RANKS}));
    ovl_field *small = new_field(grid, OVL_FIELD());
    OK(save(small, HDF5));
    ovl_field_destroy(small);
    ovl_grid_destroy(grid);
}

static double coded(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)((cell[0] + 17 * cell[1] + 59 * cell[2] + 101 * (int64_t)component + 999) % 251);
}

static ovl_field *new_coded(ovl_grid *grid, const ovl_field_config *config) {
    ovl_field *field = new_field(grid, config);
    OK(ovl_field_fill(field, coded, NULL));
    return field;
}

static uint64_t checksum(ovl_field *field) {
    uint64_t sum;
    OK(ovl_field_checksum(field, NULL, &sum));
    return sum;
}

static void expect_large_calls(struct tally tally, int64_t bytes, int calls) {
    note("%d short calls, and %d of %d bytes in all\n", (int)tally.short_calls, (int)tally.calls,
         (int)tally.bytes);
    ck_assert_int_le(tally.short_calls, MOST_SHORT_CALLS);
    ck_assert_int_le(tally.longest, (int64_t)4 * MIB);
    MPI_Allreduce(MPI_IN_PLACE, &tally, 3, MPI_INT64_T, MPI_SUM, world.comm);
    ck_assert_int_eq(tally.bytes, bytes);
    ck_assert_int_eq(tally.calls, calls);
}

static void count_calls(const ovl_grid_config *shape, format formats, int calls) {
    ovl_grid *grid = new_grid(context, shape);
    ovl_field *field = new_coded(grid, OVL_FIELD());
    ovl_field_info info = field_info(field);
    int64_t bytes = elements_in(&info.framed, info.element_bytes);
    for (format f = NPY; f < formats; f++) {
        note("layout %dx%dx%d, format %d\n", shape->layout[0], shape->layout[1], shape->layout[2],
             f);
        name_file(f);
        prepare_file(context, f);
        writes = (struct tally){0};
        OK(save(field, f));
        expect_large_calls(writes, bytes, calls);
        ovl_field *loaded = new_field(grid, OVL_FIELD());
        reads = (struct tally){0};
        load(loaded, f);
        expect_large_calls(reads, bytes, calls);
        ck_assert(checksum(loaded) == checksum(field));
        ovl_field_destroy(loaded);
        remove_file();
    }
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

TEST(ranks_that_share_rows_or_slices_make_one_call_for_a_small_field) {
    int all = world.ranks, half = all / 2;
    count_calls(OVL_GRID(.layout = {all, 1}, .cells = {101, 400}), count_formats(), 1);
    count_calls(OVL_GRID(.layout = {2, half}, .cells = {101, 400}), count_formats(), half);
    count_calls(OVL_GRID(.layout = {1, all}, .cells = {101, 400}), count_formats(), all);
    count_calls(OVL_GRID(.layout = {2, half, 1}, .cells = {15, 15, 200}), count_formats(), 1);
    count_calls(OVL_GRID(.layout = {1, half, 2}, .cells = {15, 15, 200}), count_formats(), 2);
}

TEST(a_large_field_goes_in_even_bands_of_up_to_four_mebibytes) {
    count_calls(OVL_GRID(.layout = {world.ranks, 1}, .cells = {1000, 1100}), NPY + 1, 3);
}

/* Gives null on all ranks but the first. */
static char *save_alone(ovl_grid_config shape, const ovl_field_config *config, format f,
                        size_t *bytes) {
    if (world.rank)
        return NULL;
    memset(shape.layout, 0, sizeof shape.layout);
    memset(shape.cuts, 0, sizeof shape.cuts);
    ovl_grid *grid = new_grid(context_alone(), &shape);
    ovl_field *field = new_coded(grid, config);
    prepare_file(context_alone(), f);
    OK(save(field, f));
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return read_file(path, bytes);
}

static void expect_file(char *wanted, size_t wanted_bytes) {
    if (!wanted)
        return;
    size_t bytes;
    char *content = read_file(path, &bytes);
    ck_assert(bytes == wanted_bytes && memcmp(content, wanted, bytes) == 0);
    free(content);
    free(wanted);
}

TEST(files_have_the_bytes_that_one_rank_writes) {
    enum { TRIALS = 16 };
    for (int trial = 0; trial < TRIALS; trial++) {
        draw_seed(trial);
        format f = trial / 2 % count_formats();
        int axes = 2 + trial % 2;
        drawn_grid shape;
        draw_grid(&shape, axes, 2);
        ovl_field_config config = draw_field(axes, 2, true);
        name_file(f);
        size_t bytes = 0;
        char *wanted = save_alone(shape.config, &config, f, &bytes);
        meet_all_ranks();
        ovl_grid *grid = new_grid(context, &shape.config);
        ovl_field *field = new_coded(grid, &config);
        prepare_file(context, f);
        OK(save(field, f));
        expect_file(wanted, bytes);
        ovl_field_destroy(field);
        ovl_grid_destroy(grid);
        remove_file();
    }
}

TEST(a_full_disk_under_the_rank_that_writes_is_an_error_on_all_and_keeps_the_old_file) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.layout = {world.ranks, 1}, .cells = {100, 100}));
    ovl_field *old = new_field(grid, OVL_FIELD(.type = OVL_U8));
    ovl_field *field = new_coded(grid, OVL_FIELD());
    for (format f = NPY; f < count_formats(); f++) {
        name_file(f);
        OK(save(old, f));
        size_t bytes;
        char *wanted = read_file(path, &bytes);
        disk_is_full = world.rank == 0;
        ovl_status saved = save(field, f);
        disk_is_full = false;
        REFUSED(saved, OVL_ERR_IO, "cannot write");
        expect_file(wanted, bytes);
        remove_file();
    }
    ovl_field_destroy(old);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}
