/* The University of Bristol's lists of obstacles, which have `x y 1` on each line; or `x y z 1`. */
#ifndef APP_OBSTACLES_H
#define APP_OBSTACLES_H

#include <overlap.h>

/* Collective. Sets a field of u8 to 1 in the listed cells, and to 0 in the others. */
ovl_status obstacles_load(ovl_field *solid, const char *path);

#endif
