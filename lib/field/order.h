/* The checking mode's test that all ranks begin exchanges and reductions in one order. */
#ifndef OVL_FIELD_ORDER_H
#define OVL_FIELD_ORDER_H

#include "comm/group.h"

typedef enum { OVL_CALL_HALO, OVL_CALL_REDUCTION, OVL_CALL_KINDS } ovl_ordered_call_kind;

/* What a rank begins. Contexts and plans count from 1, as they are created. */
typedef struct {
    int64_t context, kind, number;
    int64_t refused; /* it cannot begin */
} ovl_ordered_call;

typedef struct {
    MPI_Comm comm; /* a channel that has both ranks */
    int rank;      /* the other one's, there */
    ovl_ordered_call call;
} ovl_order_peer;

typedef struct {
    int64_t context;
    int count; /* 0 outside the checking mode */
    ovl_order_peer *peers;
    MPI_Request *requests;
    ovl_context *owner;
    ovl_ordered_call ours;
    bool unfinished; /* MPI may still use this struct and its arrays */
} ovl_order;

/* Collective. Close follows a failed open too. */
ovl_status ovl_order_open(ovl_order *order, const ovl_group *world);
void ovl_order_close(ovl_order *order);

/* Collective. Returns `status` if that is a failure. Otherwise fails if a peer's is, or if a peer
 * begins something else. */
ovl_status ovl_order_compare(ovl_order *order, ovl_status status, ovl_ordered_call_kind kind,
                             int64_t number);

/* The same, in a form that shows static analysis that a failure stays one. */
static inline ovl_status ovl_order_check(ovl_order *order, ovl_status status,
                                         ovl_ordered_call_kind kind, int64_t number) {
    ovl_status compared = ovl_order_compare(order, status, kind, number);
    return compared == OVL_OK ? status : compared;
}

#endif
