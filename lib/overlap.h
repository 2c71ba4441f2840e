/* liboverlap: split a grid across GPUs or CPUs, and hide the halo exchange behind the kernels.
 *
 * A grid is cut into one tile for each rank. A field holds a value for each cell of the tile and
 * for the ghost cells around it. Where a tile ends at a neighbour (a seam), a halo exchange fills
 * the ghosts. Where it ends at a fixed side of the grid (a wall), the ghosts are yours to set; all
 * wall ghosts together are the frame. A stencil applies a rule to a field step after step, and
 * fuses several steps into each pass over memory.
 *
 * - Axis 0 is contiguous in memory. Cell (0, 0, 0) is the grid's first, so the frame starts at -1.
 * - Every rank makes a call marked "Collective", in the same order and with the same settings.
 *   Unless it says otherwise, it fails on all ranks or on none, given a handle or a communicator
 *   through which to reach them.
 * - Config and info structs start with their size, which the macros set. Zero is the default.
 * - A stream is a cudaStream_t or CUstream; null is the default stream. The CPU ignores it.
 * - Destroy accepts null. Objects may be destroyed in any order, before MPI_Finalize.
 * - One thread at a time may use a context and what was made from it, and not from a callback.
 */
#ifndef OVERLAP_H
#define OVERLAP_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OVL_API __attribute__((visibility("default")))

/* OVL_INIT(ovl_grid_info) initialises a struct that the library is to fill. */
#define OVL_INIT(type)                                                                             \
    { .size = sizeof(type) }

/* The address of a config that lives until the end of the call that it is written in. */
#ifdef __cplusplus
template <class T> inline const T *ovl_address_of(const T &config) {
    return &config;
}
#define OVL_CONFIG(type, ...) ovl_address_of(type{.size = sizeof(type), __VA_ARGS__})
extern "C" {
#else
#define OVL_CONFIG(type, ...) (&(const type){.size = sizeof(type), __VA_ARGS__})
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
    OVL_ERR_IO
} ovl_status;

/* The cause of this thread's last failure. Valid until its next one. */
OVL_API const char *ovl_error_message(void);

/* Keeps a printf-style message as this thread's last failure, and returns status. */
OVL_API ovl_status ovl_error_set(ovl_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

OVL_API const char *ovl_version(void);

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
typedef enum { OVL_TRANSPORT_AUTO, OVL_TRANSPORT_NCCL, OVL_TRANSPORT_MPI } ovl_transport_kind;
typedef enum {
    OVL_SCHEDULE_AUTO,
    OVL_SCHEDULE_EDGES_FIRST,    /* edges, then exchange, beside the interior */
    OVL_SCHEDULE_EXCHANGE_FIRST, /* exchange, then edges, beside the interior */
    OVL_SCHEDULE_SERIAL          /* exchange, then the whole tile */
} ovl_schedule;
typedef enum { OVL_F64, OVL_F32 } ovl_type;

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
    int64_t threads;              /* on the CPU; default: this rank's share of its node's cores */
} ovl_context_config;
#define OVL_CONTEXT(...) OVL_CONFIG(ovl_context_config, __VA_ARGS__)

typedef struct {
    size_t size;
    MPI_Comm comm; /* the duplicate: fit for collective calls only, and not yours to free */
    int rank, ranks;
    int gpus;    /* distinct ones over all ranks; 0 on the CPU */
    int threads; /* of this rank; 0 on the GPU */
    ovl_device_kind device;
    ovl_transport_kind transport;
    bool loopback;
    const char *model; /* this rank's GPU, or "CPU"; lives as long as the context */
} ovl_context_info;

/* Collective. Adopts the calling thread's current CUDA context. With none, it picks a GPU by the
 * rank's number on its node. Later calls leave that CUDA context current. */
OVL_API ovl_status ovl_context_create(const ovl_context_config *config, ovl_context **context);
OVL_API ovl_status ovl_context_describe(const ovl_context *context, ovl_context_info *info);

/* Collective. If any rank's status is a failure, all get the status and message of the first. */
OVL_API ovl_status ovl_context_agree(ovl_context *context, ovl_status status);

/* Collective. */
OVL_API void ovl_context_destroy(ovl_context *context);

