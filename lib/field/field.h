#ifndef OVL_FIELD_FIELD_H
#define OVL_FIELD_FIELD_H

#include "field/grid.h"

enum { OVL_MOST_COMPONENTS = 4096, OVL_MOST_STENCIL_PLANES = 32 };

struct ovl_field {
    int references; /* the user's, and one for each plan and stencil */
    ovl_grid *grid;
    ovl_field *next; /* of the context */
    int64_t serial;
    ovl_type type;
    int meaning, element_bytes, components;
    int centring, given_centring; /* without the axes that the grid lacks, and with them */
    bool planar;
    bool written;     /* by a call of the user's, as far as the library can tell */
    ovl_sides ghosts; /* as the user asked; the storage may have a wider margin */
    ovl_box tile;     /* with the values on its seams */
    ovl_storage storage;
    char *bound; /* the tile's first cell in an array of the user's, which then counts */
    ovl_memory
        buffers[2]; /* the values, unless wrapped; and a spare, once a stencil changes them */
    ovl_sides asked_margin;    /* by stencils at seams, on all ranks */
    bool uneven;               /* a move failed, so some ranks may have a wider one */
    bool captured;             /* a user's graph holds a run with it, so runs leave it in place */
    int stencils;              /* planned ones, whose graphs hold the buffers' addresses */
    int halos;                 /* plans that hold the field */
    int in_flight;             /* exchanges begun and not ended */
    ovl_wall walls[OVL_SIDES]; /* low then high, for each axis */
    double *wall_values;       /* for each side and component; null until a wall is set */
    double *wall_addends;      /* likewise: the b of a linear wall */
    int64_t wall_changes;      /* how often they were set */
};

static inline int64_t ovl_field_cell_bytes(const ovl_field *field) {
    return (int64_t)field->element_bytes * field->components;
}

/* Bytes from the first stored element to the tile's first cell. */
static inline int64_t ovl_field_lead(const ovl_field *field) {
    int64_t bytes = 0;
    for (int a = 0; a < OVL_AXES; a++)
        bytes += field->ghosts.lo[a] * field->storage.stride[a];
    return bytes;
}

/* A plane is an array that moves as a whole: a planar component, or else all of them. */
static inline int ovl_field_planes(const ovl_field *field) {
    return field->planar ? field->components : 1;
}

static inline int ovl_field_plane_bytes(const ovl_field *field) { /* of a cell */
    return field->element_bytes * (field->planar ? 1 : field->components);
}

/* On a periodic axis of n cells, the value on face n is that on face 0. */
static inline void ovl_field_wrap_index(const ovl_field *field, int64_t cell[OVL_AXES]) {
    const ovl_split *split = &field->grid->split;
    for (int a = 0; field->centring && a < OVL_AXES; a++)
        if (split->periodic[a] && cell[a] == split->cells[a])
            cell[a] = 0;
}

static inline void ovl_field_store(const ovl_field *field, double value, void *element) {
    ovl_store_value(field->type, field->meaning == OVL_BOOL ? value != 0 : value, element);
}

/* ---- field_config.c ---- */

/* Checks the config, and fills in the field's shape and storage. */
ovl_status ovl_field_configure(ovl_field *field, const ovl_field_config *given, bool wrapped);

/* For all its components, in an array of the library's. */
ovl_storage ovl_field_storage(const ovl_field *field, const ovl_sides *margin);

/* Collective. Fails if the fields' shapes differ among the ranks. */
ovl_status ovl_field_match(const ovl_field *field);

/* ---- field_shape.c ---- */

/* The first plane of the values and of the spare buffer; and a plane or a component of the values.
 * Their data is the tile's first cell. */
ovl_view ovl_field_view(const ovl_field *field);
ovl_view ovl_field_spare(const ovl_field *field);
ovl_view ovl_field_plane(const ovl_field *field, int plane);
ovl_view ovl_field_component(const ovl_field *field, int component);

/* Lists the copies of a box between two of its arrays, one for each plane. The views show the
 * first, and `to_stride` leads to the next in that array. Returns their number. */
int ovl_field_list_copies(const ovl_field *field, ovl_view to, int64_t to_stride, ovl_view from,
                          const ovl_box *box, ovl_copy *copies);

/* As in ovl_field_info. */
ovl_box ovl_field_cells(const ovl_field *field);
ovl_box ovl_field_framed(const ovl_field *field);
ovl_box ovl_field_stored(const ovl_field *field);
ovl_box ovl_field_owned(const ovl_field *field, int rank);

/* A rank's tile with its wall ghosts: what it owns, and its copies of the values on its seams. */
ovl_box ovl_field_held(const ovl_field *field, int rank);

/* Collective. Checks a box as ovl_field_gather takes it. */
ovl_status ovl_field_choose_box(const ovl_field *field, const ovl_box *given, ovl_box *box);

/* ---- field_deepen.c ---- */

/* Moves a field that is not pinned into an array with this margin at seams, if it has less. It
 * keeps its values, even if this fails, but loses its spare: it never takes more than two buffers.
 */
ovl_status ovl_field_deepen(ovl_field *field, const ovl_sides *least);

/* Whether that would move it, and into what storage. */
bool ovl_field_would_move(const ovl_field *field, const ovl_sides *least, ovl_storage *deeper);

/* Allocates the spare buffer, with the values' strides, unless there is one. */
ovl_status ovl_field_add_spare(ovl_field *field);

/* ---- field_walls.c ---- */

/* Collective. ovl_field_set_walls, except that it leaves the field's halos as they are. */
ovl_status ovl_field_note_walls(ovl_field *field, int sides, ovl_wall wall, const double *values);

/* ---- loans.c ---- */

/* Whether another field is bound to an array that this one allocated. */
bool ovl_field_is_lent(const ovl_field *field);

/* Whether someone else holds the address of its values. */
static inline bool ovl_field_is_pinned(const ovl_field *field) {
    return field->bound || ovl_field_is_lent(field);
}

/* If these bytes are in another field's array, checks that this field can be bound to them. */
ovl_status ovl_field_check_loan(const ovl_field *field, const char *data, int64_t bytes);

/* Frees the fields that have no references and lend nothing. */
void ovl_context_collect(ovl_context *context);

/* ---- cells.c ---- */

/* Copies a piece from or to the device's host memory, where it lies dense, in the urgent stream. */
ovl_status ovl_field_queue_piece(ovl_field *field, const ovl_box *piece, void *values,
                                 bool writing);

typedef enum { OVL_READING, OVL_READING_WITH_WALLS, OVL_WRITING } ovl_access;

/* The same with the context's staging memory. It waits. */
int64_t ovl_field_piece_cells(const ovl_field *field);
ovl_status ovl_field_stage(ovl_field *field, const ovl_box *piece, ovl_access access);

/* Hands a box to `visit` in such pieces, once the device is idle. When writing, visit fills them.
 */
typedef void (*ovl_visit_fn)(const ovl_field *field, const ovl_box *piece, void *values,
                             void *user);
ovl_status ovl_field_visit(ovl_field *field, const ovl_box *box, ovl_access access,
                           ovl_visit_fn visit, void *user);

ovl_status ovl_field_fill_box(ovl_field *field, const ovl_box *box, ovl_value_fn value, void *user);

/* ---- wall_reads.c ---- */

/* Follows the reading of a piece into the staging memory. */
ovl_status ovl_field_stage_walls(const ovl_field *field, const ovl_box *piece);

#endif
