// A turn of a mailbox as one kernel: of a halo, or of a reduction. A small one's time is all
// latency, so all that can be is done while the kernel before it still runs.
#include "mailbox.h"
#include "moves.cuh"

enum {
    PATIENCE = 256,     // looks at a flag between two at the host's memory
    LONG_WAIT = 1 << 14 // looks, which take over 10 ms
};

static_assert(OVL_FLAGS == 32 * 4, "a warp looks at a peer's flags with one load");

// After all of the block's stores. The senders share out the flags, so a receiver need not know how
// many they are.
static __device__ void raise_flags(unsigned *const *flags, int peers, int sender, int senders,
                                   unsigned turn, bool broken) {
    if (__syncthreads_or(broken) || threadIdx.x >= 32)
        return;
    asm volatile("fence.acq_rel.sys;" ::: "memory");
#pragma unroll 1
    for (int flag = sender + threadIdx.x * senders; flag < OVL_FLAGS; flag += 32 * senders)
#pragma unroll 1
        for (int p = 0; p < peers; p++)
            asm volatile("st.relaxed.sys.global.u32 [%0], %1;" ::"l"(flags[p] + flag), "r"(turn)
                         : "memory");
}

// For a whole warp. A peer may be a turn ahead, and the count wraps.
static __device__ bool are_raised(const unsigned *flags, unsigned turn) {
    unsigned a, b, c, d;
    asm volatile("ld.acquire.sys.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "l"(flags + threadIdx.x % 32 * 4)
                 : "memory");
    return __all_sync(~0u, (int)((a - turn) | (b - turn) | (c - turn) | (d - turn)) >= 0);
}

// Blocks that wait might keep out the senders of another stream's plan, for which some peer waits.
// So in a long wait the first block takes over the work of the others. Returns whether it has.
// Another wait may share the record of the stall, so that is written again and again.
static __device__ __noinline__ bool await_late_peer(const ovl_mailbox_view &box, int peer,
                                                    unsigned turn, bool leads) {
    const int rank = (int)box.head->peers[peer].rank;
    volatile ovl_stall &stall = box.stalls->stalls[(unsigned)(box.halo * 31 + rank) % OVL_STALLS];
    volatile int &taken_over = box.head->taken_over;
    const bool reports = leads && threadIdx.x % 32 == 0;
    bool is_long = false;
    for (unsigned looks = 0; !are_raised(box.head->flags[peer], turn); looks++) {
        __nanosleep(500);
        if (looks % PATIENCE)
            continue;
        if (__any_sync(~0u, *(volatile int *)&box.stalls->abort)) {
            *(volatile int *)box.broken = 1;
            break;
        }
        if (!leads && __any_sync(~0u, taken_over))
            return true;
        if (leads && looks == LONG_WAIT)
            taken_over = is_long = true;
        if (reports) {
            stall.halo = box.halo, stall.turn = turn - 1, stall.rank = rank;
            stall.of_stencil = box.of_stencil;
            __threadfence_system();
            stall.waiting = 1;
        }
    }
    if (reports)
        stall.waiting = 0;
    return is_long;
}

// Returns the same, in all threads.
static __device__ bool await_peers(const ovl_mailbox_view &box, unsigned turn, bool leads) {
    bool taken_over = false;
#pragma unroll 1
    for (int p = threadIdx.x / 32; p < box.peer_count; p += blockDim.x / 32) {
        int looks = 0;
#pragma unroll 1
        while (looks < PATIENCE && !are_raised(box.head->flags[p], turn))
            looks++;
        if (looks == PATIENCE)
            taken_over |= await_late_peer(box, p, turn, leads);
    }
    return __syncthreads_or(taken_over);
}

// The next kernel's blocks would hold their places for as long as a peer is late. So they may start
// only once all peers have begun this turn, or else after the wait. A warp of the first receiver
// calls this, which follows all senders.
static __device__ void start_next_if_all_have_begun(const ovl_mailbox_view &box,
                                                    unsigned *const *flags, unsigned turn) {
    const int peer = threadIdx.x % 32 % box.peer_count;
    const volatile unsigned *begun = &box.head->flags[peer][OVL_FLAGS];
    *(volatile unsigned *)&flags[peer][OVL_FLAGS] = turn;
#pragma unroll 1
    for (int looks = 0; looks < PATIENCE && box.peer_count <= 32; looks++)
        if (__all_sync(~0u, (int)(*begun - turn) >= 0))
            return let_next_kernel_start();
}

// In a function of its own, it leaves the registers to the code for small exchanges.
static __device__ __noinline__ void copy_moves(const ovl_move *__restrict__ move,
                                               const ovl_move *end, int stride,
                                               const ovl_bases &bases, unsigned turn) {
#pragma unroll 1
    for (; move < end; move += stride) {
        const ovl_shape shape = move->shape;
        copy_box(bases.at[move->to_base] + move->to + ovl_slot(turn, move->to_flip),
                 bases.at[move->from_base] + move->from + ovl_slot(turn, move->from_flip), shape,
                 move->share, move->shares);
    }
}

// A thread's part in its team's moves, which are all copies. Where it has at most one word of the
// first, it finds that word's place at once.
struct Copies {
    const ovl_move *move, *end;
    int teams; // of all blocks
    char *to;
    const char *from;
    long long flip;
    int bytes = 0; // of that word, if there is one

