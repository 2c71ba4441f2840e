#define APP_CELLS "lbm/cells.h"
#include "kernel/compile.h"
