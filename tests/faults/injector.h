/* Fails one of the calls that the library makes on this thread, and counts what it holds. The
 * linker puts the wrappers in injector_*.c between the library and the real functions. */
#ifndef TESTS_FAULTS_INJECTOR_H
#define TESTS_FAULTS_INJECTOR_H

#include <stdbool.h>

#define INJECTED "an injected fault"

typedef enum {
    HEAP = 1,     /* host memory and threads */
    RESOURCE = 2, /* the device's memory, streams, events and programs */
    WORK = 4,     /* the other calls of the device and the transport */
    MPI_CALL = 8,
    COMPILING = 16 /* any of those, while a rule is compiled */
} call_kind;

typedef struct {
    int kinds;
    const char *only; /* if not null, only calls of this name count */
    int skips;        /* that many calls succeed first */
} fault;

typedef struct {
    const char *name; /* null if the calls ended first */
    call_kind kind;
    bool in_capture;
} victim;

void arm(fault f);
victim disarm(void);

typedef enum {
    BLOCKS,
    ARRAYS,
    STREAMS,
    EVENTS,
    GRAPHS,
    PROGRAMS,
    COMMUNICATORS,
    FILES,
    HOLDINGS
} holding;
extern const char *const holding_names[HOLDINGS];

typedef struct {
    int of[HOLDINGS];
} holdings;

/* Blocks of the heap count only if they are allocated while this is on. */
void track_heap(bool on);
holdings count_holdings(void);

/* Before the first context. */
void copy_tables(void);

/* ---- For the wrappers ---- */

bool fails(call_kind kind, const char *name);

/* A call that is repeated while waiting counts once. */
bool poll_fails(call_kind kind, const char *name);

/* True once after a fault, so that what cleans up after it meets a busy device on any machine. */
bool seems_busy(void);

void hold(holding what, int change);
extern bool is_capturing, is_compiling;

#endif
