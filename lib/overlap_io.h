/* liboverlap-io: fields to and from files, and checkpoints. overlap.h states the conventions.
 *
 * A file holds the whole grid with its frame, in global order. The ranks read and write it in
 * bands, so all ranks must see the same file system and none holds the whole array.
 * The shape is that of `framed` with the axes reversed, and then the components if there are
 * several; a complex number counts as one. A file is written beside its path and then renamed, so
 * that the path holds either its old content or all the new.
 *
 * Unlike there, every call is collective unless it says otherwise. One that saves or loads a field
 * first waits for all work on the device. A file that is missing or unfit gives
 * OVL_ERR_ARGUMENT, and a format that this build lacks OVL_ERR_UNAVAILABLE. In a context that
 * simulates a larger job, every save and its check gives OVL_ERR_ARGUMENT.
 */
#ifndef OVERLAP_IO_H
#define OVERLAP_IO_H

#include "overlap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Versions ---- */

/* Texts such as "1.14.6", which live as long as the process; null if the build left it out. */
typedef struct {
    size_t size;
    const char *hdf5, *png;
    const char *netcdf; /* also null if it cannot be opened now */
} ovl_formats_info;

/* Not collective, and needs no MPI_Init. */
OVL_API ovl_status ovl_formats_describe(ovl_formats_info *info);

/* ---- Arrays ----
 *
 * An input is a .npy, HDF5, netCDF or MATLAB 7.3 file, known by its content. "FILE:dataset" picks a
 * dataset; without one, the file must have just one beside its coordinates, bounds and cell areas.
 * "FILE:dataset[1,2]" picks a part of it, as in NumPy. A field of OVL_BYTES is refused. */

typedef struct {
    size_t size;
    ovl_type type; /* the file's if that is f32, i32 or u8; else OVL_F64 */
    /* A file cannot tell an axis of components from one of cells. While there are more than two,
     * those of length 1 are left out. */
    int axes;
    int64_t cells[OVL_AXES + 1]; /* the shape reversed; 1 past the last axis */
    /* For a field that keeps i64, bools and complex numbers as they are, too. */
    int64_t exact_type, meaning;
} ovl_file_info;

OVL_API ovl_status ovl_file_describe(ovl_context *context, const char *path, ovl_file_info *info);

/* Sets `framed`, and every holder's copy of a value on a seam, from an array of that shape, give or
 * take axes of length 1. The array may lack the ghosts behind walls that were set. Values are
 * rounded to f32 or f64. One that is too large for f32, that a field of integers cannot hold
 * exactly, or that the file marks as missing is an error, which leaves the field partly loaded.
 * Complex values need a complex field. */
OVL_API ovl_status ovl_file_load(ovl_field *field, const char *path);

/* The same, but cells that are missing or NaN get this value. */
OVL_API ovl_status ovl_file_load_filled(ovl_field *field, const char *path, double missing);

/* For the `flags` of a save: replace the whole file, whatever it holds. */
enum { OVL_OVERWRITE = 1 };

typedef struct {
    size_t size;
    const char *name; /* .h5: of the dataset; default "u" */
    double time;      /* .h5: the time of this file in a series */
    double range[2];  /* .png: the values at the ends of the colour map; default: the field's own */
    int64_t pixels;   /* .png: the most along a side; default 4096, at most 65536 */
    /* .png: one component is shown by its value, several by their vector's length. 0 components:
     * all from the first on. */
    int first_component, components;
    int64_t flags;
    /* .png of three axes: the plane to show lies across OVL_X_FACE, OVL_Y_FACE or OVL_Z_FACE, at
     * the index `slice` within `framed`. Default: the middle one across z. Of its two axes, the
     * first runs to the right. */
    int64_t slice_normal, slice;
} ovl_save_config;
#define OVL_SAVE(...) OVL_CONFIG(ovl_save_config, __VA_ARGS__)

/* The extension, in any letter case, gives the format: .npy; .h5, with a .xdmf file beside it; or
 * .png, which has the first row at the top and shows one plane of three axes. The config may
 * be null. A save into an HDF5 file replaces only the dataset of its name, or is refused. */
OVL_API ovl_status ovl_file_save(ovl_field *field, const char *path, const ovl_save_config *config);

