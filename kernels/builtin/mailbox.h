/* Mailboxes, into which the GPUs of a node store for each other. Each plan has one on each rank.
 *
 * In a turn a rank stores its messages, raises its flags at every peer, and waits for theirs. It
 * does so also for a peer that gets no message. Messages alternate between two slots. A peer's flag
 * for one turn thus shows that it has read the turn before, whose slot the next one overwrites.
 * tests/transport/mailbox.pml is a model of this. */
#ifndef OVL_KERNELS_MAILBOX_H
#define OVL_KERNELS_MAILBOX_H

#include "builtin.h"

enum {
    OVL_MOST_PEERS = 64,
    OVL_FLAGS = 128,     /* for each peer; and the most blocks that send, or receive */
    OVL_LINE_FLAGS = 32, /* in a line of the cache */
    OVL_MOST_TEAMS = 4,  /* of OVL_BUILTIN_THREADS threads, in a block */
    OVL_STALLS = 251
};

/* How ranks combine values of 8 bytes. */
typedef enum { OVL_SUM_REALS, OVL_SUM_INTEGERS, OVL_MAX_INTEGERS } ovl_combination;

typedef struct {
    unsigned *flags; /* in its mailbox */
    char *to, *from; /* the first slots of the messages, there and here */
    long long rank;
} ovl_peer;

/* The start of a mailbox. Turns are counted here, or a graph would repeat one. */
typedef struct {
    unsigned flags[OVL_MOST_PEERS]
                  [OVL_FLAGS + OVL_LINE_FLAGS];    /* the next says that a turn has begun */
    unsigned sent[OVL_FLAGS], received[OVL_FLAGS]; /* by each block: none knows when others start */
    int taken_over;                                /* the first receiver does the work of all */
    ovl_peer peers[OVL_MOST_PEERS];
} ovl_mailbox_head;

/* A kernel that has waited long says so here. */
typedef struct {
    long long halo, turn;
    int rank;
    int of_stencil;
    int waiting; /* is written last */
} ovl_stall;

/* In the host's memory. */
typedef struct {
    int abort; /* ends all waits */
    ovl_stall stalls[OVL_STALLS];
} ovl_stalls;

/* What a kernel needs to take a turn. */
typedef struct {
    ovl_mailbox_head *head;
    ovl_stalls *stalls;
    /* Set once a wait has been ended. Nothing is sent then, since the values are garbage, and a
     * slot may still be unread. */
    int *broken;
    long long halo; /* 0 for a reduction */
    int of_stencil;
    int peer_count;
    long long slot_bytes; /* of a reduction */
} ovl_mailbox_view;

OVL_SHARED long long ovl_combine(ovl_combination how, long long a, long long b) {
    if (how != OVL_SUM_REALS)
        return how == OVL_SUM_INTEGERS ? (long long)((unsigned long long)a + b) : a > b ? a : b;
    double x, y;
    memcpy(&x, &a, sizeof x);
    memcpy(&y, &b, sizeof y);
    x += y;
    memcpy(&a, &x, sizeof a);
    return a;
}

#endif
