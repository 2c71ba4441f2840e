/* .png files, decoded again and held against a serial loop over the cells. */
#include "../support/harness.h"
#include "../support/scratch.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <overlap_io.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TRIALS = 24, TOP = 252, MINUS_INFINITY_SHADE, INFINITY_SHADE, NAN_SHADE };

typedef struct {
    int64_t width, height, scale;
    double range[2];
    png_color palette[256];
    uint8_t *shades;
    char *bytes;
    size_t length;
} picture;

static double text_number(png_structp png, png_infop info, const char *key) {
    png_textp texts;
    for (int i = png_get_text(png, info, &texts, NULL) - 1; i >= 0; i--)
        if (strcmp(texts[i].key, key) == 0)
            return strtod(texts[i].text, NULL);
    return NAN;
}

static picture read_picture(const char *path) {
    FILE *file = fopen(path, "rb");
    ck_assert(file);
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    picture p = {png_get_image_width(png, info),
                 png_get_image_height(png, info),
                 (int64_t)text_number(png, info, "Scale"),
                 {text_number(png, info, "Minimum"), text_number(png, info, "Maximum")}};
    png_colorp palette;
    int colours;
    ck_assert(png_get_PLTE(png, info, &palette, &colours) && colours == COUNT(p.palette));
    memcpy(p.palette, palette, sizeof p.palette);
    p.shades = malloc(p.width * p.height);
    for (int64_t y = 0; y < p.height; y++)
        memcpy(p.shades + y * p.width, png_get_rows(png, info)[y], p.width);
    size_t decoded = ftell(file);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    p.bytes = read_file(path, &p.length);
    ck_assert_uint_eq(p.length, decoded);
    return p;
}

static void forget(picture *p) {
    free(p->shades);
    free(p->bytes);
}

typedef struct {
    ovl_grid_config grid;
    ovl_field_config field;
    ovl_save_config save;
    ovl_value_fn value;
    void *user;
    ovl_field_info info; /* set by `paint` */
} scene;

static scene scene_of(int64_t columns, int64_t rows, ovl_value_fn value, void *user) {
    return (scene){*OVL_GRID(.cells = {columns, rows}), OVL_INIT(ovl_field_config),
                   OVL_INIT(ovl_save_config), value, user};
}

/* Every rank gets the picture. */
static picture paint(ovl_context *ranks, scene *s) {
    ovl_context_info about = context_info(ranks);
    const char *path = shared_path(about.comm, ".Png");
    ovl_grid *grid = new_grid(ranks, &s->grid);
    ovl_field *field = new_field(grid, &s->field);
    s->info = field_info(field);
    OK(ovl_field_fill(field, s->value, s->user));
    OK(ovl_file_check_save(field, path, &s->save));
    ck_assert(access(path, F_OK) != 0);
    fesetround(ranks == context ? FE_UPWARD : FE_TONEAREST); /* which must change nothing */
    OK(ovl_file_save(field, path, &s->save));
    fesetround(FE_TONEAREST);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    picture p = read_picture(path);
    OK(ovl_context_agree(ranks, OVL_OK));
    ck_assert(about.rank || unlink(path) == 0);
    OK(ovl_context_agree(ranks, OVL_OK));
    return p;
}

/* The field's axis that runs to the right (0), down (1), or out of the picture (2). */
static int axis_of(const scene *s, int direction) {
    static const int axes[][OVL_AXES] = {[0] = {0, 1, 2},
                                         [OVL_X_FACE] = {1, 2, 0},
                                         [OVL_Y_FACE] = {0, 2, 1},
                                         [OVL_Z_FACE] = {0, 1, 2}};
    return axes[s->save.slice_normal][direction];
}

