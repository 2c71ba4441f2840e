/* A field that is kept twice: by the library, and as sheets of the oracle. */
#ifndef TESTS_RULES_TWIN_FIELD_H
#define TESTS_RULES_TWIN_FIELD_H

#include "../support/arrays.h"
#include "oracle.h"

/* Drawn integers lie within this, which no float can count to. Drawn floats lie within 1. */
enum { LARGEST_I32 = 100000000, MOST_SHEETS = 3 };

/* So many ranks always cut a volume along all its axes, which fewer cannot. */
enum { BLOCK_RANKS = 8 };

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

static inline int smaller(int a, int b) {
    return a < b ? a : b;
}

/* An axis that the grid lacks has one cell. */
typedef struct {
    ovl_grid *grid;
    int axes, cells[OVL_AXES];
    bool periodic[OVL_AXES];
    bool seams[OVL_AXES]; /* whether tiles meet along the axis */
    int layout[OVL_AXES];
    int64_t cuts[OVL_AXES][MOST_RANKS + 1];
    int reach; /* the farthest that its fields will be read; at first FARTHEST */
} domain;

/* Draws the layout, and tiles between `least` and `most`. The arrays have an entry for each axis.
 */
domain open_domain(int axes, const bool periodic[], const int least[], const int most[]);

typedef struct {
    ovl_type type;
    memory how;
    ovl_sides ghosts;
    wall walls[OVL_AXES][2]; /* the numbers of later components are drawn */
    int centring, components;
    bool planar, temporary;
} field_design;

typedef struct {
    const char *name;
    union {
        sheet sheet;
        sheet sheets[MOST_SHEETS];
    };
    int components;
    array array;        /* of a temporary, only the config */
    ovl_stencil *owner; /* of a temporary */
} twin_field;

/* It starts with drawn values. */
twin_field open_field(const domain *d, const char *name, field_design design);
void close_field(twin_field *f);

double draw_value(ovl_type type);
wall draw_wall(ovl_type type);
wall draw_numbers(ovl_wall kind, ovl_type type);

/* Gives the library the sheets' walls; and the same with new numbers. */
void send_walls(const twin_field *f);
void renumber_walls(twin_field *f);

/* Copies the sheets to the library, and spoils the ghosts that no rule may rely on. */
void write_field(twin_field *f);

/* Draws new cells and a new frame. */
void scramble_field(twin_field *f);

/* Draws a frame for every other step. */
void alternate_frame(twin_field *f, ovl_stencil *stencil);

/* This rank's cells and frame have the sheets' bits, and no byte beside a wrapped array changed. */
void compare_field(twin_field *f);

/* Notes the low and the high side of each axis. */
void note_sides(const ovl_sides *sides, int axes);

bool same_bits(double a, double b);

#endif
