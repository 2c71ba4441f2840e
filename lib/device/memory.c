#include "device/device.h"

ovl_status ovl_memory_allocate(ovl_device *device, ovl_place place, size_t bytes,
                               ovl_memory *memory) {
    *memory = (ovl_memory){.bytes = bytes, .place = place};
    ovl_status status = bytes ? device->ops->allocate(device, memory) : OVL_OK;
    if (status)
        ovl_memory_release(device, memory);
    return status;
}

void ovl_memory_release(ovl_device *device, ovl_memory *memory) {
    if (memory->data && !device->abandoned)
        device->ops->release(device, memory);
    *memory = (ovl_memory){0};
}

ovl_shape ovl_shape_of(const ovl_view *to, const ovl_view *from, const ovl_box *box) {
    ovl_shape shape = {.size = {to->cell_bytes}};
    for (int a = 0; a < OVL_AXES; a++) {
        shape.size[a + 1] = ovl_box_length(box, a);
        if (shape.size[a + 1] > 1) { /* a stride that is never taken must not narrow the words */
            shape.to_stride[a] = to->stride[a];
            shape.from_stride[a] = from->stride[a];
        }
    }
    return shape;
}

ovl_shape ovl_shape_join(ovl_shape shape) {
    for (int a = 0; a < OVL_AXES; a++) {
        if (shape.to_stride[a] == shape.size[0] && shape.from_stride[a] == shape.size[0]) {
            shape.size[0] *= shape.size[a + 1];
            shape.size[a + 1] = 1;
            shape.to_stride[a] = shape.from_stride[a] = 0;
        }
    }
    return shape;
}

ovl_copy ovl_copy_box(const ovl_view *to, const ovl_view *from, const ovl_box *box) {
    return (ovl_copy){to->data + ovl_view_offset(to, box->lo),
                      from->data + ovl_view_offset(from, box->lo),
                      ovl_shape_join(ovl_shape_of(to, from, box))};
}

ovl_copy ovl_copy_bytes(void *to, const void *from, size_t bytes) {
    return (ovl_copy){to, from, {.size = {(long long)bytes, 1, 1, 1}}};
}
