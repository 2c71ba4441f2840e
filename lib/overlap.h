/* liboverlap: split a grid across GPUs or CPUs, and hide the halo exchange behind the kernels.
 *
 * A grid is cut into one tile for each rank. A field holds values for each cell of the tile and for
 * the ghost cells around it, in your array or the library's. Where a tile ends at a neighbour (a
 * seam), a halo exchange fills the ghosts. Where it ends at a fixed side of the grid (a wall), the
 * ghosts are yours to set; all wall ghosts together are the frame. ovl_halo_overlap hides an
 * exchange behind a kernel of yours. A stencil instead applies a rule to fields step after step,
 * and fuses several steps into each pass over memory.
 *
 * - Axis 0 is contiguous in memory. All cells and boxes have global indices: (0, 0, 0) is the
 *   grid's first cell, so the frame starts at -1.
 * - Every rank makes a call marked "Collective", in the same order and with the same settings.
 *   Unless it says otherwise, it fails on all ranks or on none, given a handle or a communicator
 *   through which to reach them. Any other call is this rank's alone.
 * - A stream is a cudaStream_t or CUstream; null is the default stream. The CPU ignores it. A call
 *   that takes no stream works in the library's own, and is done when it returns. Unless it says
 *   otherwise, it waits for all work on the device, yours too, before it touches a field's values.
 * - A call copies what it needs of its arguments, and of all that a config points to. Only wrapped
 *   arrays and a callback's `user` must stay alive, for as long as the object that has them.
 * - An object keeps alive those that it was made from, so they may be destroyed in any order,
 *   before MPI_Finalize. Destroy accepts null, and waits for work that may still use the object.
 * - Config, info and report structs start with their size, which the macros set, and later releases
 *   add members at the end. Zero is the default; an older library refuses a config that sets a
 *   member that it lacks. Structs with no size never change. Enums may gain values.
 * - No wait outlasts the context's timeout. After OVL_ERR_TIMEOUT the fields are undefined, and the
 *   context is only fit to be destroyed. End the job as ovl_must does: MPI_Finalize may hang.
 * - One thread at a time may use a context and what was made from it. Unless it says otherwise, a
 *   callback runs on the thread and within the call that needs it. Of the calls on its context's
 *   objects, it may make only those named `describe`.
 */
#ifndef OVERLAP_H
#define OVERLAP_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of this header. ovl_version gives the library's. */
#define OVL_VERSION_MAJOR 1
#define OVL_VERSION_MINOR 0

#define OVL_API __attribute__((visibility("default")))

/* OVL_INIT(ovl_grid_info) initialises a struct that the library is to fill. OVL_CONFIG is the
 * address of a config that lives until the end of the call that it is written in. */
#ifdef __cplusplus
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 &&                \
    __cplusplus > 201703L
#error "In C++20, nvcc 12.0 silently drops a config's members. Use -std=c++17, or nvcc 12.1."
#endif
template <class T> inline T ovl_sized_zeros() {
    T zeros = {};
    zeros.size = sizeof(T);
    return zeros;
}
template <class T, class A, class B> inline const T *ovl_address_of(A, const T &config, B) {
    return &config;
}
/* g++ warns of omitted members, and within an expression only a lambda can hold a pragma. */
/* clang-format off */
#define OVL_CONFIG(type, ...) ovl_address_of(                                                      \
    [] { _Pragma("GCC diagnostic push")                                                            \
         _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"") },                     \
    type{.size = sizeof(type), __VA_ARGS__},                                                       \
    [] { _Pragma("GCC diagnostic pop") })
