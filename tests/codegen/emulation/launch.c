/* A block's threads are fibers, in an order that is meant to show races. A lane runs until it must
 * wait, and a warp until all its lanes must. Then the first warp that can goes on, in an order that
 * lasts a while, so that some get as far ahead as their barriers allow. An async copy spoils its
 * target at once, and lands only at the wait that covers it. */
#include "launch.h"

#include "device/cuda_module.h"
#include "kernels/common/pass.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_BYTES = (256 << 10) + 320, /* the odd bytes spread the stacks over the cache */
    GUARD_BYTES = 256 << 10,         /* also the most shared memory */
    MARGIN_BYTES = 1 << 10,
    MOST_COPIES = 2048,
    TURNS_OF_AN_ORDER = 16
};

typedef struct {
    void *to;
    const void *from;
    int bytes, batch;
} copy;

typedef struct {
    void *registers[5];
    const block_meeting *meeting; /* that it waits for, if any, to leave `phase` */
    const char *where;
    long gave_way; /* in this turn */
    int phase, batches, copy_count;
    bool started, ended;
} fiber;

block_state block;
int parts_run;

static fiber host, fibers[BLOCK_MOST_THREADS], *self = &host;
static char stacks[BLOCK_MOST_THREADS][STACK_BYTES];
static copy copies[BLOCK_MOST_THREADS][MOST_COPIES];
static void (*entry)(void), **entry_arguments;
static const char *misuse;
static long turn;
static unsigned short random_state[3];
static unsigned first_warp, warp_step, lane_step;
static bool giving_way, entry_is_sliced;

void seed_launches(long seed) {
    memcpy(random_state, (unsigned short[]){1, seed, seed >> 16}, sizeof random_state);
}

static unsigned below(int64_t count) {
    return (unsigned)(erand48(random_state) * (double)count);
}

static void draw_order(void) {
    unsigned warps = block.size.x / OVL_WARP;
    first_warp = below(warps);
    warp_step = below(2) ? 1 : warps - 1;
    lane_step = below(2) ? 1 : OVL_WARP - 1;
    giving_way = below(2);
}

static fiber *ready_lane(unsigned warp, unsigned first) {
    for (unsigned i = 0; i < OVL_WARP; i++) {
        fiber *f = &fibers[warp * OVL_WARP + (first + i * lane_step) % OVL_WARP];
        if (!f->ended && f->gave_way != turn && (!f->meeting || f->meeting->phase != f->phase))
            return f;
    }
    return NULL;
}

/* Starts a turn. It is the host's if no thread can go on. */
static fiber *ready_warp(void) {
    turn++;
    if (!below(TURNS_OF_AN_ORDER))
        draw_order();
    fiber *next = NULL;
    for (unsigned i = 0, warps = block.size.x / OVL_WARP; i < warps && !next; i++)
        next = ready_lane((first_warp + i * warp_step) % warps, below(OVL_WARP));
    return next ? next : &host;
}

static void run_threads(void);

/* swapcontext would make a system call each time. */
__attribute__((noinline)) static void resume(fiber *next) {
    self = next;
    block.thread.x = next == &host ? 0 : next - fibers;
    if (next->started)
        __builtin_longjmp(next->registers, 1);
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = stacks[block.thread.x], .ss_size = STACK_BYTES};
    makecontext(&start, run_threads, 0);
    setcontext(&start);
}

__attribute__((noinline)) static void switch_to(fiber *next) {
    self->started = true;
    if (!__builtin_setjmp(self->registers))
        resume(next);
}

static void wait_for(const block_meeting *meeting, int phase, const char *where) {
    self->meeting = meeting;
    self->phase = phase;
    self->where = where;
    fiber *next = ready_lane(block.thread.x / OVL_WARP, block.thread.x);
    switch_to(next ? next : ready_warp());
}

static void give_way(void) {
    if (giving_way)
        self->gave_way = turn;
}

/* A fiber is the same thread of every block. */
static void run_threads(void) {
    for (;;) {
        if (entry_is_sliced)
            ((void (*)(ovl_pass, ovl_volume_blocks))entry)(
                *(ovl_pass *)entry_arguments[0], *(ovl_volume_blocks *)entry_arguments[1]);
        else
            ((void (*)(ovl_pass, ovl_blocks))entry)(*(ovl_pass *)entry_arguments[0],
                                                    *(ovl_blocks *)entry_arguments[1]);
        if (self->copy_count)
            misuse = "a thread has ended before its copies have landed";
        self->ended = true;
        wait_for(NULL, 0, NULL);
    }
}

