/* Copies, fills and sums of boxes on the CPU. A share of a move is a range of its runs. */
#include "core/arithmetic.h"
#include "device/cpu.h"

typedef struct {
    long long left, at[OVL_AXES];
} walk;

static walk walk_share(const ovl_shape *shape, int share, int shares) {
    const long long *size = shape->size + 1;
    long long runs = size[0] * size[1] * size[2], each = ovl_divide_up(runs, shares);
    long long first = each * share;
    if (first >= runs)
        return (walk){0};
    return (walk){ovl_min(each, runs - first),
                  {first % size[0], first / size[0] % size[1], first / size[0] / size[1]}};
}

static inline void advance(walk *w, const ovl_shape *shape) {
    w->left--;
    for (int a = 0; a < OVL_AXES && ++w->at[a] == shape->size[a + 1]; a++)
        w->at[a] = 0;
}

static inline long long offset_in(const walk *w, const long long stride[OVL_AXES]) {
    return w->at[0] * stride[0] + w->at[1] * stride[1] + w->at[2] * stride[2];
}

/* A column's runs are single values, which are not worth a call each. */
static inline void copy_run(char *to, const char *from, size_t bytes) {
    if (bytes == sizeof(double))
        memcpy(to, from, sizeof(double));
    else if (bytes == sizeof(float))
        memcpy(to, from, sizeof(float));
    else
        memcpy(to, from, bytes);
}

static void copy_share(char *to, const char *from, const ovl_shape *shape, int share, int shares) {
    for (walk w = walk_share(shape, share, shares); w.left; advance(&w, shape))
        copy_run(to + offset_in(&w, shape->to_stride), from + offset_in(&w, shape->from_stride),
                 shape->size[0]);
}

ovl_status ovl_cpu_copy(ovl_device *device, const ovl_copy *copies, int count, void *stream) {
    for (const ovl_copy *c = copies; c < copies + count; c++)
        copy_share(c->to, c->from, &c->shape, 0, 1);
    return OVL_OK;
}

static void fill_share(char *to, const ovl_move *move) {
    const ovl_shape *shape = &move->shape;
    const long long step = sizeof move->pattern;
    for (walk w = walk_share(shape, move->share, move->shares); w.left; advance(&w, shape))
        for (long long at = 0; at < shape->size[0]; at += step)
            copy_run(to + offset_in(&w, shape->to_stride) + at, (const char *)&move->pattern,
                     ovl_min(step, shape->size[0] - at));
}

/* Integers are unsigned, so that they wrap. */
typedef union {
    double f64;
    float f32;
    uint64_t i64;
    uint32_t i32;
    uint8_t u8;
} number;

static number add(ovl_type type, number a, number b) {
    return type == OVL_F64   ? (number){.f64 = a.f64 + b.f64}
           : type == OVL_F32 ? (number){.f32 = a.f32 + b.f32}
           : type == OVL_I64 ? (number){.i64 = a.i64 + b.i64}
           : type == OVL_I32 ? (number){.i32 = a.i32 + b.i32}
                             : (number){.u8 = (uint8_t)(a.u8 + b.u8)};
}

static number negate(ovl_type type, number a) {
    return type == OVL_F64   ? (number){.f64 = -a.f64}
           : type == OVL_F32 ? (number){.f32 = -a.f32}
           : type == OVL_I64 ? (number){.i64 = -a.i64}
                             : (number){.i32 = -a.i32};
}

static number map(const ovl_linear *linear, ovl_type type, number a) {
    return type == OVL_F64 ? (number){.f64 = ovl_linear_apply(linear, type, a.f64)}
                           : (number){.f32 = (float)ovl_linear_apply(linear, type, a.f32)};
}

static number source(const ovl_move *move, const ovl_bases *bases, const walk *w, long long at,
                     int bytes) {
    number value = {0};
    const char *from = ovl_move_source(move, bases);
    copy_run((char *)&value, from + offset_in(w, move->shape.from_stride) + at, bytes);
    return value;
}

static void compute_share(char *to, const ovl_move *move, const ovl_move *addends,
                          const ovl_bases *bases) {
    const ovl_shape *shape = &move->shape;
    int bytes = ovl_type_bytes(move->type);
    fenv_t before = ovl_arithmetic_enter();
    for (walk w = walk_share(shape, move->share, move->shares); w.left; advance(&w, shape)) {
        for (long long at = 0; at < shape->size[0]; at += bytes) {
            number value = source(move, bases, &w, at, bytes);
            for (int i = move->first_addend; i < move->first_addend + move->addends; i++)
                value = add(move->type, value, source(&addends[i], bases, &w, at, bytes));
            if (move->action == OVL_MOVE_NEGATE)
                value = negate(move->type, value);
            if (move->action == OVL_MOVE_LINEAR)
                value = map(&move->linear, move->type, value);
            copy_run(to + offset_in(&w, shape->to_stride) + at, (const char *)&value, bytes);
        }
    }
    ovl_arithmetic_leave(&before);
}

ovl_status ovl_cpu_move(ovl_device *device, const ovl_moves *moves, const ovl_bases *bases,
                        void *stream) {
    const ovl_move *table = moves->memory.data;
    bool large = moves->bytes >= OVL_WORTH_THREADS_BYTES;
#pragma omp parallel for schedule(dynamic) num_threads(device->threads) if (large)
    for (int i = 0; i < moves->count; i++) {
        const ovl_move *m = &table[i];
        char *to = ovl_move_target(m, bases);
        if (m->action == OVL_MOVE_COPY)
            copy_share(to, ovl_move_source(m, bases), &m->shape, m->share, m->shares);
        else if (m->action == OVL_MOVE_FILL)
            fill_share(to, m);
        else
            compute_share(to, m, table + moves->count, bases);
    }
    return OVL_OK;
}
