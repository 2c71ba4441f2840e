#ifndef OVL_DOMAIN_FIELD_H
#define OVL_DOMAIN_FIELD_H

#include "domain/grid.h"

struct ovl_field {
    int references; /* the user's, and one for each halo plan and stencil */
    ovl_grid *grid;
    ovl_type type;
    ovl_sides ghosts; /* as the user asked; the storage may have a wider margin */
    ovl_storage storage;
    ovl_memory buffers[2]; /* the second exists once a stencil is planned */
    int current;           /* the buffer that holds the values */
    int pinned_depth;      /* of the planned stencils, whose graphs hold the buffers' addresses */
    int stencils;          /* how many those are */
    int in_flight;         /* exchanges begun and not ended */
};

ovl_view ovl_field_view(const ovl_field *field, int buffer);

/* The whole grid with its frame; this rank's tile with its wall ghosts; and with all its ghosts. */
ovl_box ovl_field_framed(const ovl_field *field);
ovl_box ovl_field_owned(const ovl_field *field);
ovl_box ovl_field_stored(const ovl_field *field);

/* Gives the field two buffers with room for a halo of this depth at seams. It keeps its values,
 * even if this fails, and never takes more memory than the two. */
ovl_status ovl_field_deepen(ovl_field *field, int depth);

/* Sets the cells of a box of the current buffer. */
ovl_status ovl_field_fill_box(ovl_field *field, const ovl_box *box, ovl_value_fn value, void *user);

/* Hands a box of the current buffer to `visit`, piece by piece, as dense arrays on the host. When
 * writing, visit fills each array. */
typedef void (*ovl_visit_fn)(const ovl_field *field, const ovl_box *piece, void *values,
                             void *user);
ovl_status ovl_field_visit(ovl_field *field, const ovl_box *box, bool writing, ovl_visit_fn visit,
                           void *user);

#endif
