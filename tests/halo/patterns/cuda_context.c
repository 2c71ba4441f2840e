/* The driver is opened at run time, since a program that links it cannot start without one. */
#include "diffusion.h"

#include <cuda.h>
#include <dlfcn.h>

#define DRIVER(call) ck_assert_int_eq(driver.call, CUDA_SUCCESS)

static struct {
    CUresult (*create)(CUcontext *made, unsigned flags, CUdevice gpu);
    CUresult (*destroy)(CUcontext gone);
    CUresult (*get_current)(CUcontext *current);
    CUresult (*get_device)(CUdevice *gpu);
    CUresult (*get_attribute)(void *value, CUpointer_attribute attribute, CUdeviceptr address);
} driver;

static void find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    ck_assert_msg(address, "the driver has no %s", name);
    memcpy(function, &address, sizeof address);
}

static void open_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    find(library, "cuCtxCreate_v2", &driver.create);
    find(library, "cuCtxDestroy_v2", &driver.destroy);
    find(library, "cuCtxGetCurrent", &driver.get_current);
    find(library, "cuCtxGetDevice", &driver.get_device);
    find(library, "cuPointerGetAttribute", &driver.get_attribute);
}

static CUcontext current(void) {
    CUcontext now;
    DRIVER(get_current(&now));
    return now;
}

static CUcontext home_of_a_new_field(ovl_grid *grid) {
    CUcontext home;
    ovl_field *field = new_field(grid, OVL_FIELD());
    ovl_field_info info = field_info(field);
    DRIVER(get_attribute(&home, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)info.data));
    ovl_field_destroy(field);
    return home;
}

/* The CUDA run-time works in whichever context is current, so the arrays and streams do too. */
TEST(a_context_that_is_not_the_primary_one_is_adopted_and_stays_current) {
    open_driver();
    CUdevice gpu;
    CUcontext primary = current(), mine;
    DRIVER(get_device(&gpu));
    DRIVER(create(&mine, 0, gpu));
    ck_assert_ptr_ne(mine, primary);

    ovl_context *adopting;
    if (world.transport == OVL_TRANSPORT_NCCL)
        REFUSED(ovl_context_create(OVL_CONTEXT(), &adopting), OVL_ERR_UNAVAILABLE, "primary");
    adopting = new_context(OVL_CONTEXT(.transport = OVL_TRANSPORT_MPI));
    ck_assert_ptr_eq(current(), mine);
    diffusion d;
    open_geometry(&d.sim, adopting, TORUS);
    ck_assert_ptr_eq(home_of_a_new_field(d.sim.grid), mine);
    diffusion_plan(&d);
    ck_assert_ptr_eq(current(), mine);
    diffusion_queue(&d);
    ck_assert_ptr_eq(current(), mine);
    diffusion_check_and_close(&d, 1);
    ovl_context_destroy(adopting);
    ck_assert_ptr_eq(current(), mine);

    DRIVER(destroy(mine));
    ck_assert_ptr_eq(current(), primary);
}
