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
    LINE = 64,
    KEPT_BYTES = 384 << 10, /* of a thread's rows, which are to stay in its second-level cache */
    TURN_ROWS = 4,
    NARROWEST = 256,
    LONGEST_BLOCK = 128,
    WIDEST = OVL_MOST_TERMS - LONGEST_BLOCK, /* a row's squares may be added in f32 */
    LARGE_TILE = 1 << 21,
    STAGED_BYTES = 128 << 10,
    PATCHES_A_THREAD = 4,
    WORTH_THREADS_UPDATES = 1 << 16
};

typedef void (*sweep_fn)(const ovl_pass *pass, ovl_patch patch, const ovl_probe *probe,
                         char *scratch, ovl_control *findings);

typedef struct {
    ovl_sweep_spec spec;
    int fd; /* stays open, as the loader knows the object by this number */
    void *library;
    sweep_fn fast, general;
    int64_t staged_bytes;
    ovl_memory scratch;
} cpu_program;

/* A box in equal patches. Columns that are too few for another one join the last. */
typedef struct {
    ovl_box box;
    sweep_fn sweep;
    int size[2];
    int least;
} band;

static bool is_fast_on(const ovl_view *array) {
    return array->stride[0] == array->cell_bytes;
}

/* On a small tile, a deep pass would stage too many cells. The other depths are for tuning. */
static int list_forms(const ovl_device *device, const ovl_sweep_spec *spec, const ovl_box *tile,
                      bool insist, ovl_form forms[OVL_MOST_FORMS]) {
    static const int quarters[] = {4, 2, 8, 3, 6, 1}; /* of the usual depth */
    int64_t cells = ovl_box_cells(tile);
    int64_t usual = (cells < LARGE_TILE ? 8 : 16) / ovl_max(ovl_sweep_farthest(spec), 1);
    int count = 0;
    for (int i = 0; i < OVL_COUNT(quarters); i++) {
        int depth =
            insist ? spec->depth : (int)ovl_min(ovl_max(usual * quarters[i] / 4, 1), spec->depth);
        bool listed = false;
        for (int f = 0; f < count; f++)
            listed |= forms[f].depth == depth;
        if (!listed)
            forms[count++] =
                (ovl_form){depth, .seconds = 1e-9 * (double)cells * depth / device->threads};
    }
    return count;
}

static ovl_grain grain(const ovl_sweep_spec *spec, int steps) {
    int line = LINE / ovl_sweep_widest_bytes(spec);
    return (ovl_grain){
        .chunk = 1, .rows = 1, .start = line, .least = (int)ovl_min(4L * line, LONGEST_BLOCK)};
}

/* In the fast sweep's ring, each step writes one stencil's height behind the step before. */
static int ring_rows(const ovl_sweep_spec *spec) {
    return (spec->depth - 1) * (ovl_sweep_spread(spec, 1, 1) + 1) + TURN_ROWS;
}

/* The rings of all members, as the bytes of one column. */
static int64_t kept_bytes(const ovl_sweep_spec *spec) {
    return (int64_t)ovl_sweep_cell_bytes(spec, spec->changing) / 2 * ring_rows(spec);
}

static int patch_width(const ovl_sweep_spec *spec) {
    return (int)ovl_min(ovl_max(KEPT_BYTES / kept_bytes(spec) / LINE * LINE, NARROWEST), WIDEST);
}

static int scratch_lead(const ovl_sweep_spec *spec) {
    return (int)ovl_round_up((int64_t)spec->depth * spec->reach[0][0], LINE);
}

static int scratch_pitch(const ovl_sweep_spec *spec) {
    return scratch_lead(spec) + patch_width(spec) + LONGEST_BLOCK +
           (int)ovl_round_up((int64_t)spec->depth * spec->reach[0][1], LINE);
}

