/* A stencil is made in phases, each of which has a struct of its own: the user gives a spec, that
 * is described, kernels are built for it, a plan is assembled round them, and runs use that plan.
 */
#ifndef OVL_STENCIL_STENCIL_H
#define OVL_STENCIL_STENCIL_H

#include "codegen/codegen.h"
#include "halo/halo.h"
#include "reduce/reducer.h"
#include "stencil/round.h"

enum {
    OVL_BATCHES_AHEAD = 2, /* that the host queues before it looks at the first */
    OVL_MOST_INTERVAL = 64,
    OVL_USUAL_INTERVALS = 10,
    OVL_MOST_RUNGS = 7,
    OVL_KEPT_RUNS = 8
};

#define OVL_LAST_STEP (INT64_C(1) << 53) /* a fault's date must fit beside its number */

/* How passes and exchanges follow one another. The passes between two exchanges are a round. */
typedef struct {
    int interval; /* passes in a round */
    ovl_schedule schedule;
    ovl_switch graph;
} ovl_exchange_schedule;

/* What decides a plan's speed, and none of its values. Zero is automatic. */
typedef struct {
    ovl_sweep_config config;
    ovl_exchange_schedule exchange;
} ovl_settings;

typedef struct {
    int count;
    int rivals; /* the first so many are timed even without `tune`, unless that is 0 */
    ovl_sweep_config of[OVL_MOST_CONFIGS]; /* the model's best first */
} ovl_configs;

static inline bool ovl_configs_have(const ovl_configs *configs, const ovl_sweep_config *config) {
    bool have = false;
    for (int c = 0; c < configs->count; c++)
        have |= ovl_same_config(&configs->of[c], config);
    return have;
}

/* The parts of a step that have kernels of their own. See ovl_rule. */
enum { OVL_WHOLE, OVL_OUTSIDE, OVL_TOTALS };

typedef struct {
    ovl_sweep_config configs[OVL_MOST_PARTS];
    void *of[OVL_MOST_PARTS];
} ovl_kernels;

/* Loaded kernels, with the config that the main part has in the end, and a schedule to suit. */
typedef struct {
    ovl_sweep_config config;
    ovl_exchange_schedule exchange;
    ovl_kernels *kernels;
} ovl_build;

/* What a value has to do with a point. */
typedef struct {
    int64_t point, cell;
    double weight;
} ovl_point_term;

/* The sources or the probes of one plane. */
typedef struct {
    int kind; /* OVL_SOURCES_OF or OVL_PROBES_OF */
    const ovl_field *field;
    int component;
    int64_t count, term_count, cell_count;
    ovl_point_term *terms;      /* point by point */
    int64_t (*cells)[OVL_AXES]; /* row by row, each once */
    int64_t every, records;
    int64_t stage, first, steps;
    double *samples;
} ovl_point_set;

enum { OVL_MOST_POINT_SETS = 2 * OVL_MOST_FIELDS };

/* A set's cell, where it lies in a box. */
typedef struct {
    int64_t at[OVL_AXES], cell;
} ovl_placed_cell;

/* As in ovl_stencil_info. */
typedef struct {
    ovl_origin origin;
    int trials;
    double modelled_seconds, chosen_seconds;
} ovl_tuning;

/* The tile's wall ghosts of one plane, for even and for odd steps. */
typedef struct {
    int count;
    ovl_box boxes[OVL_SIDES];
    ovl_view views[OVL_SIDES][2];
    bool alternate; /* the two differ */
} ovl_frame;

/* Where each field's values are, and where a pass writes the next. These are the addresses of the
 * tile's first cell. */
typedef struct {
    char *now[OVL_MOST_FIELDS], *spare[OVL_MOST_FIELDS];
    uint32_t rotating; /* remembering fields that just take over their source's array */
} ovl_arrays;

/* What the host changes on the device between runs. */
typedef struct {
    ovl_control control;
    ovl_boundary boundaries[OVL_MOST_FIELDS][OVL_AXES][2];
} ovl_controls;

/* What the device tells the host. A counter shows a control's step and alarms. */
typedef struct {
    ovl_counter after[OVL_BATCHES_AHEAD]; /* a batch that the host attends */
    ovl_counter queued;                   /* after a run that was queued whole */
    double changes[OVL_MOST_FIELDS];      /* the residual of each evolving field */
} ovl_notices;

