/* Where the CPU's fast sweep keeps its values. A slice is all cells with one index along the last
 * axis, which on a plane is a row.
 *
 * All steps keep a field's slices in one ring. A new slice replaces that of the step before that
 * has just passed out of its reach, which is the likeliest to be in cache still.
 *
 * A volume's slices are large, so a step of one stage goes further. It writes over the oldest slice
 * that it reads, OVL_ROW_SHIFT rows behind the row that it makes.
 *
 * In a step of several stages, each stage's outputs have rings. The stages run slices apart, so
 * their slices must lie further apart in the ring: OVL_RING_SHIFT, from one step to the next.
 *
 * The library defines OVL_DEPTH; OVL_GATHERED, the planes that are copied to their rings before the
 * first step; OVL_STORED_AT_ONCE, those whose last step is made in the buffer; OVL_RINGS, the bytes
 * of a cell in the rings before each version's; a ring's size, OVL_RING_SLICES of OVL_SLICE_ROWS of
 * OVL_ROW_CELLS; and OVL_LEAD_CELLS, those of a slice before the patch's first. */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    ovl_uniforms uniforms;
    char *scratch;
    ovl_loop *const *loops;
    ovl_place (*places)[OVL_VERSION_COUNT]; /* in the first step, the last, and those between */
} ovl_march;

static const int ovl_rings[] = OVL_RINGS;

/* A step's reach along the axis of the march. */
enum {
    OVL_BEHIND = OVL_HAS_Z ? +OVL_BELOW : +OVL_NORTH,
    OVL_AHEAD = OVL_HAS_Z ? +OVL_ABOVE : +OVL_SOUTH
};

/* What an area has at index n of an axis, which may be nothing. */
OVL_INLINE ovl_patch ovl_layer(ovl_patch area, int axis, int n) {
    area.lo[axis] = ovl_most(area.lo[axis], n);
    area.hi[axis] = ovl_least(area.hi[axis], n + 1);
    return area;
}

/* Bytes to a row's cell in the patch's first column. */
OVL_INLINE long long ovl_in_buffer(const ovl_march *march, int f, long y, long z) {
    const long long *stride = march->pass->field[f].stride;
    return (OVL_HAS_Z ? z * stride[2] : 0) + y * stride[1] + march->patch.lo[0] * stride[0];
}

/* Slices in a buffer have the tile's numbers. In a ring a slice has the number of its first row,
 * which depends on the step. */
enum { OVL_OF_TILE, OVL_OF_THIS_STEP, OVL_OF_STEP_BEFORE, OVL_OF_NO_STEP };

OVL_INLINE int ovl_is_gathered(int f) {
    return OVL_GATHERED >> f & 1;
}

/* A version in step t, from the patch's first cell in a slice. What a step finds is what the one
 * before left. A plane that never changes and is gathered has a ring to itself, in which slices
 * stay put. */
OVL_INLINE ovl_place ovl_place_of(const ovl_march *march, int v, int t) {
    const int f = ovl_versions[v].field, is_constant = ovl_fields[f].last == f;
    const ovl_buffers *buffers = &march->pass->field[f];
    const long long corner = ovl_in_buffer(march, f, OVL_HAS_Z ? march->patch.lo[1] : 0, 0);
    t -= v == f;
    if (!ovl_is_gathered(f) && (t == 0 || is_constant))
        return (ovl_place){(char *)buffers->from + corner, buffers->stride[OVL_MARCH_AXIS],
                           OVL_OF_TILE, buffers->stride[1]};
    if (OVL_STORED_AT_ONCE >> f & 1 && v == ovl_fields[f].last && t == march->pass->steps &&
        buffers->to)
        return (ovl_place){buffers->to + corner, buffers->stride[OVL_MARCH_AXIS], OVL_OF_TILE,
                           buffers->stride[1]};
    const long bytes = ovl_fields[f].bytes, before = ovl_rings[v];
    return (ovl_place){march->scratch + before * OVL_RING_SLICES * OVL_SLICE_ROWS * OVL_ROW_CELLS +
                           OVL_LEAD_CELLS * bytes,
                       OVL_ROW_CELLS * bytes,
                       is_constant ? OVL_OF_NO_STEP
                       : v == f    ? OVL_OF_STEP_BEFORE
                                   : OVL_OF_THIS_STEP,
                       OVL_ROW_CELLS * bytes};
}

OVL_INLINE long ovl_number(const ovl_march *march, long numbering, int t, long slice) {
    if (numbering == OVL_OF_TILE)
        return slice;
    /* No step reads one before it. */
    const int first = march->patch.lo[OVL_MARCH_AXIS] - OVL_DEPTH * OVL_BEHIND;
    t = numbering == OVL_OF_NO_STEP ? 0 : t - (numbering == OVL_OF_STEP_BEFORE);
    const long place =
        (unsigned)((int)slice - first + (OVL_DEPTH - t) * OVL_RING_SHIFT) % OVL_RING_SLICES;
    return place * OVL_SLICE_ROWS - (long)t * OVL_ROW_SHIFT;
}

/* From the patch's first column. */
OVL_INLINE char *ovl_row(const ovl_march *march, int v, int t, long y, long z) {
    const ovl_place place = ovl_place_of(march, v, t);
    return place.first + ovl_number(march, place.numbering, t, OVL_HAS_Z ? z : y) * place.pitch +
           (OVL_HAS_Z ? (y - march->patch.lo[1]) * place.row_pitch : 0);
}

/* An area's first cell. */
OVL_INLINE char *ovl_corner(const ovl_march *march, int v, int t, ovl_patch area) {
    return ovl_row(march, v, t, area.lo[1], area.lo[2]) +
           (long)(area.lo[0] - march->patch.lo[0]) * ovl_fields[ovl_versions[v].field].bytes;
}
