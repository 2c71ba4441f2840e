#include "device/cuda_builtin.h"

#include "kernels/embedded.h"

#include <pthread.h>
#include <stdlib.h>

enum { COPY_BLOCKS_A_MULTIPROCESSOR = 8, STRETCH = 512, WARPS = OVL_ACCUMULATOR_THREADS / 32 };
enum { PLACING_NANOSECONDS = 4000 }; /* that a launch needs to give its blocks their places */

/* Kernels wait for the one before only if they were built for sm_90 or later, which those that run
 * on such a GPU need not be. A graph can hold such a launch from CUDA 12.3 on. */
static ovl_status find_early_launches(ovl_cuda *cuda) {
    int built, driver;
    OVL_TRY(OVL_CU(cuFuncGetAttribute, &built, CU_FUNC_ATTRIBUTE_PTX_VERSION, cuda->move));
    OVL_TRY(OVL_CU(cuDriverGetVersion, &driver));
    cuda->gpu_model.launches_early = built >= 90 && driver >= 12030;
    return OVL_OK;
}

/* The driver keeps memory for each load of this module, even after unloading it. So a CUDA context
 * loads it once, and it goes with that context. It has no variables for its users to share. */
static ovl_status find_module(ovl_cuda *cuda) {
    static struct loaded {
        unsigned long long context; /* unlike its handle, never used again */
        CUmodule module;
        struct loaded *next;
    } * all;
    struct loaded found = {.next = all};
    OVL_TRY(OVL_CU(cuCtxGetId, cuda->context, &found.context));
    struct loaded *it = all;
    while (it && it->context != found.context)
        it = it->next;
    if (!it) {
        OVL_TRY(OVL_ALLOCATED(it = malloc(sizeof *it)));
        if (OVL_CU(cuModuleLoadData, &found.module, ovl_embedded_fatbin)) {
            free(it);
            return OVL_FAIL(OVL_ERR_DEVICE,
                            "%s. This build needs a driver for CUDA %d and sm_%d among its "
                            "--with-cuda-archs; OVERLAP_DEVICE=cpu runs without the GPU",
                            ovl_error_message(), CUDA_VERSION / 1000, cuda->gpu_model.arch);
        }
        *it = found;
        all = it;
    }
    cuda->builtin = it->module;
    return OVL_OK;
}

ovl_status ovl_cuda_load_builtin(ovl_cuda *cuda) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    ovl_status status = find_module(cuda);
    pthread_mutex_unlock(&lock);
    OVL_TRY(status);
    /* Getting a kernel loads it. Left to its first launch, that could wait for an exchange. */
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->copy, cuda->builtin, "ovl_copy_boxes"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->put, cuda->builtin, "ovl_put_words"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->count, cuda->builtin, "ovl_count"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->move, cuda->builtin, "ovl_move_boxes"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->accumulate, cuda->builtin, "ovl_accumulate"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->accumulator_finish, cuda->builtin,
                   "ovl_accumulator_finish"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->hash, cuda->builtin, "ovl_hash_values"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->pause, cuda->builtin, "ovl_pause"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->stamp, cuda->builtin, "ovl_take_stamp"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->deliver, cuda->builtin, "ovl_deliver"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->combine, cuda->builtin, "ovl_combine_values"));
    OVL_TRY(OVL_CU(cuFuncSetAttribute, cuda->pause, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   cuda->gpu_model.shared_bytes));
    OVL_TRY(OVL_CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, &cuda->accumulator_blocks,
                   cuda->accumulate, OVL_ACCUMULATOR_THREADS, 0));
    cuda->accumulator_blocks *= cuda->gpu_model.multiprocessors;
    return find_early_launches(cuda);
}

ovl_status ovl_cuda_copy(ovl_device *device, const ovl_copy *copies, int count, void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    for (int first = 0; first < count; first += OVL_COPIES_A_LAUNCH) {
        int taken = (int)ovl_min(count - first, OVL_COPIES_A_LAUNCH);
        ovl_copies some = {0};
        int64_t bytes = 1;
        for (int i = 0; i < taken; i++) {
            some.copy[i] = copies[first + i];
            bytes = ovl_max(bytes, ovl_shape_bytes(&some.copy[i].shape));
        }
        int64_t blocks =
            ovl_min(ovl_divide_up(bytes, (int64_t)OVL_BUILTIN_THREADS * OVL_CHUNK_BYTES),
                    (int64_t)cuda->gpu_model.multiprocessors * COPY_BLOCKS_A_MULTIPROCESSOR);
        OVL_TRY(ovl_cuda_launch(cuda->copy, blocks, taken, OVL_BUILTIN_THREADS, 0,
                                (void *[]){&some}, stream));
    }
    return OVL_OK;
}

