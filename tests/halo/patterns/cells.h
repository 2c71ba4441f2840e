/* The one kernel, which does any job's update, in the terms of kernel/compile.h. */
#include "kernels.h"

KERNEL(update, job) {
    EACH_CELL(x, y) {
        for (int64_t z = box.lo[2]; z < box.hi[2]; z++) {
            const point cell = {{x, y, z}};
            update_cell(&a, cell);
        }
    }
}

KERNELS(ENTRY(update));
