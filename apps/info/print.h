#ifndef INFO_PRINT_H
#define INFO_PRINT_H

#include "findings.h"

/* Prints what has been settled since the last call. With the findings, that is all the rest. */
void print_text(const facts *f, const findings *all, bool all_ranks);

/* A part of that. A large job gets its first ranks, and its kinds of host. */
void print_ranks(const facts *f, bool all_ranks);

void print_json(const facts *f, const findings *all, bool finished);

#endif