ovl_status ovl_cuda_put(ovl_device *device, void *to, const void *words, size_t bytes,
                        void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    ovl_words some = {0};
    for (size_t at = 0; at < bytes; at += sizeof some) {
        size_t taken = ovl_min((int64_t)(bytes - at), sizeof some);
        char *place = (char *)to + at;
        memcpy(&some, (const char *)words + at, taken);
        OVL_TRY(ovl_cuda_launch(cuda->put, 1, 1, (int)(taken / sizeof *some.at), 0,
                                (void *[]){&place, &some}, stream));
    }
    return OVL_OK;
}

ovl_status ovl_cuda_count(ovl_device *device, ovl_counter *counter, int64_t amount,
                          ovl_counter *shown, void *stream) {
    return ovl_cuda_launch(ovl_cuda_enter(device)->count, 1, 1, 1, 0,
                           (void *[]){&counter, &amount, &shown}, stream);
}

ovl_status ovl_cuda_move(ovl_device *device, const ovl_moves *moves, const ovl_bases *bases,
                         void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    return ovl_cuda_launch_early(cuda, cuda->move, moves->count, OVL_BUILTIN_THREADS, 0,
                                 (void *[]){(void *)&moves->memory.data, (void *)bases}, stream);
}

ovl_status ovl_cuda_accumulate(ovl_device *device, const ovl_operands *operands, int count,
                               ovl_accumulator *accumulator, double *results, void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    int64_t stretches = 1;
    for (int q = 0; q < count; q++) {
        const long long *size = operands->of[q].size;
        stretches =
            ovl_max(stretches, ovl_divide_up(size[0], STRETCH) * size[1] * size[2] * size[3]);
    }
    int64_t blocks = ovl_min(ovl_divide_up(stretches, WARPS), cuda->accumulator_blocks);
    return ovl_cuda_launch(cuda->accumulate, blocks, count, OVL_ACCUMULATOR_THREADS, 0,
                           (void *[]){(void *)operands, &accumulator, &results}, stream);
}

ovl_status ovl_cuda_accumulator_finish(ovl_device *device, const ovl_operands *operands, int count,
                                       ovl_accumulator *accumulator, double *results,
                                       void *stream) {
    return ovl_cuda_launch(ovl_cuda_enter(device)->accumulator_finish, count, 1, OVL_BINS, 0,
                           (void *[]){(void *)operands, &accumulator, &results}, stream);
}

ovl_status ovl_cuda_hash(ovl_device *device, const ovl_hashed *values, uint64_t *sums,
                         void *stream) {
    return ovl_cuda_launch(ovl_cuda_enter(device)->hash, OVL_PARTIAL_CHECKSUMS, 1,
                           OVL_BUILTIN_THREADS, 0, (void *[]){(void *)values, &sums}, stream);
}

/* A block with all the shared memory leaves room for no other. */
static ovl_status launch_pause(ovl_device *device, int64_t nanoseconds, int multiprocessors,
                               bool beside_next, void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    return ovl_cuda_launch(cuda->pause, ovl_max(multiprocessors, 1), 1, 1,
                           multiprocessors ? cuda->gpu_model.shared_bytes : 0,
                           (void *[]){&nanoseconds, &beside_next}, stream);
}

ovl_status ovl_cuda_pause(ovl_device *device, int64_t nanoseconds, int multiprocessors,
                          void *stream) {
    return launch_pause(device, nanoseconds, multiprocessors, false, stream);
}

ovl_status ovl_cuda_kernel_launch_sparing(ovl_device *device, const ovl_cuda_kernel *kernel,
                                          int spared, int64_t blocks, int threads, int shared_bytes,
                                          void **arguments, void *stream) {
    OVL_TRY(launch_pause(device, PLACING_NANOSECONDS, spared, true, stream));
    return ovl_cuda_launch_early(device->state, kernel->function, blocks, threads, shared_bytes,
                                 arguments, stream);
}

ovl_status ovl_cuda_stamp(ovl_device *device, ovl_clock *clock, const ovl_stamp *stamp,
                          void *stream) {
    return ovl_cuda_launch(ovl_cuda_enter(device)->stamp, 1, 1, 1, 0,
                           (void *[]){&clock, (void *)stamp}, stream);
}