/* clang-format on */
#define OVL_INIT(type) ovl_sized_zeros<type>()
extern "C" {
#else
#define OVL_CONFIG(type, ...) (&(const type){.size = sizeof(type), __VA_ARGS__})
#define OVL_INIT(type)                                                                             \
    { .size = sizeof(type) }
#endif

/* ---- Errors ---- */

typedef enum {
    OVL_OK,
    OVL_ERR_ARGUMENT,    /* a bad argument, setting or input file, or ranks that disagree */
    OVL_ERR_UNAVAILABLE, /* the device or transport asked for cannot be had here */
    OVL_ERR_MEMORY,
    OVL_ERR_COMPILE, /* the rule is wrong, or there is no compiler */
    OVL_ERR_DEVICE,
    OVL_ERR_TRANSPORT,
    OVL_ERR_IO,
    OVL_ERR_CALLBACK, /* a function of yours reported a failure */
    OVL_ERR_TIMEOUT,  /* a wait outlasted the context's timeout */
    OVL_ERR_DIVERGED  /* a run's residual is NaN or infinite */
} ovl_status;

/* The cause of this thread's last failure. Valid until its next one. */
OVL_API const char *ovl_error_message(void);

/* Keeps a printf-style message as this thread's last failure, and returns status. */
OVL_API ovl_status ovl_error_set(ovl_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns if the status is OVL_OK. Otherwise it prints this thread's last failure on stderr, and
 * ends the job with MPI_Abort. Ranks other than 0 first wait a second, so that a failure of all
 * ranks is printed once. No other call prints or exits. */
OVL_API void ovl_must(ovl_status status);

/* ---- Versions ---- */

OVL_API const char *ovl_version(void);

/* Texts such as "13.0", which live as long as the process. */
typedef struct {
    size_t size;
    const char *compiler;                /* that built the library */
    const char *built_cuda, *built_nccl; /* of the build's headers; null if it left them out */
    const char *mpi;                     /* its name and version */
    /* What can be opened now, or null. `cuda` is the latest version that the driver runs. */
    const char *driver, *cuda, *nvrtc, *nccl;
    int64_t gpus; /* that this process sees */
} ovl_software_info;

/* Needs neither MPI_Init nor a GPU. Starts the driver if there is one, but no CUDA context. */
OVL_API ovl_status ovl_software_describe(ovl_software_info *info);

/* ---- Plain values ---- */

enum { OVL_AXES = 3 };

/* The cells with lo[a] <= index < hi[a] on each axis. An axis that the grid lacks spans 0 to 1. */
typedef struct {
    int64_t lo[OVL_AXES], hi[OVL_AXES];
} ovl_box;

/* A width for each side. Widths on an axis that the grid lacks are ignored. */
typedef struct {
    int lo[OVL_AXES], hi[OVL_AXES];
} ovl_sides;

/* clang-format off */
#define OVL_ALL_SIDES(width) {{width, width, width}, {width, width, width}}
/* clang-format on */

/* Where a choice is left automatic, its OVERLAP_* variable decides, and then the library. */
typedef enum { OVL_DEVICE_AUTO, OVL_DEVICE_GPU, OVL_DEVICE_CPU } ovl_device_kind;
typedef enum {
    OVL_TRANSPORT_AUTO,
    OVL_TRANSPORT_NCCL,
    OVL_TRANSPORT_MPI,
    OVL_TRANSPORT_PEER /* GPUs of a node store into each other's memory; NCCL between nodes */
} ovl_transport_kind;
typedef enum {
    OVL_SCHEDULE_AUTO,
    OVL_SCHEDULE_EDGES_FIRST,    /* edges, then exchange, beside the interior */
    OVL_SCHEDULE_EXCHANGE_FIRST, /* exchange, then edges, beside the interior */
    OVL_SCHEDULE_SERIAL          /* exchange, then the whole tile */
} ovl_schedule;
typedef enum { OVL_SWITCH_AUTO, OVL_SWITCH_ON, OVL_SWITCH_OFF } ovl_switch;

/* OVL_BYTES is an element of any size, which the library only moves. OVL_INTEGER is no type of
 * fields, and has no name: see ovl_stencil_parameter. */
typedef enum { OVL_F64, OVL_F32, OVL_I32, OVL_U8, OVL_BYTES, OVL_INTEGER, OVL_I64 } ovl_type;

/* What a field's elements stand for. With OVL_COMPLEX, components 2c and 2c + 1 of f32 or f64 are
 * the real and the imaginary part of a number. Reductions and files take them as one; rules, walls
 * and all counts of components take them as two. With OVL_BOOL, a u8 is 0 or 1: fills, loads and
 * rules make any other 1. */
enum { OVL_PLAIN, OVL_COMPLEX, OVL_BOOL };

/* Where values lie, as a set of axes. Along those, value i lies on the low face of cell i, so a
 * tile has one more value than cells. The ranks on both sides of a seam hold and compute the values
 * on it; the one above owns them. On a periodic axis of n cells, value n is value 0. */
enum { OVL_CELL = 0, OVL_X_FACE = 1, OVL_Y_FACE = 2, OVL_Z_FACE = 4, OVL_NODE = 7 };

/* Names as options and variables spell them ("gpu", "edges-first", "f32"); null past the last. */
OVL_API const char *ovl_device_name(int device);
OVL_API const char *ovl_transport_name(int transport);
OVL_API const char *ovl_schedule_name(int schedule);
OVL_API const char *ovl_type_name(int type);

/* ---- Context: the ranks, a device for each, and the transport between them ---- */

typedef struct ovl_context ovl_context;

typedef struct {
    size_t size;
    MPI_Comm comm;                /* default MPI_COMM_WORLD; the library works on a duplicate */
    ovl_device_kind device;       /* automatic: the GPU, or the CPU if no rank has one */
    ovl_transport_kind transport; /* automatic: NCCL if each rank has its own GPU, else MPI */
    bool loopback;                /* a rank that is its own neighbour uses the transport */
    bool check;                   /* the checking mode; see ovl_halo_begin */
    ovl_switch gpu_aware;         /* MPI gets device memory; automatic: if it surely takes that */
    int64_t threads;              /* of the host; default: this rank's share of its node's cores */
    ovl_switch timers; /* see ovl_timers_read; automatic: off, unless there is a report */
    /* A simulated link. Each exchange with a message takes `delay` seconds more, 0 to 1, and the
     * time of this rank's bytes at `bandwidth` a second; 0 adds none. */
    double delay, bandwidth;
    /* On one rank, to time a job of this many. Each grid becomes that job's largest tile, whose
     * seams wrap in loop-back. The values are then meaningless, and liboverlap-io saves none. */
    int64_t simulate;
    double timeout; /* seconds that any wait may last; default 600; INFINITY for no limit */
    /* Called once, when the first wait outlasts that, on whichever thread notices: it may be the
     * library's watchdog. It may not call the library. It need not return. */
    void (*on_timeout)(const char *message, void *user);
    void *user;
} ovl_context_config;
#define OVL_CONTEXT(...) OVL_CONFIG(ovl_context_config, __VA_ARGS__)

typedef struct {
    size_t size;
    MPI_Comm comm; /* the duplicate: fit for collective calls only, and not yours to free */
    int rank, ranks;
    int gpus;    /* distinct ones over all ranks; 0 on the CPU */
    int threads; /* of this rank; with a GPU, only ovl_field_fill_rows uses them */
    ovl_device_kind device;
    ovl_transport_kind transport;
    bool loopback, check, gpu_aware;
    bool timers;
    double delay, bandwidth, timeout;
    int64_t simulate;
    int nodes;
    bool shared_gpus, shared_cores; /* somewhere, ranks or their threads must take turns on one */
    /* This rank's place. The texts live as long as the context. */
    const char *host;
    const char *cores;            /* that it may run on, as in "0-3,8" */
    const char *model;            /* its GPU, or "CPU" */
    const char *gpu_id, *gpu_bus; /* the UUID and the PCI address; null on the CPU */
} ovl_context_info;

/* Collective. Adopts the calling thread's current CUDA context. With none, it picks a GPU by the
 * rank's number on its node. So it does where the ranks of a node all have the first GPU's primary
 * context, which some MPIs leave current. Later calls leave its CUDA context current. NCCL works
 * only in a primary context, such as the CUDA run-time's; any other gets the MPI transport. A null
 * config leaves all automatic. */
OVL_API ovl_status ovl_context_create(const ovl_context_config *config, ovl_context **context);
OVL_API ovl_status ovl_context_describe(const ovl_context *context, ovl_context_info *info);

/* Collective. If any rank's status is a failure, all get the status and message of the first. */
OVL_API ovl_status ovl_context_agree(ovl_context *context, ovl_status status);

/* Waits for the work in a stream, and reports a failure of the device or the transport. */
OVL_API ovl_status ovl_context_wait(ovl_context *context, void *stream);

/* Collective. It may wait for ranks that are still at work of their own, and does so without the
 * timeout. Destroy your CUDA graphs that hold an exchange or a reduction first, or it times out. */
OVL_API void ovl_context_destroy(ovl_context *context);

/* ---- Timers: where a context's exchanges, kernels, passes and reductions spend their time ---- */

/* Over the ranks. */
typedef struct {
    double min, mean, max;
} ovl_spread;

typedef struct {
    size_t size;
    ovl_spread span; /* seconds from the start of the first phase to the end of the last */
    /* Seconds in each phase, on the device's clock. Phases run beside each other. */
    ovl_spread pack, transfer, unpack;
    ovl_spread edges;    /* and walls */
    ovl_spread interior; /* or the whole tile, or all between ovl_halo_begin and ovl_halo_end */
    ovl_spread wait;     /* exposed: in one of the first three, and in neither of those two */
    ovl_spread reduce;
    ovl_spread exchanges, messages, bytes; /* that a rank sent */
    double hidden; /* 1 - wait / (pack + transfer + unpack), of the means; NaN where unknown */
} ovl_timers_report;

/* Collective. Both wait for all work on the device. Read gives every rank the sums since the
 * context's creation or the last reset. Planning does not count. With the timers off, read fails,
 * and reset only restarts the steps and seconds of OVERLAP_REPORT. */
OVL_API ovl_status ovl_timers_read(ovl_context *context, ovl_timers_report *report);
OVL_API ovl_status ovl_timers_reset(ovl_context *context);

/* ---- Grid: the cells, and which rank owns which ---- */

typedef struct ovl_grid ovl_grid;

typedef struct {
    size_t size;
    bool periodic[OVL_AXES]; /* otherwise the axis ends in two walls */
    int layout[OVL_AXES];    /* ranks along each axis; 0 lets the library choose for that axis */
    int64_t cells[OVL_AXES]; /* without the frame; trailing zeros make a grid of fewer axes */
    /* Where tiles meet: layout[a] + 1 rising indices from 0 to cells[a]. Null cuts evenly. */
    const int64_t *cuts[OVL_AXES];
} ovl_grid_config;
#define OVL_GRID(...) OVL_CONFIG(ovl_grid_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int axes;
    int layout[OVL_AXES];
    ovl_box cells;   /* the whole grid */
    ovl_box tile;    /* this rank's part; ranks count along axis 0 first */
    ovl_sides walls; /* 1 where the tile ends at a wall, else 0 */
} ovl_grid_info;

/* Collective. The automatic layout keeps tiles 16 cells thick where it cuts, or as near to that as
 * any can. Among those it has the cheapest halo for the busiest rank. On two axes and the GPUs of
 * one node, that depends on whether their link is as fast as an NVLink, which is then measured. */
OVL_API ovl_status ovl_grid_create(ovl_context *context, const ovl_grid_config *config,
                                   ovl_grid **grid);
OVL_API ovl_status ovl_grid_describe(const ovl_grid *grid, ovl_grid_info *info);

/* The rank whose tile has the cell. Periodic axes wrap. */
OVL_API ovl_status ovl_grid_owner(const ovl_grid *grid, const int64_t cell[OVL_AXES], int *rank);

/* Collective. Fails with OVL_ERR_MEMORY, and says how many bytes are needed and free, unless there
 * is room for so many bytes for each cell of the grid. A field that a stencil changes counts twice.
 * Creating a field and planning a stencil make this check for themselves alone. */
OVL_API ovl_status ovl_grid_check_room(ovl_grid *grid, int64_t cell_bytes);

/* Collective. */
OVL_API void ovl_grid_destroy(ovl_grid *grid);

/* ---- Field: values for each cell, in the device's memory ---- */

typedef struct ovl_field ovl_field;

typedef struct {
    size_t size;
    ovl_type type;
    ovl_sides ghosts;
    int centring;      /* OVL_CELL, OVL_X_FACE, ..., OVL_NODE */
    int components;    /* elements in a cell; default 1 */
    bool planar;       /* each component is an array of its own, rather than adjacent in the cell */
    int element_bytes; /* needed for OVL_BYTES */
    /* Of a wrapped array, in bytes; 0 leaves no gap. They may differ among ranks. */
    int64_t stride[OVL_AXES]; /* stride[1] is the pitch */
    int64_t component_stride; /* if planar */
    int64_t meaning; /* OVL_BOOL; or OVL_COMPLEX, with 2 components by default, and not planar */
} ovl_field_config;
#define OVL_FIELD(...) OVL_CONFIG(ovl_field_config, __VA_ARGS__)

typedef struct {
    size_t size;
    ovl_context *context;
    int axes;
    ovl_type type;
    int centring, components, element_bytes;
    ovl_box cells;  /* all of the field, each value once */
    ovl_box framed; /* that with its frame */
    ovl_box owned;  /* this rank's part of `framed` */
    ovl_box tile;   /* what this rank computes: its part of `cells`, and the values on its seams */
    ovl_box stored; /* `tile` with all its ghosts */
    /* Component c of a cell is at data + c * component_stride + the sum over the axes of
     * (cell[a] - stored.lo[a]) * stride[a] bytes. A stencil's plan and runs may change these. */
    void *data;
    int64_t stride[OVL_AXES], component_stride;
    bool periodic[OVL_AXES];
    int64_t meaning;
} ovl_field_info;

/* The first component of a stored cell, as an lvalue of this type, in host or device code. `info`
 * is an ovl_field_info, and is evaluated several times. Give 0 for an axis that the grid lacks. */
#define OVL_AT(type, info, x, y, z)                                                                \
    (*(type *)((char *)(info).data + ((x) - (info).stored.lo[0]) * (info).stride[0] +              \
               ((y) - (info).stored.lo[1]) * (info).stride[1] +                                    \
               ((z) - (info).stored.lo[2]) * (info).stride[2]))

/* Collective. The field starts as zeros. Its rows are padded for alignment. */
OVL_API ovl_status ovl_field_create(ovl_grid *grid, const ovl_field_config *config,
                                    ovl_field **field);

/* Collective. Makes a field of your array, whose first element is the first stored one: a ghost, if
 * there are any. It must be device or managed memory on a GPU, and host memory on the CPU. */
OVL_API ovl_status ovl_field_wrap(ovl_grid *grid, const ovl_field_config *config, void *data,
                                  ovl_field **field);

/* Points a field that no planned stencil holds at another array with the same strides, such as that
 * of a field created with the same config. Its halos and reductions follow it, but work that was
 * begun, queued or captured keeps the old array. Nothing is sent, and nothing waits. An array that
 * the library allocated lasts while any field of its context is bound to it. */
OVL_API ovl_status ovl_field_rebind(ovl_field *field, void *data);

/* Rebinds each to the other's array, as after a time step. They must be of one grid, and alike in
 * type, components, centring, ghosts and strides. Each keeps its walls. */
OVL_API ovl_status ovl_field_swap(ovl_field *a, ovl_field *b);

OVL_API ovl_status ovl_field_describe(const ovl_field *field, ovl_field_info *info);

typedef enum {
    OVL_WALL_UNTOUCHED,
    OVL_WALL_CONSTANT,
    OVL_WALL_COPY,   /* each ghost gets the nearest value */
    OVL_WALL_MIRROR, /* ghost -k gets value k - 1; or value k, where value 0 lies on the wall */
    OVL_WALL_MIRROR_CELL, /* ghost -k gets value k: a mirror about the last value */
    /* A ghost gets a * inner + b, where inner is the value that OVL_WALL_MIRROR would give it. For
     * f32 and f64 fields, in whose type a, b, the product and the sum are rounded. */
    OVL_WALL_LINEAR
} ovl_wall;

/* Sets of sides. */
enum { OVL_X_LO = 1, OVL_X_HI = 2, OVL_Y_LO = 4, OVL_Y_HI = 8, OVL_Z_LO = 16, OVL_Z_HI = 32 };
enum { OVL_X_SIDES = 3, OVL_Y_SIDES = 12, OVL_Z_SIDES = 48, OVL_EVERY_SIDE = 63 };

/* Collective. Says how exchanges set the ghosts, to their plan's depth, behind those of the sides
 * that are walls. `values` has, for each component, the constant, a mirror's sign (1 or -1), or a
 * linear wall's a and b; null means 0, 1, or 1 and 0. Once the field is in a halo or a planned
 * stencil, the kinds are fixed, but the numbers can still change between exchanges and runs.
 * With `corners`, a diagonal ghost gets what it
 * would in one array of the whole grid, with periodic axes wrapped first, then the walls of axis 0
 * applied, then those of 1 and of 2. A value that lies on the wall is no ghost, and stays yours.
 * On an axis that is not cut, a mirror may show the other wall's ghosts. Gathers, checksums and
 * files always show these ghosts as an exchange would set them. */
OVL_API ovl_status ovl_field_set_walls(ovl_field *field, int sides, ovl_wall wall,
                                       const double *values);

/* What was set for one side, such as OVL_X_LO. `values` is as above, or null. */
OVL_API ovl_status ovl_field_describe_wall(const ovl_field *field, int side, ovl_wall *wall,
                                           double *values);

/* The next eight are for set-up and output, as they wait for the device. Their arrays are dense, on
 * the host, with components adjacent. */

/* Copy a box within `stored`. */
OVL_API ovl_status ovl_field_write(ovl_field *field, const ovl_box *box, const void *values);
OVL_API ovl_status ovl_field_read(ovl_field *field, const ovl_box *box, void *values);

/* The same read, but behind walls that were set it gives what an exchange would put there now. */
OVL_API ovl_status ovl_field_read_with_walls(ovl_field *field, const ovl_box *box, void *values);

/* Collective. Copy a box within `framed`, or `cells` if it is null, to or from the root's array. */
OVL_API ovl_status ovl_field_gather(ovl_field *field, const ovl_box *box, int root, void *values);
OVL_API ovl_status ovl_field_scatter(ovl_field *field, const ovl_box *box, int root,
                                     const void *values);

/* The value of a component of a cell within `framed`. It is then converted to the field's type. */
typedef double (*ovl_value_fn)(const int64_t cell[OVL_AXES], int component, void *user);

/* Collective. Sets `framed`, and every holder's copy of the values on seams. Calls value on this
 * thread, for this rank's cells. */
OVL_API ovl_status ovl_field_fill(ovl_field *field, ovl_value_fn value, void *user);

/* Sets values[i * components + c] for each of `count` cells along axis 0, from `first` on. */
typedef void (*ovl_row_fn)(const int64_t first[OVL_AXES], int64_t count, double *values,
                           void *user);

/* Collective. The same fill, for large fields. Calls row for parts of rows, in any order and on
 * several of the context's threads at once, each with this thread's floating-point environment. */
OVL_API ovl_status ovl_field_fill_rows(ovl_field *field, ovl_row_fn row, void *user);

/* Collective. Gives every rank a hash of the values and positions in a box, given as to
 * ovl_field_gather. It does not depend on the layout, the strides or the device, and all NaNs hash
 * alike. */
OVL_API ovl_status ovl_field_checksum(ovl_field *field, const ovl_box *box, uint64_t *checksum);

/* Collective. A wrapped array stays yours; keep it while a halo or reduction still uses it. */
OVL_API void ovl_field_destroy(ovl_field *field);

/* ---- Halo: a plan to fill ghosts, with one pack, one message for each peer and one unpack ---- */

typedef struct ovl_halo ovl_halo;

typedef struct {
    ovl_field *field;
    /* The ghosts to fill: at most the field's and, along an axis that is cut, the thinnest tile's
     * cells. */
    ovl_sides depth;
    /* Also the diagonal ghosts: a box, not a star. Where an untouched wall meets a seam, they get
     * the neighbour's wall ghosts. */
    bool corners;
} ovl_halo_entry;

/* A plan has up to 128 fields of one grid. Give either `fields`, to fill all their ghosts, the
 * diagonal ones too, or `entries`. */
typedef struct {
    size_t size;
    ovl_field *const *fields;
    const ovl_halo_entry *entries;
    int count;
    bool corners; /* for all entries */
    /* Add the ghosts at seams into the cells that they stand for, and leave them as they are. The
     * terms of a cell are added in the order of their tiles, its own included, axis 0 first. Every
     * holder of a value on a seam gets the sum of all holders' values. Walls play no part. Along
     * a cut axis with such values, tiles must be thicker than the depth. */
    bool reverse;
    /* Called on every rank, once the ghosts are filled and the fields' walls applied, to set wall
     * ghosts with work in the stream that it is given. `walls` is as in ovl_grid_info. Returns 0
     * for success. It may run beside the interior of a kernel that takes OVL_INPUTS, so of what
     * that writes it may read only as many values beside a wall as there are ghosts. */
    int (*fill_walls)(const ovl_sides *walls, void *stream, void *user);
    void *user;
} ovl_halo_config;
#define OVL_HALO(...) OVL_CONFIG(ovl_halo_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int peers, messages;   /* that this rank sends to, and sends, in one exchange */
    int64_t bytes;         /* in those messages */
    int launches;          /* of the library's kernels: pack and unpack, or one for both; walls */
    bool direct;           /* each side of the one field is a message as it lies, unpacked */
    ovl_schedule schedule; /* of the last ovl_halo_overlap on this rank; automatic before one */
} ovl_halo_info;

