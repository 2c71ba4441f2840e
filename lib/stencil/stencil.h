#ifndef OVL_STENCIL_STENCIL_H
#define OVL_STENCIL_STENCIL_H

#include "halo/halo.h"
#include "reduce/reducer.h"
#include "stencil/rule.h"

enum {
    OVL_GRAPH_PASSES = 8, /* even, so that a graph ends on the buffer it starts from */
    OVL_BATCHES_AHEAD = 2 /* that the host queues before it looks at the first */
};

/* The tile's walls, for even and for odd steps. */
typedef struct {
    ovl_memory memory;
    int count;
    ovl_box boxes[4];
    ovl_view views[4][2];
    bool alternate; /* the two differ */
} ovl_frames;

/* The host's end of a run's control. */
typedef struct {
    ovl_control control;
    struct {
        long long step, hit;
    } after[OVL_BATCHES_AHEAD]; /* a batch */
} ovl_mailbox;

struct ovl_stencil {
    ovl_grid *grid;
    ovl_rule rule;
    ovl_sweep_spec spec; /* until planned, a depth of 0 is automatic */
    ovl_schedule schedule;
    bool graph;
    ovl_field *field;
    int64_t step;

    bool planned; /* this and all below are made by planning */
    void *program;
    ovl_halo *halo;
    ovl_frames frames;
    ovl_pass pass; /* the members that no pass changes */
    ovl_box whole, interior, edges[OVL_SIDES];
    int edge_count;
    ovl_memory control, mailbox;
    ovl_reducer residual;
    void *events[OVL_BATCHES_AHEAD];
    void *graphs[2][2]; /* [first buffer][tested] */
};

/* stencil.c. Checks that the stencil is planned, or is not, and that its field is not in use. */
ovl_status ovl_stencil_expect(const ovl_stencil *stencil, bool planned);

/* Refuses a kind of field that sweeps cannot update. */
ovl_status ovl_stencil_check_field(const ovl_field *field);

/* plan.c. Frees what planning made. */
void ovl_stencil_unplan(ovl_stencil *stencil);

/* program.c. Collective. Compiles and loads the rule. */
ovl_status ovl_program_build(ovl_stencil *stencil);

/* frames.c. Allocates the frames and points the pass at them. */
ovl_status ovl_frames_plan(ovl_stencil *stencil);

/* Exchanges the field's halo, which carries the walls on past the tile, and keeps its wall ghosts
 * as the frame of this step. */
ovl_status ovl_frames_keep(ovl_stencil *stencil, int64_t step, void *stream);

/* Puts the present step's frame into the field's wall ghosts. */
ovl_status ovl_frames_restore(ovl_stencil *stencil, void *stream);

/* pass.c. Queues one pass, `offset` steps into a batch, and makes its output the current buffer. */
ovl_status ovl_pass_queue(ovl_stencil *stencil, int offset, int steps, bool tested);

/* Sums the pass's changes over the ranks. */
ovl_status ovl_pass_sum(ovl_stencil *stencil, int steps);

/* sprint.c. Takes steps up to number `end`, but stops just before the first tested step that may
 * have converged. A run with a `check_every` of 0 tests none. Progress counts from step `first`. */
ovl_status ovl_sprint(ovl_stencil *stencil, const ovl_run_config *run, int64_t first, int64_t end);

#endif
