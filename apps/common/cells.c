/* Reads, changes and copies a field's values on the host, a piece at a time. */
#include "common/app.h"
#include "common/job.h"

#include <math.h>

enum { PIECE_CELLS = 1 << 19 };

static union {
    double f64[PIECE_CELLS];
    float f32[PIECE_CELLS];
    unsigned char u8[PIECE_CELLS];
} values;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Start with a piece of zeros. False after the last. */
static bool next_piece(const ovl_box *box, ovl_box *piece) {
    if (!box_cells(box))
        return false;
    if (!box_cells(piece)) {
        *piece = *box;
    } else {
        int axis = 0;
        for (; axis < OVL_AXES && piece->hi[axis] == box->hi[axis]; axis++)
            piece->lo[axis] = box->lo[axis];
        if (axis == OVL_AXES)
            return false;
        piece->lo[axis] = piece->hi[axis];
    }
    int64_t room = PIECE_CELLS;
    for (int axis = 0; axis < OVL_AXES; axis++) {
        piece->hi[axis] = least(piece->lo[axis] + room, box->hi[axis]);
        room /= least(box->hi[axis] - box->lo[axis], room);
    }
    return true;
}

void app_map(app *a, ovl_field *field, const ovl_box *box, double (*map)(double value, void *user),
             void *user) {
    ovl_field_info info = app_describe(a, field);
    ovl_box own = info.tile;
    for (int axis = 0; box && axis < info.axes; axis++) {
        own.lo[axis] = -least(-own.lo[axis], -box->lo[axis]);
        own.hi[axis] = least(own.hi[axis], box->hi[axis]);
    }
    for (ovl_box piece = {0}; next_piece(&own, &piece);) {
        int64_t count = box_cells(&piece);
        app_check(a, ovl_field_read(field, &piece, &values));
        for (int64_t i = 0; i < count; i++) {
            if (info.type == OVL_F64)
                values.f64[i] = map(values.f64[i], user);
            else if (info.type == OVL_F32)
                values.f32[i] = (float)map(values.f32[i], user);
            else
                values.u8[i] = (unsigned char)map(values.u8[i], user);
        }
        app_check(a, ovl_field_write(field, &piece, &values));
    }
}

static double note_positive(double value, void *user) {
    double *found = user;
    *found = value > 0 && value < *found ? value : *found;
    return value;
}

double app_least_positive(app *a, ovl_field *field) {
    double found = app_reduce(a, OVL_MIN, field, NULL);
    if (found > 0)
        return found;
    found = INFINITY;
    app_map(a, field, NULL, note_positive, &found);
    app_check(a, job_reduce(a->context, &found, 1, MPI_DOUBLE, MPI_MIN, "the least value"));
    return found;
}

static ovl_box moved(ovl_box box, int axis, int64_t cells) {
    box.lo[axis] += cells;
    box.hi[axis] += cells;
    return box;
}

static void copy_model(app *a, ovl_field *field, bool crops) {
    for (ovl_box piece = {0}; a->model && next_piece(&a->outcome.grid.tile, &piece);) {
        ovl_box outer = piece;
        for (int axis = 0; axis < OVL_AXES; axis++)
            outer = moved(outer, axis, a->layers.lo[axis]);
        app_check(a, ovl_field_read(crops ? field : a->model, crops ? &outer : &piece, &values));
        app_check(a, ovl_field_write(crops ? a->model : field, crops ? &piece : &outer, &values));
    }
}

ovl_field *app_model(const app *a, ovl_field *field) {
    return a->model ? a->model : field;
}

ovl_field *app_crop(app *a, ovl_field *field) {
    copy_model(a, field, true);
    return app_model(a, field);
}

void app_embed(app *a, ovl_field *field) {
    copy_model(a, field, false);
}

/* A layer lies in the same tiles as the model's cells beside it. */
void app_extend(app *a, ovl_field *field) {
    ovl_box tile = app_describe(a, field).tile;
    const ovl_sides *walls = &a->outcome.grid.walls;
    for (int side = 0; side < 2 * OVL_AXES; side++) {
        int axis = side / 2, high = side % 2;
        int width =
            high ? a->layers.hi[axis] * walls->hi[axis] : a->layers.lo[axis] * walls->lo[axis];
        ovl_box edge = tile;
        edge.lo[axis] = high ? tile.hi[axis] - width - 1 : width;
        edge.hi[axis] = edge.lo[axis] + 1;
        for (ovl_box piece = {0}; width && next_piece(&edge, &piece);) {
            app_check(a, ovl_field_read(field, &piece, &values));
            for (int depth = 1; depth <= width; depth++) {
                ovl_box line = moved(piece, axis, high ? depth : -depth);
                app_check(a, ovl_field_write(field, &line, &values));
            }
        }
    }
}
