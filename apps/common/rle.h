/* Patterns of the Game of Life in the run-length encoding of Golly and LifeWiki. */
#ifndef APP_RLE_H
#define APP_RLE_H

#include <overlap.h>

/* Collective. Puts the pattern in the middle of an empty board. */
ovl_status rle_load(ovl_field *board, const char *path);

#endif
