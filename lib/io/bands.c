#include "io/bands.h"

#include "io/ranks.h"
#include "io/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t stopped; /* the sender has no values to give */
    char values[];
} message;

/* Its boxes have their axes in the file's order. */
typedef struct {
    const ovl_bands *bands;
    ovl_group group;
    int64_t cell_bytes;
    ovl_box *cells; /* of each rank */
    ovl_member *members;
    ovl_team team;
    char *band;
    message *out, *in;
    /* After a failure here or in its team, a rank only sends the empty messages that are awaited.
     */
    ovl_status status;
    bool stopped;
} job;

/* From the field's order of axes to the file's, or back. */
static ovl_box reorder(const ovl_bands *bands, const ovl_box *box) {
    ovl_box turned = *box;
    for (int a = 0, axes = bands->field->axes; bands->fortran && a < axes; a++) {
        turned.lo[a] = box->lo[axes - 1 - a];
        turned.hi[a] = box->hi[axes - 1 - a];
    }
    return turned;
}

/* All ranks find the same. Cuts across the file's slowest axis leave each tile in one run. */
static bool tiles_alternate(const ovl_bands *bands) {
    ovl_box owned = reorder(bands, &bands->field->owned);
    ovl_box framed = reorder(bands, &bands->field->framed);
    for (int a = 0; a < bands->field->axes - 1; a++)
        if (ovl_box_length(&owned, a) < ovl_box_length(&framed, a))
            return true;
    return false;
}

static void call(job *j, ovl_box_fn function, const ovl_box *box, void *values) {
    if (j->stopped || !ovl_box_cells(box))
        return;
    ovl_box turned = reorder(j->bands, box);
    j->status = function(&turned, values, j->bands->user);
    j->stopped = j->status != OVL_OK;
}

/* Copies a part of this rank's band from `values` in a save, and else to them. */
static void copy_part(const job *j, const ovl_box *part_in_file, char *values) {
    ovl_box band = reorder(j->bands, &j->team.members[j->team.me].band);
    ovl_box part = reorder(j->bands, part_in_file);
    size_t bytes = ovl_box_length(&part, 0) * j->cell_bytes;
    for (ovl_box row = {0}; !j->stopped && ovl_box_next_row(&part, &row); values += bytes) {
        char *in_band = j->band + ovl_box_index(&band, row.lo) * j->cell_bytes;
        memcpy(j->bands->saving ? in_band : values, j->bands->saving ? values : in_band, bytes);
    }
}

static ovl_status wait_for(const job *j, MPI_Request *request, int peer, const char *verb) {
    char what[64];
    snprintf(what, sizeof what, "rank %d to %s its part of a file", peer, verb);
    return ovl_context_wait_mpi(j->bands->field->context, request, 1, what);
}

static ovl_status send_and_receive(job *j, int64_t cells_out, int to, int64_t cells_in, int from) {
    MPI_Request sent = MPI_REQUEST_NULL, received = MPI_REQUEST_NULL;
    MPI_Comm comm = j->group.comm;
    int bytes_out = (int)(sizeof(message) + (j->stopped ? 0 : cells_out * j->cell_bytes));
    int bytes_in = (int)(sizeof(message) + cells_in * j->cell_bytes);
    j->out->stopped = j->stopped;
    if (cells_in)
        OVL_TRY(
            OVL_MPI(MPI_Irecv, j->in, bytes_in, MPI_BYTE, from, OVL_PLAIN_TAG, comm, &received));
    if (cells_out)
        OVL_TRY(OVL_MPI(MPI_Isend, j->out, bytes_out, MPI_BYTE, to, OVL_PLAIN_TAG, comm, &sent));
    OVL_TRY(wait_for(j, &received, from, "send"));
    OVL_TRY(wait_for(j, &sent, to, "take"));
    j->stopped |= cells_in && j->in->stopped;
    return OVL_OK;
}

