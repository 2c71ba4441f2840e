#include "device/device.h"

ovl_status ovl_memory_allocate(ovl_device *device, ovl_place place, size_t bytes,
                               ovl_memory *memory) {
    *memory = (ovl_memory){.bytes = bytes, .place = place};
    return bytes ? device->ops->allocate(device, memory) : OVL_OK;
}

void ovl_memory_release(ovl_device *device, ovl_memory *memory) {
    if (memory->data)
        device->ops->release(device, memory);
    *memory = (ovl_memory){0};
}

ovl_copy ovl_copy_box(const ovl_view *to, const ovl_view *from, const ovl_box *box) {
    return (ovl_copy){
        .to = ovl_view_at(to, box->lo),
        .from = ovl_view_at(from, box->lo),
        .to_stride = {to->stride[1], to->stride[2]},
        .from_stride = {from->stride[1], from->stride[2]},
        .size = {ovl_box_length(box, 0) * from->stride[0], ovl_box_length(box, 1),
                 ovl_box_length(box, 2)},
    };
}

ovl_copy ovl_copy_bytes(void *to, const void *from, size_t bytes) {
    return (ovl_copy){.to = to, .from = from, .size = {(long long)bytes, 1, 1}};
}
