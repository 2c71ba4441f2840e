/* The kernels that need no rule: their arguments, and the logic that both devices share. */
#ifndef OVL_KERNELS_BUILTIN_H
#define OVL_KERNELS_BUILTIN_H

#include "overlap.h"

#ifdef __CUDACC__
#define OVL_SHARED static __host__ __device__ inline
#define OVL_ROLLED _Pragma("unroll 1")
#else
#define OVL_SHARED static inline
#define OVL_ROLLED
#endif

enum {
    OVL_BUILTIN_THREADS = 256,
    OVL_BATCH_WORDS = 4, /* that a thread of a large copy loads at once */
    OVL_ACCUMULATOR_THREADS = 128,
    OVL_COPIES_A_LAUNCH = 8,
    OVL_WORDS_A_LAUNCH = 256,
    OVL_MOST_HALO_FIELDS = 128, /* in a halo: their addresses are a kernel's arguments */
    OVL_MOST_QUANTITIES = 16    /* in a reduction, likewise */
};

/* A box of runs: size[0] adjacent bytes at each of size[1] x size[2] x size[3] places. */
typedef struct {
    long long size[4];
    long long to_stride[3], from_stride[3];
} ovl_shape;

typedef struct {
    char *to;
    const char *from;
    ovl_shape shape;
} ovl_copy;

typedef struct {
    ovl_copy copy[OVL_COPIES_A_LAUNCH];
} ovl_copies;

typedef struct {
    long long at[OVL_WORDS_A_LAUNCH];
} ovl_words;

/* Work that a stream has done, and what it has found. */
typedef struct {
    long long count;
    long long stop;  /* it stays set */
    long long alarm; /* the greatest since it was last shown, or 0 */
} ovl_counter;

typedef enum {
    OVL_MOVE_COPY,
    OVL_MOVE_FILL,
    OVL_MOVE_NEGATE,
    OVL_MOVE_ADD,
    OVL_MOVE_LINEAR
} ovl_action;

/* v = scale * v + addend, for each axis in turn. An addend of -0.0 changes no value. */
typedef struct {
    double scale[OVL_AXES], addend[OVL_AXES];
} ovl_linear;
#define OVL_IDENTITY ((ovl_linear){{1, 1, 1}, {-0.0, -0.0, -0.0}})

/* An entry of a table that is planned once and lies in device memory. It holds no address, so
 * binding another array changes only the bases that a launch is given. */
typedef struct {
    ovl_shape shape;
    long long to, from;           /* bytes from their bases */
    long long to_flip, from_flip; /* in a mailbox, from the first slot to the second */
    int to_base, from_base;
    ovl_action action;
    ovl_type type;              /* to compute in */
    unsigned long long pattern; /* to fill with: the element, repeated */
    ovl_linear linear;
    int first_addend, addends; /* entries behind the table's moves, whose sources are added */
    int share, shares;         /* a large move is listed several times, to divide the work */
} ovl_move;

typedef struct {
    const unsigned *sent; /* the turns of a mailbox so far, or null */
    char *at[OVL_MOST_HALO_FIELDS + 1];
} ovl_bases;

/* The slot of a mailbox's turn, which count from 1: in bytes from the first of the two. */
OVL_SHARED long long ovl_slot(unsigned turn, long long flip) {
    return turn % 2 ? 0 : flip;
}

/* A mailbox is written before a turn is counted, and read after. */
OVL_SHARED char *ovl_move_target(const ovl_move *move, const ovl_bases *bases) {
    return bases->at[move->to_base] + move->to +
           (move->to_flip ? ovl_slot(*bases->sent + 1, move->to_flip) : 0);
}

OVL_SHARED const char *ovl_move_source(const ovl_move *move, const ovl_bases *bases) {
    return bases->at[move->from_base] + move->from +
           (move->from_flip ? ovl_slot(*bases->sent, move->from_flip) : 0);
}

#ifdef __CUDACC__
/* Calls `use` with a value of the type, in which I32 stands for OVL_I32. Not for OVL_I64. */
template <class I32, class Use> static __device__ void ovl_with_type(ovl_type type, Use use) {
    if (type == OVL_F64)
        use(0.0);
    else if (type == OVL_F32)
        use(0.0f);
    else if (type == OVL_I32)
        use(I32());
    else
        use((unsigned char)0);
}
#endif

/* The host may be looking, so the count comes last. It clears the alarm that it has seen. */
OVL_SHARED void ovl_counter_add(ovl_counter *counter, long long amount,
                                volatile ovl_counter *shown) {
    const ovl_counter before = *counter;
    counter->count += amount;
    counter->alarm = 0;
    shown->stop = before.stop;
    if (before.alarm && before.alarm > shown->alarm)
        shown->alarm = before.alarm;
#ifdef __CUDA_ARCH__
    if (before.alarm || before.stop)
        __threadfence_system();
#endif
    shown->count = before.count + amount;
}

/* Rounds every number, product and sum to the type, which is f32 or f64. */
OVL_SHARED double ovl_linear_apply(const ovl_linear *linear, ovl_type type, double value) {
    for (int a = 0; a < OVL_AXES; a++)
        value = type == OVL_F32 ? (float)linear->scale[a] * (float)value + (float)linear->addend[a]
                                : linear->scale[a] * value + linear->addend[a];
    return value;
}

OVL_SHARED long long ovl_shape_bytes(const ovl_shape *shape) {
    return shape->size[0] * shape->size[1] * shape->size[2] * shape->size[3];
}

/* The widest word, of 1, 4, 8 or 16 bytes, that these two addresses and the shape allow. */
OVL_SHARED int ovl_word_bytes(const ovl_shape *shape, long long to, long long from) {
    long long bits = 16 | to | from | shape->size[0];
    for (int a = 0; a < 3; a++)
        bits |= shape->to_stride[a] | shape->from_stride[a];
    return bits % 4 ? 1 : (int)(bits & -bits);
}

#endif
