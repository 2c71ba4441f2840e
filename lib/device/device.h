/* What the library needs from a device: one table of functions, filled in for the CPU and for CUDA.
 * On the CPU all work is done when its call returns, and streams and events are null. */
#ifndef OVL_DEVICE_DEVICE_H
#define OVL_DEVICE_DEVICE_H

#include "comm/binding.h"
#include "grid/storage.h"
#include "kernels/builtin/accumulator.h"
#include "kernels/builtin/checksum.h"
#include "kernels/builtin/clock.h"
#include "kernels/builtin/mailbox.h"

typedef struct ovl_device_ops ovl_device_ops;

typedef struct {
    const ovl_device_ops *ops;
    void *state;
    char model[256];
    ovl_gpu_identity identity;
    bool secondary; /* the CUDA context is not its GPU's primary one */
    int threads;
    bool abandoned; /* work that never ended may still use it, so nothing of it is freed */
} ovl_device;

/* What a graph's launches leave for another thread to see. The event is pending while a launch is
 * unfinished, and each sets the pulse, in host memory, to 1 as it ends. */
typedef struct {
    void *event;
    int *pulse;
    uint64_t capture; /* the last one met, and its node that sets the pulse */
    void *node;
} ovl_trail;

/* Kernels reach both kinds of memory; the host reaches only its own. */
typedef enum { OVL_ON_DEVICE, OVL_ON_HOST } ovl_place;

typedef struct {
    void *data;
    size_t bytes;
    ovl_place place;
} ovl_memory;

/* A table of moves, none of which writes what another reads or writes, and then their addends. */
typedef struct {
    ovl_memory memory;
    int count;
    int64_t bytes; /* that they write */
} ovl_moves;

/* Names an allocation to another process. */
typedef struct {
    char bytes[64];
} ovl_handle;

/* What a mailbox's turn does besides raising flags and waiting for them. Zeroed, nothing. */
typedef struct {
    const ovl_moves *pack, *unpack; /* before and after that; only copies */
    const ovl_bases *bases;
    int multiprocessors; /* if not 0 it keeps to so many, and has no `unpack` */
} ovl_mailbox_moves;

struct ovl_device_ops {
    ovl_device_kind kind;
    bool is_host;   /* its memory is the host's, and the host's threads do its work */
    int warp_cells; /* of a row, that a user's kernel is taken to load at once */
    /* OVL_ERR_UNAVAILABLE means that there is no such device. Close follows a failed open too. */
    ovl_status (*open)(ovl_device *device, ovl_seat seat);
    void (*close)(ovl_device *device);
    /* Makes it the thread's current device, as every function below does. */
    void (*enter)(ovl_device *device);

    /* The bytes of its memory that are free now, for all processes that share it. */
    ovl_status (*free_bytes)(ovl_device *device, size_t *bytes);
    /* Sets memory->data to zeroed bytes, aligned for any access. */
    ovl_status (*allocate)(ovl_device *device, ovl_memory *memory);
    void (*release)(ovl_device *device, ovl_memory *memory);
    /* Sets every byte of memory that no work is using, and waits. */
    ovl_status (*fill)(ovl_device *device, const ovl_memory *memory, unsigned char byte);
    /* Refuses a user's array, by that name, if either of its ends is not this device's memory. */
    ovl_status (*owns)(ovl_device *device, const void *data, size_t bytes, const char *name);
    /* Waits for all work on the device, the user's too. */
    ovl_status (*synchronise)(ovl_device *device);

    ovl_status (*stream_create)(ovl_device *device, bool urgent, void **stream);
    void (*stream_destroy)(ovl_device *device, void *stream);
    ovl_status (*stream_wait)(ovl_device *device, void *stream, void *event);
    ovl_status (*stream_captured)(ovl_device *device, void *stream, bool *captured);
    ovl_status (*event_create)(ovl_device *device, void **event);
    void (*event_destroy)(ovl_device *device, void *event);
    ovl_status (*event_record)(ovl_device *device, void *event, void *stream);
    ovl_status (*event_query)(ovl_device *device, void *event, bool *done);

