/* The CPU's sweeps are compiled only at run time. This stands in for a rule, for the linter. */
typedef double real;
typedef double ovl_sum;
enum { OVL_WEST = 1, OVL_EAST = 1, OVL_NORTH = 1, OVL_SOUTH = 1, OVL_BELOW = 1, OVL_ABOVE = 1 };
enum { OVL_READ_WEST = 1, OVL_READ_EAST = 1, OVL_READ_NORTH = 1, OVL_READ_SOUTH = 1 };
enum { OVL_READ_BELOW = 1, OVL_READ_ABOVE = 1 };
enum { OVL_F64, OVL_F32, OVL_I32, OVL_U8, OVL_I64 = 6 };
enum { OVL_WALL_UNTOUCHED, OVL_WALL_CONSTANT, OVL_SUM = 0, OVL_MIN = 2 };
enum { OVL_BINS = 70, OVL_PLUS_BIN = 68, OVL_MINUS_BIN = 69 };
enum {
    OVL_DEPTH = 8,
    OVL_LEAD_CELLS = 64,
    OVL_ROW_CELLS = 344,
    OVL_SLICE_ROWS = 80,
    OVL_BLOCK = 8
};
enum { OVL_LINE = 64, OVL_LINE_CELLS = 8, OVL_BATCH = 1, OVL_ROW_SHIFT = 2 };
enum { OVL_RING_SLICES = 25, OVL_RING_SHIFT = 2, OVL_GATHERED = 1, OVL_STORED_AT_ONCE = 1 };
#define OVL_GRID_AXES 3
#define OVL_SWEPT_AXES 3
#define OVL_TAKES_WALLS 1
#define OVL_APART 1
#define OVL_FIELD_COUNT 1
#define OVL_STAGE_COUNT 1
#define OVL_TOTAL_COUNT 1
#define OVL_STAGED 0
#define OVL_WRAPS 0
#define OVL_LAPS 1
#define OVL_BOOLS 0U
#define OVL_PROBED 1U
#define OVL_SOURCED 1U
#define OVL_MOST_REFLECTIONS 1
#define OVL_ARRAYS(X) X(0, double, 1)
#define OVL_EVOLVING(X) X(0, double)
#define OVL_PARAMETERS(X) X(0, double)
#define OVL_TABLES(X) X(0, double)
#define OVL_STAGES(X) X(0)
#define OVL_OUTPUTS_0(X) X(0, double, 0)
/* clang-format off */
#define OVL_RINGS {0, 0}
#define OVL_FIELD_TRAITS {{OVL_EVOLVES, OVL_F64, 8, .interleave = 1, .last = 1}}
#define OVL_VERSION_TRAITS {{.before = {8, 0}}, {.before = {0, 8}}}
#define OVL_STAGE_TRAITS {{.total = -1, .sourced = 1, .of = {{.in = 0, .out = 1}}}}
/* clang-format on */

#include "kernels/common/pass.h"
#include "kernels/common/rule.h"

#include "kernels/common/points.h"
#include "kernels/common/totals.h"

#include "kernels/cpu/rows.c" // NOLINT(bugprone-suspicious-include)

#include "kernels/tiled/sweep.h"

#include "kernels/common/residual.h"

#include "kernels/cpu/tiled.c" // NOLINT(bugprone-suspicious-include)

#include "kernels/cpu/rings.c" // NOLINT(bugprone-suspicious-include)

#include "kernels/cpu/walls.c" // NOLINT(bugprone-suspicious-include)

#include "kernels/cpu/sweep.c" // NOLINT(bugprone-suspicious-include)

#include "kernels/common/cell.h"
#include "kernels/common/maths.h"

OVL_INLINE void ovl_text_0(ovl_cell *ovl_here) {
    enum { OVL_STAGE };
    *ovl_assign_0(ovl_here, 0) = fmin(OVL_READ(0, 0, -1, 0, 0), ovl_element_0(ovl_here, 1, -1));
}
