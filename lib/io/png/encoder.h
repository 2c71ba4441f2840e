/* Writes a picture's rows into a temporary file, through libpng. For one rank. */
#ifndef OVL_IO_PNG_ENCODER_H
#define OVL_IO_PNG_ENCODER_H

#include "io/png/picture.h"
#include "io/temporary.h"

#include <png.h>

/* Start it as zeros. After a failure, the later calls do nothing. */
typedef struct {
    png_structp png;
    png_infop info;
    const ovl_temporary *temporary;
    int64_t bytes;
    ovl_status status;
} ovl_encoder;

/* The most that the file can have, however badly it compresses. */
int64_t ovl_encoder_bytes(const ovl_picture *picture);

void ovl_encoder_begin(ovl_encoder *encoder, const ovl_picture *picture,
                       const ovl_temporary *temporary);
void ovl_encoder_add_row(ovl_encoder *encoder, const uint8_t *shades);

/* Ends the file if `status` is OVL_OK, frees the encoder, and gives the first failure. */
ovl_status ovl_encoder_end(ovl_encoder *encoder, ovl_status status);

#endif