/* ---- Grid: the cells, and which rank owns which ---- */

typedef struct ovl_grid ovl_grid;

typedef struct {
    size_t size;
    bool periodic[OVL_AXES]; /* otherwise the axis ends in two walls */
    int layout[OVL_AXES];    /* ranks along each axis; 0 lets the library choose for that axis */
    int64_t cells[OVL_AXES]; /* without the frame; trailing zeros make a grid of fewer axes */
} ovl_grid_config;
#define OVL_GRID(...) OVL_CONFIG(ovl_grid_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int axes;
    int layout[OVL_AXES];
    ovl_box cells; /* the whole grid */
    ovl_box tile;  /* this rank's part */
} ovl_grid_info;

/* Collective. */
OVL_API ovl_status ovl_grid_create(ovl_context *context, const ovl_grid_config *config,
                                   ovl_grid **grid);
OVL_API ovl_status ovl_grid_describe(const ovl_grid *grid, ovl_grid_info *info);

/* Collective. */
OVL_API void ovl_grid_destroy(ovl_grid *grid);

/* ---- Field: a value for each cell, in the device's memory ---- */

typedef struct ovl_field ovl_field;

typedef struct {
    size_t size;
    ovl_type type;
    ovl_sides ghosts;
    int reserved; /* 0 */
} ovl_field_config;
#define OVL_FIELD(...) OVL_CONFIG(ovl_field_config, __VA_ARGS__)

typedef struct {
    size_t size;
    ovl_context *context;
    int axes;
    ovl_type type;
    ovl_box framed;           /* the whole grid with its frame */
    ovl_box owned;            /* this rank's part of that: its tile with its wall ghosts */
    ovl_box stored;           /* its tile with all its ghosts */
    void *data;               /* the tile's first cell; a stencil's plan and each run may move it */
    int64_t stride[OVL_AXES]; /* bytes between cells along each axis; a plan may change them */
} ovl_field_info;

/* The value for a cell, which is then rounded to the field's type. */
typedef double (*ovl_value_fn)(const int64_t cell[OVL_AXES], void *user);

/* Collective. The field starts as zeros. */
OVL_API ovl_status ovl_field_create(ovl_grid *grid, const ovl_field_config *config,
                                    ovl_field **field);
OVL_API ovl_status ovl_field_describe(const ovl_field *field, ovl_field_info *info);

/* The next four wait for the library's work on the field and return when they are done. Kernels of
 * your own that use the field must have finished. */

/* Copy a box within `stored` from or to a dense host array of the field's type. */
OVL_API ovl_status ovl_field_write(ovl_field *field, const ovl_box *box, const void *values);
OVL_API ovl_status ovl_field_read(ovl_field *field, const ovl_box *box, void *values);

/* Collective. Sets every cell and the frame. Calls value on this thread, for the cells `owned`. */
OVL_API ovl_status ovl_field_fill(ovl_field *field, ovl_value_fn value, void *user);

/* Collective. A hash of the values and positions of every cell and the frame. It does not depend
 * on the layout or the device, and all NaNs hash alike. */
OVL_API ovl_status ovl_field_checksum(ovl_field *field, uint64_t *checksum);

/* Collective. */
OVL_API void ovl_field_destroy(ovl_field *field);

/* ---- Halo: a plan to fill ghosts from the neighbours, with one message for each ---- */

typedef struct ovl_halo ovl_halo;

typedef struct {
    size_t size;
    ovl_field *const *fields; /* of one grid; no ghost width may exceed the thinnest tile */
    int count;
    /* If true, also the diagonal ghosts. Those behind a wall get the neighbour's wall ghosts. */
    int corners;
} ovl_halo_config;
#define OVL_HALO(...) OVL_CONFIG(ovl_halo_config, __VA_ARGS__)

/* Collective. */
OVL_API ovl_status ovl_halo_create(const ovl_halo_config *config, ovl_halo **halo);

/* Collective, but a failure may be this rank's alone. Several plans may be in flight if all ranks
 * begin and end them in one order. The exchange follows the work already in begin's stream, and
 * work put in end's stream afterwards sees the new ghosts. In between, leave the seams' ghosts
 * alone and write no cell that a neighbour receives. Over NCCL neither call waits for the device;
 * over MPI, end waits for the messages. */
