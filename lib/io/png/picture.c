#include "io/png/picture.h"

#include "io/png/palette.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PIXELS = 4096, ROWS_OF_ONE_AXIS = 32, LEVELS_IN_A_SHADE = 256 };

/* A pixel holds the sum of its finite cells' levels, with room for 2^45 cells, under these marks.
 */
#define HAS_NAN (UINT64_C(1) << 63)
#define HAS_INFINITY (UINT64_C(1) << 62)
#define HAS_MINUS_INFINITY (UINT64_C(1) << 61)
#define MARKS (HAS_NAN | HAS_INFINITY | HAS_MINUS_INFINITY)

static bool has_range(const ovl_save_config *config) {
    return config->range[0] != 0 || config->range[1] != 0;
}

static ovl_status check_config(const ovl_output *out) {
    const ovl_save_config *config = &out->config;
    OVL_REQUIRE(config->pixels >= 0 && config->pixels <= OVL_MOST_PIXELS,
                "a picture cannot have %" PRId64 " `pixels` along a side; give 1 to %d",
                config->pixels, OVL_MOST_PIXELS);
    const double *range = config->range;
    OVL_REQUIRE(!has_range(config) ||
                    (isfinite(range[0]) && isfinite(range[1]) && range[0] < range[1]),
                "a picture's `range` must be two finite values, the lesser first");
    int all = out->info.components, first = config->first_component;
    OVL_REQUIRE(
        first >= 0 && first < all && config->components >= 0 && config->components <= all - first,
        "a picture's `first_component` and `components` must lie within the field's %d", all);
    return OVL_OK;
}

static ovl_box reordered(const ovl_box *box, const int axes[OVL_AXES]) {
    ovl_box result;
    for (int a = 0; a < OVL_AXES; a++) {
        result.lo[a] = box->lo[axes[a]];
        result.hi[a] = box->hi[axes[a]];
    }
    return result;
}

static ovl_box in_fields_order(const ovl_box *box, const int axes[OVL_AXES]) {
    int places[OVL_AXES] = {0};
    for (int a = 0; a < OVL_AXES; a++)
        places[axes[a]] = a;
    return reordered(box, places);
}

/* The axis across the plane, and the index along it. */
static ovl_status find_slice(const ovl_output *out, int *axis, int64_t *index) {
    const ovl_field_info *info = &out->info;
    int64_t normal = out->config.slice_normal;
    *axis = normal == OVL_X_FACE ? 0 : normal == OVL_Y_FACE ? 1 : 2;
    *index = normal ? out->config.slice : info->cells.lo[2] + ovl_box_length(&info->cells, 2) / 2;
    OVL_REQUIRE(
        normal == 1 << *axis || (!normal && !out->config.slice),
        "a picture's `slice` needs a `slice_normal` of OVL_X_FACE, OVL_Y_FACE or OVL_Z_FACE");
    OVL_REQUIRE(!normal || info->axes == OVL_AXES,
                "a picture's `slice` is for a field of three axes, and this has %d", info->axes);
    OVL_REQUIRE(*index >= info->framed.lo[*axis] && *index < info->framed.hi[*axis],
                "a picture's `slice` is %" PRId64 ", but the field's %c goes from %" PRId64
                " to %" PRId64,
                *index, "xyz"[*axis], info -> framed.lo[*axis], info->framed.hi[*axis] - 1);
    return OVL_OK;
}

ovl_status ovl_picture_plan(ovl_picture *picture, const ovl_output *out) {
    OVL_TRY(check_config(out));
    const ovl_save_config *config = &out->config;
    int normal;
    int64_t index;
    OVL_TRY(find_slice(out, &normal, &index));
    const int axes[] = {normal == 0, normal == 2 ? 1 : 2, normal};
    ovl_box shown = reordered(&out->info.framed, axes);
    shown.lo[2] = index;
    shown.hi[2] = index + 1;
    int64_t columns = ovl_box_length(&shown, 0), rows = ovl_box_length(&shown, 1);
    int64_t most = config->pixels ? config->pixels : DEFAULT_PIXELS;
    int64_t scale = ovl_divide_up(ovl_max(columns, rows), most);
    *picture = (ovl_picture){
        .out = out,
        .axes = {axes[0], axes[1], axes[2]},
        .shown = shown,
        .owned = reordered(&out->info.owned, axes),
        .scale = scale,
        .width = ovl_divide_up(columns, scale),
        .height = ovl_divide_up(rows, scale),
        .repeats = out->info.axes == 1 ? (int)ovl_min(most, ROWS_OF_ONE_AXIS) : 1,
        .first_component = config->first_component,
        .components = config->components ? config->components
                                         : out->info.components - config->first_component,
        .range = {config->range[0], config->range[1]},
    };
    return OVL_OK;
}

