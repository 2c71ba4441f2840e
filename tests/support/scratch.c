#include "scratch.h"

#include "harness.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char before[PATH_MAX], scratch[64];

void enter_scratch(void) {
    snprintf(scratch, sizeof scratch, "tests/scratch-XXXXXX");
    ck_assert(getcwd(before, sizeof before) && mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_one(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    return remove(path);
}

void leave_scratch(void) {
    ck_assert(chdir(before) == 0 && nftw(scratch, remove_one, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

const char *shared_path(MPI_Comm comm, const char *ending) {
    static char path[64];
    snprintf(path, sizeof path, "tests/scratch-%d%s", getpid(), ending);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, comm);
    return path;
}

char *read_file(const char *path, size_t *bytes) {
    struct stat facts;
    ck_assert_int_eq(stat(path, &facts), 0);
    *bytes = facts.st_size;
    char *content = calloc(*bytes + 1, 1);
    FILE *file = fopen(path, "rb");
    ck_assert(file && fread(content, 1, *bytes, file) == *bytes && fclose(file) == 0);
    return content;
}

void write_bytes(const char *path, const char *content, size_t bytes) {
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(content, 1, bytes, file) == bytes && fclose(file) == 0);
}

void write_file(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

int count_files(const char *folder) {
    DIR *list = opendir(folder);
    int count = 0;
    if (!list)
        return -1;
    for (const struct dirent *entry; (entry = readdir(list));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(list);
    return count;
}
