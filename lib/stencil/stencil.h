#ifndef OVL_STENCIL_STENCIL_H
#define OVL_STENCIL_STENCIL_H

#include "halo/halo.h"
#include "reduce/reducer.h"
#include "stencil/rule.h"

enum {
    OVL_BATCHES_AHEAD = 2, /* that the host queues before it looks at the first */
    OVL_MOST_INTERVAL = 64,
    OVL_USUAL_INTERVALS = 10
};

#define OVL_LAST_STEP (INT64_C(1) << 53) /* a fault's date must fit beside its number */

/* A field's probes. This rank's records lie in a ring, each with a value for each of its probes. */
typedef struct {
    ovl_probes_config config; /* with our copy of the cells; zeroed if there are none */
    int64_t gathered;         /* records, since step 0 */
    ovl_memory records;
} ovl_probes;

/* The tile's wall ghosts of one field, for even and for odd steps. */
typedef struct {
    int count;
    ovl_box boxes[4];
    ovl_view views[4][2];
    bool alternate; /* the two differ */
} ovl_frame;

/* What a stencil holds for each of its rule's members. */
typedef struct {
    ovl_field *field;
    ovl_probes probes;
    bool in_place; /* on some rank its array is the user's, or is lent: it may not move */
    ovl_sides halo;
    ovl_frame frame;
} ovl_member;

/* During a run: where each member's values are, and where a pass writes the next. These are the
 * addresses of the tile's first cell. */
typedef struct {
    char *now[OVL_MOST_MEMBERS], *spare[OVL_MOST_MEMBERS];
    uint32_t rotating; /* remembering members that just take over their source's array */
} ovl_arrays;

/* The host's end of a run's control. */
typedef struct {
    ovl_control control;
    struct {
        long long step;
        ovl_verdict verdict;
    } after[OVL_BATCHES_AHEAD]; /* a batch */
} ovl_mailbox;

/* How passes follow one another. Those between two exchanges are a round. */
typedef struct {
    int interval; /* passes in a round */
    ovl_schedule schedule;
    ovl_switch graph;
} ovl_pace;

/* What decides a plan's speed, and none of its values. Zero is automatic. */
typedef struct {
    ovl_form form;
    ovl_pace pace;
} ovl_settings;

typedef struct {
    int count;
    ovl_form of[OVL_MOST_FORMS]; /* the model's best first */
} ovl_forms;

static inline bool ovl_same_form(const ovl_form *a, const ovl_form *b) {
    return a->depth == b->depth && a->cells == b->cells && a->levels == b->levels;
}

/* As in ovl_stencil_info. */
typedef struct {
    ovl_origin origin;
    int trials;
    double modelled_seconds, chosen_seconds;
} ovl_tuning;

struct ovl_stencil {
    ovl_grid *grid;
    ovl_stencil *next; /* of the context */
    ovl_rule rule;
    ovl_member members[OVL_MOST_MEMBERS];
    ovl_settings asked;
    ovl_omission omit;
    double tune;
    int64_t step;

    bool planned;  /* this and all below are made by planning */
    bool lost;     /* the move of a field failed, and left it without a halo or a buffer */
    bool on_trial; /* see trial.c */
    ovl_pace pace;
    void *program;
    ovl_tuning tuning;

    ovl_halo *halo;       /* this and all below are made by assembly */
    ovl_halo *input_halo; /* for one exchange a run, if there are inputs */
    ovl_memory frames, behind, probes;
    int probe_count;
    ovl_pass pass;     /* the members that no pass changes */
    ovl_halves halves; /* of the pass that overlaps an exchange */
    ovl_box clear[2];  /* for the fast sweeps: of a single step, and of several */
    ovl_memory control, mailbox;
    ovl_reducer residual;
    void *events[OVL_BATCHES_AHEAD];
    void *graphs[2];     /* by whether they are tested */
    ovl_arrays captured; /* with which they start and end */

    ovl_arrays arrays;
    int fresh;     /* passes that the ghosts of the present arrays can still serve */
    int64_t fault; /* of this run, dated */
};

/* ---- stencil.c ---- */

/* Checks that the stencil is planned, or is not, and that its fields are not in use. */
ovl_status ovl_stencil_expect(const ovl_stencil *stencil, bool planned);

/* Collective. Fails if the rules or their settings differ among the ranks. */
ovl_status ovl_stencil_match(const ovl_stencil *stencil);

/* Refuses to add anything to a stencil that is null or planned. */
ovl_status ovl_stencil_admit(const ovl_stencil *stencil);

/* ---- depth.c ---- */

/* Collective. Scans the rule, refuses fields that cannot serve it, and lists its forms. */
ovl_status ovl_depth_survey(ovl_stencil *stencil, ovl_forms *forms);

/* The ghosts at the largest tile's seams that so many steps read. */
double ovl_depth_ghosts(const ovl_stencil *stencil, int steps);

/* The longest interval that the spec's depth leaves room for. */
int ovl_depth_most_interval(const ovl_stencil *stencil);

/* ---- model.c ---- */

/* Those from which an automatic interval is chosen, rising. */
extern const int ovl_usual_intervals[OVL_USUAL_INTERVALS];