static void start_copy(void *to, const void *from, int bytes) {
    if (((uintptr_t)to | (uintptr_t)from) % ovl_min(bytes, 16))
        misuse = "a copy is misaligned";
    if (self->copy_count == MOST_COPIES) {
        misuse = "a thread has too many copies under way";
        return;
    }
    memset(to, BLOCK_POISON, bytes);
    copies[block.thread.x][self->copy_count++] = (copy){to, from, bytes, self->batches};
}

static void commit_copies(void) {
    self->batches++;
}

static void land_copies(int pending) {
    copy *own = copies[block.thread.x];
    int landed = 0;
    for (; landed < self->copy_count && own[landed].batch < self->batches - pending; landed++)
        memcpy(own[landed].to, own[landed].from, own[landed].bytes);
    self->copy_count -= landed;
    for (int i = 0; i < self->copy_count; i++)
        own[i] = own[landed + i];
}

/* Shared memory ends where any access is a segmentation fault. */
static char *end_of_shared(void) {
    static char *pages;
    if (!pages) {
        pages = mmap(NULL, 3L * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED ||
            mprotect(pages + GUARD_BYTES, GUARD_BYTES, PROT_READ | PROT_WRITE))
            abort();
    }
    return pages + 2L * GUARD_BYTES;
}

static ovl_status check_all_ended(void) {
    char places[OVL_MESSAGE_BYTES] = "";
    bool all_ended = true;
    for (unsigned t = 0; t < block.size.x; t++) {
        const fiber *f = &fibers[t];
        size_t used = strlen(places);
        all_ended &= f->ended;
        if (!t || f->where != f[-1].where)
            snprintf(places + used, sizeof places - used, "; from thread %u on they %s%s", t,
                     f->ended ? "have ended" : "wait in ", f->ended ? "" : f->where);
    }
    if (all_ended)
        return OVL_OK;
    memset(fibers, 0, sizeof fibers); /* they start afresh */
    return OVL_FAIL(OVL_ERR_DEVICE, "deadlock in block %u%s", block.index.x, places);
}

static ovl_status run_block(unsigned index, int threads, int shared_bytes) {
    int64_t bytes = ovl_round_up(shared_bytes, 16);
    block = (block_state){.index = {index},
                          {threads},
                          end_of_shared() - bytes,
                          .wait = wait_for,
                          give_way,
                          start_copy,
                          commit_copies,
                          land_copies};
    char *margin = memset(block.shared - MARGIN_BYTES, BLOCK_POISON, MARGIN_BYTES + bytes);
    for (fiber *f = fibers; f < fibers + threads; f++) {
        f->ended = false;
        f->batches = f->copy_count = 0;
    }
    misuse = NULL;
    draw_order();
    switch_to(ready_warp());
    for (int i = 0; i < MARGIN_BYTES; i++)
        if (margin[i] != (char)BLOCK_POISON)
            misuse = "a thread has written before the start of shared memory";
    OVL_TRY(check_all_ended());
    return misuse ? OVL_FAIL(OVL_ERR_DEVICE, "in block %u %s", index, misuse) : OVL_OK;
}

ovl_status launch_blocks(void (*kernel)(void), bool sliced, int64_t blocks, int threads,
                         int shared_bytes, void **arguments) {
    if (blocks < 1 || threads % OVL_WARP || threads > BLOCK_MOST_THREADS)
        return OVL_FAIL(OVL_ERR_DEVICE, "cannot launch %ld blocks of %d", (long)blocks, threads);
    entry = kernel;
    entry_is_sliced = sliced;
    entry_arguments = arguments;
    int64_t first = below(blocks), step = below(2) ? 1 : blocks - 1, fused = 0;
    for (int64_t b = 0; b < blocks; b++) {
        OVL_TRY(run_block((first + b * step) % blocks, threads, shared_bytes));
        fused += !!(block.ran & RAN_FUSED);
        parts_run |= block.ran | (fused > 1 ? RAN_SEVERAL_BLOCKS : 0);
    }
    return OVL_OK;
}
