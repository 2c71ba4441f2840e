/* A field that is kept twice: by the library, and as a sheet of the oracle. */
#ifndef TESTS_RULES_TWIN_FIELD_H
#define TESTS_RULES_TWIN_FIELD_H

#include "../support/arrays.h"
#include "oracle.h"

/* Drawn integers lie within this, which no float can count to. Drawn floats lie within 1. */
enum { LARGEST_I32 = 100000000 };

typedef struct {
    ovl_grid *grid;
    int cells[2];
    bool periodic[2];
    bool seams[2]; /* whether tiles meet along the axis */
} domain;

/* Draws the layout, and tiles between `least` and `most`. */
domain open_domain(const bool periodic[2], const int least[2], const int most[2]);

typedef struct {
    ovl_type type;
    memory how;
    ovl_sides ghosts;
    wall walls[2][2];
} field_design;

typedef struct {
    const char *name;
    sheet sheet;
    array array;
} twin_field;

/* It starts with drawn values. */
twin_field open_field(const domain *d, const char *name, field_design design);
void close_field(twin_field *f);

double draw_value(ovl_type type);
wall draw_wall(ovl_type type);

/* Copies the sheet to the library, and spoils the ghosts that no rule may rely on. */
void write_field(twin_field *f);

/* Draws new cells and a new frame. */
void scramble_field(twin_field *f);

/* Draws a frame for every other step. */
void alternate_frame(twin_field *f, ovl_stencil *stencil);

/* This rank's cells and frame have the sheet's bits, and no byte beside a wrapped array changed. */
void compare_field(twin_field *f);

bool same_bits(double a, double b);

#endif
