#include "trial.h"

#include "baseline.h"
#include "instance.h"
#include "report.h"

#include <math.h>
#include <sys/resource.h>

/* The least in a timed run. A scheme's step is worth several. */
enum { GPU_STEPS = 960, CPU_STEPS = 96, SCHEME_WORTH = 10 };

/* Both are odd, and end within a pass. The second reaches into replayed graphs, and is for grids so
 * small that a GPU can afford it. */
enum { CHECKED_STEPS = 101, MORE_CHECKED_STEPS = 2503, SMALL_CELLS = 1 << 23 };

/* A volume's steps are dear. A timed run has fewer still, in proportion, if a step moves more than
 * so many bytes for a cell. */
enum { GPU_VOLUME_STEPS = 240, CPU_VOLUME_STEPS = 24, LIGHT_BYTES = 16, CHECKED_VOLUME_STEPS = 19 };

/* Primes, so that strips and patches end raggedly. */
static workload ragged(const workload *w) {
    return is_volume(w) ? (workload){w->problem, w->type, {149, 71, 53}, w->residual}
                        : (workload){w->problem, w->type, {2039, 1021}, w->residual};
}

static int64_t checked_steps(const bench *b, const workload *w) {
    bool cheap = b->info.device == OVL_DEVICE_GPU && cells_in(w->size) <= SMALL_CELLS;
    int64_t steps = cheap ? MORE_CHECKED_STEPS : CHECKED_STEPS;
    if (is_volume(w))
        steps = cheap ? CHECKED_STEPS : CHECKED_VOLUME_STEPS;
    return b->options.steps && b->options.steps < steps ? b->options.steps : steps;
}

/* Unless the pointer is null, it then times the plan too. */
static ovl_status checksum_of(bench *b, workload w, ovl_stencil_config settings, uint64_t *checksum,
                              timing *time) {
    instance it;
    ovl_status status = instance_open(&it, b, &w, settings);
    if (!status && !b->options.plan)
        status = instance_checksum(&it, checked_steps(b, &w), checksum);
    if (!status && !b->options.plan && time)
        status = time_task(b, instance_task(&it), LEAST_BASELINE_STEPS, false, time);
    instance_close(&it);
    return status;
}

ovl_status find_reference(bench *b, const workload *w, reference *r) {
    const ovl_stencil_config single = {.fuse = 1, .interval = 1, .schedule = OVL_SCHEDULE_SERIAL};
    workload untested = *w;
    untested.residual = false;
    *r = (reference){0};
    bool is_baseline = (is_scheme(w->problem) || is_volume(w)) && !b->options.no_baseline;
    bool has_loop = w->problem->baseline && !(is_volume(w) && b->info.device == OVL_DEVICE_GPU);
    if (!has_loop || b->options.no_baseline)
        TRY(checksum_of(b, untested, single, &r->checksum, is_baseline ? &r->baseline : NULL));
    else if (!b->options.plan)
        TRY(run_baseline(b, w, checked_steps(b, w), &r->checksum, &r->baseline));
    return checksum_of(b, ragged(&untested), single, &r->ragged, NULL);
}

static ovl_stencil_config settings_of(const ovl_stencil_info *plan) {
    return (ovl_stencil_config){.schedule = plan->schedule,
                                .fuse = plan->fuse,
                                .interval = plan->interval,
                                .lane_cells = plan->lane_cells,
                                .warp_steps = plan->warp_steps,
                                .graph = plan->graph ? OVL_SWITCH_ON : OVL_SWITCH_OFF};
}

static ovl_status verify(bench *b, instance *it, const reference *r) {
    uint64_t checksum = 0;
    TRY(checksum_of(b, ragged(&it->work), settings_of(&it->plan), &checksum, NULL));
    if (b->options.plan)
        return OVL_OK;
    if (checksum != r->ragged)
        return ovl_error_set(WRONG_RESULT, "the result differs from single steps on a ragged size");
    TRY(instance_checksum(it, checked_steps(b, &it->work), &checksum));
    if (checksum != r->checksum)
        return ovl_error_set(WRONG_RESULT, "the result differs from %s",
                             r->baseline.count ? "the baseline's" : "single steps");
    return instance_check_values(it);
}

static int64_t least_steps(const bench *b, const workload *w) {
    bool gpu = b->info.device == OVL_DEVICE_GPU;
    if (!is_volume(w))
        return (gpu ? GPU_STEPS : CPU_STEPS) / (is_scheme(w->problem) ? SCHEME_WORTH : 1);
    int bytes = bytes_moved(w) > LIGHT_BYTES ? bytes_moved(w) : LIGHT_BYTES;
    return ((gpu ? GPU_VOLUME_STEPS : CPU_VOLUME_STEPS) * LIGHT_BYTES + bytes - 1) / bytes;
}

/* Left to itself, a run is of whole intervals. The last step of a tested run is a pass of its own.
 */
static ovl_status time_steps(bench *b, instance *it, timing *time) {
    if (b->options.steps)
        return time_task(b, instance_task(it), b->options.steps, true, time);
    int64_t round = (int64_t)it->plan.fuse * (it->plan.interval ? it->plan.interval : 1);
    int64_t least = least_steps(b, &it->work);
    it->extra_steps = it->work.residual;
    return time_task(b, instance_task(it), (least + round - 1) / round * round, false, time);
}

