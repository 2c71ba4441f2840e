/* The variables of an input, and which of them is the data. No I/O here. */
#ifndef OVL_IO_CATALOGUE_H
#define OVL_IO_CATALOGUE_H

#include "io/input.h"

typedef struct {
    const char *path;
    int long_axes; /* those of another length than 1 */
    bool is_text;
    bool describes_grid; /* it is a coordinate, bounds or cell areas */
    int group, id;       /* the reader's */
} ovl_listing;

/* Starts zeroed. */
typedef struct {
    ovl_listing *listings;
    int count;
    char *mentioned; /* the names by which variables refer to those that describe them */
    bool has_links;  /* to other files */
} ovl_catalogue;

/* Notes the names that a variable or a group gives as its coordinates, bounds and the like. */
ovl_status ovl_catalogue_mention(ovl_catalogue *catalogue, const ovl_notes *notes);

/* Copies the path. */
ovl_status ovl_catalogue_add(ovl_catalogue *catalogue, ovl_listing listing, const ovl_notes *notes);
void ovl_catalogue_free(ovl_catalogue *catalogue);

/* The only variable that can be the data, or a refusal that lists them. */
ovl_status ovl_catalogue_choose(const ovl_catalogue *catalogue, const ovl_input *in,
                                const ovl_listing **chosen);

/* For a name that the file lacks. */
ovl_status ovl_catalogue_refuse(const ovl_catalogue *catalogue, const ovl_input *in);

#endif
