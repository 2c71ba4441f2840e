/* Cells on their way between tiles and bands. The bands are tiny, so that small grids take many
 * rounds, and functions that make or check the cells stand in for the field and the file. */
#include "io/bands.h"
#include "field/context.h"

#include "../support/arrays.h"

#include <stdlib.h>

enum { TRIALS = 100, NEVER = -1 };

static int mallocs_left = NEVER, calls_left = NEVER;
static size_t allocated;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void *__real_malloc(size_t bytes);
__attribute__((visibility("default"))) void *__wrap_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) {
    allocated += bytes;
    return mallocs_left != NEVER && mallocs_left-- == 0 ? NULL : __real_malloc(bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct {
    ovl_grid *grid;
    ovl_field *field;
    ovl_field_info info;
    ovl_bands bands;
    int *in_tile, *in_file; /* how often each cell of `framed` has passed there */
    bool wrong;             /* Check allocates, so the visits must not assert */
} trial;

static int cell_bytes(const trial *t) {
    return t->info.components * t->info.element_bytes;
}

static ovl_status visit(trial *t, const ovl_box *box, char *values, bool giving, int *counts) {
    if (calls_left != NEVER && calls_left-- == 0)
        return ovl_error_set(OVL_ERR_IO, "a planted fault");
    for (place p = first_place(box, cell_bytes(t)); !p.done; next_place(&p)) {
        char code = (char)code_of(1, p.cell, p.component);
        if (giving)
            values[p.index] = code;
        t->wrong |= values[p.index] != code;
        counts[ovl_box_index(&t->info.framed, p.cell)] += p.component == 0;
    }
    return OVL_OK;
}

static ovl_status visit_tile(const ovl_box *box, void *values, void *user) {
    trial *t = user;
    t->wrong |= !ovl_box_contains(&t->bands.cells, box);
    return visit(t, box, values, t->bands.saving, t->in_tile);
}

static int64_t place_in_file(const trial *t, const int64_t cell[OVL_AXES], int less) {
    const ovl_box *framed = &t->info.framed;
    int64_t index = 0;
    for (int i = 0; i < OVL_AXES; i++) {
        int a = t->bands.fortran ? i : OVL_AXES - 1 - i;
        index = index * ovl_box_length(framed, a) + cell[a] - less - framed->lo[a];
    }
    return index;
}

/* A band has no gaps in the file, unless each of its runs is long enough as it is. */
static ovl_status visit_file(const ovl_box *band, void *values, void *user) {
    trial *t = user;
    int64_t cells = ovl_box_cells(band);
    int64_t span = place_in_file(t, band->hi, 1) - place_in_file(t, band->lo, 0) + 1;
    t->wrong |= !ovl_box_contains(&t->info.framed, band) || cells > t->bands.band_cells;
    t->wrong |= span > cells &&
                (!ovl_box_contains(&t->bands.cells, band) || cells < t->bands.band_cells / 2 * 2);
    return visit(t, band, values, !t->bands.saving, t->in_file);
}

static void open_trial(trial *t, ovl_grid *grid, const ovl_field_config *config, bool saving,
                       int64_t band_cells) {
    *t = (trial){grid, new_field(grid, config)};
    t->info = field_info(t->field);
    ovl_box cells = saving ? t->info.owned : ovl_box_clip(held_box(&t->info), &t->info.framed);
    t->bands = (ovl_bands){&t->info, cells, visit_tile, visit_file, t, band_cells, saving};
    t->in_tile = calloc(ovl_box_cells(&t->info.framed), sizeof(int));
    t->in_file = calloc(ovl_box_cells(&t->info.framed), sizeof(int));
}

static void close_trial(trial *t) {
    ck_assert(!t->wrong);
    free(t->in_tile);
    free(t->in_file);
    ovl_field_destroy(t->field);
    ovl_grid_destroy(t->grid);
}

/* Each team that holds a seam reads it. */
static void expect_each_cell_once(const trial *t) {
    const ovl_box *framed = &t->info.framed;
    MPI_Allreduce(MPI_IN_PLACE, t->in_file, (int)ovl_box_cells(framed), MPI_INT, MPI_SUM,
                  world.comm);
    bool right = true, has_seams = !t->bands.saving && t->info.centring;
    for (place p = first_place(framed, 1); !p.done; next_place(&p))
        right &= t->in_tile[p.index] == is_inside(&t->bands.cells, p.cell) &&
                 (t->in_file[p.index] == 1 || (has_seams && t->in_file[p.index] > 1));
    ck_assert(right);
}

TEST(each_cell_passes_once_on_any_layout) {
    for (int i = 0; i < TRIALS; i++) {
        draw_seed(i);
        int axes = i % 10 ? draw(2, OVL_AXES) : 1;
        drawn_grid grid;
        draw_grid(&grid, axes, 1);
        ovl_field_config config = draw_field(axes, 1, false);
        trial t;
        open_trial(&t, new_grid(context, &grid.config), &config, i % 2, draw(1, 1 << draw(2, 8)));
        t.bands.fortran = !draw(0, 2);
        OK(ovl_bands_move(&t.bands, OVL_OK));
        expect_each_cell_once(&t);
        close_trial(&t);
    }
}

static void open_columns(trial *t, ovl_context *within, bool saving) {
    ovl_grid *grid = new_grid(within, OVL_GRID(.layout = {world.ranks, 1}, .cells = {12, 11}));
    open_trial(t, grid, OVL_FIELD(), saving, 24);
}

TEST(a_rank_with_most_of_each_row_needs_no_more_than_three_bands) {
    enum { WIDTH = 200, BAND_CELLS = 5 * WIDTH, LISTS_BYTES = 200 * MOST_RANKS };
    int64_t cuts[MOST_RANKS + 1] = {0};
    for (int r = 1; r <= world.ranks; r++)
        cuts[r] = WIDTH - world.ranks + r;
    trial t;
    ovl_grid *grid = new_grid(
        context, OVL_GRID(.layout = {world.ranks, 1}, .cells = {WIDTH, 50}, .cuts = {cuts}));
    open_trial(&t, grid, OVL_FIELD(), true, BAND_CELLS);
    allocated = 0;
    OK(ovl_bands_move(&t.bands, OVL_OK));
    ck_assert_uint_le(allocated, 3 * BAND_CELLS * cell_bytes(&t) + LISTS_BYTES);
    expect_each_cell_once(&t);
    close_trial(&t);
}

/* Returns whether the rank made so many calls. */
static bool try_fault(const trial *t, int *countdown, int rank, int skips, const char *words) {
    *countdown = world.rank == rank ? skips : NEVER;
    ovl_status status = ovl_bands_move(&t->bands, OVL_OK);
    int struck = world.rank == rank && *countdown == NEVER;
    *countdown = NEVER;
    MPI_Bcast(&struck, 1, MPI_INT, rank, world.comm);
    status = ovl_context_agree(context, status);
    ck_assert(struck ? status && strstr(ovl_error_message(), words) : !status);
    return struck;
}

/* The visits check that no wrong value reaches a tile or the file meanwhile. */
TEST(each_failure_on_one_rank_comes_back_on_all) {
    for (int saving = 0; saving < 2; saving++) {
        trial t;
        open_columns(&t, context, saving);
        for (int rank = 0; rank < world.ranks; rank++) {
            int calls = 0, mallocs = 0;
            while (try_fault(&t, &calls_left, rank, calls, "a planted fault"))
                calls++;
            while (try_fault(&t, &mallocs_left, rank, mallocs, "memory"))
                mallocs++;
            ck_assert(calls > world.ranks && mallocs > 0);
        }
        ovl_status before = world.rank ? OVL_OK : ovl_error_set(OVL_ERR_IO, "an earlier fault");
        GIVES(ovl_bands_move(&t.bands, before), OVL_ERR_IO);
        close_trial(&t);
    }
}

/* The short timeout begins here, when the ranks have met. Rank 0 stays until the others give up. */
static ovl_status stall(const ovl_box *band, void *values, void *user) {
    const trial *t = user;
    t->info.context->watch.timeout = 0.05;
    if (world.rank == 0)
        meet_all_ranks();
    return visit_file(band, values, user);
}

TEST(a_rank_that_stalls_leaves_the_others_to_time_out) {
    EXCUSE_LEAKS();
    ovl_context *own = new_context(OVL_CONTEXT());
    trial t;
    open_columns(&t, own, false);
    t.bands.file = stall;
    t.bands.band_cells = ovl_box_length(&t.info.framed, 0) * 3; /* one round */
    ovl_status status = ovl_bands_move(&t.bands, OVL_OK);
    if (world.rank) {
        REFUSED(status, OVL_ERR_TIMEOUT, "its part of a file");
        meet_all_ranks();
    }
    meet_all_ranks();
    close_trial(&t);
    ovl_context_destroy(own);
}