static double shown_value(const scene *s, int64_t x, int64_t y) {
    int64_t cell[OVL_AXES];
    cell[axis_of(s, 0)] = s->info.framed.lo[axis_of(s, 0)] + x;
    cell[axis_of(s, 1)] = s->info.framed.lo[axis_of(s, 1)] + y;
    cell[axis_of(s, 2)] = s->save.slice_normal ? s->save.slice : s->info.cells.hi[2] / 2;
    int first = s->save.first_component;
    int count = s->save.components ? s->save.components : s->info.components - first;
    double squares = 0;
    for (int c = first; c < first + count; c++)
        squares += pow(s->value(cell, c, s->user), 2);
    return count == 1 ? s->value(cell, first, s->user) : sqrt(squares);
}

static int64_t side(const scene *s, int direction) {
    return s->info.framed.hi[axis_of(s, direction)] - s->info.framed.lo[axis_of(s, direction)];
}

/* Before rounding. */
static double model_shade(const scene *s, const picture *p, int64_t column, int64_t row) {
    double sum = 0, cells = 0, mark = 0, span = p->range[1] - p->range[0];
    for (int64_t y = row * p->scale; y < (row + 1) * p->scale && y < side(s, 1); y++) {
        for (int64_t x = column * p->scale; x < (column + 1) * p->scale && x < side(s, 0); x++) {
            double value = shown_value(s, x, y);
            if (!isfinite(value))
                mark = fmax(mark, isnan(value) ? NAN_SHADE
                                  : value > 0  ? INFINITY_SHADE
                                               : MINUS_INFINITY_SHADE);
            else if (span > 0)
                sum += TOP * fmin(fmax((value - p->range[0]) / span, 0), 1);
            cells++;
        }
    }
    return mark > 0 ? mark : sum / cells;
}

static void check_range(const scene *s, const picture *p) {
    double range[2] = {INFINITY, -INFINITY};
    for (int64_t i = 0; i < side(s, 0) * side(s, 1); i++) {
        double value = shown_value(s, i % side(s, 0), i / side(s, 0));
        if (isfinite(value)) {
            range[0] = fmin(range[0], value);
            range[1] = fmax(range[1], value);
        }
    }
    const double *wanted = s->save.range[1] > 0 ? s->save.range : range;
    ck_assert(p->range[0] == wanted[0] && p->range[1] == wanted[1]);
}

static void check_picture(const scene *s, const picture *p) {
    int64_t most = s->save.pixels ? s->save.pixels : 4096, scale = 1;
    while (scale * most < side(s, 0) || scale * most < side(s, 1))
        scale++;
    bool strip = s->info.axes == 1;
    ck_assert_int_eq(p->scale, scale);
    ck_assert_int_eq(p->width, (side(s, 0) + scale - 1) / scale);
    ck_assert_int_eq(p->height, strip ? (most < 32 ? most : 32) : (side(s, 1) + scale - 1) / scale);
    check_range(s, p);
    for (int64_t i = 0; i < p->width * p->height; i++) {
        double wanted = model_shade(s, p, i % p->width, strip ? 0 : i / p->width);
        if (fabs(p->shades[i] - wanted) > 0.51)
            ck_abort_msg("pixel %d has shade %d, not %g", (int)i, p->shades[i], wanted);
    }
}

/* Whole numbers that fit every type; in a real one also a few that are not finite. */
static double speckle(const int64_t cell[OVL_AXES], int component, void *type) {
    int64_t code = 1000 + 7 * cell[0] + 131 * cell[1] + 59 * cell[2] + 41 * (int64_t)component;
    const double rare[] = {NAN, INFINITY, -INFINITY};
    if (*(ovl_type *)type <= OVL_F32 && code % 197 < COUNT(rare))
        return rare[code % 197];
    return (double)(code % 251 - (*(ovl_type *)type == OVL_U8 ? 0 : 90));
}

