/* What the host tells a sweep. Compiled into the library and, as text, into every rule's kernels,
 * so it includes nothing. Coordinates count from the tile's first cell; pairs of pairs are indexed
 * [axis][side], low side first. */
#ifndef OVL_KERNELS_PASS_H
#define OVL_KERNELS_PASS_H

enum {
    OVL_MOST_STEPS = 64, /* in a pass */
    OVL_MOST_MEMBERS = 32,
    OVL_MOST_NUMBERS = 64,
    OVL_MOST_REACH = 16,
    OVL_MOST_BANDS = 20,
    OVL_MOST_COURSES = 13,
    OVL_STRIP_BYTES = 384, /* of shared memory, for kernels/strips.cuh */
    OVL_MOST_TERMS = 2048  /* squares that a sweep may add in f32 before it widens */
};

/* A rule's fields are its members. Those that change come before the inputs. */
enum { OVL_EVOLVES, OVL_REMEMBERS, OVL_IS_INPUT };

typedef struct {
    int duty, type, bytes;
    int source;      /* the member that this one remembers */
    int before;      /* bytes of a cell in the buffers of the members before it */
    int reads[2][2]; /* how far the rule reads it */
    int needs[2][2]; /* the same, or more where a mirror turns a read round */
    /* For each dy from the least possible: how far west and east, or -1 if not at all. */
    signed char rows[2 * OVL_MOST_REACH + 1][2];
} ovl_traits;

/* A fault of the rule is one of the first two, or one of the others plus the member's index. */
enum {
    OVL_OVERFLOWS = 1,
    OVL_UNDEFINED,
    OVL_UNASSIGNED = OVL_MOST_MEMBERS,
    OVL_USED_EARLY = 2 * OVL_MOST_MEMBERS,
    OVL_PAST_REACH = 3 * OVL_MOST_MEMBERS,
    OVL_FAULTS = 4 * OVL_MOST_MEMBERS
};

/* A fault in the pass that follows a step, as a number that is the greater the earlier that is. */
#define OVL_DATED(fault, step) (((1LL << 55) - (step)) * OVL_FAULTS + (fault))

typedef struct {
    long long hit;   /* the first step that may end the run, or 0; once set, sweeps do nothing */
    long long fault; /* the earliest, dated; or 0 */
} ovl_verdict;

/* The state of a run, in device memory so that a replayed graph sees it change. */
typedef struct {
    long long step; /* steps taken before this batch of passes */
    ovl_verdict verdict;
    long long check_every;
    double threshold;            /* a step whose sum is above this has not converged */
    double sums[OVL_MOST_STEPS]; /* the squared change of each step of the pass, roughly */
    double numbers[OVL_MOST_NUMBERS];
} ovl_control;

typedef struct {
    const char *from;
    char *to; /* null if the pass need not store this member */
    long long stride[2];
} ovl_buffers;

/* What lies behind one wall of one member. Sweeps never take wall ghosts from the buffers. */
typedef struct {
    int kind;     /* an ovl_wall */
    double value; /* the constant, or the sign */
    /* Bytes from the pass's `frames` to where cell (0, 0) would lie, to the next row, and to the
     * values of odd steps. */
    long long origin, pitch, odd;
} ovl_behind;

typedef struct {
    int cell[2];
    int member;
    long long every;
    double *records; /* a ring of `room` values, `stride` apart */
    long long room, stride;
} ovl_probe;

typedef struct {
    int size[2];
    int wall[2][2];
    long long first[2], cells[2]; /* the tile's place in the grid, and the grid's size */
    const ovl_behind (*behind)[2][2];
    const char *frames;
    const ovl_probe *probes;
    ovl_control *control;
    int offset; /* steps of the batch before this pass */
    int steps;
    int tested;
    ovl_buffers member[OVL_MOST_MEMBERS];
} ovl_pass;

typedef struct {
    int lo[2], hi[2];
} ovl_patch;

/* On the GPU a launch has a block for each probe, and then covers several bands. One kind is cut
 * into patches of one size: a patch a block. */
typedef struct {
    ovl_patch area;
    int patch[2];
    int across; /* patches side by side */
    int first;  /* block */
    int staged;
} ovl_band;

/* The other kind is cut into strips for the fused sweep. Laid end to end, each after a gap for the
 * rows that starting it costs, they are dealt to blocks in equal stretches. */
typedef struct {
    ovl_patch area;
    int strips, width, gap;
    int first;      /* block */
    int careful;    /* it meets a wall along x, has a ragged side, or has columns of ghosts */
    long long rows; /* of a stretch */
    long long used; /* of those, by the first block in earlier courses */
} ovl_course;

typedef struct {
    int probes, band_count, course_count;
    ovl_band band[OVL_MOST_BANDS];
    ovl_course course[OVL_MOST_COURSES];
} ovl_bands;

#endif