static ovl_status time_interior(const bench *b, instance *it, timing *time) {
    enum { PASSES = 32 };
    double each[MOST_REPEATS];
    it->extra_steps = 0;
    for (int run = 0; run < b->options.repeats; run++) {
        ovl_timers_report timers = OVL_INIT(ovl_timers_report);
        TRY(ovl_timers_reset(b->context));
        TRY(run_to_verify(b, instance_task(it), (int64_t)PASSES * it->plan.fuse));
        TRY(ovl_timers_read(b->context, &timers));
        each[run] = timers.interior.max / PASSES;
    }
    *time = timing_of(each, (int)b->options.repeats, PASSES);
    return OVL_OK;
}

static void measure_memory(const bench *b, trial *t) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    t->host_bytes = (int64_t)1024 * usage.ru_maxrss;
    t->gpu_bytes = b->device.ops->bytes_in_use ? b->device.ops->bytes_in_use() : 0;
}

static ovl_status measure(bench *b, instance *it, const reference *r, bool whole, trial *t) {
    if (whole)
        TRY(verify(b, it, r));
    if (b->options.plan)
        return OVL_OK;
    if (!whole) /* to warm up */
        TRY(run_to_verify(b, instance_task(it), checked_steps(b, &it->work)));
    timing time;
    TRY(time_steps(b, it, &time));
    if (whole)
        TRY(instance_check_values(it));
    if (b->connection.timers)
        TRY(time_interior(b, it, &t->interior));
    t->verified = whole;
    t->time = time;
    measure_memory(b, t);
    return OVL_OK;
}

ovl_status run_trial(bench *b, const workload *w, const reference *r, ovl_stencil_config settings,
                     trial *t) {
    instance it;
    double start = MPI_Wtime();
    ovl_status status = instance_open(&it, b, w, settings);
    *t = (trial){it.plan, MPI_Wtime() - start};
    if (!status)
        status = measure(b, &it, r, settings.omit == OVL_OMIT_NOTHING, t);
    instance_close(&it);
    return status;
}

/* Takes a digit off a number whose bases are the lists' lengths. */
static const int64_t *take_item(const option_list *l, int *n) {
    int count = l->count ? l->count : 1, digit = *n % count;
    *n /= count;
    return l->items[digit];
}

bool nth_setting(const options *o, int n, ovl_stencil_config *settings) {
    *settings = (ovl_stencil_config){.tune = o->tune};
    settings->graph = *take_item(&o->graphs, &n);
    settings->schedule = *take_item(&o->schedules, &n);
    settings->interval = *take_item(&o->intervals, &n);
    const int64_t *shape = take_item(&o->shapes, &n);
    settings->lane_cells = (int)shape[0];
    settings->warp_steps = (int)shape[1];
    settings->fuse = *take_item(&o->depths, &n);
    return n == 0;
}

void report_workload(const workload *w) {
    report_text("rule", "rule", w->problem->name);
    report_text("type", "type", ovl_type_name(w->type));
    report_size("size", "size", w->size);
    report_flag("residual_tested", NULL, w->residual);
    if (w->residual)
        report_note("residual");
}

static void report_tuning(const bench *b, const ovl_stencil_info *plan) {
    bool shown = b->options.tune > 0;
    report_text("origin", shown ? "origin" : NULL, plan->fuse ? origin_name(plan->origin) : NULL);
    report_count("trials", shown ? "trials" : NULL, plan->trials);
    report_figure("modelled_seconds", NULL, plan->modelled_seconds);
    report_figure("chosen_seconds", NULL, plan->chosen_seconds);
    report_figure(NULL, shown ? "modelled, us" : NULL, 1e6 * plan->modelled_seconds);
    report_figure(NULL, shown ? "chosen, us" : NULL, 1e6 * plan->chosen_seconds);
}

static void report_plan(const bench *b, const trial *t) {
    const ovl_stencil_info *plan = &t->plan;
    report_count("fuse", "fuse", plan->fuse);
    report_size("shape", "shape", (int64_t[OVL_AXES]){plan->lane_cells, plan->warp_steps});
    report_count("interval", "interval", plan->interval);
    report_text("schedule", "schedule", plan->fuse ? ovl_schedule_name(plan->schedule) : NULL);
    report_flag("graph", "graph", plan->graph);
    report_tuning(b, plan);
    bool shown = b->options.plan || b->options.section == STEPS || b->options.section == VOLUMES;
    report_figure("plan_seconds", shown ? "plan, s" : NULL, t->plan_seconds);
}

void report_trial(const bench *b, const workload *w, const reference *r, const trial *t,
                  bool computes) {
    int64_t cells[OVL_AXES] = {0};
    if (t->time.count)
        count_cells(w, cells);
    double gcells = computes ? cells_in(cells) / 1e9 : NAN;
    double bound = b->copy_rate / 1e9 / bytes_moved(w);
    double rate = gcells / t->time.median, baseline = gcells / r->baseline.median;
    if (!b->options.plan) {
        report_count("steps", "steps", t->time.count);
        report_figure("gcells_per_s", "Gcell/s", rate);
        report_timing("us_per_step", "us a step", &t->time);
        report_figure("copy_bound_gcells_per_s", NULL, bound);
        report_figure("x_copy_bound", "x copy bound", rate / bound);
        report_figure("baseline_gcells_per_s", "baseline, Gcell/s", baseline);
        report_timing("baseline_us_per_step", NULL, &r->baseline);
        report_figure("x_baseline", "x baseline", rate / baseline);
        report_count("gpu_bytes", NULL, t->gpu_bytes);
        if ((is_scheme(w->problem) || is_volume(w)) && b->info.gpus)
            report_figure(NULL, "GB", (double)t->gpu_bytes / 1e9);
        report_count("host_bytes", NULL, t->host_bytes);
        report_flag("verified", NULL, t->verified);
    }
    report_plan(b, t);
}