/* Collective. Allocates and connects, so that exchanges do neither. No field is touched. */
OVL_API ovl_status ovl_halo_create(const ovl_halo_config *config, ovl_halo **halo);
OVL_API ovl_status ovl_halo_describe(const ovl_halo *halo, ovl_halo_info *info);

/* The next four are collective, but a failure may be this rank's alone. The others may then be
 * waiting: correct the call and repeat it, or abort the job. All ranks must begin and end exchanges
 * and run reductions in one order, across plans and contexts. Several plans may be in flight. Your
 * streams must order one plan's exchanges among themselves.
 *
 * Over NCCL or peer no call waits for the device, and your CUDA graph can capture them. Over MPI
 * they wait for the messages (begin does not), and refuse a capture if there are any. Those may
 * leave as late as the end, so on its way there a rank must not wait for what another does after
 * its own end. */

/* Collective. An exchange follows the work already in begin's stream, and runs beside later work.
 * Work put in end's stream afterwards sees its result. In between, for the plan's fields:
 * - do not read or write the ghosts that it fills;
 * - do not write the cells that it sends: those within the depth of a seam, and with `corners` the
 *   wall ghosts beside them;
 * - in reverse, neither write those ghosts nor touch those cells, nor the values on seams.
 * All else is free. Walls are applied by end, from the values that the cells have then.
 *
 * In the checking mode the ghosts in flight hold bytes of 0xff, which make a NaN, and the diagonal
 * ones that a star leaves keep them. Begin then waits
 * for all ranks, and fails if they begin in different orders or one's call is refused. */