static double element(ovl_type type, const void *array, int64_t i) {
    switch (type) {
    case OVL_F64:
        return ((const double *)array)[i];
    case OVL_F32:
        return ((const float *)array)[i];
    case OVL_I64:
        return (double)((const int64_t *)array)[i];
    case OVL_I32:
        return ((const int32_t *)array)[i];
    default:
        return ((const uint8_t *)array)[i];
    }
}

/* hypot is slow, so it gets only the vectors whose squares overflow or underflow. */
static double length(ovl_type type, const void *array, int64_t first, int count) {
    double squares = 0, size = 0;
    for (int64_t i = first; i < first + count; i++)
        squares += element(type, array, i) * element(type, array, i);
    if (isnormal(squares) || isnan(squares))
        return sqrt(squares);
    for (int64_t i = first; i < first + count; i++)
        size = hypot(size, element(type, array, i));
    return size;
}

static void draw_values(const ovl_picture *picture, const void *raw, int64_t cells,
                        double *values) {
    const ovl_field_info *info = &picture->out->info;
    for (int64_t i = 0, at = picture->first_component; i < cells; i++, at += info->components)
        values[i] = picture->components == 1 ? element(info->type, raw, at)
                                             : length(info->type, raw, at, picture->components);
}

typedef void (*piece_fn)(const ovl_box *piece, const double *values, void *user);

/* Visits the values that the picture shows of this rank's cells in a box. */
static ovl_status walk(const ovl_picture *picture, const ovl_box *box, piece_fn visit, void *user) {
    const ovl_output *out = picture->out;
    ovl_box mine = ovl_box_clip(picture->owned, box);
    int64_t most = ovl_piece_cells(&out->info);
    void *raw = calloc(most * out->info.components, out->info.element_bytes);
    double *values = calloc(most, sizeof *values);
    ovl_status status = OVL_ALLOCATED(raw && values);
    for (ovl_box piece = {0}; !status && ovl_box_next_piece(&mine, most, &piece);) {
        ovl_box cells = in_fields_order(&piece, picture->axes); /* a plane: its order is the same */
        if ((status = ovl_field_read_with_walls(out->field, &cells, raw)))
            break;
        draw_values(picture, raw, ovl_box_cells(&piece), values);
        visit(&piece, values, user);
    }
    free(raw);
    free(values);
    return status;
}

/* The least value and the negated greatest, so that one reduction finds both. */
static void lower_ends(const ovl_box *piece, const double *values, void *user) {
    double *ends = user, least = ends[0], greatest = -ends[1];
    for (int64_t i = 0, cells = ovl_box_cells(piece); i < cells; i++) {
        if (isfinite(values[i])) {
            least = values[i] < least ? values[i] : least;
            greatest = values[i] > greatest ? values[i] : greatest;
        }
    }
    ends[0] = least;
    ends[1] = -greatest;
}

ovl_status ovl_picture_find_range(ovl_picture *picture) {
    const ovl_output *out = picture->out;
    if (has_range(&out->config))
        return OVL_OK;
    double ends[2] = {INFINITY, INFINITY};
    OVL_TRY(ovl_group_agree(&out->group, walk(picture, &picture->shown, lower_ends, ends)));
    OVL_TRY(ovl_group_reduce(&out->group, ends, 2, MPI_DOUBLE, MPI_MIN));
    /* Which zero a reduction finds depends on the layout. */
    picture->range[0] = isfinite(ends[0]) && ends[0] != 0 ? ends[0] : 0;
    picture->range[1] = isfinite(ends[1]) && ends[1] != 0 ? -ends[1] : 0;
    return OVL_OK;
}

