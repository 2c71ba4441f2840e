/* The CPU's sweeps are compiled only at run time. This stands in for a rule, for the linter. */
typedef double real;
typedef double ovl_sum;
enum { OVL_WEST = 1, OVL_EAST = 1, OVL_NORTH = 1, OVL_SOUTH = 1 };
enum { OVL_F64, OVL_F32, OVL_I32 };
enum { OVL_WALL_UNTOUCHED, OVL_WALL_CONSTANT, OVL_WALL_COPY };
enum { OVL_DEPTH = 8, OVL_SCRATCH_LEAD = 64, OVL_SCRATCH_PITCH = 1280, OVL_BLOCK = 32 };
enum { OVL_LINE = 64, OVL_LINE_CELLS = 8, OVL_BATCH_ROWS = 4, OVL_RING_ROWS = 25 };
#define OVL_FIELD_COUNT 1
#define OVL_MOST_REFLECTIONS 1
#define OVL_FIELDS(X) X(0, double)
#define OVL_CHANGING(X) X(0, double)
#define OVL_EVOLVING(X) X(0, double)
#define OVL_PARAMETERS(X) X(0, double)
/* clang-format off */
#define OVL_TRAITS {{OVL_EVOLVES, OVL_F64, 8, 0, 0, {{1, 1}, {1, 1}}, {{1, 1}, {1, 1}}}}
/* clang-format on */

#include "kernels/common/pass.h"
#include "kernels/common/rule.h"

#include "kernels/tiled/sweep.h"

#include "kernels/common/residual.h"

#include "kernels/cpu/sweep.c" // NOLINT(bugprone-suspicious-include)
#include "kernels/cpu/tiled.c" // NOLINT(bugprone-suspicious-include)

#include "kernels/common/cell.h"
#include "kernels/common/maths.h"

OVL_INLINE void ovl_text(ovl_cell *ovl_here) {
    *ovl_assign_0(ovl_here) = fmin(ovl_read_0(ovl_here, -1, 0), ovl_read_0(ovl_here, 1, 0));
}
