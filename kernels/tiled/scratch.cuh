// The memory in which a block of the tiled sweep works. Where shared memory cannot hold one cell's
// neighbours, the library defines OVL_SCRATCH_SLOTS of OVL_SCRATCH_BYTES in global memory. The
// blocks of all launches share those, and each holds one until it ends.

#ifdef OVL_SCRATCH_SLOTS
alignas(16) __device__ char scratch_slots[OVL_SCRATCH_SLOTS][OVL_SCRATCH_BYTES];
__device__ int scratch_is_taken[OVL_SCRATCH_SLOTS];

struct Scratch {
    char *memory;

    __device__ __forceinline__ Scratch() {
        int &slot = *(int *)shared_memory;
        if (threadIdx.x == 0) {
            slot = blockIdx.x % OVL_SCRATCH_SLOTS;
            while (atomicExch(&scratch_is_taken[slot], 1))
                slot = (slot + 1) % OVL_SCRATCH_SLOTS;
            __threadfence();
        }
        __syncthreads();
        memory = scratch_slots[slot];
    }

    __device__ __forceinline__ ~Scratch() {
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0)
            atomicExch(&scratch_is_taken[*(int *)shared_memory], 0);
    }
};
#else
struct Scratch {
    char *memory = shared_memory;
};
#endif