static void draw_scene(scene *s) {
    *s = scene_of(0, 0, speckle, &s->field.type);
    int axes = draw(0, 1) ? draw(2, OVL_AXES) : draw(1, OVL_AXES);
    draw_layout(axes, s->grid.layout);
    s->field.type = draw_type(OVL_U8);
    s->field.components = draw(0, 1) ? 1 : draw(2, 3);
    s->field.planar = draw(0, 1);
    for (int a = 0; a < axes; a++) {
        s->grid.cells[a] = s->grid.layout[a] + draw(1, a == 2 ? 4 : 40);
        s->grid.periodic[a] = draw(0, 1);
        s->field.centring |= draw(0, 1) << a;
        s->field.ghosts.lo[a] = draw(0, 2);
        s->field.ghosts.hi[a] = draw(0, 2);
    }
    s->save.pixels = draw(0, 2) ? draw(1, 20) : 0;
    s->save.first_component = draw(0, s->field.components - 1);
    s->save.components = draw(0, s->field.components - s->save.first_component);
    if (draw(0, 1)) {
        s->save.range[0] = draw(-50, 50) + 0.1;
        s->save.range[1] = draw(60, 300) / 0.9;
    }
    if (axes == OVL_AXES && draw(0, 3)) {
        int normal = draw(0, 2);
        s->save.slice_normal = OVL_X_FACE << normal;
        s->save.slice = draw(0, (int)s->grid.cells[normal] - 1);
    }
}

TEST(any_field_is_drawn_as_a_serial_loop_would_and_alike_on_any_layout) {
    ovl_context *alone = new_context(OVL_CONTEXT(.comm = MPI_COMM_SELF, .device = OVL_DEVICE_CPU,
                                                 .transport = OVL_TRANSPORT_MPI));
    for (int trial = 0; trial < TRIALS; trial++) {
        draw_seed(trial);
        scene s;
        draw_scene(&s);
        picture shared = paint(context, &s);
        if (trial % world.ranks == world.rank) {
            check_picture(&s, &shared);
            memset(s.grid.layout, 0, sizeof s.grid.layout);
            picture own = paint(alone, &s);
            ck_assert(own.length == shared.length && !memcmp(own.bytes, shared.bytes, own.length));
            forget(&own);
        }
        forget(&shared);
    }
    ovl_context_destroy(alone);
}

static double slope(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)((cell[0] / 64 + cell[1]) % (TOP + 1));
}

/* One rank has more pixels than it tallies at once. */
TEST(a_large_picture_keeps_its_rows_in_order) {
    scene s = scene_of(4000, world.ranks == 1 ? 2300 : 300, slope, NULL);
    s.field.type = OVL_U8;
    draw_seed(0);
    draw_layout(2, s.grid.layout);
    picture p = paint(context, &s);
    ck_assert(p.width == s.grid.cells[0] && p.height == s.grid.cells[1]);
    int64_t wrong = 0;
    for (int64_t y = 0; y < p.height; y++)
        for (int64_t x = 0; x < p.width; x++)
            wrong += p.shades[y * p.width + x] != (x / 64 + y) % (TOP + 1);
    ck_assert_int_eq(wrong, 0);
    forget(&p);
}

static double listed(const int64_t cell[OVL_AXES], int component, void *values) {
    return ((const double *)values)[cell[0] % 3];
}

TEST(constant_and_extreme_fields_have_a_picture) {
    struct {
        double values[3], range[2];
        uint8_t shades[3];
        int components;
    } cases[] = {
        {{7, 7, 7}, {7, 7}, {0, 0, 0}},
        {{-0.0, 0, -0.0}, {0, 0}, {0, 0, 0}},
        {{NAN, INFINITY, -INFINITY}, {0, 0}, {NAN_SHADE, INFINITY_SHADE, MINUS_INFINITY_SHADE}},
        {{-DBL_MAX, 0, DBL_MAX}, {-DBL_MAX, DBL_MAX}, {0, TOP / 2, TOP}},
        {{0, 0x1p-1074, 0x1p-1073}, {0, 0x1p-1073}, {0, TOP / 2, TOP}},
        {{1, 1 + DBL_EPSILON, 1 + 2 * DBL_EPSILON}, {1, 1 + 2 * DBL_EPSILON}, {0, TOP / 2, TOP}},
        {{0, -0x1p900, 0x1p901}, {0, 0x1p902}, {0, TOP / 2, TOP}, 4},
        {{0, -0x1p-902, 0x1p-901}, {0, 0x1p-900}, {0, TOP / 2, TOP}, 4},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        scene s = scene_of(12, 8, listed, cases[i].values);
        s.field.components = cases[i].components;
        picture p = paint(context, &s);
        ck_assert_mem_eq(p.shades, cases[i].shades, 3);
        for (int end = 0; end < 2; end++)
            ck_assert(fabs(p.range[end] - cases[i].range[end]) <= fabs(p.range[end]) * 1e-15 &&
                      !signbit(p.range[end]) == !signbit(cases[i].range[end]));
        forget(&p);
    }
}

