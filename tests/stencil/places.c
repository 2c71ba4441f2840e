#include "places.h"

#include <math.h>

static int draw_index(const domain *d, int axis) {
    if (!draw(0, 2))
        return draw(0, d->cells[axis]);
    int cut = (int)d->cuts[axis][draw(0, d->layout[axis])];
    return cut + (draw(0, 2) ? draw(-1, 1) : draw(-9, 9));
}

ovl_box draw_stage_box(const domain *d, bool thin) {
    int across = thin ? draw(0, d->axes - 1) : -1;
    ovl_box box = {0};
    for (int a = 0; a < d->axes; a++) {
        int from = draw_index(d, a),
            to = a != across && draw(0, 3) ? draw_index(d, a) : from + draw(0, 4);
        box.lo[a] = from < to ? from : to;
        box.hi[a] = (from < to ? to : from) + (from == to);
        if (a != across && !draw(0, 3)) {
            box.lo[a] = -draw(0, 2);
            box.hi[a] = d->cells[a] + draw(0, 3);
        }
    }
    return box;
}

void draw_points(const domain *d, const sheet *s, bool whole, double *points, int count) {
    for (int i = 0; i < count; i++, points += d->axes) {
        bool beside = i && !draw(0, 3);
        for (int a = 0; a < d->axes; a++) {
            double index = beside ? floor(points[a - d->axes]) : draw_index(d, a);
            double last = s->cells[a] - 1, fraction = whole || draw(0, 1) ? 0 : draw_real();
            points[a] = fmin(fmax(index, 0), last) + fraction;
            points[a] = fmin(points[a] + (index > last), last + (s->periodic[a] && !whole));
        }
    }
}
