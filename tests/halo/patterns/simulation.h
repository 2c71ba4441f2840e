/* A code as a user has it, with its own arrays, stream and kernels, beside its serial twin. Arrays
 * are numbered by the enum in the pattern's *_cells.h. */
#ifndef PATTERNS_SIMULATION_H
#define PATTERNS_SIMULATION_H

#include "../../support/harness.h"
#include "kernel/device.h"
#include "kernels.h"
#include "serial.h"

typedef enum { AUTOMATIC, OVERLAPPED, SERIAL } scheduling;

typedef struct {
    char name[96]; /* for messages */
    ovl_context *context;
    ovl_grid *grid;
    ovl_grid_info info;
    scheduling scheduling;
    /* A test may replace these two. An allocator may raise the pitch. */
    void *(*allocate)(size_t *pitch, size_t rows, void *stream);
    int (*launch)(const ovl_box *box, void *stream, void *user);
    bool dense; /* otherwise pitches are odd, and differ among ranks */
    void *stream;
    bool borrows_stream; /* so it does not close it */
    job job;
    ovl_field_config configs[MOST_ARRAYS];
    ovl_field *fields[MOST_ARRAYS]; /* of the arrays that were wrapped */
    int64_t bytes[MOST_ARRAYS];
    serial_grid serial;
} simulation;

/* The one that the tests run on, once a simulation has been opened. */
extern app_device device;

void *open_stream(void);

/* Fit to be ovl_kernel_config's. */
int launch_job(const ovl_box *box, void *stream, void *user);

/* To or from the host, after the work in the simulation's stream. */
void copy_and_wait(const simulation *sim, void *to, const void *from, size_t bytes);

void simulation_open(simulation *sim, ovl_context *in, const ovl_grid_config *config);

/* Waits for the stream. Compares every array with its twin, and frees all. */
void simulation_check_and_close(simulation *sim);

/* The tile and the frame get the twin's random values, and the ghosts at seams poison. If the range
 * is a single value, they get that too. */
void add_array(simulation *sim, int array, const ovl_field_config *config, double least,
               double most);
void check_and_free_array(simulation *sim, int array);

ovl_field *wrap_array(simulation *sim, int array);

/* On both ends of an axis, for the field and for the twin. */
void set_walls(simulation *sim, int array, int axis, ovl_wall wall, const double *values);

/* Points the field that was made of one array at another. */
void rebind(simulation *sim, int wrapped, int array);

void swap_arrays(job *j, int one, int other);

ovl_box tile_of(const simulation *sim, int centring);
void run(simulation *sim, int kernel, ovl_box box);

/* Fills in the schedule and, unless it is given, the launch function. */
void overlap(simulation *sim, ovl_halo *halo, int kernel, const ovl_kernel_config *config);

/* Room on the device for results, and their comparison, which frees it. */
double *allocate_results(simulation *sim, int count);
void check_and_free_results(simulation *sim, double *results, const double *wanted, int count);

#endif