/* Exchanges that serve 1, 2, 4 and more steps. The last serves a round. */
typedef struct {
    int count;
    int steps[OVL_MOST_RUNGS];
    ovl_halo *changing[OVL_MOST_RUNGS];
    ovl_halo *inputs[OVL_MOST_RUNGS]; /* null if there are none */
    ovl_memory buffers[2];            /* for the messages of the first, and of the second */
} ovl_rungs;

/* All that decides the work of a run that is queued whole. It has no padding. */
typedef struct {
    int64_t steps;
    int measured, sends_inputs;
    int parity;     /* 1 or 2 if frames alternate */
    unsigned stays; /* a bit for each field that is left in place */
} ovl_request;

/* A short run that was made before, with its graph once it has come again. */
typedef struct {
    ovl_request request;
    ovl_arrays before, after;
    void *graph;
} ovl_kept_run;

/* All that passes need besides their kernels. */
typedef struct {
    ovl_sides halos[OVL_MOST_FIELDS];
    ovl_rungs rungs;
    ovl_halo *halo; /* the last rung's, of the fields that change */
    ovl_frame frames[OVL_MOST_FIELDS];
    ovl_memory frame_memory;
    ovl_points points[OVL_MOST_FIELDS][2];
    ovl_memory point_memory, point_groups[OVL_MOST_POINT_SETS], point_values[OVL_MOST_POINT_SETS];
    ovl_reducer totals;
    ovl_memory total_records[OVL_MOST_TOTALS];
    ovl_pass pass; /* the members that no pass changes */
    ovl_round round;
    int split; /* passes that overlap an exchange */
    ovl_halves halves[OVL_MOST_SPLIT];
    ovl_halves lone_halves;                  /* of a pass that has to do so alone */
    ovl_box fast_regions[OVL_MOST_PARTS][2]; /* of a single step, and of several */
    bool tables_shrank; /* below their safe lengths, so only the tiled sweep would find a fault */
    ovl_controls controls; /* the host's copy of the next */
    ovl_memory control, notices;
    ovl_reducer residual;
    void *events[OVL_BATCHES_AHEAD];
    void *interiors_done; /* all but the last of those that overlap an exchange */
    void *graphs[2];      /* by whether they are tested */
    ovl_arrays captured;  /* with which they start and end */
    ovl_kept_run kept[OVL_KEPT_RUNS];
    int oldest_kept;
} ovl_plan;

/* What runs change. */
typedef struct {
    int64_t step;
    /* Records since step 0, of each set of probes and of each total. */
    int64_t gathered[OVL_MOST_POINT_SETS], gathered_totals[OVL_MOST_TOTALS];
    ovl_arrays arrays;
    int fresh;     /* passes that the ghosts of the present arrays can still serve */
    int64_t fault; /* of this run, dated */
    void *stream;  /* in which passes start and end */
    bool in_place;
    uint32_t direct;                /* fields whose passes take the run's arrays as they lie */
    char *results[OVL_MOST_FIELDS]; /* which the last pass writes for those */
    bool copies_out;                /* to other arrays, after the steps have been counted */
    int64_t left;         /* steps that a run which is queued whole has still to queue; else 0 */
    int input_steps;      /* that the inputs' ghosts can serve, if they have not changed */
    bool controls_known;  /* the device has the plan's copy of them, but for the step and alarms */
    int64_t wall_changes; /* that this copy has seen */
    bool unsettled;       /* a queued run may not have ended */
    bool replayed;        /* a user's graph may take steps, so only the device knows their number */
} ovl_run;

struct ovl_stencil {
    ovl_grid *grid;
    ovl_stencil *next; /* of the context */
    const ovl_codegen *codegen;

    ovl_rule_spec spec;
    ovl_field *fields[OVL_MOST_FIELDS]; /* a temporary's has only its walls, and no storage */
    int set_count;
    ovl_point_set sets[OVL_MOST_POINT_SETS];
    ovl_memory tables[OVL_MOST_TABLES];
    ovl_settings asked;
    ovl_omission omit;
    double tune;

