/* What the host tells a rule's kernels. It is compiled into the library and, as text, into every
 * kernel, so it includes nothing. Coordinates count from the tile's first cell. Pairs of pairs are
 * indexed [axis][side], low side first. A line is swept as a grid of one row, and the cells of a
 * volume that have one z are a slice. */
#ifndef OVL_KERNELS_PASS_H
#define OVL_KERNELS_PASS_H

enum {
    OVL_MOST_AXES = 3,
    OVL_MOST_STEPS = 64,  /* in a pass */
    OVL_MOST_FIELDS = 32, /* and planes */
    OVL_MOST_STAGES = 16,
    OVL_MOST_BOXES = 32,
    OVL_MOST_TABLES = 16,
    OVL_MOST_TOTALS = 8,
    OVL_MOST_NUMBERS = 64,
    OVL_MOST_REACH = 16,
    OVL_MOST_BANDS = 20,
    OVL_MOST_STRIP_GROUPS = 14,
    OVL_MOST_MAPS = 8,
    OVL_STRIP_BYTES = 384,      /* of shared memory, for the Strip of fused2d/strips.cuh */
    OVL_WALL_BYTES = 32,        /* likewise, for a SideWall of fused2d/ghosts.cuh */
    OVL_ROUTE_BYTES = 32,       /* and for a Route of fused2d/lean_copies.cuh */
    OVL_VOLUME_WALL_BYTES = 80, /* and for a Wall of fused3d/frames.cuh */
    OVL_FRAME_ROUTE_BYTES = 16, /* and for a FrameRoute there */
    OVL_MOST_TERMS = 2048       /* squares that a kernel may add in f32 before it widens the sum */
};

/* A field's role. To kernels, each component is a field: a plane. */
enum { OVL_EVOLVES, OVL_REMEMBERS, OVL_IS_INPUT, OVL_IS_TEMPORARY };

/* What the library may know of a division whose result differs from cell to cell. */
enum { OVL_BY_CONSTANT = 1, OVL_BY_VARIABLE, OVL_OF_ONE };

/* A fault of the rule is one of the first two, or one of the others plus a plane's or a table's
 * index. */
enum {
    OVL_OVERFLOWS = 1,
    OVL_UNDEFINED,
    OVL_UNASSIGNED = OVL_MOST_FIELDS,
    OVL_USED_EARLY = 2 * OVL_MOST_FIELDS,
    OVL_PAST_REACH = 3 * OVL_MOST_FIELDS,
    OVL_PAST_COMPONENTS = 4 * OVL_MOST_FIELDS,
    OVL_PAST_TABLE = 5 * OVL_MOST_FIELDS,
    OVL_FAULTS = 6 * OVL_MOST_FIELDS
};

/* A fault with the step that its pass starts from, as one number. The earliest is the greatest. */
#define OVL_DATED(fault, step) (((1LL << 54) - (step)) * OVL_FAULTS + (fault))

/* What the kernels have found that the host must act on. */
typedef struct {
    long long hit;   /* the first step that may end the run, or 0; once set, kernels do nothing */
    long long fault; /* the earliest, dated; or 0 */
} ovl_alarms;

/* Where the values of a total go. Record r follows step r * every, and lies at r % capacity. */
typedef struct {
    int number;
    long long every, capacity;
    double *records;
} ovl_delivery;

/* The state of a run, in device memory so that a replayed graph sees it change. */
typedef struct {
    long long step; /* steps taken before this batch of passes */
    ovl_alarms alarms;
    long long check_every;
    double threshold;            /* a step whose sum is above this has not converged */
    double sums[OVL_MOST_STEPS]; /* the squared change of each step of the pass, roughly */
    double numbers[OVL_MOST_NUMBERS];
    double totals[OVL_MOST_TOTALS];
    ovl_delivery deliveries[OVL_MOST_TOTALS];
} ovl_control;

typedef struct {
    const char *from;
    char *to; /* null if the pass need not store this field */
    long long stride[OVL_MOST_AXES];
} ovl_buffers;

/* The boundary condition of one field at one wall. Kernels never read a wall's ghosts from the
 * buffers. */
