#ifndef OVL_HALO_HALO_H
#define OVL_HALO_HALO_H

#include "domain/field.h"

/* A box of one field that leaves or arrives in an exchange. */
typedef struct {
    const ovl_field *field;
    ovl_box box;
    int peer;
    bool local; /* copied within the rank, to `ghosts` */
    ovl_box ghosts;
    size_t offset; /* otherwise, its place in the halo's buffer */
} ovl_part;

typedef struct {
    ovl_part *parts;
    int count;
} ovl_parts;

struct ovl_halo {
    ovl_context *context;
    ovl_field **fields;
    int count;
    ovl_parts leaving, arriving;
    ovl_copy *copies; /* room for either list */
    ovl_memory buffer;
    ovl_exchange exchange;
    bool in_flight;
};

/* Collective. As ovl_halo_create; a depth above 0 replaces the fields' ghost widths at seams. */
ovl_status ovl_halo_plan(const ovl_halo_config *config, int depth, ovl_halo **halo);

/* Fills in the lists of parts and messages, and allocates the buffer. */
ovl_status ovl_halo_route(ovl_halo *halo, bool corners, int depth);

/* The three stages of an exchange of the fields' current buffers, and all three in a row. */
ovl_status ovl_halo_pack(ovl_halo *halo, void *stream);
ovl_status ovl_halo_send(ovl_halo *halo, void *stream);
ovl_status ovl_halo_receive(ovl_halo *halo, void *stream);
ovl_status ovl_halo_exchange(ovl_halo *halo, void *stream);

#endif
