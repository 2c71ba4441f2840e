// A turn of a mailbox as one kernel: of a halo, or of a reduction.
#include "mailbox.h"
#include "moves.cuh"

enum { PATIENCE = 256 }; // looks at a flag between two at the host's memory

static __device__ void raise_flag(unsigned long long *flag, unsigned long long turn) {
    asm volatile("st.release.sys.global.u64 [%0], %1;" ::"l"(flag), "l"(turn) : "memory");
}

static __device__ bool is_raised(const unsigned long long *flag, unsigned long long turn) {
    unsigned long long seen;
    asm volatile("ld.acquire.sys.global.u64 %0, [%1];" : "=l"(seen) : "l"(flag) : "memory");
    return seen >= turn;
}

// Another wait may share the record, so it is written again and again.
static __device__ __noinline__ void await_late_peer(const ovl_mailbox_view &box, int peer,
                                                    unsigned long long turn, bool reports) {
    const int rank = (int)box.head->peers[peer].rank;
    volatile ovl_stall &stall = box.stalls->stalls[(box.halo * 31 + rank) % OVL_STALLS];
    for (unsigned looks = 0; !is_raised(box.head->flags[peer], turn); looks++) {
        if (looks % PATIENCE == 0 && *(volatile int *)&box.stalls->abort)
            break;
        if (looks % PATIENCE == 0 && reports) {
            stall.halo = box.halo, stall.turn = (long long)turn - 1, stall.rank = rank;
            stall.of_stencil = box.of_stencil;
            __threadfence_system();
            stall.waiting = 1;
        }
        __nanosleep(500);
    }
    if (reports)
        stall.waiting = 0;
}

// A thread waits for each peer.
static __device__ void await_peers(const ovl_mailbox_view &box, unsigned long long turn,
                                   bool reports) {
    if ((int)threadIdx.x < box.peer_count) {
        int looks = 0;
        while (!is_raised(box.head->flags[threadIdx.x], turn) && looks < PATIENCE)
            looks++;
        if (looks == PATIENCE)
            await_late_peer(box, threadIdx.x, turn, reports);
    }
    __syncthreads();
}

// Whether all the other senders have stored already. If so, their stores precede this block's next.
static __device__ bool is_last_sender(ovl_mailbox_head *head, unsigned senders) {
    unsigned before = 0;
    __syncthreads();
    if (senders == 1)
        return true;
    if (threadIdx.x == 0)
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(&head->senders), "r"(senders - 1)
                     : "memory");
    return __syncthreads_or(before == senders - 1);
}

// A team's moves, which are all copies. Its first is loaded early.
struct Copies {
    const ovl_move *next, *end;
    int stride;
    ovl_shape shape;
    long long to, from, flip;
    int share, shares;

    __device__ void load(const ovl_bases &bases) {
        if (next >= end)
            return;
        shape = next->shape, share = next->share, shares = next->shares;
        to = (long long)bases.at[next->to_base] + next->to;
        from = (long long)bases.at[next->from_base] + next->from;
        flip = next->to_flip | next->from_flip;
    }

    __device__ Copies(const ovl_move *table, int count, int block, int blocks,
                      const ovl_bases &bases) {
        const int teams = blockDim.x / OVL_BUILTIN_THREADS;
        next = table + block * teams + threadIdx.x / OVL_BUILTIN_THREADS;
        end = table + count, stride = blocks * teams;
        load(bases);
    }

    __device__ void copy(const ovl_bases &bases, bool sending, unsigned long long turn) {
        for (; next < end; next += stride, load(bases)) {
            const long long slot = (turn - 1) % 2 * flip;
            copy_box((char *)(to + sending * slot), (const char *)(from + !sending * slot), shape,
                     share, shares);
        }
    }
};

// The first blocks send and the others receive. Senders never wait, so not all need fit at once.
extern "C" __global__ void __launch_bounds__(OVL_MOST_TEAMS *OVL_BUILTIN_THREADS)
    ovl_deliver(const __grid_constant__ ovl_mailbox_view box, int senders, const ovl_move *pack,
                int packs, const ovl_move *unpack, int unpacks,
                const __grid_constant__ ovl_bases bases) {
    ovl_mailbox_head *head = box.head;
    const bool sending = (int)blockIdx.x < senders;
    const int block = blockIdx.x - !sending * senders;
    const int blocks = sending ? senders : gridDim.x - senders;
    Copies copies(sending ? pack : unpack, sending ? packs : unpacks, block, blocks, bases);
    unsigned long long *flag = head->peers[threadIdx.x % OVL_MOST_PEERS].flag;
    await_earlier_kernel();
    const unsigned long long turn = __ldcg(sending ? &head->sent : &head->received[block]) + 1;
    if (!sending) {
        await_peers(box, turn, block == 0);
        if (threadIdx.x < OVL_MOST_RECEIVERS && threadIdx.x % blocks == block)
            head->received[threadIdx.x] = turn; // the next turn may have more receivers
    }
    copies.copy(bases, sending, turn);
    if (!sending || !is_last_sender(head, senders))
        return;
    if ((int)threadIdx.x < box.peer_count)
        raise_flag(flag, turn);
    if (threadIdx.x == 0)
        head->sent = turn;
}

// One block. All ranks are its peers, in one order, so all get the same bits.
extern "C" __global__ void ovl_combine_values(const __grid_constant__ ovl_mailbox_view box,
                                              long long *values, int count, ovl_combination how) {
    await_earlier_kernel();
    const ovl_peer *peers = box.head->peers;
    const unsigned long long turn = __ldcg(&box.head->sent) + 1;
    const long long slot = (turn - 1) % 2 * box.slot_bytes;
    for (int i = threadIdx.x; i < count * box.peer_count; i += blockDim.x)
        ((long long *)(peers[i / count].to + slot))[i % count] = values[i % count];
    __syncthreads();
    if ((int)threadIdx.x < box.peer_count)
        raise_flag(peers[threadIdx.x].flag, turn);
    await_peers(box, turn, true);
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        long long value = ((const long long *)(peers->from + slot))[i];
        for (int p = 1; p < box.peer_count; p++)
            value = ovl_combine(how, value, ((const long long *)(peers[p].from + slot))[i]);
        values[i] = value;
    }
    if (threadIdx.x == 0)
        box.head->sent = turn;
}
