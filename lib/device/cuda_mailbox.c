/* Memory that other processes store into, and the kernels that do so. */
#include "device/cuda_builtin.h"

/* Receivers hold their places while a peer is late, and should leave room for other work. */
enum { RECEIVERS_A_MULTIPROCESSOR = 2 /* teams */ };

_Static_assert(sizeof(CUipcMemHandle) == sizeof(ovl_handle), "a handle must hold CUDA's");

ovl_status ovl_cuda_share(ovl_device *device, void *data, ovl_handle *handle) {
    ovl_cuda_enter(device);
    return OVL_CU(cuIpcGetMemHandle, (CUipcMemHandle *)handle, (CUdeviceptr)data);
}

ovl_status ovl_cuda_map(ovl_device *device, const ovl_handle *handle, void **data) {
    CUdeviceptr address;
    ovl_cuda_enter(device);
    OVL_TRY(OVL_CU(cuIpcOpenMemHandle, &address, *(const CUipcMemHandle *)handle,
                   CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    memcpy(data, &address, sizeof address);
    return OVL_OK;
}

void ovl_cuda_unmap(ovl_device *device, void *data) {
    ovl_cuda_enter(device);
    if (!device->abandoned)
        ovl_driver.cuIpcCloseMemHandle((CUdeviceptr)data);
}

static int blocks_for(const ovl_moves *moves, int teams, int most) {
    return (int)ovl_max(ovl_min(ovl_divide_up(moves->count, teams), ovl_min(most, OVL_FLAGS)), 1);
}

ovl_status ovl_cuda_deliver(ovl_device *device, const ovl_mailbox_view *box,
                            const ovl_mailbox_moves *moves, void *stream) {
    static const ovl_moves no_moves;
    static const ovl_bases no_bases;
    ovl_cuda *cuda = ovl_cuda_enter(device);
    const ovl_moves *pack = moves->pack ? moves->pack : &no_moves;
    const ovl_moves *unpack = moves->unpack ? moves->unpack : &no_moves;
    int64_t most = ovl_max(pack->count, unpack->count);
    int teams = moves->multiprocessors ? OVL_MOST_TEAMS
                                       : (int)ovl_min(1 + (most - 1) / OVL_FLAGS, OVL_MOST_TEAMS);
    int senders =
        blocks_for(pack, teams, moves->multiprocessors ? moves->multiprocessors - 1 : OVL_FLAGS);
    int receivers = blocks_for(
        unpack, teams, cuda->gpu_model.multiprocessors * RECEIVERS_A_MULTIPROCESSOR / teams);
    void *arguments[] = {(void *)box,
                         &senders,
                         (void *)&pack->memory.data,
                         (void *)&pack->count,
                         (void *)&unpack->memory.data,
                         (void *)&unpack->count,
                         (void *)(moves->bases ? moves->bases : &no_bases)};
    return ovl_cuda_launch_early(cuda, cuda->deliver, senders + receivers,
                                 teams * OVL_BUILTIN_THREADS, 0, arguments, stream);
}

ovl_status ovl_cuda_combine(ovl_device *device, const ovl_mailbox_view *box, void *values,
                            int count, ovl_combination how, void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    return ovl_cuda_launch_early(cuda, cuda->combine, 1, OVL_BUILTIN_THREADS, 0,
                                 (void *[]){(void *)box, &values, &count, &how}, stream);
}