/* Checks, before a long run, that the field could be saved now. Leaves nothing behind. */
OVL_API ovl_status ovl_file_check_save(ovl_field *field, const char *path,
                                       const ovl_save_config *config);

/* The same two for a table of f64 on rank 0's host, such as the records of a stencil's probes, as
 * .npy. The shape is (rows, columns), and either may be 0. The other ranks' sizes and values are
 * ignored. */
OVL_API ovl_status ovl_file_save_table(ovl_context *context, const double *values, int64_t rows,
                                       int64_t columns, const char *path);
OVL_API ovl_status ovl_file_check_save_table(ovl_context *context, int64_t rows, int64_t columns,
                                             const char *path);

/* ---- Checkpoints: all that a run needs to go on, on any ranks and device ----
 *
 * One HDF5 file has up to 1024 fields, of any kind, besides a stencil's, and as many attributes.
 * Names have up to 255 bytes, and no slash. Ghosts at seams and probes' records are not saved. */

typedef struct ovl_checkpoint ovl_checkpoint;

typedef struct {
    const char *name;
    ovl_field *field;
} ovl_named_field;

/* A text, or else `count` numbers. */
typedef struct {
    const char *name, *text;
    const double *values;
    int64_t count;
} ovl_attribute;

/* For the `flags` of a load: go on with the caller's own, where they differ from the saved ones. */
enum {
    OVL_KEEP_RULE = 2,
    OVL_KEEP_CONSTANTS = 4,
    OVL_KEEP_WALLS = 8,
    OVL_KEEP_PERIODIC = 16,
    OVL_KEEP_INPUTS = 32,
    OVL_KEEP_PARAMETERS = 64
};

typedef struct {
    size_t size;
    ovl_stencil *stencil;          /* planned, or null: its fields, frames, parameters and step */
    const ovl_named_field *fields; /* any others */
    int64_t field_count;
    int64_t step;                    /* saved if there is no stencil */
    const ovl_attribute *attributes; /* rank 0's are saved */
    int64_t attribute_count;
    int64_t flags;
} ovl_checkpoint_config;
#define OVL_CHECKPOINT(...) OVL_CONFIG(ovl_checkpoint_config, __VA_ARGS__)

typedef struct {
    size_t size;
    int version; /* of the format */
    int64_t step;
    const ovl_attribute *attributes; /* on every rank, until the checkpoint is closed */
    int64_t attribute_count;
} ovl_checkpoint_info;

/* As ovl_file_save and ovl_file_check_save. The check does not read the attributes' `values`. Both
 * refuse to replace a file that is no checkpoint. */
OVL_API ovl_status ovl_checkpoint_save(ovl_context *context, const char *path,
                                       const ovl_checkpoint_config *config);
OVL_API ovl_status ovl_checkpoint_check_save(ovl_context *context, const char *path,
                                             const ovl_checkpoint_config *config);

/* Refuses a file that is no checkpoint, or is truncated, altered or of a newer format. */
OVL_API ovl_status ovl_checkpoint_open(ovl_context *context, const char *path,
                                       ovl_checkpoint **checkpoint);

/* These two are not collective. The second gives null if there is no such attribute. */
OVL_API ovl_status ovl_checkpoint_describe(const ovl_checkpoint *checkpoint,
                                           ovl_checkpoint_info *info);
OVL_API const ovl_attribute *ovl_checkpoint_attribute(const ovl_checkpoint *checkpoint,
                                                      const char *name);

/* Sets the config's fields, and its stencil's fields, frames, parameters and step. Before anything
 * is changed it refuses a field that the file lacks, or has in another type or shape; and a rule, a
 * constant, walls, a frame, periodic axes or an input that differ from the saved ones. But a frame
 * of zeros gets the saved values, and so does an input that was never written or that another
 * stencil changes. A field whose values fail their checksum leaves the fields undefined. */
OVL_API ovl_status ovl_checkpoint_load(ovl_checkpoint *checkpoint,
                                       const ovl_checkpoint_config *config);

/* Accepts null. A checkpoint does not keep its context alive, so close it first. */
OVL_API void ovl_checkpoint_close(ovl_checkpoint *checkpoint);

#ifdef __cplusplus
}
#endif
#endif
