/* The colours of a picture. A shade is an index into them. */
#ifndef OVL_IO_PNG_PALETTE_H
#define OVL_IO_PNG_PALETTE_H

#include <stdint.h>

/* Shades from 0 to the top one span the range. */
enum {
    OVL_SHADE_TOP = 252,
    OVL_SHADE_MINUS_INFINITY,
    OVL_SHADE_INFINITY,
    OVL_SHADE_NAN,
    OVL_SHADES
};

/* In sRGB. */
void ovl_palette_colour(int shade, uint8_t rgb[3]);

#endif