typedef struct {
    int kind; /* an ovl_wall */
    /* Where the ghosts come from the cells, the one at index i is the value at pivot - slope * i,
     * times `value`, plus `addend`. That is -0 where it must change nothing. */
    int pivot, slope;
    double value; /* or the constant */
    double addend;
    /* For a frame: the bytes from the pass's `frames` to where the tile's first cell would lie,
     * from one row and one slice to the next, and from the values of even steps to those of odd
     * ones. */
    long long origin, pitch, slice_pitch, odd;
} ovl_boundary;

typedef struct {
    int lo[OVL_MOST_AXES], hi[OVL_MOST_AXES];
} ovl_patch;

/* 32 cells of a row: a bit for each that is a point, and the number of the first of those. With
 * none, `first` is instead the next row that has one in these columns, or the area's end. */
typedef struct {
    unsigned cells;
    int first;
} ovl_point_group;

/* The cells of a plane that have sources, or probes. They are numbered row by row. */
typedef struct {
    ovl_patch area; /* around them all */
    const ovl_point_group *groups;
    int pitch, count;
    /* `rows` rows of a value for each. Sources have one for each step from `first` on. Probes have
     * a ring of records, as a total has. */
    double *values;
    long long rows, first, every;
} ovl_points;

enum { OVL_SOURCES_OF, OVL_PROBES_OF };

typedef struct {
    const void *values;
    long long count;
} ovl_array;

typedef struct {
    int size[OVL_MOST_AXES]; /* in cells */
    int wall[OVL_MOST_AXES][2];
    long long first[OVL_MOST_AXES],
        cells[OVL_MOST_AXES]; /* the tile's place, and the grid's size */
    const ovl_boundary (*boundaries)[OVL_MOST_AXES][2];
    const char *frames;
    const ovl_points (*points)[2];
    ovl_control *control;
    int offset; /* steps of the batch before this pass */
    int steps;
    int tested;
    ovl_buffers field[OVL_MOST_FIELDS];
    ovl_array tables[OVL_MOST_TABLES];
    ovl_patch boxes[OVL_MOST_BOXES];
    long long *keys, *bins; /* of the totals: see builtin/accumulator.h */
    long long *changes;     /* if not null, such bins for each evolving field's squared change */
} ovl_pass;

/* The tiled kernel keeps copies of a patch and its surroundings, each of this many cells. */
#define OVL_COPY_CELLS(cells) (((cells) + 7) & ~7)

/* An area that is cut into patches of one size, a patch for each block. */
typedef struct {
    ovl_patch area;
    unsigned short patch[OVL_MOST_AXES];
    unsigned short tiled; /* else they are a fast sweep's */
    int across;           /* patches side by side */
    int first;            /* block */
} ovl_band;

/* An area that is cut into strips of one width, for the fused kernel. The strips are laid end to
 * end, each after a gap that stands for the cost of starting it, and each block takes an equal
 * stretch of that line. */
typedef struct {
    ovl_patch area;
    int strips, gap;
    int first; /* block */
    short width;
    short careful;  /* it meets a wall along x; or the pass sums, and it is ragged or has ghosts */
    long long rows; /* of a stretch */
    long long used; /* of those, by the first block in earlier groups */
} ovl_strip_group;

/* The work of a launch on the GPU: first the bands, then strips. */
typedef struct {
    int band_count, group_count;
    ovl_band band[OVL_MOST_BANDS];
    ovl_strip_group group[OVL_MOST_STRIP_GROUPS];
} ovl_blocks;

/* An area of a volume that is cut into stacks, one for each block. Along x and y, there are `count`
 * of them, and the one at place i starts at start + i * size; but the outer ones end with the area.
 */
typedef struct {
    ovl_patch area;
    int start[2], size[2], count[2];
    int slices; /* of each */
    int first;  /* block */
} ovl_stacks;

/* The driver's description of part of an array, from which the GPU copies boxes of one size. */
typedef struct {
    unsigned long long words[16];
} __attribute__((aligned(64))) ovl_array_map;

/* The work of a launch of the sweep for volumes. */
typedef struct {
    ovl_array_map maps[OVL_MOST_MAPS]; /* of the planes that it loads, in their order */
    int map_origins[OVL_MOST_MAPS][OVL_MOST_AXES];
    int count;
    ovl_stacks stacks[2 * OVL_MOST_AXES];
} ovl_volume_blocks;

#endif