OVL_API ovl_status ovl_halo_begin(ovl_halo *halo, void *stream);
OVL_API ovl_status ovl_halo_end(ovl_halo *halo, void *stream);

/* Collective. A whole exchange in the stream itself: quicker where there is nothing to overlap. */
OVL_API ovl_status ovl_halo_exchange(ovl_halo *halo, void *stream);

typedef enum {
    OVL_INPUTS, /* the kernel reads the plan's ghosts: exchange-first, or serial */
    OVL_OUTPUTS /* it writes the plan's fields, whose ghosts are then filled: edges-first, serial */
} ovl_role;

typedef struct {
    size_t size;
    /* Computes the cells of a box, which is never empty, with work in that stream alone. Boxes may
     * run at the same time, so none may read what another writes. Returns 0 for success. After a
     * failure no more boxes are launched, but the exchange is completed. */
    int (*launch)(const ovl_box *box, void *stream, void *user);
    void *user;
    /* The offsets from a box's indices at which it reads the plan's fields. All zero means that it
     * may read any ghost that the plan fills or sets. It writes them only at the box's own indices.
     */
    ovl_sides reach;
    ovl_role role;         /* what the plan's fields are to the kernel */
    ovl_schedule schedule; /* automatic: serial if this rank sends nothing */
    /* Of the values that it computes. For several kinds of face, give their union, and clip the
     * boxes to each field's `tile`. */
    int centring;
    ovl_sides grow;      /* with OVL_INPUTS: also compute this many ghosts, at seams */
    const ovl_box *clip; /* if not null, compute only within this box */
} ovl_kernel_config;
#define OVL_KERNEL(...) OVL_CONFIG(ovl_kernel_config, __VA_ARGS__)

