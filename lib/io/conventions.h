/* What the CF conventions say that a variable's numbers mean. HDF5 files follow them too. */
#ifndef OVL_IO_CONVENTIONS_H
#define OVL_IO_CONVENTIONS_H

#include "io/notes.h"

typedef struct {
    ovl_element stored;
    bool scaled, shifted;
    double scale, offset;
    bool single; /* those are applied in f32 */
    double wrap; /* added to a negative number that stands for an unsigned one */
    double marks[2 * OVL_MOST_NOTED + 1]; /* of a missing value */
    int mark_count;
    bool bounded, bounds_unpacked;
    double valid[2];
} ovl_conventions;

/* `unwritten` is what the format gives cells that were never written, or null. */
ovl_status ovl_conventions_read(const char *name, const ovl_notes *notes, ovl_element stored,
                                const double *unwritten, ovl_conventions *conventions);

/* Whether they change or refuse any number. */
bool ovl_conventions_apply(const ovl_conventions *conventions);

/* The type of a field that suits the values. */
ovl_type ovl_conventions_type(const ovl_conventions *conventions);

/* Turns a number into its value, in place. One that is missing is refused if `missing` is null. */
ovl_status ovl_conventions_unpack(const char *name, const ovl_conventions *conventions,
                                  const double *missing, double *place);

#endif
