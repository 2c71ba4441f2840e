/* What OVERLAP_REPORT asks for. The layers above note their work here as they do it. */
#ifndef OVL_OBSERVE_REPORT_H
#define OVL_OBSERVE_REPORT_H

#include "core/blob.h"
#include "grid/split.h"

/* Since the timers' last reset. */
typedef struct {
    bool own_exchanges;             /* or queued runs, whose time is not known either */
    double steps, updates, seconds; /* of stencils' runs */
} ovl_work;

typedef struct {
    bool hooked; /* to MPI_Finalize, by this key */
    int key;
    int file;             /* open on rank 0 alone */
    ovl_split split, job; /* of the largest grid, and what it simulates; their cuts are gone */
    ovl_box tile;
    ovl_work work;
    ovl_schedule schedule; /* these four as last used */
    int fuse, interval;
    bool graph;
    bool checked;
    uint64_t checksum;
} ovl_report;

/* ---- report_file.c ---- */

/* Collective. Asks rank 0's variable. */
ovl_status ovl_report_is_asked(const ovl_context *context, bool *asked);

/* Collective, as the last step of creation. */
ovl_status ovl_report_open(ovl_context *context);

/* Collective. Writes the report if it was opened, and MPI_Finalize has not done so. */
void ovl_report_close(ovl_context *context);

/* ---- report.c ---- */

void ovl_report_note_grid(ovl_report *report, const ovl_split *split, const ovl_split *job);

/* Collective. */
ovl_status ovl_report_compose(ovl_context *context, ovl_blob *text);

#endif
