/* Has make do what `nvcc -x cu shallow_water.c` does. */
#include "shallow_water.c"
