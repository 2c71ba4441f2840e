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

void write_file(const char *path, const char *text) {
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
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
