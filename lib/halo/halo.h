#ifndef OVL_HALO_HALO_H
#define OVL_HALO_HALO_H

#include "halo/table.h"

/* A box of one field that leaves or arrives in an exchange. */
typedef struct {
    int entry;
    ovl_box box;
    int peer;
    bool upward; /* it travels to a tile that is later in their order */
    bool local;  /* copied within the field, to `ghosts` */
    ovl_box ghosts;
    int64_t offset; /* otherwise, its place from the start of the halo's buffer */
    uint32_t idle;  /* planes that it leaves out */
    int64_t flip;   /* if that place is in a mailbox, as in ovl_move */
} ovl_part;

typedef struct {
    ovl_part *parts;
    int count;
} ovl_parts;

/* For each side, a bit for each plane of a stencil's field that needs no ghosts there. */
typedef uint32_t ovl_idle_planes[OVL_SIDES];

/* Of those before a plane. */
static inline int ovl_part_planes(const ovl_part *part, int end) {
    return end - __builtin_popcountll(part->idle &
                                      ((UINT64_C(1) << ovl_min(end, OVL_MOST_STENCIL_PLANES)) - 1));
}

/* The launches of an exchange, in their order. The last two stand in for the pack and the unpack
 * where a direct plan's messages must pass through its buffer after all. */
enum { OVL_PACK, OVL_POISON, OVL_UNPACK, OVL_WALLS, OVL_PACK_ALL, OVL_UNPACK_ALL, OVL_STAGES };

struct ovl_halo {
    ovl_context *context;
    ovl_halo *next; /* of the context */
    int64_t number;
    ovl_halo_entry *entries;
    char *const *arrays;                           /* of a stencil's plan, or null */
    ovl_idle_planes idle[OVL_MOST_STENCIL_PLANES]; /* likewise, for each entry */
    ovl_memory *common; /* likewise: the buffer of plans that are never in flight together */
    int count;          /* of entries */
    bool reverse;
    bool poisons; /* the checking mode */
    int (*fill_walls)(const ovl_sides *walls, void *stream, void *user);
    void *user;
    ovl_schedule wanted, used; /* OVERLAP_SCHEDULE, and what the last overlap took */
    void *event;               /* the end of what begin queued */

    bool settled; /* its owner is about to destroy it, and has waited for the device */
    bool in_flight, unpacked;
    bool buffered;   /* this exchange of a direct plan passes through the buffer */
    bool timed;      /* the timers count its messages as under way */
    ovl_bases bases; /* the buffer, then the fields as they were bound at the pack */

    bool prepared; /* this and all below depend on the fields' strides */
    ovl_parts leaving, arriving;
    bool direct;
    bool at_once; /* one launch packs, delivers and unpacks */
    ovl_memory buffer;
    ovl_exchange exchange;
    int messages; /* that leave */
    int64_t bytes;
    ovl_moves stages[OVL_STAGES];
};

/* ---- plan.c ---- */

/* Collective. A stencil's plan, which may be deeper than the fields' ghosts at seams and applies no
 * walls. It exchanges whichever arrays `arrays` holds at each pack, by their tiles' first cells.
 * The first of those that have a buffer in common allocates it, and the caller releases it. */
ovl_status ovl_halo_plan_deep(const ovl_halo_entry *entries, ovl_idle_planes *idle, int count,
                              char *const *arrays, ovl_memory *common, ovl_halo **halo);

/* ---- prepare.c ---- */

/* Collective. Unprepare follows a failure too. */
ovl_status ovl_halo_prepare(ovl_halo *halo);
void ovl_halo_unprepare(ovl_halo *halo);

bool ovl_halo_holds(const ovl_halo *halo, const ovl_field *field);

/* Collective. Prepares anew the halos that hold a field whose strides may have changed. */
ovl_status ovl_halo_follow(const ovl_field *field);

/* ---- route.c ---- */

/* Lists the parts that leave and arrive. */
ovl_status ovl_halo_list_parts(ovl_halo *halo);

/* ---- messages.c ---- */

/* Whether this rank could send a stencil's rows whole, padding and all, so that they need no
 * packing. If all can, they widen their parts. */
bool ovl_halo_could_widen(const ovl_halo *halo);
void ovl_halo_widen(ovl_halo *halo);

/* Whether this rank could send and receive without packing. */
bool ovl_halo_could_be_direct(const ovl_halo *halo);

/* Places the parts in a new buffer, and lists the messages. */
ovl_status ovl_halo_list_messages(ovl_halo *halo);

/* Collective. Opens the mailbox, and moves the parts of near messages to their slots. */
ovl_status ovl_halo_open_mailbox(ovl_halo *halo);

/* Whether the transport, or that of a simulated job, registers what a captured call names. */
bool ovl_halo_may_be_registered(const ovl_halo *halo);

/* Points the messages of a direct plan at its field or, if the transport might register that
 * during a capture of this stream, at the buffer. */
ovl_status ovl_halo_aim_messages(ovl_halo *halo, void *stream);

/* ---- packing.c, adding.c and walls.c fill the stages' tables ---- */

/* A plane of an entry's field, and of a part in the buffer, over their bases. */
ovl_view ovl_halo_field_view(const ovl_halo *halo, int entry, int plane);
ovl_view ovl_halo_part_view(const ovl_halo *halo, const ovl_part *part, int plane);

void ovl_halo_list_packing(const ovl_halo *halo, ovl_table tables[OVL_STAGES]);
void ovl_halo_list_adding(const ovl_halo *halo, ovl_table *table);
ovl_status ovl_halo_list_walls(const ovl_halo *halo, ovl_table tables[OVL_STAGES]);

/* ---- exchange.c ---- */

/* Refuses an exchange that cannot begin now, or whose arguments failed. Nothing has been sent. */
ovl_status ovl_halo_admit(ovl_halo *halo, ovl_status arguments, void *stream);

/* The steps of an exchange, and the first three in a row. */
ovl_status ovl_halo_pack(ovl_halo *halo, void *stream);
ovl_status ovl_halo_send(ovl_halo *halo, void *stream);
ovl_status ovl_halo_receive(ovl_halo *halo, void *stream);
ovl_status ovl_halo_apply_walls(ovl_halo *halo, void *stream);
ovl_status ovl_halo_fill_seams(ovl_halo *halo, void *stream);

/* Packs after the work in `stream`, and sends in the urgent one, so that an interior can follow in
 * the first. The second says whether that interior must leave alone the cells that are sent. */
ovl_status ovl_halo_send_beside(ovl_halo *halo, void *stream);
bool ovl_halo_reads_late(const ovl_halo *halo);

/* On the CPU, between send and receive: moves the messages on, and notes their arrival. */
void ovl_halo_attend(void *halo);

/* Before work of the user's that runs between those two. On the CPU it cannot be attended. */
void ovl_halo_leave_alone(ovl_halo *halo);

/* ---- edges.c ---- */

/* A kernel's cells, cut into those that an exchange does not concern and the layers around them. */
typedef struct {
    ovl_box whole, interior, edges[OVL_SIDES];
    int edge_count;
} ovl_division;

ovl_division ovl_halo_divide(const ovl_halo *halo, const ovl_kernel_config *kernel);

#endif