    const ovl_rule *rule;
    bool divided; /* the whole rule is kept to the surroundings of its boxes */
    /* On some rank a field's array is the user's, or is lent, so it may not move. */
    bool in_place[OVL_MOST_FIELDS];
    ovl_build build;
    ovl_tuning tuning;
    ovl_plan plan;
    ovl_run run;

    bool planned;
    bool lost;     /* the move of a field failed, and left it without a halo or a buffer */
    bool on_trial; /* see trial.c */
};

/* Null for a part that the stencil lacks, or that would do nothing. */
static inline const ovl_rule *ovl_rule_of(const ovl_stencil *stencil, int part) {
    const ovl_rule *rule = stencil->rule;
    if (part == OVL_WHOLE || !rule)
        return rule;
    if (part == OVL_TOTALS)
        return rule->totals;
    return stencil->divided && (rule->in_step || ovl_rule_planes(rule->outside, OVL_REMEMBERS))
               ? rule->outside
               : NULL;
}

/* That which takes most cells. Settings and tuning are about its kernels. */
static inline int ovl_main_part(const ovl_stencil *stencil) {
    return ovl_rule_of(stencil, OVL_OUTSIDE) ? OVL_OUTSIDE : OVL_WHOLE;
}

static inline int ovl_round_steps(const ovl_stencil *stencil) {
    return stencil->build.exchange.interval * stencil->build.config.depth;
}

/* The field of the stencil's of which a plane is a component. */
static inline int ovl_field_of(const ovl_stencil *stencil, int plane) {
    int f = stencil->spec.field_count - 1;
    while (stencil->spec.fields[f].plane > plane)
        f--;
    return f;
}

/* ---- stencil.c ---- */

/* Both check that the stencil is planned, or is not, and that its fields are not in use. The second
 * also waits for its queued runs. */
ovl_status ovl_stencil_check(const ovl_stencil *stencil, bool planned);
ovl_status ovl_stencil_expect(ovl_stencil *stencil, bool planned);

/* Collective. Fails if the rules or their settings differ among the ranks. */
ovl_status ovl_stencil_match(const ovl_stencil *stencil);

/* Refuses to add anything to a stencil that is null or planned. */
ovl_status ovl_stencil_admit(const ovl_stencil *stencil);

/* ---- fields.c ---- */

void ovl_fields_release(ovl_stencil *stencil);

/* ---- tables.c ---- */

/* Gives the plan's pass the tables as they are now. */
int64_t ovl_table_length(const ovl_stencil *stencil, int t);
void ovl_tables_aim(ovl_stencil *stencil);

/* ---- describe.c ---- */

/* Collective. Describes the rule on this grid, and refuses fields that cannot serve it. Tells
 * whether some array on some rank is one that only the tiled kernel takes. */
ovl_status ovl_stencil_describe_rule(ovl_stencil *stencil, bool *only_tiled);

/* ---- sample.c ---- */

/* Collective. Of the whole rule. It leaves them as they are if the device has no use for them. */
ovl_status ovl_sample_take(const ovl_stencil *stencil, ovl_instructions *instructions);

/* ---- depth.c ---- */

/* Collective. Lists the kernel configs whose halos fit. */
ovl_status ovl_depth_list_configs(const ovl_stencil *stencil, bool only_tiled,
                                  ovl_configs *configs);

/* Collective. The best config for a part other than the main one, beside that one's. */
ovl_status ovl_depth_config_of(const ovl_stencil *stencil, int part, const ovl_sweep_config *main,
                               ovl_sweep_config *config);

/* The ghosts at the largest tile's seams that so many steps read. */
double ovl_depth_ghosts(const ovl_stencil *stencil, int steps);

/* The longest interval whose halos fit, at that depth. */
int ovl_depth_most_interval(const ovl_stencil *stencil, int depth);

/* ---- build.c ---- */

/* Collective. Sets the stencil's build: compiles and loads the kernels, less deeply if they would
 * spill registers, and completes the schedule for them. */
ovl_status ovl_build_make(ovl_stencil *stencil, const ovl_settings *settings);

/* Collective. The same for the first of several configs. The others are compiled beside it, and get
 * builds too unless they would spill; then their kernels are null. After a failure, all kernels
 * that there are must still be unloaded. */
