#include "common/obstacles.h"

#include "common/list.h"
#include "common/points.h"
#include "common/util.h"
#include "common/values.h"

#include <math.h>
#include <stdlib.h>

static bool is_cell(const double *row, int columns) {
    for (int i = 0; i < columns; i++)
        if (row[i] < 0 || row[i] != floor(row[i]))
            return false;
    return row[columns - 1] <= 1;
}

/* `mask` has the tile's cells. */
static ovl_status mark(const double *row, const char *path, const ovl_field_info *info,
                       unsigned char *mask) {
    const int64_t *end = info->cells.hi, *lo = info->tile.lo, *hi = info->tile.hi;
    const int64_t size[] = {end[0], end[1], info->axes == 3 ? end[2] : 0};
    int64_t place = 0;
    bool is_mine = true;
    for (int axis = info->axes - 1; axis >= 0; axis--) {
        if (row[axis] >= (double)size[axis])
            return REFUSE("'%s' has the cell %s, but the size is %s; a list counts from 0, and "
                          "needs its --size",
                          path, POINT_TEXT(point_of(row, info->axes)), COUNTS_TEXT(size));
        int64_t index = (int64_t)row[axis];
        is_mine &= index >= lo[axis] && index < hi[axis];
        place = place * (hi[axis] - lo[axis]) + index - lo[axis];
    }
    if (is_mine)
        mask[place] |= row[info->axes] == 1;
    return OVL_OK;
}

ovl_status obstacles_load(ovl_field *solid, const char *path) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    TRY(ovl_field_describe(solid, &info));
    const list_format format = {info.axes + 1, "cell", is_cell,
                                info.axes == 2
                                    ? "its column and row from 0, and then 1 if it is solid or 0 "
                                      "if not, as in 12 40 1; save a whole mask as an array"
                                    : "its x, y and z from 0, and then 1 if it is solid or 0 if "
                                      "not, as in 12 40 7 1; save a whole mask as an array",
                                .has_value = true};
    const ovl_box *tile = &info.tile;
    unsigned char *mask = calloc(box_cells(tile) + 1, 1);
    app_list list;
    ovl_status status = list_read(&list, &format, path);
    if (!status && !mask)
        status = ovl_error_set(OVL_ERR_MEMORY, "no memory for the cells in '%s'", path);
    for (int64_t i = 0; !status && mask && i < list.rows; i++)
        status = mark(&list.values[i * format.columns], path, &info, mask);
    if (!status)
        status = ovl_field_write(solid, tile, mask);
    free(list.values);
    free(mask);
    return ovl_context_agree(info.context, status);
}
