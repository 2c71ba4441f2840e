/* Each rank sums its own cells, a band of pixel rows at a time. Rank 0 takes the sums from
 * all in thinner strips, from the top down, and encodes them. */
#include "core/arithmetic.h"
#include "io/png/encoder.h"

#include <stdlib.h>
#include <string.h>

/* A band holds half a picture of the default size, so that no rank of several has to wait for rank
 * 0 before it has tallied all its cells. */
enum { STRIP_PIXELS = 1 << 18, BAND_PIXELS = 33 * STRIP_PIXELS };

typedef struct {
    ovl_picture picture;
    const ovl_group *group;
    int64_t strip_rows, band_rows;
    ovl_box mine, *parts; /* the pixels of this rank, and of each */
    ovl_box band;
    ovl_pixel_sum *sums; /* of the band */
    /* A rank that fails goes on passing strips, as the others expect. */
    ovl_status status;
    /* Rank 0's: */
    ovl_pixel_sum *strip, *received;
    uint8_t *shades;
    ovl_encoder encoder;
} job;

static ovl_box rows_of(const job *j, const ovl_box *pixels, int64_t first, int64_t count) {
    return ovl_box_clip((ovl_box){{0, first, 0}, {j->picture.width, first + count, 1}}, pixels);
}

static ovl_status allocate(job *j) {
    int64_t width = j->picture.width, columns = ovl_max(ovl_box_length(&j->mine, 0), 1);
    j->strip_rows = ovl_min(STRIP_PIXELS / width, j->picture.height);
    j->band_rows = BAND_PIXELS / columns / j->strip_rows * j->strip_rows;
    j->parts = calloc(j->group->size, sizeof *j->parts);
    j->sums = calloc(columns * ovl_min(j->band_rows, ovl_box_length(&j->mine, 1) + 1),
                     sizeof(ovl_pixel_sum));
    OVL_TRY(OVL_ALLOCATED(j->parts && j->sums));
    if (j->group->rank)
        return OVL_OK;
    j->strip = calloc(j->strip_rows * width, sizeof(ovl_pixel_sum));
    j->received = calloc(j->strip_rows * width, sizeof(ovl_pixel_sum));
    j->shades = calloc(width, 1);
    return OVL_ALLOCATED(j->strip && j->received && j->shades);
}

/* This rank's sums for its part of the strip that starts at row `top`. */
static ovl_pixel_sum *own_sums(job *j, const ovl_box *part, int64_t top) {
    if (part->lo[1] >= j->band.hi[1]) {
        j->band = rows_of(j, &j->mine, top, j->band_rows);
        if (!j->status && !j->encoder.status)
            j->status = ovl_picture_sum(&j->picture, &j->band, j->sums);
    }
    return j->sums + ovl_box_index(&j->band, part->lo);
}

static ovl_status send_strip(job *j, int64_t top) {
    ovl_box part = rows_of(j, &j->mine, top, j->strip_rows);
    size_t bytes = ovl_box_cells(&part) * sizeof(ovl_pixel_sum);
    return bytes ? ovl_group_pass(j->group, own_sums(j, &part, top), bytes, 0, true) : OVL_OK;
}

static ovl_status merge_part(job *j, int rank, int64_t top) {
    ovl_box part = rows_of(j, &j->parts[rank], top, j->strip_rows);
    size_t bytes = ovl_box_cells(&part) * sizeof(ovl_pixel_sum);
    if (!bytes)
        return OVL_OK;
    if (rank)
        OVL_TRY(ovl_group_pass(j->group, j->received, bytes, rank, false));
    const ovl_pixel_sum *from = rank ? j->received : own_sums(j, &part, top);
    for (int64_t y = part.lo[1]; y < part.hi[1]; y++) {
        ovl_pixel_sum *row = j->strip + (y - top) * j->picture.width;
        for (int64_t x = part.lo[0]; x < part.hi[0]; x++)
            row[x] = ovl_pixel_sum_merge(row[x], *from++);
    }
    return OVL_OK;
}

static ovl_status encode_strip(job *j, int64_t top) {
    const ovl_picture *picture = &j->picture;
    int64_t rows = ovl_min(j->strip_rows, picture->height - top);
    memset(j->strip, 0, rows * picture->width * sizeof(ovl_pixel_sum));
    for (int rank = 0; rank < j->group->size; rank++)
        OVL_TRY(merge_part(j, rank, top));
    for (int64_t y = 0; y < rows && !j->status; y++) {
        ovl_picture_shade(picture, top + y, j->strip + y * picture->width, j->shades);
        for (int i = 0; i < picture->repeats; i++)
            ovl_encoder_add_row(&j->encoder, j->shades);
    }
    return OVL_OK;
}

static ovl_status draw(job *j, const ovl_temporary *temporary) {
    OVL_TRY(ovl_picture_find_range(&j->picture));
    j->mine = ovl_picture_pixels(&j->picture, &j->picture.owned);
    OVL_TRY(ovl_group_agree(j->group, allocate(j)));
    OVL_TRY(ovl_group_gather(j->group, &j->mine, sizeof j->mine, j->parts));
    bool root = j->group->rank == 0;
    if (root)
        ovl_encoder_begin(&j->encoder, &j->picture, temporary);
    ovl_status passing = OVL_OK;
    for (int64_t top = 0; top < j->picture.height && !passing; top += j->strip_rows)
        passing = root ? encode_strip(j, top) : send_strip(j, top);
    ovl_status status = passing ? passing : j->status;
    return root ? ovl_encoder_end(&j->encoder, status) : status;
}

const char *ovl_png_version(void) {
    return png_get_libpng_ver(NULL);
}

ovl_status ovl_png_save(const ovl_output *out) {
    job j = {.group = &out->group};
    OVL_TRY(ovl_picture_plan(&j.picture, out));
    ovl_temporary temporary;
    OVL_TRY(ovl_temporary_open(&temporary, out->info.context, out->path,
                               ovl_encoder_bytes(&j.picture)));
    if (out->trial) {
        ovl_temporary_discard(&temporary);
        return OVL_OK;
    }
    fenv_t before = ovl_arithmetic_enter();
    ovl_status status = draw(&j, &temporary);
    ovl_arithmetic_leave(&before);
    free(j.parts);
    free(j.sums);
    free(j.strip);
    free(j.received);
    free(j.shades);
    return ovl_temporary_finish(&temporary, status);
}