    __device__ Copies(const ovl_move *table, int count, int block, int blocks,
                      const ovl_bases &bases) {
        const int in_block = blockDim.x / OVL_BUILTIN_THREADS;
        move = table + block * in_block + threadIdx.x / OVL_BUILTIN_THREADS;
        end = table + count, teams = blocks * in_block;
        if (move >= end)
            return;
        to = bases.at[move->to_base] + move->to, from = bases.at[move->from_base] + move->from;
        flip = move->to_flip | move->from_flip;
        const ovl_shape shape = move->shape;
        const int word = ovl_word_bytes(&shape, (long long)to, (long long)from);
        if (ovl_shape_bytes(&shape) > (long long)move->shares * OVL_BUILTIN_THREADS * word)
            return;
        const Place<unsigned> place(
            shape, word, move->share * OVL_BUILTIN_THREADS + threadIdx.x % OVL_BUILTIN_THREADS);
        to += place.in(shape.to_stride), from += place.in(shape.from_stride);
        bytes = place.is_in(shape) ? word : 0;
        move += teams;
    }

    // For a block that has all the moves to itself, or none.
    __device__ void start_again(const ovl_move *table, bool has_all) {
        move = has_all ? table + threadIdx.x / OVL_BUILTIN_THREADS : end;
        teams = blockDim.x / OVL_BUILTIN_THREADS, bytes = 0;
    }

    __device__ int4 load(long long slot) const {
        int4 held = {};
        if (bytes)
            with_word(bytes, [&](auto word) {
                word = *(const decltype(word) *)(from + slot);
                memcpy(&held, &word, sizeof word);
            });
        return held;
    }

    __device__ void store(long long slot, const int4 &held) const {
        if (bytes)
            with_word(bytes, [&](auto word) {
                memcpy(&word, &held, sizeof word);
                *(decltype(word) *)(to + slot) = word;
            });
    }
};

// The first blocks send and the others receive. Senders never wait, so not all need fit at once.
extern "C" __global__ void __launch_bounds__(OVL_MOST_TEAMS *OVL_BUILTIN_THREADS)
    ovl_deliver(const __grid_constant__ ovl_mailbox_view box, int senders, const ovl_move *pack,
                int packs, const ovl_move *unpack, int unpacks,
                const __grid_constant__ ovl_bases bases) {
    __shared__ unsigned *flags[OVL_MOST_PEERS];
    const bool sending = (int)blockIdx.x < senders;
    const int block = blockIdx.x - !sending * senders;
    const int blocks = sending ? senders : gridDim.x - senders;
    unsigned *turns = sending ? box.head->sent : box.head->received;
    if ((int)threadIdx.x < box.peer_count)
        flags[threadIdx.x] = box.head->peers[threadIdx.x].flags;
    Copies copies(sending ? pack : unpack, sending ? packs : unpacks, block, blocks, bases);
    __syncthreads();
    await_earlier_kernel();
    if (sending || block)
        let_next_kernel_start();
    const unsigned turn = __ldcg(&turns[block]) + 1;
    const int broken = sending ? *(volatile int *)box.broken : 0;
    if (sending) {
        const int4 word = copies.load(0);
        if (!broken)
            copies.store(ovl_slot(turn, copies.flip), word);
    } else {
        if (unpacks && block == 0 && threadIdx.x >= blockDim.x - 32)
            start_next_if_all_have_begun(box, flags, turn);
        if (await_peers(box, turn, block == 0))
            copies.start_again(unpack, block == 0);
        if (block == 0 && threadIdx.x == 0)
            box.head->taken_over = false;
        let_next_kernel_start();
        copies.store(0, copies.load(ovl_slot(turn, copies.flip)));
    }
    if (copies.move < copies.end && !broken)
        copy_moves(copies.move, copies.end, copies.teams, bases, turn);
    if (sending)
        raise_flags(flags, box.peer_count, block, blocks, turn, broken);
    if (threadIdx.x < OVL_FLAGS &&
        threadIdx.x % blocks == block) // the next turn may have more blocks
        turns[threadIdx.x] = turn;
}

// One block. All ranks are its peers, in one order, so all get the same bits.
extern "C" __global__ void ovl_combine_values(const __grid_constant__ ovl_mailbox_view box,
                                              long long *values, int count, ovl_combination how) {
    __shared__ unsigned *flags[OVL_MOST_PEERS];
    const ovl_peer *peers = box.head->peers;
    if ((int)threadIdx.x < box.peer_count)
        flags[threadIdx.x] = peers[threadIdx.x].flags;
    await_earlier_kernel();
    const unsigned turn = __ldcg(box.head->sent) + 1;
    const long long slot = ovl_slot(turn, box.slot_bytes);
    const bool broken = *(volatile int *)box.broken;
    for (int i = threadIdx.x; i < count * box.peer_count && !broken; i += blockDim.x)
        ((long long *)(peers[i / count].to + slot))[i % count] = values[i % count];
    raise_flags(flags, box.peer_count, 0, 1, turn, broken);
    await_peers(box, turn, true);
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        long long value = ((const long long *)(peers->from + slot))[i];
        for (int p = 1; p < box.peer_count; p++)
            value = ovl_combine(how, value, ((const long long *)(peers[p].from + slot))[i]);
        values[i] = value;
    }
    if (threadIdx.x == 0)
        *box.head->sent = turn;
}
