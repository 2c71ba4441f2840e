#include "io/png/encoder.h"

#include "io/number.h"
#include "io/png/palette.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { HEAD_AND_TAIL_BYTES = 4096 };

int64_t ovl_encoder_bytes(const ovl_picture *picture) {
    int64_t plain = (picture->width + 1) * picture->height * picture->repeats;
    return plain + plain / 4 + HEAD_AND_TAIL_BYTES;
}

static void on_warning(png_structp png, const char *cause) {
    ovl_encoder *encoder = png_get_error_ptr(png);
    if (!encoder->status)
        encoder->status =
            OVL_FAIL(OVL_ERR_IO, "cannot write '%s': libpng: %s", encoder->temporary->name, cause);
}

static void on_error(png_structp png, const char *cause) {
    on_warning(png, cause);
    png_longjmp(png, 1);
}

static void *allocate(png_structp png, png_alloc_size_t bytes) {
    ovl_encoder *encoder = png_get_mem_ptr(png);
    void *memory = malloc(bytes);
    if (!encoder->status)
        encoder->status = OVL_ALLOCATED(memory);
    return memory;
}

static void release(png_structp png, void *memory) {
    free(memory);
}

static void append(png_structp png, png_bytep data, size_t bytes) {
    ovl_encoder *encoder = png_get_io_ptr(png);
    if (!encoder->status)
        encoder->status = ovl_output_write(encoder->temporary, data, bytes, encoder->bytes);
    encoder->bytes += (int64_t)bytes;
}

static void flush_nothing(png_structp png) {
}

static void set_palette(const ovl_encoder *encoder) {
    png_color palette[OVL_SHADES];
    for (int shade = 0; shade < OVL_SHADES; shade++) {
        uint8_t rgb[3];
        ovl_palette_colour(shade, rgb);
        palette[shade] = (png_color){rgb[0], rgb[1], rgb[2]};
    }
    png_set_PLTE(encoder->png, encoder->info, palette, OVL_SHADES);
    png_set_sRGB(encoder->png, encoder->info, PNG_sRGB_INTENT_PERCEPTUAL);
}

static void set_texts(const ovl_encoder *encoder, const ovl_picture *picture) {
    char least[OVL_NUMBER_ROOM], greatest[OVL_NUMBER_ROOM], scale[OVL_NUMBER_ROOM];
    ovl_number_text(picture->range[0], least);
    ovl_number_text(picture->range[1], greatest);
    snprintf(scale, sizeof scale, "%" PRId64, picture->scale);
    const png_text texts[] = {
        {PNG_TEXT_COMPRESSION_NONE, "Software", "liboverlap"},
        {PNG_TEXT_COMPRESSION_NONE, "Minimum", least},
        {PNG_TEXT_COMPRESSION_NONE, "Maximum", greatest},
        {PNG_TEXT_COMPRESSION_NONE, "Scale", scale},
    };
    png_set_text(encoder->png, encoder->info, texts, OVL_COUNT(texts));
}

static void write_head(ovl_encoder *encoder, const ovl_picture *picture) {
    png_set_write_fn(encoder->png, encoder, append, flush_nothing);
    png_set_IHDR(encoder->png, encoder->info, picture->width, picture->height * picture->repeats, 8,
                 PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    set_palette(encoder);
    set_texts(encoder, picture);
    png_write_info(encoder->png, encoder->info);
}

void ovl_encoder_begin(ovl_encoder *encoder, const ovl_picture *picture,
                       const ovl_temporary *temporary) {
    encoder->temporary = temporary;
    encoder->png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, encoder, on_error, on_warning,
                                             encoder, allocate, release);
    encoder->info = png_create_info_struct(encoder->png);
    if (!encoder->status)
        encoder->status = OVL_ALLOCATED(encoder->info);
    if (encoder->status)
        return;
    if (setjmp(png_jmpbuf(encoder->png)) == 0)
        write_head(encoder, picture);
}

void ovl_encoder_add_row(ovl_encoder *encoder, const uint8_t *shades) {
    if (encoder->status)
        return;
    if (setjmp(png_jmpbuf(encoder->png)) == 0)
        png_write_row(encoder->png, shades);
}

static void write_tail(ovl_encoder *encoder) {
    if (setjmp(png_jmpbuf(encoder->png)) == 0)
        png_write_end(encoder->png, NULL);
    if (!encoder->status && ftruncate(encoder->temporary->fd, encoder->bytes) != 0)
        encoder->status = ovl_temporary_failure(encoder->temporary);
}

ovl_status ovl_encoder_end(ovl_encoder *encoder, ovl_status status) {
    if (!status && !encoder->status)
        write_tail(encoder);
    png_destroy_write_struct(&encoder->png, &encoder->info);
    return status ? status : encoder->status;
}
