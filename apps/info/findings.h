/* What is wrong, and what to do about it. docs/troubleshooting.md lists the codes. */
#ifndef INFO_FINDINGS_H
#define INFO_FINDINGS_H

#include "facts.h"

/* One with the message of an earlier one is left out. The code and the remedy must last. */
void findings_add(findings *list, severity level, const char *code, const char *remedy,
                  const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Those that were met, and those that follow from the facts. */
void findings_collect(const facts *f, findings *all);

int findings_count(const findings *list, severity level);

#define SAME_VARIABLES                                                                             \
    "have the launcher pass the same variables to all ranks (Open MPI: mpiexec -x NAME; Slurm: "   \
    "srun --export=ALL)"

#endif