/* Whether any rank's passes send messages. */
bool ovl_model_sends(const ovl_stencil *stencil);

/* For the stencil's pace. */
double ovl_model_exchange_seconds(const ovl_stencil *stencil);

/* Chooses what is automatic in a pace, and limits the rest to what the spec and context allow. */
ovl_pace ovl_model_complete(const ovl_stencil *stencil, double pass_seconds, ovl_pace given);

/* ---- boxes.c ---- */

/* The tile, with the ghosts at its seams that the later passes of a round need. */
ovl_box ovl_boxes_grown(const ovl_stencil *stencil, int later_passes);

/* Sets the interior and the edges. */
void ovl_boxes_divide(ovl_stencil *stencil, ovl_grain grain);

/* ---- room.c ---- */

/* Collective. Sets the members' halos for a round, and makes room for them. First it checks that
 * the whole plan will fit in memory. */
ovl_status ovl_room_make(ovl_stencil *stencil);

/* ---- clear.c ---- */

/* Whether all ghosts behind a wall on that side would be a frame's or a constant. */
bool ovl_clear_is_fixed(const ovl_stencil *stencil, int side);

/* The box within which the fast sweep may take passes of up to so many steps. */
ovl_box ovl_clear_find(const ovl_stencil *stencil, int steps);

/* ---- plan.c ---- */

void ovl_plan_shape(ovl_sweep_spec *spec, const ovl_form *form);

/* Collective. Makes the program, and completes the pace for it. */
ovl_status ovl_plan_build(ovl_stencil *stencil, const ovl_settings *settings);

/* Collective. Makes all else that passes need. Dismantle frees that, and follows a failure too. */
ovl_status ovl_plan_assemble(ovl_stencil *stencil);
void ovl_plan_dismantle(ovl_stencil *stencil);

/* Frees what planning made. */
void ovl_stencil_unplan(ovl_stencil *stencil);

/* ---- program.c ---- */

/* Collective. Compiles and loads the rule, less deeply if it would spill registers. */
ovl_status ovl_program_build(ovl_stencil *stencil);

/* ---- graphs.c ---- */

/* The passes in a graph: whole rounds, after which every array is back in its part. */
int ovl_graph_passes(const ovl_stencil *stencil);

/* Collective. Does nothing for a stencil without graphs. */
ovl_status ovl_graphs_capture(ovl_stencil *stencil);
void ovl_graphs_drop(ovl_stencil *stencil);

/* Null unless there is a graph that starts from the present arrays. */
void *ovl_graph_for(const ovl_stencil *stencil, bool tested);
ovl_status ovl_graph_launch(ovl_stencil *stencil, void *graph);

/* ---- arrays.c ---- */

/* Takes the fields' arrays at the start of a run, and leaves the values in them at its end. */
void ovl_arrays_borrow(ovl_stencil *stencil);
ovl_status ovl_arrays_return(ovl_stencil *stencil, void *stream);

/* Makes a pass's outputs the present values. */
void ovl_arrays_turn(ovl_stencil *stencil);

/* ---- frames.c ---- */

/* Allocates the frames, and tells the pass what lies behind each wall. */
ovl_status ovl_frames_plan(ovl_stencil *stencil);

/* Exchanges all halos, which carry the walls on past the tile, and keeps the members' wall ghosts
 * as the frames of this step. */
ovl_status ovl_frames_keep(ovl_stencil *stencil, void *stream);

/* Puts the present step's frames into the wall ghosts of the fields that change. */
ovl_status ovl_frames_restore(ovl_stencil *stencil, void *stream);

/* For a change in the step's parity: the next step keeps the frames that it was to have. */
ovl_status ovl_frames_flip(ovl_stencil *stencil);

/* ---- probes.c ---- */

ovl_status ovl_probes_plan(ovl_stencil *stencil);

/* Counts a rank's probes, and lists them by their numbers unless that is null. */
int64_t ovl_probes_list(const ovl_stencil *stencil, const ovl_probes *probes, int rank,
                        int64_t *numbers);

/* The bytes of a member's records on this rank. */
int64_t ovl_probes_bytes(const ovl_stencil *stencil, int member);

/* Refuses a run whose records might not fit. */
ovl_status ovl_probes_admit(const ovl_stencil *stencil, int64_t steps);

/* ---- pass.c ---- */

/* Queues one pass, `offset` steps into a batch, and turns the arrays. */
ovl_status ovl_pass_queue(ovl_stencil *stencil, int offset, int steps, bool tested);

/* Queues an exchange that overlaps nothing, and so starts a round. */
ovl_status ovl_pass_refresh(ovl_stencil *stencil);

/* Sums the pass's changes over the ranks. */
ovl_status ovl_pass_sum(ovl_stencil *stencil, int steps);

/* ---- sprint.c ---- */

/* Takes steps up to number `end`, but stops just before the first tested step that may have
 * converged. A run with a `check_every` of 0 tests none. Progress counts from step `first`. */
ovl_status ovl_sprint(ovl_stencil *stencil, const ovl_run_config *run, int64_t first, int64_t end);

#endif
