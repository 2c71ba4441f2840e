#include "common/obstacles.h"

#include "common/list.h"
#include "common/util.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool is_cell(const double *row) {
    return row[0] >= 0 && row[1] >= 0 && row[0] == floor(row[0]) && row[1] == floor(row[1]) &&
           (row[2] == 0 || row[2] == 1);
}

/* `mask` has the tile's cells. */
static ovl_status mark(const app_list *list, const char *path, const ovl_field_info *info,
                       unsigned char *mask) {
    const int64_t *size = info->cells.hi, *lo = info->tile.lo, *hi = info->tile.hi;
    for (const double *row = list->values; row < list->values + 3 * list->rows; row += 3) {
        if (row[0] >= (double)size[0] || row[1] >= (double)size[1])
            return REFUSE("'%s' has the cell %.10g,%.10g, but the size is %" PRId64 "x%" PRId64
                          "; a list counts from 0, and needs its --size",
                          path, row[0], row[1], size[0], size[1]);
        int64_t x = (int64_t)row[0], y = (int64_t)row[1];
        if (x >= lo[0] && x < hi[0] && y >= lo[1] && y < hi[1])
            mask[(y - lo[1]) * (hi[0] - lo[0]) + x - lo[0]] |= row[2] == 1;
    }
    return OVL_OK;
}

ovl_status obstacles_load(ovl_field *solid, const char *path) {
    static const list_format format = {
        3, "cell", is_cell,
        "its column and row from 0, and then 1 if it is solid or 0 if not, as in 12 40 1; save a "
        "whole mask as an array"};
    ovl_field_info info = OVL_INIT(ovl_field_info);
    TRY(ovl_field_describe(solid, &info));
    const ovl_box *tile = &info.tile;
    unsigned char *mask = calloc(tile->hi[1] - tile->lo[1], tile->hi[0] - tile->lo[0]);
    app_list list;
    ovl_status status = list_read(&list, &format, path);
    if (!status)
        status = mask ? mark(&list, path, &info, mask)
                      : ovl_error_set(OVL_ERR_MEMORY, "no memory for the cells in '%s'", path);
    if (!status)
        status = ovl_field_write(solid, tile, mask);
    free(list.values);
    free(mask);
    return ovl_context_agree(info.context, status);
}