/* Collective. One exchange and one application of your kernel, after the work in the stream and
 * before later work. The boxes cover the tile, each cell once. The interior goes into your stream;
 * the edges and the exchange go into an urgent one. The result is that of the serial schedule: the
 * exchange and its walls come before the kernel for inputs, and after it for outputs. */
OVL_API ovl_status ovl_halo_overlap(ovl_halo *halo, const ovl_kernel_config *kernel, void *stream);

/* Collective. */
OVL_API void ovl_halo_destroy(ovl_halo *halo);

/* ---- Reduction: sums, extremes and norms, with the same bits on any layout and device ---- */

typedef struct ovl_reduction ovl_reduction;

/* Each term of a sum is computed in f64, but OVL_SUM takes an i64 as it is. The sum is exact, and
 * rounded once. A NaN gives NaN, as do infinities of both signs in a sum. -0 is less than 0. Over
 * no values the least is infinity, the greatest is -infinity, and the others are 0.
 *
 * Of complex numbers, the norms take the moduli, OVL_DOT conjugates the first field, and there is
 * no least or greatest. */
typedef enum {
    OVL_SUM,
    OVL_DOT, /* of two fields */
    OVL_MIN,
    OVL_MAX,
    OVL_L2_NORM,
    OVL_MAX_NORM,
    OVL_ERROR_NORM, /* of err, a and b: the root mean square of err / (atol + rtol max(|a|, |b|)) */
    /* What one f64 leaves out of the first four: for complex numbers the imaginary part, and for
     * integers, but not in OVL_DOT, the exact result less the rounded one. */
    OVL_SUM_REST,
    OVL_DOT_REST,
    OVL_MIN_REST,
    OVL_MAX_REST
} ovl_operation;

/* One result. It takes in each value of `cells` once, and no ghost. */
typedef struct {
    ovl_operation operation;
    ovl_field *fields[3]; /* alike in type, meaning, centring and components; not OVL_BYTES */
    double atol, rtol;
    int first_component, components; /* 0 components: all from the first on */
    const ovl_box *clip;             /* if not null, only the values within this box */
} ovl_quantity;

typedef struct {
    size_t size;
    const ovl_quantity *quantities; /* over fields of one context; they are copied */
    int64_t count;                  /* at most 16 */
} ovl_reduction_config;
#define OVL_REDUCTION(...) OVL_CONFIG(ovl_reduction_config, __VA_ARGS__)

/* Collective. */
OVL_API ovl_status ovl_reduction_create(const ovl_reduction_config *config,
                                        ovl_reduction **reduction);

/* Collective, as an exchange is. Both follow the work in the stream and give every rank one result
 * for each quantity. Run waits, and writes them to host memory. Queue writes them to device memory
 * for later work in the stream; over NCCL or peer it does not wait, and a graph can capture it. */
OVL_API ovl_status ovl_reduction_run(ovl_reduction *reduction, double *results, void *stream);
OVL_API ovl_status ovl_reduction_queue(ovl_reduction *reduction, double *results, void *stream);

/* Collective. */
OVL_API void ovl_reduction_destroy(ovl_reduction *reduction);

/* Collective. One quantity with no plan: it follows the work in the stream, and waits. The ranks
 * compare their arguments each time, which a reduction does only once. */
OVL_API ovl_status ovl_reduce(const ovl_quantity *quantity, double *result, void *stream);

/* Collective. The same for one whole field, after all work on the device. */
OVL_API ovl_status ovl_field_reduce(ovl_field *field, ovl_operation operation, double *result);