ovl_box ovl_picture_pixels(const ovl_picture *picture, const ovl_box *cells) {
    ovl_box part = ovl_box_clip(*cells, &picture->shown), pixels = {0};
    for (int a = 0; a < OVL_AXES && ovl_box_cells(&part); a++) {
        pixels.lo[a] = (part.lo[a] - picture->shown.lo[a]) / picture->scale;
        pixels.hi[a] = ovl_divide_up(part.hi[a] - picture->shown.lo[a], picture->scale);
    }
    return pixels;
}

static ovl_box cells_of(const ovl_picture *picture, const ovl_box *pixels) {
    ovl_box cells;
    for (int a = 0; a < OVL_AXES; a++) {
        cells.lo[a] = picture->shown.lo[a] + pixels->lo[a] * picture->scale;
        cells.hi[a] = picture->shown.lo[a] + pixels->hi[a] * picture->scale;
    }
    return ovl_box_clip(cells, &picture->shown);
}

ovl_pixel_sum ovl_pixel_sum_merge(ovl_pixel_sum a, ovl_pixel_sum b) {
    return ((a & ~MARKS) + (b & ~MARKS)) | ((a | b) & MARKS);
}

static ovl_pixel_sum sum_of(double value, double least, double greatest) {
    const double top = OVL_SHADE_TOP * LEVELS_IN_A_SHADE;
    if (!isfinite(value))
        return isnan(value) ? HAS_NAN : value > 0 ? HAS_INFINITY : HAS_MINUS_INFINITY;
    if (value <= least || value >= greatest)
        return value <= least ? 0 : (ovl_pixel_sum)top;
    double shrink = greatest - least > DBL_MAX ? 0.5 : 1;
    double part = (value * shrink - least * shrink) / (greatest * shrink - least * shrink);
    return (int64_t)(part * top);
}

typedef struct {
    const ovl_picture *picture;
    const ovl_box *pixels;
    ovl_pixel_sum *sums;
} summing;

static void sum_piece(const ovl_box *piece, const double *values, void *user) {
    const summing *job = user;
    const ovl_picture *picture = job->picture;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        ovl_box pixels = ovl_picture_pixels(picture, &row);
        ovl_pixel_sum *total = job->sums + ovl_box_index(job->pixels, pixels.lo);
        int64_t x = row.lo[0], end = picture->shown.lo[0] + pixels.lo[0] * picture->scale;
        while (x < row.hi[0]) {
            ovl_pixel_sum sum = *total;
            for (end = ovl_min(end + picture->scale, row.hi[0]); x < end; x++)
                sum = ovl_pixel_sum_merge(sum,
                                          sum_of(*values++, picture->range[0], picture->range[1]));
            *total++ = sum;
        }
    }
}

ovl_status ovl_picture_sum(const ovl_picture *picture, const ovl_box *pixels, ovl_pixel_sum *sums) {
    memset(sums, 0, ovl_box_cells(pixels) * sizeof *sums);
    ovl_box cells = cells_of(picture, pixels);
    return walk(picture, &cells, sum_piece, &(summing){picture, pixels, sums});
}

static uint8_t shade_of(ovl_pixel_sum total, int64_t cells) {
    if (total & MARKS)
        return total & HAS_NAN        ? OVL_SHADE_NAN
               : total & HAS_INFINITY ? OVL_SHADE_INFINITY
                                      : OVL_SHADE_MINUS_INFINITY;
    return (uint8_t)((total / cells + LEVELS_IN_A_SHADE / 2) / LEVELS_IN_A_SHADE);
}

void ovl_picture_shade(const ovl_picture *picture, int64_t row, const ovl_pixel_sum *sums,
                       uint8_t *shades) {
    int64_t scale = picture->scale, columns = ovl_box_length(&picture->shown, 0);
    int64_t rows = ovl_min(scale, ovl_box_length(&picture->shown, 1) - row * scale);
    for (int64_t x = 0; x < picture->width; x++)
        shades[x] = shade_of(sums[x], rows * ovl_min(scale, columns - x * scale));
}
