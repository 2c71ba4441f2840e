/* Where cells lie in memory. */
#ifndef OVL_GRID_STORAGE_H
#define OVL_GRID_STORAGE_H

#include "grid/box.h"

/* Kernels move rows in chunks of this many bytes. In allocated storage a tile's rows start on a
 * chunk, and the chunks that hold its first and last ghosts are whole. */
enum { OVL_CHUNK_BYTES = 16 };

typedef struct {
    ovl_sides margin; /* cells kept around the tile */
    int64_t stride[OVL_AXES];
    int64_t origin; /* bytes before the tile's first cell */
    int64_t bytes;
} ovl_storage;

/* An array, addressed by global cell. */
typedef struct {
    char *data;
    int64_t first[OVL_AXES]; /* the cell at data */
    int64_t stride[OVL_AXES];
} ovl_view;

static inline int ovl_type_bytes(ovl_type type) {
    return type == OVL_F32 ? 4 : 8;
}

ovl_storage ovl_storage_plan(const ovl_box *tile, const ovl_sides *margin, int cell_bytes);
ovl_view ovl_storage_view(const ovl_storage *storage, const ovl_box *tile, void *memory);

/* A box with no gaps between its rows. */
ovl_view ovl_view_dense(const ovl_box *box, int cell_bytes, const void *data);

char *ovl_view_at(const ovl_view *view, const int64_t cell[OVL_AXES]);

#endif