/* ---- Stencil: a rule, compiled for the device and applied in fused passes ---- */

typedef struct ovl_stencil ovl_stencil;

/* A rule is C statements that give one cell's next values. It reads any field with an offset
 * for each axis of the grid, as NAME(dx), NAME(dx, dy) or NAME(dx, dy, dz), and assigns NAME_next
 * for each evolving one:
 *     OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));)
 * It also sees its parameters and constants, the type `real`, the maths functions, and as int64_t
 * `step`, which is 1 in the first, and on the axes that there are the cell's global `x`, `y` and
 * `z` and the grid's `nx`, `ny` and `nz`.
 *
 * It is evaluated as written: nothing is contracted or re-associated. It must end, and index no
 * array of its own out of bounds, for any values, NaN included: the GPU also applies it to garbage
 * that it then discards. A read past the reach, or an output left unassigned, is OVL_ERR_COMPILE:
 * from planning where the text shows it, and else from the run in which it happens. Planning also
 * refuses a local that is read before it is set, a quotient of integer literals that is not whole,
 * and a literal that its type cannot hold.
 *
 * Component c of a field that has several is NAME[c](dx, dy), and NAME_next[c]. Offsets count
 * indices, whatever the centring: on x faces, NAME(0, 0) and NAME(1, 0) lie either side of the
 * cell. Element i of a table is NAME[i]. */
#define OVL_RULE(...) #__VA_ARGS__

/* A part of each pass to leave out, so as to time the rest. The values are then meaningless.
 * Without exchanges, the automatic choice is an interval of 1 and the serial schedule. */
typedef enum { OVL_OMIT_NOTHING, OVL_OMIT_EXCHANGES, OVL_OMIT_SWEEPS } ovl_omission;

/* Give `rule` or `weights` for a step's first stage; or neither, and call ovl_stencil_stage. */
typedef struct {
    size_t size;
    const char *rule;
    ovl_type real; /* f64 or f32: the type of floating literals without a suffix */
    /* How far the rule may read: 0 to 16 on each side. With all 0, a text may read up to 16 cells
     * away. Plans are made for what it does read, so this is needed only for weights, and for
     * offsets to which the text sets no bounds. Reads beyond 4 are not fused. */
    ovl_sides reach;
    bool residual; /* plan for runs that test a tolerance */
    ovl_schedule schedule;
    int64_t fuse; /* the most steps in a pass; the rule, tiles, fields and device may allow fewer */
    const char *prelude; /* C text before the rule: functions, constant tables and macros */
    /* One for each offset within the reach, from the least, dx fastest and dz slowest. They are
     * rounded to `real`, and zeros are dropped. The one evolving field becomes the first weight *
     * value, to which each later one is added in that order, as by fma(weight, value, sum). */
    const double *weights;
    int64_t interval; /* the most passes for each exchange; the halo is that many passes deep */
    /* The shape of the GPU's sweep: the cells of a row that a lane holds, and the steps that a warp
     * takes. Like `fuse`, they are upper limits. In a volume the first limits a thread's cells in a
     * slice, and the second is ignored. A sweep of another kind, as on the CPU, ignores both. */
    int lane_cells, warp_steps;
    ovl_switch graph; /* passes replay from a CUDA graph, where the transport allows it */
    ovl_omission omit;
    /* If above 0, planning takes up to about this many seconds to time what was left automatic on
     * the fields' present values, or uses what an earlier such plan found. */
    double tune;
    /* If not 0, a value that a stage assigns becomes 0 if it is smaller than the least normal
     * number of its field's type, on both devices. Subnormals slow many CPUs down. */
    int64_t flush_subnormals;
} ovl_stencil_config;
#define OVL_STENCIL(...) OVL_CONFIG(ovl_stencil_config, __VA_ARGS__)

/* Where a plan's automatic settings come from: the model, this plan's trials, or earlier ones. */
typedef enum { OVL_MODELLED, OVL_TUNED, OVL_CACHED } ovl_origin;

typedef struct {
    size_t size;
    int fuse;
    ovl_schedule schedule;
    bool graph;   /* passes replay from a CUDA graph */
    int64_t step; /* steps taken by all runs so far */
    int interval;
    int lane_cells, warp_steps; /* 0 where there is no such kernel */
    ovl_origin origin;
    int trials; /* settings that this plan timed */
    /* Seconds a step when they were timed, or 0: of the model's settings, and of those chosen. */
    double modelled_seconds, chosen_seconds;
    int fields;           /* without the temporaries */
    uint64_t fingerprint; /* of all that OVL_KEEP_RULE covers but the numbers, however spaced */
    int numbers;          /* constants and parameters */
    int stages;
    ovl_sides reach; /* how far a whole step reads */
} ovl_stencil_info;

/* An array of yours in the device's memory, with a field's tile and no ghosts. */
typedef struct {
    ovl_field *field;
    ovl_role role; /* the run starts from its values, or leaves the last step in it */
    void *data;    /* the tile's first cell */
    int64_t stride[OVL_AXES], component_stride; /* in bytes, of any sign */
} ovl_run_array;

/* The residual of a step is sqrt(sum((new - old)^2)) over the grid and the evolving fields. A run
 * tests it if tolerance or check_every is above zero, and stops at the first tested step where it
 * is at most tolerance. A tested step or a reported one whose residual is NaN or infinite ends the
 * run too: with OVL_ERR_DIVERGED on all ranks, the report filled in, and the fields at that step.
 */
typedef struct {
    size_t size;
    int64_t steps; /* the most to take */
    double tolerance;
    int64_t check_every; /* test the steps whose number is a multiple of this; default 1 */
    void *stream;        /* the run follows the work already in this stream */
    void (*progress)(int64_t steps_taken, void *user); /* called often, on every rank */
    void *user;
    /* If not 0, leaves the values in the arrays that hold them now, which may cost a copy. */
    int in_place;
    /* If not 0, you promise that the inputs and their ghosts are as the stencil's last run left
     * them. They are then sent only if this run needs deeper ghosts than they have. */
    int same_inputs;
    /* Arrays to take the place of the fields' values. An output may overlap an input. With no steps
     * they are just copied to and from the fields. Otherwise a field with an input is undefined
     * afterwards, unless it changes and has no output: on a grid without seams, a short run goes
     * straight from one dense array to the other. For that a GPU needs their rows on 16 bytes; or
     * one stage on a plane, with a `fuse` and `lane_cells` of 1. */
    const ovl_run_array *arrays;
    int64_t count;
} ovl_run_config;
#define OVL_RUN(...) OVL_CONFIG(ovl_run_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int64_t steps; /* taken by this run */
    bool converged;
    double residual; /* of the last step, the same on any layout and device; NaN after no step */
    double seconds;  /* of the slowest rank */
} ovl_run_report;