static double light(int channel) {
    double value = channel / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

/* CIE's L*, which owes nothing to the space in which the map is made. */
static double lightness(png_color c) {
    double luminance = 0.2126 * light(c.red) + 0.7152 * light(c.green) + 0.0722 * light(c.blue);
    return 116 * cbrt(luminance) - 16;
}

TEST(the_colours_brighten_evenly_and_none_is_like_a_mark) {
    scene s = scene_of(12, 8, slope, NULL);
    picture p = paint(context, &s);
    const png_color *colour = p.palette;
    double step = (lightness(colour[TOP]) - lightness(colour[0])) / TOP;
    ck_assert(step * TOP > 80);
    for (int shade = 0; shade + 12 <= TOP; shade++)
        ck_assert_double_eq_tol(lightness(colour[shade + 12]) - lightness(colour[shade]), 12 * step,
                                3 * step);
    for (int mark = MINUS_INFINITY_SHADE; mark <= NAN_SHADE; mark++)
        for (int shade = 0; shade < mark; shade++)
            ck_assert_int_gt(abs(colour[mark].red - colour[shade].red) +
                                 abs(colour[mark].green - colour[shade].green) +
                                 abs(colour[mark].blue - colour[shade].blue),
                             150);
    forget(&p);
}

TEST(a_slice_must_lie_in_the_field) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {8, 6, 4}));
    ovl_field *field = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    BAD(ovl_file_save(field, "tests/never.png", OVL_SAVE(.slice_normal = OVL_Y_FACE, .slice = 7)),
        "y goes from -1 to 6");
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

TEST(unfit_settings_are_refused) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {8, 6}));
    ovl_field *field = new_field(grid, OVL_FIELD(.components = 2));
    const struct {
        const ovl_save_config *config;
        const char *words;
    } cases[] = {
        {OVL_SAVE(.pixels = -1), "give 1 to 65536"},
        {OVL_SAVE(.pixels = INT64_MAX), "give 1 to 65536"},
        {OVL_SAVE(.range = {1, 1}), "the lesser first"},
        {OVL_SAVE(.range = {2, 1}), "the lesser first"},
        {OVL_SAVE(.range = {0, INFINITY}), "finite"},
        {OVL_SAVE(.range = {NAN, 0}), "finite"},
        {OVL_SAVE(.first_component = 2), "the field's 2"},
        {OVL_SAVE(.first_component = 1, .components = 2), "the field's 2"},
        {OVL_SAVE(.slice = 1), "needs a `slice_normal`"},
        {OVL_SAVE(.slice_normal = OVL_NODE), "needs a `slice_normal`"},
        {OVL_SAVE(.slice_normal = OVL_Y_FACE), "three axes"},
        {&(ovl_save_config){0}, "`size`"},
    };
    const char *never = "tests/never.png";
    for (int i = 0; i < COUNT(cases); i++) {
        BAD(ovl_file_check_save(field, never, cases[i].config), cases[i].words);
        BAD(ovl_file_save(field, never, cases[i].config), cases[i].words);
    }
    if (world.ranks > 1) {
        BAD(ovl_file_save(field, never, OVL_SAVE(.pixels = 1 + world.rank)), "`pixels`");
        BAD(ovl_file_save(field, never, OVL_SAVE(.range = {-1, world.rank})), "`range`");
    }
    ck_assert(access(never, F_OK) != 0);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}
