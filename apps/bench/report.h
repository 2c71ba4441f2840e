/* The output: rows of Markdown tables, or of one JSON object. Rank 0 prints each as it ends.
 *
 * A column has a key unless JSON leaves it out, and a heading unless tables do. A null text, a
 * number that is not above 0 or not finite, and a timing that is 0, are unknown: a blank, or null.
 */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "common/job.h"
#include "timer.h"

/* The head is printed with the first row. The benchmark must stay where it is. */
void report_open(const bench *b);

void report_text(const char *key, const char *heading, const char *text);
void report_flag(const char *key, const char *heading, bool flag);
void report_count(const char *key, const char *heading, int64_t count);
void report_size(const char *key, const char *heading, const int64_t size[OVL_AXES]);
void report_figure(const char *key, const char *heading, double figure);

/* In microseconds: the median, and the range under KEY_range. */
void report_timing(const char *key, const char *heading, const timing *t);

/* For the tables' last column. */
void report_note(const char *note);

/* Ends a row, with the connection and the message of a failure. If the row is optional, it is no
 * failure that memory is short. */
void report_row(ovl_status status, bool optional);

int report_rows(void);

/* Returns the program's exit status. */
int report_close(void);

#endif