/* Collective. Texts and weights are copied. */
OVL_API ovl_status ovl_stencil_create(ovl_grid *grid, const ovl_stencil_config *config,
                                      ovl_stencil **stencil);

typedef struct {
    size_t size;
    const char *rule;
    /* If there are any, the stage assigns only within these boxes of indices. */
    const ovl_box *boxes;
    int64_t count;
} ovl_stage_config;
#define OVL_STAGE(...) OVL_CONFIG(ovl_stage_config, __VA_ARGS__)

/* Collective, before planning. Adds a stage to the end of the step, which has up to 16, with 32
 * boxes in all. A step gives what its stages would give as stencils of their own, each run once, in
 * order: a stage reads every field and its walls as the earlier ones left them, and a field or a
 * component that it does not assign keeps its values. Outputs that share no work, and do not read
 * each other, need only the walls and the halo of their own reads. Others, and those of a text too
 * intricate to follow, are evaluated at every index that one of them has. `step`, NAME_prev,
 * frames, residuals and probes count whole steps. */
OVL_API ovl_status ovl_stencil_stage(ovl_stencil *stencil, const ovl_stage_config *config);

/* Collective, before planning. The next three add different fields, of any centring and any type
 * but OVL_BYTES. With the temporaries and the totals, they may have 32 components in all.
 *
 * At every step, a read behind a wall gives what ovl_field_set_walls asked for that field, and
 * needs no ghost. Behind an untouched wall it gives the frame, which must be as wide as the field
 * is read. At seams the library makes room in its own arrays. A wrapped one needs ghosts there: as
 * many as it is read (to either side, along an axis with a mirror), or `fuse` times `interval`
 * times the farthest read of any field to go that many steps between exchanges. */

/* The rule reads NAME(dx, dy) and assigns NAME_next. */
OVL_API ovl_status ovl_stencil_evolve(ovl_stencil *stencil, const char *name, ovl_field *field);

/* A second time level for the evolving field of this name, of the same type. The rule reads it as
 * NAME_prev(dx, dy), and each step leaves in it the cells that the evolving field had before. */
OVL_API ovl_status ovl_stencil_remember(ovl_stencil *stencil, const char *name, ovl_field *field);

/* The rule only reads NAME(dx, dy). */
OVL_API ovl_status ovl_stencil_input(ovl_stencil *stencil, const char *name, ovl_field *field);

/* Collective, before planning. A field that lives within a step and takes no memory. Of the config,
 * only the type, the centring and the components count. It starts each step as zeros, and only the
 * stages after the first that assigns it may read it. */
OVL_API ovl_status ovl_stencil_temporary(ovl_stencil *stencil, const char *name,
                                         const ovl_field_config *config);

/* As ovl_field_set_walls, for a temporary. It has no frame, so it needs a wall on each side behind
 * which it is read. */
OVL_API ovl_status ovl_stencil_set_walls(ovl_stencil *stencil, const char *name, int sides,
                                         ovl_wall wall, const double *values);

/* Collective, before planning. One of up to 16 arrays that the rule reads as NAME[i]. The values
 * are converted to the type, which is a field's but not OVL_BYTES. An index out of range fails the
 * run with OVL_ERR_COMPILE. */
OVL_API ovl_status ovl_stencil_table(ovl_stencil *stencil, const char *name, ovl_type type,
                                     const double *values, int64_t count);

/* Collective. Gives a table other values, of any number, for later runs. Nothing is compiled. */
OVL_API ovl_status ovl_stencil_set_table(ovl_stencil *stencil, const char *name,
                                         const double *values, int64_t count);

/* Collective, before planning. Up to 64 named numbers. A constant is compiled in, so the prelude
 * sees it too, and an integer one can size an array. A parameter can be changed. A value that the
 * type cannot hold is refused.
 *
 * OVL_I64, below 2^53 in size, OVL_I32 and OVL_U8 are C's integers. OVL_INTEGER is a whole number
 * as Python has it: `/` does not truncate it, and its products do not wrap. */
OVL_API ovl_status ovl_stencil_constant(ovl_stencil *stencil, const char *name, ovl_type type,
                                        double value);
OVL_API ovl_status ovl_stencil_parameter(ovl_stencil *stencil, const char *name, ovl_type type,
                                         double value);

/* Changes a parameter for later runs. Nothing is compiled or sent; runs check that ranks agree. */
OVL_API ovl_status ovl_stencil_set_parameter(ovl_stencil *stencil, const char *name, double value);

/* Probes and sources name an evolving field, or one component of it, as in "v[1]". A point is
 * the field's own indices, one for each axis from x on, which need not be whole. It lies between
 * the field's first and last values or, on a periodic axis, anywhere from 0 up to the number of
 * cells. Up to two values along each axis take part, x fastest, with the product of their linear
 * weights in f64. */
typedef struct {
    size_t size;
    const int64_t *cells; /* the indices of each probe, within the field; they are copied */
    int64_t count;
    int64_t every;   /* a record follows each step whose number is a multiple of this; default 1 */
    int64_t records; /* how many the device keeps; a run that could make more is refused */
    const double *points; /* in place of `cells`; each records the sum of weight * value */
} ovl_probes_config;
#define OVL_PROBES(...) OVL_CONFIG(ovl_probes_config, __VA_ARGS__)

/* Collective, before planning, once for a name. Probes record inside fused passes. */
OVL_API ovl_status ovl_stencil_probe(ovl_stencil *stencil, const char *name,
                                     const ovl_probes_config *config);

typedef struct {
    size_t size;
    const double *points; /* the indices of each source */
    int64_t count;
    const double *samples; /* samples[(step - 1) * count + source]; later steps add nothing */
    int64_t steps;
    /* They are added after this stage, counted from 1, which must assign the field. Default: the
     * last that does. */
    int64_t stage;
} ovl_sources_config;
#define OVL_SOURCES(...) OVL_CONFIG(ovl_sources_config, __VA_ARGS__)

/* Collective, before planning, once for a name of type f32 or f64. At each step a value gains the
 * sum of weight * sample over the sources around it, which is taken in f64, in their order, and
 * then rounded to its type. */
OVL_API ovl_status ovl_stencil_source(ovl_stencil *stencil, const char *name,
                                      const ovl_sources_config *config);

