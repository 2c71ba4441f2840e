/* A folder of a test's own. */
#ifndef TESTS_FAULTS_SCRATCH_H
#define TESTS_FAULTS_SCRATCH_H

/* Makes it the working folder. Leaving removes it. */
void enter_scratch(void);
void leave_scratch(void);

/* Makes the file's folders too. */
void write_file(const char *path, const char *text);

int count_files(const char *folder);

#endif
