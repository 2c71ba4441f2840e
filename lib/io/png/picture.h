/* A field as pixels, each of which stands for a square of cells. */
#ifndef OVL_IO_PNG_PICTURE_H
#define OVL_IO_PNG_PICTURE_H

#include "io/output.h"

enum { OVL_MOST_PIXELS = 1 << 16 }; /* along a side */

typedef struct {
    const ovl_output *out;
    /* The field's axes that run to the right, down, and out of the picture. All boxes here and
     * below have their axes in this order. */
    int axes[OVL_AXES];
    ovl_box shown, owned; /* the picture's cells, and this rank's of the whole field */
    int64_t scale;        /* cells along a pixel's side; the last row and column may have fewer */
    int64_t width, height;
    int repeats; /* of each row in the file, so that a field of one axis can be seen */
    int first_component, components;
    double range[2];
} ovl_picture;

/* What some of a pixel's cells give it. Sums are integers, so that any order of merging gives
 * the same. Zero is that of no cell. */
typedef uint64_t ovl_pixel_sum;

/* Checks the config, and sets all but a range that is left to the field. */
ovl_status ovl_picture_plan(ovl_picture *picture, const ovl_output *out);

/* Collective. Sets that range. */
ovl_status ovl_picture_find_range(ovl_picture *picture);

/* The pixels that have a cell of the box. All zeros if there are none. */
ovl_box ovl_picture_pixels(const ovl_picture *picture, const ovl_box *cells);

/* Fills a dense array of a box of pixels with the sums of this rank's cells. */
ovl_status ovl_picture_sum(const ovl_picture *picture, const ovl_box *pixels, ovl_pixel_sum *sums);

ovl_pixel_sum ovl_pixel_sum_merge(ovl_pixel_sum a, ovl_pixel_sum b);

/* From the sums of all cells of a row of pixels. */
void ovl_picture_shade(const ovl_picture *picture, int64_t row, const ovl_pixel_sum *sums,
                       uint8_t *shades);

#endif