/* Collective. Replaces those sources' samples with these, for the steps from number `first` on. */
OVL_API ovl_status ovl_stencil_set_samples(ovl_stencil *stencil, const char *name, int64_t first,
                                           const double *samples, int64_t steps);

typedef struct {
    size_t size;
    ovl_operation operation; /* OVL_SUM, OVL_MIN or OVL_MAX */
    const char *expression;  /* as in a rule, but without temporaries and totals */
    int centring;            /* of the indices over which it is taken */
    int64_t every, records;  /* as for probes; with no `records`, none are kept */
} ovl_total_config;
#define OVL_TOTAL(...) OVL_CONFIG(ovl_total_config, __VA_ARGS__)

/* Collective, before planning. One of up to 8 reductions of an expression over the grid, taken of
 * the fields as a step leaves them, with the bits that ovl_reduction_run would give. The stages may
 * read its name as a `real`, such as a CFL limit: that is its value for the fields with which the
 * step starts, and `step` one less. It stays on the device, but passes are then single steps. */
OVL_API ovl_status ovl_stencil_total(ovl_stencil *stencil, const char *name,
                                     const ovl_total_config *config);

/* Collective. Compiles, allocates and connects, so that runs do none of these. Fields keep their
 * values. Those that change gain a second buffer, and the library's own arrays move to make room
 * for deep ghosts. So kernels of your own that use them must have finished, and graphs of yours
 * that hold them must be captured again. Planning may time some kernels on the fields, which
 * fills the ghosts at seams; without `tune`, only if `fuse` and the shape are automatic. */
OVL_API ovl_status ovl_stencil_plan(ovl_stencil *stencil);

/* After planning. */
OVL_API ovl_status ovl_stencil_describe(const ovl_stencil *stencil, ovl_stencil_info *info);

/* Collective, after planning. Declares that the fields hold that step, as on a restart. Frames
 * alternate on as they would have. Records that were not gathered are dropped. */
OVL_API ovl_status ovl_stencil_set_step(ovl_stencil *stencil, int64_t step);

/* Collective, after planning. Gives an evolving field a second frame, as in a two-buffer loop whose
 * buffers have different frames: the next step's result has this frame, and from there the two
 * alternate. Without this call the field's frame holds at every step. */
OVL_API ovl_status ovl_stencil_alternate_frame(ovl_stencil *stencil, const char *name,
                                               ovl_value_fn value, void *user);

/* Collective, but a failure of the device or the transport may be this rank's alone. That, or a
 * fault of the rule, leaves the fields that change undefined. Returns when the steps are done. The
 * fields then hold the last step and its frame: a wrapped one in your array, any other where
 * ovl_field_describe now says. Ghosts at seams are undefined, and those behind walls that were set
 * are not brought up to date in memory. The checking mode fills the buffer that the values have
 * left with bytes of 0xff. The report may be null, which saves the residual. */
OVL_API ovl_status ovl_stencil_run(ovl_stencil *stencil, const ovl_run_config *config,
                                   ovl_run_report *report);

/* Collective, as an exchange is: the ranks do not compare their arguments, except in the checking
 * mode. Puts a run of `steps`, with no tolerance or progress, into the stream, for later work
 * there. Over NCCL or peer it does not wait. ovl_field_describe at once gives the array that will
 * hold the result. Your streams must order one stencil's queued runs among themselves. A fault of
 * the rule is reported by a later call on that rank that queues a run or waits for the device.
 *
 * Your CUDA graph can capture it, unless the stencil has records or a second frame. The graph keeps
 * the parameters and the walls' numbers, and each replay counts its steps. From then on every run
 * leaves these fields in place, tables keep their length, and ovl_stencil_describe waits for the
 * device. */
OVL_API ovl_status ovl_stencil_queue(ovl_stencil *stencil, const ovl_run_config *config);

/* Collective. Hands over the records that a field's probes have made since the last such call, and
 * frees their room. All ranks get their number. The root gets values[record * count + probe],
 * oldest record first; room for the config's `records` always suffices. */
OVL_API ovl_status ovl_stencil_gather_probes(ovl_stencil *stencil, const char *name, int root,
                                             double *values, int64_t *records);

/* Collective. The same for a total, whose records every rank gets. */
OVL_API ovl_status ovl_stencil_gather_total(ovl_stencil *stencil, const char *name, double *values,
                                            int64_t *records);

/* Collective. */
OVL_API void ovl_stencil_destroy(ovl_stencil *stencil);

/* ---- For layers on top, such as liboverlap-io, and files and checks of your own ---- */

/* Waits for MPI requests of yours. `what` names them in a message, as in "the sum of the loads". */
OVL_API ovl_status ovl_context_wait_mpi(ovl_context *context, MPI_Request *requests, int count,
                                        const char *what);

/* Puts the timeout on calls of yours that block, such as HDF5's: from now until you call this
 * with a null `what`. Watches nest; the innermost is timed, and the one around it then starts anew.
 * Such a wait cannot be broken off, so only `on_timeout` can end it. */
OVL_API ovl_status ovl_context_watch(ovl_context *context, const char *what);

/* Fails with OVL_ERR_IO, and names the cause, unless compiled rules can be kept in the cache.
 * Creates its folder if need be. */
OVL_API ovl_status ovl_cache_check(void);

typedef struct {
    size_t size;
    const char *name; /* as the rule spells it, such as "u_prev"; lives as long as the stencil */
    ovl_field *field;
    bool changes;    /* it evolves, or is an earlier time level */
    bool alternates; /* it has a second frame */
    bool driven;     /* another planned stencil changes it */
    bool written;    /* on this rank, by a fill, a write, a scatter or a load */
} ovl_stencil_field_info;

/* After planning. The fields count from 0, in an order of the library's. */
OVL_API ovl_status ovl_stencil_describe_field(const ovl_stencil *stencil, int index,
                                              ovl_stencil_field_info *info);

typedef struct {
    size_t size;
    const char *name; /* lives as long as the stencil */
    double value;
    ovl_type type;
    bool constant;
} ovl_stencil_number_info;

/* The constants and parameters count from 0, in the order in which they were added. */
OVL_API ovl_status ovl_stencil_describe_number(const ovl_stencil *stencil, int index,
                                               ovl_stencil_number_info *info);

/* Collective, after planning. Swaps an evolving field's frame with the one that the next step's
 * result will have, so that the second frame can be read and written. A field with one frame keeps
 * it, and gains a copy of it as its second. */
OVL_API ovl_status ovl_stencil_swap_frames(ovl_stencil *stencil, const char *name);

#ifdef __cplusplus
}
#endif
#endif
