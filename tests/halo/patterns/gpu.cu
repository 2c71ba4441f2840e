#define APP_CELLS "../tests/halo/patterns/cells.h"
#include "kernel/compile.h"