ovl_status ovl_builds_make(ovl_stencil *stencil, const ovl_sweep_config *configs, int count,
                           ovl_exchange_schedule exchange, ovl_build *builds);

/* Accepts null. */
void ovl_kernels_unload(const ovl_stencil *stencil, ovl_kernels *kernels);

/* ---- schedule.c ---- */

/* Those from which an automatic interval is chosen, rising. */
extern const int ovl_usual_intervals[OVL_USUAL_INTERVALS];

/* Whether any rank's passes send messages. */
bool ovl_schedule_sends(const ovl_stencil *stencil);

/* Chooses what is automatic, and limits the rest to what the config's depth and the context allow.
 * Returns the seconds that a step should then take. A stencil that sends needs the link. */
double ovl_schedule_complete(const ovl_stencil *stencil, const ovl_sweep_config *config,
                             ovl_exchange_schedule *exchange);

/* Sets the plan's round and halves, once it has its halo. */
void ovl_schedule_lay_out(ovl_stencil *stencil);

/* ---- boxes.c ---- */

/* Gives the pass the stages' boxes. */
void ovl_boxes_place(ovl_stencil *stencil);

/* The share of the grid that passes of this depth leave to the whole rule, roughly. */
double ovl_boxes_share(const ovl_stencil *stencil, int depth);

/* Cuts a box into those that depend on no stage's box, which are OVL_OUTSIDE, and the others. */
typedef ovl_status (*ovl_piece_fn)(const ovl_box *piece, int part, void *user);
ovl_status ovl_boxes_cut(const ovl_stencil *stencil, const ovl_box *box, ovl_piece_fn visit,
                         void *user);

/* ---- state.c ---- */

/* As in ovl_stencil_info. */
uint64_t ovl_stencil_fingerprint(const ovl_stencil *stencil);

/* ---- halos.c ---- */

/* The ghosts of a field that so many steps need at seams. */
ovl_sides ovl_halos_of(const ovl_stencil *stencil, int f, int steps);

/* Adds its planes that need none on a side, such as the populations that leave through it. */
void ovl_halos_find_idle(const ovl_stencil *stencil, int f, int steps, ovl_idle_planes idle);

/* Collective. Sets the fields' halos for a round, and widens their margins to hold them. First it
 * checks that the whole plan will fit in memory. */
ovl_status ovl_halos_size(ovl_stencil *stencil);

/* ---- rungs.c ---- */

/* The steps that each rung is to serve. */
ovl_rungs ovl_rungs_list(const ovl_stencil *stencil);

/* Collective. Destroy follows a failure too. */
ovl_status ovl_rungs_plan(ovl_stencil *stencil);
void ovl_rungs_destroy(ovl_stencil *stencil);

/* The lowest for so many steps. With 0 it is the last. */
int ovl_rung_for(const ovl_stencil *stencil, int64_t steps);

/* Whether a run of so many steps must send the inputs. It notes that it will. */
bool ovl_rungs_claim_inputs(ovl_stencil *stencil, int64_t steps, bool same);

/* ---- control.c ---- */

/* Gives the device the present parameters and walls, and the run's tolerance. With `all`, it also
 * sets the step and clears the alarms. Otherwise it sends nothing that the device is known to have.
 */
ovl_status ovl_control_send(ovl_stencil *stencil, const ovl_run_config *run, bool all);

/* Ends a batch of so many steps, and shows it to the host. */
ovl_status ovl_control_count(ovl_stencil *stencil, int64_t steps, ovl_counter *shown);

/* The fault that a counter shows, or 0. It is cleared. */
int64_t ovl_control_take_fault(ovl_counter *shown);

/* As a context's `find_fault`. */
ovl_status ovl_control_find_fault(ovl_context *context);

/* Both wait for queued runs and replays. The first is for a stencil with replays, and the second is
 * collective. */
ovl_status ovl_control_learn_step(ovl_stencil *stencil);
ovl_status ovl_control_settle(ovl_stencil *stencil);

/* ---- fast_region.c ---- */

/* The box within which the fast kernel may take passes of up to so many steps. */
ovl_box ovl_fast_region(const ovl_stencil *stencil, const ovl_rule *rule, int steps);

/* ---- plan.c ---- */

