// What the GPU's sweeps share. A block updates one patch, and each of its threads a chunk of
// adjacent cells in every row. Patches start on a chunk.

constexpr int CELLS = 16 / sizeof(real);
constexpr unsigned WARP = ~0u;

struct alignas(16) Chunk {
    real v[CELLS];
};

struct Patch {
    int x0, x1, y0, y1;
};

OVL_INLINE Patch find_patch(const ovl_bands &bands, int width) {
    int b = bands.count - 1;
    while ((int)blockIdx.x < bands.band[b].first)
        b--;
    const ovl_band &band = bands.band[b];
    const unsigned index = blockIdx.x - band.first, row = index / band.across;
    const int x = band.lo[0] + (index - row * band.across) * width;
    const int y = band.lo[1] + row * band.rows;
    return {x, min(x + width, band.hi[0]), y, min(y + band.rows, band.hi[1])};
}

// Whether the patch ends inside a chunk, or has a wall within `reach` cells.
OVL_INLINE bool needs_care(const ovl_pass &pass, const Patch &patch, int reach) {
    return patch.x1 % CELLS || (pass.frame[0][0] && patch.x0 < reach) ||
           (pass.frame[0][1] && patch.x1 + reach > pass.size[0]) ||
           (pass.frame[1][0] && patch.y0 < reach) ||
           (pass.frame[1][1] && patch.y1 + reach > pass.size[1]);
}

// Applies the rule to a chunk. beside(dx, dy) gives the cell just west or east of a row's chunk.
// It is called before the rule, so that it may be a shuffle even if the rule branches.
template <class Beside>
OVL_INLINE Chunk update(const Chunk &north, const Chunk &middle, const Chunk &south,
                        Beside beside) {
    real wide[3][CELLS + 2] = {};
#pragma unroll
    for (int dy = -1; dy <= 1; dy++) {
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            wide[dy + 1][i + 1] = (dy < 0 ? north : dy > 0 ? south : middle).v[i];
        if (OVL_READS(-1, dy))
            wide[dy + 1][0] = beside(-1, dy);
        if (OVL_READS(1, dy))
            wide[dy + 1][CELLS + 1] = beside(1, dy);
    }
    Chunk next;
#pragma unroll
    for (int i = 0; i < CELLS; i++)
        next.v[i] = ovl_rule({{{wide[0][i], wide[0][i + 1], wide[0][i + 2]},
                               {wide[1][i], wide[1][i + 1], wide[1][i + 2]},
                               {wide[2][i], wide[2][i + 1], wide[2][i + 2]}}});
    return next;
}

// Stores the first `count` cells of a chunk.
OVL_INLINE void store(real *to, const Chunk &chunk, int count) {
    if (count >= CELLS) {
        *(Chunk *)to = chunk;
        return;
    }
#pragma unroll
    for (int i = 0; i < CELLS - 1; i++)
        if (i < count)
            to[i] = chunk.v[i];
}

// Adds the squared change of the first `count` cells to sum.
OVL_INLINE void add_change(real &sum, const Chunk &before, const Chunk &after, int count) {
#pragma unroll
    for (int i = 0; i < CELLS; i++) {
        const real change = after.v[i] - before.v[i];
        if (i < count)
            sum = fma(change, change, sum);
    }
}

// The total is in lane 0.
OVL_INLINE double warp_sum(double value) {
#pragma unroll
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_down_sync(WARP, value, distance);
    return value;
}
