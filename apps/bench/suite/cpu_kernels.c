#define APP_CELLS "../bench/suite/cells.h"
#include "kernel/compile.h"