/* Collective. Makes the plan for the build. Dismantle frees it, and follows a failure too. */
ovl_status ovl_plan_assemble(ovl_stencil *stencil);
void ovl_plan_dismantle(ovl_stencil *stencil);

/* Frees all that planning made. */
void ovl_stencil_unplan(ovl_stencil *stencil);

/* ---- graphs.c ---- */

/* The passes in a graph: whole rounds, after which every array is back where it was. */
int ovl_graph_passes(const ovl_stencil *stencil);

/* Collective. Does nothing for a stencil without graphs. */
ovl_status ovl_graphs_capture(ovl_stencil *stencil);
void ovl_graphs_drop(ovl_stencil *stencil);

/* Makes a graph of the work that `queue` puts into the run's stream. */
ovl_status ovl_graph_capture(ovl_stencil *stencil, ovl_status (*queue)(ovl_stencil *, const void *),
                             const void *argument, void **graph);

/* Null unless there is a graph that starts from the present arrays. */
void *ovl_graph_for(const ovl_stencil *stencil, bool tested);
ovl_status ovl_graph_launch(ovl_stencil *stencil, void *graph);

/* ---- arrays.c ---- */

/* Takes the fields' arrays at the start of a run, and leaves the values in them at its end. */
void ovl_arrays_borrow(ovl_stencil *stencil);
ovl_status ovl_arrays_return(ovl_stencil *stencil, void *stream);

/* The host's part of that. */
void ovl_arrays_adopt(ovl_stencil *stencil);

bool ovl_arrays_equal(const ovl_arrays *a, const ovl_arrays *b);

/* Gives both buffers of a field its values, if passes write it only around boxes. */
ovl_status ovl_arrays_equalise(ovl_stencil *stencil, void *stream);

/* Makes a pass's outputs the present values. */
void ovl_arrays_swap(ovl_stencil *stencil);

/* ---- run_arrays.c ---- */

ovl_status ovl_run_arrays_check(const ovl_stencil *stencil, const ovl_run_config *run);

/* These come first and last in a run's stream. Only a run that is queued whole may bypass. */
ovl_status ovl_run_arrays_load(ovl_stencil *stencil, const ovl_run_config *run, bool may_bypass);
ovl_status ovl_run_arrays_store(ovl_stencil *stencil, const ovl_run_config *run);

/* Chooses what the next pass, of so many steps, writes for the direct fields. */
void ovl_run_arrays_aim(ovl_stencil *stencil, int steps);

/* With the strides that a field's arrays have in this run. */
ovl_storage ovl_run_storage(const ovl_stencil *stencil, int f);

/* ---- frames.c ---- */

/* Allocates the frames, and gives the pass its boundary conditions. */
ovl_status ovl_frames_plan(ovl_stencil *stencil);

/* Brings the host's copy of the walls' numbers up to date, and says whether they had changed. */
bool ovl_frames_note_walls(ovl_stencil *stencil);

bool ovl_frames_alternate(const ovl_stencil *stencil);

/* Readies a run. Exchanges the halos, which carry the walls on past the tile, and keeps the fields'
 * wall ghosts as the frames of this step. */
ovl_status ovl_frames_keep(ovl_stencil *stencil, bool sends_inputs);

/* Puts the present step's frames into the wall ghosts of the fields that change. */
ovl_status ovl_frames_restore(ovl_stencil *stencil, void *stream);

/* For a change in the step's parity: the next step keeps the frames that it was to have. */
ovl_status ovl_frames_flip(ovl_stencil *stencil);

/* ---- points.c ---- */

/* Collective. Adds a set that has its kind and its own settings, with the points or else the cells.
 * `status` is that of the caller's own checks. */
ovl_status ovl_points_add(ovl_stencil *stencil, const char *name, ovl_point_set set,
                          const double *points, const int64_t *cells, ovl_status status);
ovl_status ovl_points_find(const ovl_stencil *stencil, const char *name, int kind, int *set);
int ovl_points_plane(const ovl_stencil *stencil, const ovl_point_set *set);
void ovl_points_free(ovl_point_set *set);

/* Counts the cells that a rank takes, and lists them row by row unless that is null. Those of
 * sources include the halo's. */
