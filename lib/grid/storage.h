/* Where cells lie in memory. */
#ifndef OVL_GRID_STORAGE_H
#define OVL_GRID_STORAGE_H

#include "core/types.h"
#include "grid/box.h"

/* Kernels move rows in chunks of this many bytes. In allocated storage a tile's rows start on a
 * chunk, and the chunks that hold its first and last ghosts are whole. */
enum { OVL_CHUNK_BYTES = 16 };

typedef struct {
    ovl_sides margin; /* cells kept around the tile */
    int64_t stride[OVL_AXES], component_stride;
    int64_t origin; /* bytes before the tile's first cell, in storage that we allocate */
    int64_t bytes;
} ovl_storage;

/* An array, addressed by global cell. In a table of moves, `base` stands for `data`. */
typedef struct {
    char *data;
    int base;
    int64_t offset;          /* bytes from there */
    int64_t first[OVL_AXES]; /* to this cell */
    int64_t stride[OVL_AXES];
    int64_t cell_bytes; /* that are adjacent, and move together */
    int64_t flip;       /* as in ovl_move */
} ovl_view;

/* Padded rows for one array of cells. */
ovl_storage ovl_storage_plan(const ovl_box *tile, const ovl_sides *margin, int cell_bytes);

/* A box with no gaps between its rows. */
ovl_view ovl_view_dense(const ovl_box *box, int64_t cell_bytes, const void *data);

/* Bytes from the view's data to a cell. */
int64_t ovl_view_offset(const ovl_view *view, const int64_t cell[OVL_AXES]);

/* Whether the box lies in the view as in a dense array of its own. */
bool ovl_view_is_dense(const ovl_view *view, const ovl_box *box);

/* The view in which the cells of `box` have the indices of `alias`. */
ovl_view ovl_view_shift(ovl_view view, const ovl_box *box, const ovl_box *alias);

#endif
