// Copies, fills and sums of boxes on the GPU: packing, unpacking and walls.
#pragma once
#include "builtin.h"

// A launch may start before the stream's last kernel has ended, and load what that cannot change.
static __device__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Such a launch then starts at once, and holds its places. Otherwise it does as this one ends.
static __device__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A word's place in a shape, or the distance between two.
template <class Index> struct Place {
    Index byte, at[3];

    __device__ Place(const ovl_shape &shape, int word_bytes, Index word) {
        const Index words = (Index)shape.size[0] >> (__ffs(word_bytes) - 1), nx = shape.size[1],
                    ny = shape.size[2];
        const Index run = word / words, row = run / nx;
        byte = word % words * word_bytes, at[0] = run % nx, at[1] = row % ny, at[2] = row / ny;
    }

    // It takes no division.
    __device__ void advance(const ovl_shape &shape, const Place &by) {
        const auto add = [](Index &to, Index more, Index size) {
            to += more;
            const bool carry = to >= size;
            to -= carry * size;
            return carry;
        };
        bool carry = add(byte, by.byte, shape.size[0]);
        carry = add(at[0], by.at[0] + carry, shape.size[1]);
        carry = add(at[1], by.at[1] + carry, shape.size[2]);
        at[2] += by.at[2] + carry;
    }

    __device__ bool is_in(const ovl_shape &shape) const {
        return at[2] < (Index)shape.size[3];
    }

    __device__ long long in(const long long (&stride)[3]) const {
        return byte + at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2];
    }
};

// Beside a sweep a move has few multiprocessors, so a thread has several loads under way.
template <class Word, class Index, int BATCH, class Value>
static __device__ void store_words(char *to, const ovl_shape &shape, Index share, Index shares,
                                   Value value) {
    const Place<Index> step(shape, sizeof(Word), shares * OVL_BUILTIN_THREADS);
    Place<Index> place(shape, sizeof(Word),
                       share * OVL_BUILTIN_THREADS + threadIdx.x % OVL_BUILTIN_THREADS);
#pragma unroll 1
    while (place.is_in(shape)) {
        Word words[BATCH] = {};
        char *targets[BATCH];
#pragma unroll
        for (int b = 0; b < BATCH; b++, place.advance(shape, step)) {
            targets[b] = place.is_in(shape) ? to + place.in(shape.to_stride) : nullptr;
            if (targets[b])
                words[b] = value(place);
        }
#pragma unroll
        for (int b = 0; b < BATCH; b++)
            if (targets[b])
                *(Word *)targets[b] = words[b];
    }
}

// Sets a team's share of the words of a shape to value(place).
template <class Word, int BATCH = 1, class Value>
static __device__ void store(char *to, const ovl_shape &shape, int share, int shares, Value value) {
    if (!ovl_shape_bytes(&shape))
        return;
    if (ovl_shape_bytes(&shape) >> 31)
        store_words<Word, unsigned long long, 1>(to, shape, share, shares, value);
    else // divides several times faster
        store_words<Word, unsigned, BATCH>(to, shape, share, shares, value);
}

template <class Use> static __device__ void with_word(int bytes, Use use) {
    if (bytes == 16)
        use(int4());
    else if (bytes == 8)
        use(0ULL);
    else if (bytes == 4)
        use(0U);
    else
        use((unsigned char)0);
}

static __device__ void copy_box(char *to, const char *from, const ovl_shape &shape, int share,
                                int shares) {
    with_word(ovl_word_bytes(&shape, (long long)to, (long long)from), [&](auto word) {
        using Word = decltype(word);
        store<Word, OVL_BATCH_WORDS>(to, shape, share, shares, [&](const auto &place) {
            return *(const Word *)(from + place.in(shape.from_stride));
        });
    });
}

static __device__ void fill_box(char *to, const ovl_move &move) {
    const unsigned long long pattern[2] = {move.pattern, move.pattern};
    with_word(ovl_word_bytes(&move.shape, (long long)to, 0), [&](auto word) {
        memcpy(&word, pattern, sizeof word);
        store<decltype(word)>(to, move.shape, move.share, move.shares,
                              [&](const auto &) { return word; });
    });
}

// Its numbers stay in the table. In registers they would leave room for fewer blocks of any move.
static __device__ __noinline__ double apply(const ovl_linear *linear, ovl_type type, double value) {
    return ovl_linear_apply(linear, type, value);
}

template <class Number>
static __device__ void compute_as(char *to, const ovl_move &move, const ovl_move *table,
                                  const ovl_bases &bases) {
    store<Number>(to, move.shape, move.share, move.shares, [&](const auto &place) {
        const auto source = [&](const ovl_move &m) {
            return *(const Number *)(ovl_move_source(&m, &bases) + place.in(m.shape.from_stride));
        };
        Number value = source(move);
        for (int i = 0; i < move.addends; i++)
            value += source(table[gridDim.x + move.first_addend + i]);
        if (Number(0.5) != 0 && move.action == OVL_MOVE_LINEAR)
            return (Number)apply(&table[blockIdx.x].linear, move.type, value);
        return move.action == OVL_MOVE_NEGATE ? (Number)-value : value;
    });
}

// Integers are unsigned, so that they wrap. A move of i64 is read where it lies in the table, as
// with the copy in registers the kernel spills.
static __device__ void compute_box(char *to, const ovl_move &move, const ovl_move *table,
                                   const ovl_bases &bases) {
    if (move.type == OVL_I64)
        compute_as<unsigned long long>(to, table[blockIdx.x], table, bases);
    else
        ovl_with_type<unsigned>(
            move.type, [&](auto number) { compute_as<decltype(number)>(to, move, table, bases); });
}

extern "C" __global__ void ovl_copy_boxes(const __grid_constant__ ovl_copies copies) {
    const ovl_copy &copy = copies.copy[blockIdx.y];
    copy_box(copy.to, copy.from, copy.shape, blockIdx.x, gridDim.x);
}

// A block for each move. Beside a sweep they share a few multiprocessors, so many must fit on one.
extern "C" __global__ void __launch_bounds__(OVL_BUILTIN_THREADS, 4)
    ovl_move_boxes(const ovl_move *__restrict__ table, const __grid_constant__ ovl_bases bases) {
    const ovl_move move = table[blockIdx.x];
    await_earlier_kernel();
    let_next_kernel_start();
    char *to = ovl_move_target(&move, &bases);
    if (move.action == OVL_MOVE_COPY)
        copy_box(to, ovl_move_source(&move, &bases), move.shape, move.share, move.shares);
    else if (move.action == OVL_MOVE_FILL)
        fill_box(to, move);
    else
        compute_box(to, move, table, bases);
}
