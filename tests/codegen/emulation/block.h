/* What the threads of an emulated block share. Like kernels/common/pass.h, it is also compiled into
 * each kernel as text, so it includes nothing. */
#ifndef TESTS_EMULATION_BLOCK_H
#define TESTS_EMULATION_BLOCK_H

enum { BLOCK_MOST_THREADS = 512, BLOCK_POISON = 0xff };

/* Parts of the kernels that have run. The first three are in the order of the fused kernel's enum
 * Version. */
enum {
    RAN_PLAIN = 1,
    RAN_CAREFUL = 2,
    RAN_GENERAL = 4,
    RAN_FUSED = RAN_PLAIN | RAN_CAREFUL | RAN_GENERAL,
    RAN_FUSED_TESTED = 8,
    RAN_SEVERAL_WARPS = 16,
    RAN_SEVERAL_BLOCKS = 32,
    RAN_SINGLE = 64,
    RAN_TILED = 128,
    RAN_BY_RULES = 255,
    /* The fused kernel has taken a step of several stages with these. */
    RAN_REFLECTIONS = 256,
    RAN_BOXES = 512,
    RAN_SOURCES = 1024,
    RAN_PROBES = 2048,
    RAN_TOTALS = 4096,
    RAN_BY_STEPS = 8191 - RAN_BY_RULES,
    RAN_SHORT = 8192,
    /* Of the sweep for volumes. */
    RAN_SLICED_PLAIN = 1 << 14,
    RAN_SLICED_GENERAL = 1 << 15,
    RAN_SLICED_STEPS = 1 << 16,
    RAN_RING = 1 << 17,
    RAN_DIRECT = 1 << 18,
    RAN_MAPPED = 1 << 19,
    RAN_BY_VOLUMES = 63 << 14
};

/* What the emulation keeps in an ovl_array_map. */
typedef struct {
    const char *data;
    long long lengths[3], strides[3];
    int slice[2];
} block_map;

/* Its phase flips when all its threads have arrived. */
typedef struct {
    int arrived, phase;
} block_meeting;

typedef struct {
    struct {
        unsigned x;
    } thread, index, size;
    char *shared;
    int ran;
    block_meeting barrier;
    struct {
        block_meeting meeting;
        unsigned long long offers[2][32]; /* of a shuffle, by phase and lane */
    } warps[BLOCK_MOST_THREADS / 32];

    /* The thread goes on once the meeting has left that phase. */
    void (*wait)(const block_meeting *meeting, int phase, const char *where);
    /* May let other warps go first, from the thread's next wait on. */
    void (*give_way)(void);
    void (*copy)(void *to, const void *from, int bytes);
    void (*commit)(void);
    /* Lands the thread's copies, but for that many batches and the open one. With -1, all. */
    void (*land)(int pending);
} block_state;

#endif
