/* What liboverlap exports for the Python package alone. A package also loads later libraries, so
 * these stay as they are. */
#ifndef OVL_PYTHON_SUPPORT_H
#define OVL_PYTHON_SUPPORT_H

#include "overlap.h"

/* The declarations of both public headers, as JSON. lib/mirror/python_mirror.py writes it. */
OVL_API const char *ovl_python_mirror(void);

/* The value of a C expression about the library's MPI, such as "MPI_COMM_WORLD" or
 * "sizeof(MPI_Comm)". Returns false for one that it lacks. It needs no MPI_Init. */
OVL_API bool ovl_python_mpi_value(const char *expression, intptr_t *value);

/* Whether the process has made global an MPI whose handles differ from those of the library's. */
OVL_API bool ovl_python_mpi_clashes(void);

/* Writes the different NAMEs of which a rule's text assigns NAME_next or a component of it, with a
 * blank around each. `names` has two bytes more than the text is long. */
OVL_API void ovl_python_rule_outputs(const char *text, char *names);

/* The first comment of a rule's text that reads as Python's `//`, in the middle of a statement; or
 * null. Its divisors are literals, or among `numbers`, which has a blank around each name. */
OVL_API const char *ovl_python_floor_division(const char *text, const char *numbers);

/* Whether a rule on so many axes may give this name to a field, a number or a table. */
OVL_API bool ovl_python_name_is_free(const char *name, int axes);

#endif
