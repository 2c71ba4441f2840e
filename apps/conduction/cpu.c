#define APP_CELLS "conduction/cells.h"
#include "kernel/compile.h"
