#include "saving.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char folder[64], path[128];

void make_folder(void) {
    snprintf(folder, sizeof folder, "tests/run 12:30 \u00e9t\u00e9 XXXXXX");
    if (world.rank == 0)
        ck_assert_ptr_nonnull(mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, world.comm);
    snprintf(path, sizeof path, "%s/nfs:\u6ce2 1.h5", folder);
}

void remove_folder(int files) {
    MPI_Barrier(world.comm);
    DIR *listing = world.rank ? NULL : opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        files -= unlinkat(dirfd(listing), entry->d_name, 0) == 0;
    closedir(listing);
    ck_assert_int_eq(rmdir(folder), 0);
    ck_assert_int_eq(files, 0);
}

ovl_context *first_ranks(int ranks) {
    if (ranks >= world.ranks)
        return context;
    MPI_Comm comm;
    MPI_Comm_split(world.comm, world.rank < ranks, 0, &comm);
    ovl_context *some = NULL;
    if (world.rank < ranks)
        some = new_context(OVL_CONTEXT(.comm = comm));
    MPI_Comm_free(&comm);
    return some;
}

void leave_ranks(ovl_context *some) {
    if (some != context)
        ovl_context_destroy(some);
    meet_all_ranks();
}

ovl_status restore(ovl_context *within, const char *file, const ovl_checkpoint_config *config) {
    ovl_checkpoint *checkpoint;
    ovl_status status = ovl_checkpoint_open(within, file, &checkpoint);
    if (!status)
        status = ovl_checkpoint_load(checkpoint, config);
    ovl_checkpoint_close(checkpoint);
    return status;
}

double numbered(const int64_t cell[OVL_AXES], int component, void *user) {
    int64_t at = (cell[0] + 3) * 7 + (cell[1] + 3) * 29 + (cell[2] + 3) * 53;
    return (double)((at + (int64_t)component * 101 + *(const int *)user) % 251);
}

uint64_t checksum_with_frame(ovl_field *field) {
    uint64_t checksum;
    ovl_field_info info = field_info(field);
    OK(ovl_field_checksum(field, &info.framed, &checksum));
    return checksum;
}
