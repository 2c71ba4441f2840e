/* What sweeps know of a rule, on either device. Before this file the library defines `real`,
 * OVL_TYPED(name), which picks a function of that type, and OVL_TAPS. The rule comes last. */

#ifdef __CUDACC__
#define OVL_INLINE static __device__ __forceinline__
#else
#define OVL_INLINE static inline __attribute__((always_inline))
#endif

/* Whether the rule reads the cell at this offset. */
#define OVL_READS(dx, dy) ((OVL_TAPS >> (3 * ((dy) + 1) + (dx) + 1)) & 1)

/* A cell and its neighbours, as at[dy + 1][dx + 1]. Those that are not read cost nothing. */
typedef struct {
    real at[3][3];
} ovl_near;

OVL_INLINE real ovl_rule(ovl_near ovl_cells);

/* The values along a wall after a step; side 0 is the low one. */
OVL_INLINE const real *ovl_frame(const ovl_pass *pass, int axis, int side, long long step) {
    return (const real *)pass->frame[axis][side] + (step & 1) * pass->frame_pitch[axis];
}
