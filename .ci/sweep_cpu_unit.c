/* The CPU's sweep is compiled only at run time. This stands in for a rule, for the linter. */
typedef double real;
#define OVL_TYPED(name) name

#include "pass.h"
#include "rule.h"

#include "sweep_cpu.c" // NOLINT(bugprone-suspicious-include)

#include "maths.h"

OVL_INLINE real ovl_rule(ovl_near ovl_cells) {
    return fmin(ovl_cells.at[1][0], fmax(ovl_cells.at[1][2], 0));
}
