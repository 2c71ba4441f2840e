/* The tests' own files and folders. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <mpi.h>
#include <stddef.h>

/* Makes a new folder the working folder. Leaving removes it. */
void enter_scratch(void);
void leave_scratch(void);

/* Collective. A path that ends so, is the same on all these ranks, and lasts until the next call.
 */
const char *shared_path(MPI_Comm comm, const char *ending);

/* Free the content, which a null follows. */
char *read_file(const char *path, size_t *bytes);

/* These make the file's folders too. */
void write_bytes(const char *path, const char *content, size_t bytes);
void write_file(const char *path, const char *text);

int count_files(const char *folder);

#endif
