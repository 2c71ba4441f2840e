/* Loads a rule's shared object, and hands patches to the threads. */
#include "core/arithmetic.h"
#include "device/cpu_compiler.h"
#include "device/embedded.h"

#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PATCH_WIDTH = 2048, /* three such rows for each step fit a core's second-level cache */
    SCRATCH_PITCH = PATCH_WIDTH + 2 * OVL_MOST_STEPS,
    PATCHES_A_THREAD = 4,
    EDGE_WIDTH = 32,
    WORTH_THREADS_UPDATES = 1 << 16
};
_Static_assert((int)PATCH_WIDTH <= OVL_MOST_TERMS, "a row's squares are added in the field's type");

typedef struct {
    int fd; /* stays open, as the loader knows the object by this number */
    void *library;
    void (*sweep)(const ovl_pass *pass, const int lo[2], const int hi[2], void *scratch,
                  long long scratch_pitch, double *sums);
    ovl_memory scratch;
} cpu_program;

static int usual_depth(ovl_type real, bool tested, int64_t tile_cells) {
    return 8;
}

static ovl_grain grain(const ovl_sweep_spec *spec) {
    return (ovl_grain){.align = 1, .width = EDGE_WIDTH};
}

static ovl_status write_sweeps(const ovl_sweep_spec *spec, ovl_blob *source) {
    return ovl_blob_append(source, "%s", ovl_embedded_sweep_cpu_c);
}

static void unload(ovl_device *device, void *handle) {
    cpu_program *program = handle;
    ovl_memory_release(device, &program->scratch);
    if (program->library)
        dlclose(program->library);
    if (program->fd >= 0)
        close(program->fd);
    free(program);
}

/* From a file in memory, which works with no cache and where folders are mounted noexec. */
static ovl_status load(ovl_device *device, const ovl_sweep_spec *spec, const ovl_blob *code,
                       void **handle) {
    cpu_program *program = *handle = calloc(1, sizeof *program);
    OVL_TRY(OVL_ALLOCATED(program));
    program->fd = memfd_create("overlap-rule", MFD_CLOEXEC);
    if (program->fd < 0 || !ovl_blob_write(code, program->fd))
        return OVL_FAIL(OVL_ERR_DEVICE, "cannot load the compiled rule: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", program->fd);
    program->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *entry = program->library ? dlsym(program->library, "ovl_sweep") : NULL;
    if (!entry)
        return OVL_FAIL(OVL_ERR_DEVICE, "cannot load the compiled rule: %s", dlerror());
    memcpy(&program->sweep, &entry, sizeof entry);
    size_t rows = (size_t)3 * spec->depth * device->threads;
    return ovl_memory_allocate(
        device, OVL_ON_HOST, rows * SCRATCH_PITCH * ovl_type_bytes(spec->real), &program->scratch);
}

static void sweep_box(int threads, const cpu_program *program, const ovl_sweep *sweep,
                      const ovl_box *box) {
    const ovl_pass *pass = &sweep->pass;
    int64_t width = ovl_box_length(box, 0), height = ovl_box_length(box, 1);
    size_t scratch_bytes = program->scratch.bytes / threads;
    if (width * height * pass->steps < WORTH_THREADS_UPDATES)
        threads = 1;
    int64_t across = ovl_divide_up(width, PATCH_WIDTH), down = 1;
    if (threads > 1) /* every patch repeats some rows of the one above, so none is made thin */
        down = ovl_min(ovl_divide_up(PATCHES_A_THREAD, across) * threads,
                       ovl_divide_up(height, 8 * (int64_t)pass->steps));

    double *sums = pass->control->sums;
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : sums[:OVL_MOST_STEPS])
    for (int64_t patch = 0; patch < across * down; patch++) {
        int64_t x = box->lo[0] + patch % across * PATCH_WIDTH, row = patch / across;
        int lo[2] = {(int)x, (int)(box->lo[1] + height * row / down)};
        int hi[2] = {(int)ovl_min(x + PATCH_WIDTH, box->hi[0]),
                     (int)(box->lo[1] + height * (row + 1) / down)};
        char *scratch = (char *)program->scratch.data + omp_get_thread_num() * scratch_bytes;
        fenv_t before = ovl_arithmetic_enter();
        program->sweep(pass, lo, hi, scratch, SCRATCH_PITCH, sweep->tested ? sums : NULL);
        ovl_arithmetic_leave(&before);
    }
}

static ovl_status launch(ovl_device *device, void *program, const ovl_sweep *sweep, void *stream) {
    for (int b = 0; b < sweep->count && !sweep->pass.control->hit; b++)
        sweep_box(device->threads, program, sweep, &sweep->boxes[b]);
    return OVL_OK;
}

const ovl_sweep_ops ovl_cpu_sweeps = {
    .usual_depth = usual_depth,
    .most_depth = OVL_MOST_STEPS,
    .grain = grain,
    .write = write_sweeps,
    .prepare = ovl_cc_prepare,
    .compile = ovl_cc_compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};
