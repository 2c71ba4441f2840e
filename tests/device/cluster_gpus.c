/* Which GPU a rank takes, and what MPI is given, on a mock driver with four GPUs. */
#include "../support/harness.h"
#include "device/cuda_driver.h"

#include <stdio.h>
#include <stdlib.h>

enum { GPUS = 4, NONE = -1 };

/* A context is the address of its GPU's number. The last is no primary one. */
static CUdevice contexts[GPUS + 1] = {0, 1, 2, 3, 0};
static CUcontext current;
static const char *mpi_name;

static CUresult succeed(void) {
    return CUDA_SUCCESS;
}

static CUresult count_gpus(int *count) {
    *count = GPUS;
    return CUDA_SUCCESS;
}

static CUresult get_gpu(CUdevice *gpu, int ordinal) {
    *gpu = ordinal;
    return CUDA_SUCCESS;
}

static CUresult get_current(CUcontext *now) {
    *now = current;
    return CUDA_SUCCESS;
}

static CUresult set_current(CUcontext now) {
    current = now;
    return CUDA_SUCCESS;
}

static CUresult get_current_gpu(CUdevice *gpu) {
    return get_gpu(gpu, *(CUdevice *)current);
}

static CUresult retain(CUcontext *primary, CUdevice gpu) {
    *primary = (CUcontext)&contexts[gpu];
    return CUDA_SUCCESS;
}

static CUresult get_state(CUdevice gpu, unsigned *flags, int *active) {
    *flags = 0;
    *active = 1;
    return CUDA_SUCCESS;
}

static CUresult get_uuid(CUuuid *uuid, CUdevice gpu) {
    *uuid = (CUuuid){{1, (char)gpu}};
    return CUDA_SUCCESS;
}

static CUresult get_bus(char *text, int room, CUdevice gpu) {
    snprintf(text, room, "%d", gpu);
    return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUdevice_attribute name, CUdevice gpu) {
    *value = 8;
    return CUDA_SUCCESS;
}

static CUresult get_priorities(int *least, int *greatest) {
    *least = *greatest = 0;
    return CUDA_SUCCESS;
}

static CUresult allocate(void **data, size_t bytes, unsigned flags) {
    return (*data = malloc(bytes)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult release(void *data) {
    free(data);
    return CUDA_SUCCESS;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
ovl_status __wrap_ovl_driver_open(void) {
    for (size_t at = 0; at < sizeof ovl_driver; at += sizeof &succeed)
        memcpy((char *)&ovl_driver + at, &(CUresult(*)(void)){succeed}, sizeof &succeed);
    ovl_driver.cuDeviceGetCount = count_gpus;
    ovl_driver.cuDeviceGet = get_gpu;
    ovl_driver.cuCtxGetCurrent = get_current;
    ovl_driver.cuCtxSetCurrent = set_current;
    ovl_driver.cuCtxGetDevice = get_current_gpu;
    ovl_driver.cuDevicePrimaryCtxRetain = retain;
    ovl_driver.cuDevicePrimaryCtxGetState = get_state;
    ovl_driver.cuDeviceGetUuid_v2 = get_uuid;
    ovl_driver.cuDeviceGetPCIBusId = get_bus;
    ovl_driver.cuDeviceGetAttribute = get_attribute;
    ovl_driver.cuCtxGetStreamPriorityRange = get_priorities;
    ovl_driver.cuMemHostAlloc = allocate;
    ovl_driver.cuMemFreeHost = release;
    return OVL_OK;
}

ovl_status __wrap_ovl_cuda_load_builtin(ovl_cuda *cuda) {
    return OVL_OK;
}

int __wrap_MPI_Get_library_version(char *version, int *length) {
    *length = sprintf(version, "%s", mpi_name ? mpi_name : "");
    return MPI_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier) */

OVL_API int MPIX_Query_cuda_support(void) {
    return mpi_name != NULL;
}

/* The GPU that this rank gets if it starts with that context. */
static int gpu_after(int start) {
    current = start == NONE ? NULL : (CUcontext)&contexts[start];
    ovl_context *made;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OK(ovl_context_create(OVL_CONTEXT(.device = OVL_DEVICE_GPU, .transport = OVL_TRANSPORT_MPI),
                          &made));
    OK(ovl_context_describe(made, &info));
    int gpu = *info.gpu_bus - '0';
    ovl_context_destroy(made);
    ck_assert_int_eq(*(CUdevice *)current, gpu);
    return gpu;
}

TEST(ranks_spread_although_mpi_has_left_the_first_gpu_current) {
    ck_assert_int_eq(gpu_after(NONE), world.rank);
    ck_assert_int_eq(gpu_after(0), world.rank);
}

TEST(the_programs_own_choice_stays) {
    ck_assert_int_eq(gpu_after(world.ranks - 1 - world.rank), world.ranks - 1 - world.rank);
    ck_assert_int_eq(gpu_after(world.rank / 2), world.rank / 2);
    ck_assert_int_eq(gpu_after(2), 2);
    ck_assert_int_eq(gpu_after(GPUS), 0);
}

TEST(overlap_gpu_decides_unless_the_program_has) {
    setenv("OVERLAP_GPU", "3", 1);
    ck_assert_int_eq(gpu_after(0), 3);
    ck_assert_int_eq(gpu_after(1), 1);
    unsetenv("OVERLAP_GPU");
}

static bool is_aware(const char *mpi, ovl_switch wanted) {
    mpi_name = mpi;
    ovl_context *made;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OK(ovl_context_create(
        OVL_CONTEXT(.device = OVL_DEVICE_GPU, .transport = OVL_TRANSPORT_MPI, .gpu_aware = wanted),
        &made));
    OK(ovl_context_describe(made, &info));
    ovl_context_destroy(made);
    return info.gpu_aware;
}

TEST(mpi_gets_device_memory_only_if_its_answer_covers_its_network) {
    const char *ofi = "MPICH Version: 4.2\nMPICH Device: ch4:ofi";
    ck_assert(is_aware(ofi, OVL_SWITCH_AUTO));
    ck_assert(!is_aware(world.rank ? NULL : ofi, OVL_SWITCH_AUTO) || world.ranks == 1);
    ck_assert(!is_aware("MPICH Version: 4.2\nMPICH Device: ch4:ucx", OVL_SWITCH_AUTO));
    ck_assert(!is_aware("Open MPI v4.1.6", OVL_SWITCH_AUTO));
    ck_assert(is_aware("Open MPI v4.1.6", OVL_SWITCH_ON));
}