static ovl_status write_sweeps(const ovl_sweep_spec *spec, ovl_blob *source) {
    ovl_grain g = grain(spec, spec->depth);
    return ovl_blob_append(
        source,
        "#define OVL_TURN_ROWS %d\n#define OVL_RING_ROWS %d\n"
        "#define OVL_SCRATCH_LEAD %d\n#define OVL_SCRATCH_PITCH %d\n#define OVL_BLOCK %d\n"
        "#define OVL_LINE %d\n#define OVL_LINE_CELLS %d\n%s",
        TURN_ROWS, ring_rows(spec), scratch_lead(spec), scratch_pitch(spec), g.least, LINE, g.start,
        ovl_embedded_sweep_cpu_c);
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

static ovl_status find_sweep(const cpu_program *program, const char *name, sweep_fn *sweep) {
    void *entry = program->library ? dlsym(program->library, name) : NULL;
    if (!entry)
        return OVL_FAIL(OVL_ERR_COMPILE, "cannot load the compiled rule: %s", dlerror());
    memcpy(sweep, &entry, sizeof entry);
    return OVL_OK;
}

/* From a file in memory, which works with no cache and where folders are mounted noexec. */
static ovl_status load(ovl_device *device, const ovl_sweep_spec *spec, const ovl_blob *code,
                       void **handle, ovl_fit *fit) {
    cpu_program *program = *handle = calloc(1, sizeof *program);
    OVL_TRY(OVL_ALLOCATED(program));
    program->spec = *spec;
    program->fd = memfd_create("overlap-rule", MFD_CLOEXEC);
    if (program->fd < 0 || !ovl_blob_write(code, program->fd))
        return OVL_FAIL(OVL_ERR_DEVICE, "cannot load the compiled rule: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", program->fd);
    program->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    OVL_TRY(find_sweep(program, "ovl_fast", &program->fast));
    OVL_TRY(find_sweep(program, "ovl_general", &program->general));
    program->staged_bytes =
        ovl_max(STAGED_BYTES, ovl_staged_bytes(spec, spec->depth, LINE, LINE / 2));
    int64_t bytes = ovl_max(program->staged_bytes, kept_bytes(spec) * scratch_pitch(spec));
    return ovl_memory_allocate(device, OVL_ON_HOST, ovl_round_up(bytes, LINE) * device->threads,
                               &program->scratch);
}

/* Every patch repeats some rows of the one above, so none is made thin. */
static band fast_band(const cpu_program *program, int steps, const ovl_box *box, int threads) {
    int width = patch_width(&program->spec);
    int64_t height = ovl_box_length(box, 1), across = ovl_divide_up(ovl_box_length(box, 0), width);
    int64_t down =
        ovl_min(ovl_divide_up(PATCHES_A_THREAD, across) * threads,
                ovl_divide_up(height, 4 * ovl_sweep_spread(&program->spec, 1, steps) + 1));
    return (band){*box,
                  program->fast,
                  {width, (int)ovl_divide_up(height, down)},
                  grain(&program->spec, steps).least};
}

static int list_bands(const cpu_program *program, const ovl_sweep *sweep, int threads,
                      band *bands) {
    const ovl_sweep_spec *spec = &program->spec;
    int count = 0, steps = sweep->pass.steps;
    for (int b = 0; b < sweep->count; b++) {
        ovl_box fast = sweep->boxes[b], layers[OVL_SIDES];
        int staged = ovl_sweep_divide(spec, sweep, grain(spec, steps), &fast, layers);
        if (ovl_box_cells(&fast))
            bands[count++] = fast_band(program, steps, &fast, threads);
        for (int i = 0; i < staged; i++, count++) {
            bands[count] = (band){layers[i], program->general, .least = 1};
            ovl_staged_size(spec, steps, &layers[i], program->staged_bytes, bands[count].size);
        }
    }
    return count;
}

/* Called by all threads. The caller's own one moves messages on between its patches; a failure of
 * that shows when they are waited for. */
static void sweep_band(const ovl_sweep *sweep, const band *b, char *scratch,
                       ovl_control *findings) {
    int64_t across = (ovl_box_length(&b->box, 0) - b->least) / b->size[0] + 1;
    int64_t down = ovl_divide_up(ovl_box_length(&b->box, 1), b->size[1]);
#pragma omp for schedule(dynamic) nowait
    for (int64_t index = 0; index < across * down; index++) {
        if (sweep->attend && omp_get_thread_num() == 0)
            sweep->attend(sweep->halo);
        ovl_patch patch;
        for (int a = 0; a < 2; a++) {
            patch.lo[a] = (int)(b->box.lo[a] + (a ? index / across : index % across) * b->size[a]);
            patch.hi[a] = (int)ovl_min((int64_t)patch.lo[a] + b->size[a], b->box.hi[a]);
        }
        if (index % across == across - 1)
            patch.hi[0] = (int)b->box.hi[0];
        b->sweep(&sweep->pass, patch, NULL, scratch, findings);
    }
}

static void work(const cpu_program *program, const ovl_sweep *sweep, const band *bands, int count,
                 char *scratch) {
    const ovl_pass *pass = &sweep->pass;
    ovl_control findings = {0};
    fenv_t before = ovl_arithmetic_enter();
    for (int b = 0; b < count; b++)
        sweep_band(sweep, &bands[b], scratch, &findings);
#pragma omp for nowait
    for (int p = 0; p < sweep->probes; p++) {
        const int *cell = pass->probes[p].cell;
        program->general(pass, (ovl_patch){{cell[0], cell[1]}, {cell[0] + 1, cell[1] + 1}},
                         &pass->probes[p], scratch, &findings);
    }
    ovl_arithmetic_leave(&before);
#pragma omp critical(ovl_findings)
    {
        ovl_verdict *verdict = &pass->control->verdict;
        verdict->fault = ovl_max(verdict->fault, findings.verdict.fault);
        for (int t = 0; t < pass->steps; t++)
            pass->control->sums[t] += findings.sums[t];
    }
}

static ovl_status launch(ovl_device *device, void *handle, const ovl_sweep *sweep, void *stream) {
    const cpu_program *program = handle;
    if (sweep->pass.control->verdict.hit)
        return OVL_OK;
    int64_t cells = (int64_t)sweep->probes * LINE;
    for (int b = 0; b < sweep->count; b++)
        cells += ovl_box_cells(&sweep->boxes[b]);
    int threads = cells * sweep->pass.steps < WORTH_THREADS_UPDATES ? 1 : device->threads;
    band bands[OVL_MOST_BANDS];
    int count = list_bands(program, sweep, threads, bands);
    size_t share = program->scratch.bytes / device->threads;
#pragma omp parallel num_threads(threads)
    work(program, sweep, bands, count,
         (char *)program->scratch.data + omp_get_thread_num() * share);
    return OVL_OK;
}

const ovl_sweep_ops ovl_cpu_sweeps = {
    .is_fast_on = is_fast_on,
    .forms = list_forms,
    .grain = grain,
    .write = write_sweeps,
    .prepare = ovl_cc_prepare,
    .compile = ovl_cc_compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};