OVL_API ovl_status ovl_halo_begin(ovl_halo *halo, void *stream);
OVL_API ovl_status ovl_halo_end(ovl_halo *halo, void *stream);

/* Collective. */
OVL_API void ovl_halo_destroy(ovl_halo *halo);

/* ---- Stencil: a rule, compiled for the device and applied in fused passes ---- */

typedef struct ovl_stencil ovl_stencil;

/* A rule is C statements that set NAME_next from NAME(dx, dy), where NAME is the evolving field:
 *     OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));)
 * It is evaluated as written: nothing is contracted or re-associated. It must end, and index no
 * array out of bounds, for any values, NaN included: the GPU also applies it to garbage that it
 * then discards. */
#define OVL_RULE(...) #__VA_ARGS__

typedef struct {
    size_t size;
    const char *rule;
    ovl_type real;   /* the type of the field, and of the rule's literals and functions */
    ovl_sides reach; /* how far the rule may read: 0 or 1 on each side */
    bool residual;   /* plan for runs that test a tolerance */
    ovl_schedule schedule;
    int64_t fuse; /* the most steps in a pass; the thinnest tile and the device cap it */
} ovl_stencil_config;
#define OVL_STENCIL(...) OVL_CONFIG(ovl_stencil_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int fuse;
    ovl_schedule schedule;
    bool graph;   /* passes replay from a CUDA graph */
    int64_t step; /* steps taken by all runs so far */
} ovl_stencil_info;

/* The residual of a step is sqrt(sum((new - old)^2)) over the grid. A run tests it if tolerance or
 * check_every is above zero, and stops at the first tested step where it is at most tolerance. */
typedef struct {
    size_t size;
    int64_t steps; /* the most to take */
    double tolerance;
    int64_t check_every; /* test the steps whose number is a multiple of this; default 1 */
    void *stream;        /* the run follows the work already in this stream */
    void (*progress)(int64_t steps_taken, void *user); /* called often, on every rank */
    void *user;
} ovl_run_config;
#define OVL_RUN(...) OVL_CONFIG(ovl_run_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int64_t steps; /* taken by this run */
    bool converged;
    double residual; /* of the last step, the same on any layout and device; NaN after no step */
    double seconds;  /* of the slowest rank */
} ovl_run_report;

/* Collective. The grid must have two axes. The rule is copied. */
OVL_API ovl_status ovl_stencil_create(ovl_grid *grid, const ovl_stencil_config *config,
                                      ovl_stencil **stencil);

/* Collective. Names the field that the rule updates. Its frame must be one cell wide. */
OVL_API ovl_status ovl_stencil_evolve(ovl_stencil *stencil, const char *name, ovl_field *field);

/* Collective. Compiles, allocates and connects, so that runs do none of these. The field keeps its
 * values, and gains a second buffer and room for a halo as deep as a pass, so kernels of your own
 * that use it must have finished. While a planned stencil exists, the field gets no more room: that
 * caps the depth of later ones. */
OVL_API ovl_status ovl_stencil_plan(ovl_stencil *stencil);

/* After planning. */
OVL_API ovl_status ovl_stencil_describe(const ovl_stencil *stencil, ovl_stencil_info *info);

/* Collective, after planning. Gives the field a second frame, as in a two-buffer loop whose buffers
 * have different frames: the next step's result has this frame, and from there the two alternate.
 * Without this call the field's frame holds at every step. */
OVL_API ovl_status ovl_stencil_alternate_frame(ovl_stencil *stencil, const char *name,
                                               ovl_value_fn value, void *user);

/* Collective, but a failure after the arguments were accepted may be this rank's alone, and leaves
 * the field undefined. Returns when the steps are done. The field then holds the last step and its
 * frame; its ghosts at seams are undefined. The report may be null, which saves the residual. */
OVL_API ovl_status ovl_stencil_run(ovl_stencil *stencil, const ovl_run_config *config,
                                   ovl_run_report *report);

/* Collective. */
OVL_API void ovl_stencil_destroy(ovl_stencil *stencil);

#ifdef __cplusplus
}
#endif
#endif