int64_t ovl_points_place(const ovl_stencil *stencil, const ovl_point_set *set, int rank,
                         ovl_placed_cell *cells);

/* On this rank's device, for all sets. */
double ovl_points_bytes(const ovl_stencil *stencil);

/* The second gives a set's records or samples a new array, and keeps the old one if it fails. */
ovl_status ovl_points_plan(ovl_stencil *stencil);
ovl_status ovl_points_plan_values(ovl_stencil *stencil, int set);

/* ---- sources.c ---- */

/* Sets values[step * count + i] to what the sources add to each of those cells. */
ovl_status ovl_sources_spread(const ovl_point_set *set, const ovl_placed_cell *cells, int64_t count,
                              double *values);

/* ---- probes.c ---- */

/* Refuses a run whose records might not fit. */
ovl_status ovl_probes_admit(const ovl_stencil *stencil, int64_t steps);

/* ---- totals.c ---- */

/* Collective. */
ovl_status ovl_totals_plan(ovl_stencil *stencil);

ovl_status ovl_totals_admit(const ovl_stencil *stencil, int64_t steps);

/* The most steps in a pass; and the first step after that one whose totals need a pass of their
 * own, or INT64_MAX. */
int64_t ovl_totals_depth(const ovl_stencil *stencil);
int64_t ovl_totals_due(const ovl_stencil *stencil, int64_t step);

/* Sums the sweeps' totals over the ranks, and delivers those of a set, so many steps into a batch.
 */
ovl_status ovl_totals_deliver(ovl_stencil *stencil, int steps, uint32_t totals, bool recorded);

/* ---- pass.c ---- */

/* Queues passes of so many steps, from `offset` steps into a batch, and swaps the arrays. It takes
 * one of *count, or those that overlap one exchange, and leaves their number there. */
ovl_status ovl_passes_queue(ovl_stencil *stencil, int offset, int steps, bool tested, int *count);

/* Queues a pass that takes all totals of the present arrays, so many steps into a batch. */
ovl_status ovl_pass_totals(ovl_stencil *stencil, int steps, bool recorded);

/* Queues an exchange that overlaps nothing, and so starts a round. */
ovl_status ovl_pass_refresh(ovl_stencil *stencil);

/* Sums the pass's changes over the ranks. */
ovl_status ovl_pass_sum(ovl_stencil *stencil, int steps);

/* ---- residual.c ---- */

/* Collective. */
ovl_status ovl_residual_plan(ovl_stencil *stencil);

/* Collective. Queues the exact residual of each evolving field, for the one step that `step` takes
 * or queues. */
ovl_status ovl_residual_queue(ovl_stencil *stencil, ovl_status (*step)(ovl_stencil *, void *),
                              void *argument);

/* Of all those fields, once the device has got that far. */
double ovl_residual_of(const ovl_stencil *stencil);

/* ---- queue.c ---- */

/* Whether no graph of steady passes would take part in it. */
bool ovl_run_is_short(const ovl_stencil *stencil, int64_t steps);

/* Puts a whole run into its stream, which may be being captured. Nothing is tested. */
ovl_status ovl_run_queue(ovl_stencil *stencil, const ovl_run_config *run, bool measured,
                         bool captured);

/* Drops the graphs of short runs. */
void ovl_runs_forget(ovl_stencil *stencil);

/* Waits for a run that was queued. */
ovl_status ovl_run_await(ovl_stencil *stencil);

/* ---- batches.c ---- */

/* While a stencil attends its exchanges, it times them itself: by a post while it launches, and
 * else as it waits. */
void ovl_batches_attend(ovl_stencil *stencil, bool attends);
void ovl_batches_post(ovl_stencil *stencil, bool launching);

/* Queues so many steps, with none tested. It leaves in *uncounted those of the last batch, which it
 * has not ended, and goes on from there. */
ovl_status ovl_batches_queue(ovl_stencil *stencil, int64_t steps, bool with_graphs, int *uncounted);

/* Takes steps up to number `end`, but stops just before the first tested step that may have
 * converged. A run with a `check_every` of 0 tests none. Progress counts from step `first`. */
ovl_status ovl_batches_run(ovl_stencil *stencil, const ovl_run_config *run, int64_t first,
                           int64_t end);

#endif