static ovl_box part_between(const job *j, const ovl_member *sender, const ovl_member *receiver) {
    return j->bands->saving ? ovl_box_clip(sender->cells, &receiver->band)
                            : ovl_box_clip(receiver->cells, &sender->band);
}

/* Sends to the member so many places on, and receives from the one as many back. With one message
 * at a time, memory does not grow with the team, however uneven its tiles. */
static ovl_status pass(job *j, int places) {
    const ovl_team *team = &j->team;
    const ovl_member *me = &team->members[team->me];
    const ovl_member *to = &team->members[(team->me + places) % team->size];
    const ovl_member *from = &team->members[(team->me + team->size - places) % team->size];
    ovl_box leaving = part_between(j, me, to), arriving = part_between(j, from, me);
    if (j->bands->saving)
        call(j, j->bands->tile, &leaving, j->out->values);
    else
        copy_part(j, &leaving, j->out->values);
    if (places)
        OVL_TRY(send_and_receive(j, ovl_box_cells(&leaving), to->rank, ovl_box_cells(&arriving),
                                 from->rank));
    char *values = places ? j->in->values : j->out->values;
    if (j->bands->saving)
        copy_part(j, &arriving, values);
    else
        call(j, j->bands->tile, &arriving, values);
    return OVL_OK;
}

/* Fails only if a message does. */
static ovl_status run_round(job *j) {
    const ovl_bands *bands = j->bands;
    const ovl_box *band = &j->team.members[j->team.me].band;
    if (!bands->saving)
        call(j, bands->file, band, j->band);
    if (j->team.size == 1)
        call(j, bands->tile, band, j->band);
    for (int places = 0; j->team.size > 1 && places < j->team.size; places++)
        OVL_TRY(pass(j, places));
    if (bands->saving)
        call(j, bands->file, band, j->band);
    return OVL_OK;
}

static ovl_status allocate(job *j, int ranks) {
    int64_t cells = ovl_min(j->bands->band_cells, ovl_box_cells(&j->bands->field->framed));
    j->cells = malloc(ranks * sizeof *j->cells);
    j->members = malloc(ranks * sizeof *j->members);
    j->band = malloc(cells * j->cell_bytes);
    OVL_TRY(OVL_ALLOCATED(j->cells && j->members && j->band));
    if (ranks == 1)
        return OVL_OK;
    j->out = malloc(sizeof(message) + cells * j->cell_bytes);
    j->in = malloc(sizeof(message) + cells * j->cell_bytes);
    return OVL_ALLOCATED(j->out && j->in);
}

static ovl_status find_team(job *j, ovl_status status) {
    const ovl_bands *bands = j->bands;
    ovl_box mine = reorder(bands, &bands->cells);
    bool alone = bands->apart || !tiles_alternate(bands);
    int ranks = alone ? 1 : j->group.size, rank = alone ? 0 : j->group.rank;
    if (!status)
        status = allocate(j, ranks);
    OVL_TRY(alone ? status : ovl_group_agree(&j->group, status));
    j->cells[rank] = mine;
    if (!alone)
        OVL_TRY(ovl_group_gather(&j->group, &mine, sizeof mine, j->cells));
    j->team =
        ovl_team_find(j->cells, ranks, rank, bands->field->axes, bands->band_cells, j->members);
    return OVL_OK;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): MPI may still use the messages of a round that failed */
ovl_status ovl_bands_move(const ovl_bands *bands, ovl_status status) {
    const ovl_field_info *field = bands->field;
    if (bands->apart && !ovl_box_cells(&bands->cells))
        return status;
    job j = {bands, .cell_bytes = (int64_t)field->components * field->element_bytes};
    OVL_TRY(ovl_io_group(field->context, &j.group));
    j.status = find_team(&j, status);
    ovl_status passing = OVL_OK;
    while (!passing && ovl_team_next_round(&j.team))
        passing = run_round(&j);
    if (!passing) {
        free(j.out);
        free(j.in);
    }
    free(j.band);
    free(j.members);
    free(j.cells);
    return passing ? passing : j.status;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
