/* The oracle: plain loops over arrays of the whole grid. It makes no call to the library. */
#ifndef PATTERNS_SERIAL_H
#define PATTERNS_SERIAL_H

#include "job.h"

enum { MOST_COMPONENTS = 9 };

typedef struct {
    ovl_type type;
    ovl_sides ghosts;
    int centring, components, bytes;
    ovl_wall walls[OVL_AXES];
    double wall_values[OVL_AXES][MOST_COMPONENTS];
} array_shape;

typedef struct {
    int axes;
    int64_t cells[OVL_AXES];
    bool periodic[OVL_AXES];
    array_shape shapes[MOST_ARRAYS];
    job job;
} serial_grid;

double get_value(const view *array, ovl_type type, point cell, int component);
void set_value(const view *array, ovl_type type, point cell, int component, double value);

/* The box with the values on its high faces. */
ovl_box centred(const serial_grid *s, ovl_box box, int centring);
ovl_box widened(const serial_grid *s, ovl_box box, ovl_sides by);
ovl_box serial_box(const serial_grid *s, int centring);

/* Allocates an array of its shape, and draws its values and its frame. */
void serial_allocate(serial_grid *s, int array, double least, double most);

void serial_run(serial_grid *s, int kernel, ovl_box box);

/* Wraps the periodic axes, then applies the walls. */
void serial_fill_frame(serial_grid *s, int array);

/* The exact sum of one array, or of its products with another, rounded once. */
enum { NO_ARRAY = -1 };
double serial_sum(const serial_grid *s, int array, int other);

#endif