    /* Holds the stream's later work back for at least that long, and so many multiprocessors. */
    ovl_status (*pause)(ovl_device *device, int64_t nanoseconds, int multiprocessors, void *stream);
    ovl_status (*stamp)(ovl_device *device, ovl_clock *clock, const ovl_stamp *stamp, void *stream);

    /* Null on a device without graphs. */
    ovl_status (*capture_begin)(ovl_device *device, void *stream);
    ovl_status (*capture_end)(ovl_device *device, void *stream, void **graph);
    ovl_status (*graph_launch)(ovl_device *device, void *graph, void *stream);
    void (*graph_destroy)(ovl_device *device, void *graph);
    /* If the stream is being captured, extends the graph's trail to the stream's work so far. */
    ovl_status (*trail)(ovl_device *device, ovl_trail *trail, void *stream, bool *captured);
    /* Enters on a thread of the library's, whose calls must not spoil a capture on another. */
    void (*observe)(ovl_device *device);

    ovl_status (*copy)(ovl_device *device, const ovl_copy *copies, int count, void *stream);
    /* Writes whole words of 8 bytes. They are read at once, and a graph keeps them. */
    ovl_status (*put)(ovl_device *device, void *to, const void *words, size_t bytes, void *stream);
    /* Adds to a counter on the device, and shows it in the host's memory. */
    ovl_status (*count)(ovl_device *device, ovl_counter *counter, int64_t amount,
                        ovl_counter *shown, void *stream);
    int move_words; /* in a share of a move */
    ovl_status (*move)(ovl_device *device, const ovl_moves *moves, const ovl_bases *bases,
                       void *stream);
    /* Adds `count` operands to an accumulator. Finishing turns it into results and empties it; the
     * first call does that too, unless `results` is null. */
    ovl_status (*accumulate)(ovl_device *device, const ovl_operands *operands, int count,
                             ovl_accumulator *accumulator, double *results, void *stream);
    ovl_status (*accumulator_finish)(ovl_device *device, const ovl_operands *operands, int count,
                                     ovl_accumulator *accumulator, double *results, void *stream);
    /* Writes OVL_PARTIAL_CHECKSUMS sums. Null on the host. */
    ovl_status (*hash)(ovl_device *device, const ovl_hashed *values, uint64_t *sums, void *stream);

    /* Null on a device whose memory no other can map. Share takes the start of an allocation. */
    ovl_status (*share)(ovl_device *device, void *data, ovl_handle *handle);
    ovl_status (*map)(ovl_device *device, const ovl_handle *handle, void **data);
    void (*unmap)(ovl_device *device, void *data);
    /* Each takes a turn of a mailbox. */
    ovl_status (*deliver)(ovl_device *device, const ovl_mailbox_view *box,
                          const ovl_mailbox_moves *moves, void *stream);
    ovl_status (*combine)(ovl_device *device, const ovl_mailbox_view *box, void *values, int count,
                          ovl_combination how, void *stream);
};

extern const ovl_device_ops ovl_cpu_device, ovl_cuda_device;

typedef enum {
    OVL_CUDA_HEADERS,
    OVL_CUDA_DRIVER,
    OVL_CUDA_SUPPORTED, /* by that driver */
    OVL_CUDA_PARTS
} ovl_cuda_part;

/* Null if that part is missing. */
const char *ovl_cuda_version(ovl_cuda_part part);
int ovl_cuda_visible_gpus(void);

ovl_status ovl_memory_allocate(ovl_device *device, ovl_place place, size_t bytes,
                               ovl_memory *memory);

static inline bool ovl_memory_holds(const ovl_memory *memory, const void *address) {
    return (uintptr_t)address - (uintptr_t)memory->data < memory->bytes;
}

/* Accepts memory that was never allocated, if it is zeroed. */
void ovl_memory_release(ovl_device *device, ovl_memory *memory);

/* A run for each cell; and the same with adjacent cells joined into one run. */
ovl_shape ovl_shape_of(const ovl_view *to, const ovl_view *from, const ovl_box *box);
ovl_shape ovl_shape_join(ovl_shape shape);

ovl_copy ovl_copy_box(const ovl_view *to, const ovl_view *from, const ovl_box *box);
ovl_copy ovl_copy_bytes(void *to, const void *from, size_t bytes);

#endif
