/* How much of an exchange shows when it is overlapped with a user's kernel. */
#include "by_hand.h"

enum { NX = 16384, NY = 2048, CALLS = 100 };

typedef struct {
    array buffers[2];
    ovl_halo *halo; /* of the first buffer's field, which is rebound */
    by_hand hand;
    bool tall;
    int current;
} code;

typedef struct {
    code *code;
    ovl_role role;
    ovl_schedule schedule;
} variant;

static int launch(const ovl_box *box, void *on, void *user) {
    const code *c = user;
    return launch_step(c->buffers[c->current].data, c->buffers[!c->current].data, NX + 2, box,
                       c->tall, on);
}

static void alone(void *user) {
    code *c = user;
    MUST(launch(&(ovl_box){.hi = {NX, NY, 1}}, stream, c));
    c->current ^= 1;
}

static void overlapped_by_hand(void *user) {
    code *c = user;
    cudaStream_t side = c->hand.side;
    int64_t west = c->hand.wrap_x, east = NX - west;
    order_by_hand(&c->hand, stream, side);
    exchange_by_hand(&c->hand, c->buffers[c->current].data, side);
    MUST(launch(&(ovl_box){{west, 1}, {east, NY - 1, 1}}, stream, c));
    MUST(launch(&(ovl_box){{0, 0}, {NX, 1, 1}}, side, c));
    MUST(launch(&(ovl_box){{0, NY - 1}, {NX, NY, 1}}, side, c));
    if (c->hand.wrap_x) {
        MUST(launch(&(ovl_box){{0, 1}, {west, NY - 1, 1}}, side, c));
        MUST(launch(&(ovl_box){{east, 1}, {NX, NY - 1, 1}}, side, c));
    }
    order_by_hand(&c->hand, side, stream);
    c->current ^= 1;
}

static void with_exchange(void *user) {
    const variant *v = user;
    code *c = v->code;
    MUST(ovl_field_rebind(c->buffers[0].field,
                          c->buffers[c->current ^ (v->role == OVL_OUTPUTS)].data));
    MUST(ovl_halo_overlap(c->halo,
                          OVL_KERNEL(.launch = launch, .user = c, .reach = OVL_ALL_SIDES(1),
                                     .role = v->role, .schedule = v->schedule),
                          stream));
    c->current ^= 1;
}

static double start_value(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)((cell[0] * 7919 + cell[1] * cell[1] * 104729) % 1009);
}

static uint64_t checksum_after_steps(variant *v) {
    code *c = v->code;
    ovl_field *field = c->buffers[0].field;
    uint64_t checksum;
    MUST(ovl_field_rebind(field, c->buffers[0].data));
    for (int b = 0; b < 2; b++)
        MUST(ovl_field_fill(c->buffers[b].field, start_value, NULL));
    MUST(ovl_halo_exchange(c->halo, stream));
    for (int step = 0; step < 10; step++)
        with_exchange(v);
    MUST(ovl_field_rebind(field, c->buffers[0].data));
    MUST(ovl_field_checksum(field, NULL, &checksum));
    return checksum;
}

static void measure(bool tall, bool wrap_x, const char *title) {
    renew_context();
    ovl_grid *grid = open_grid(NX, NY, wrap_x, true);
    code c = {{open_array(grid, OVL_F32, 1), open_array(grid, OVL_F32, 1)},
              .hand = open_by_hand(NX, NY, 1, wrap_x),
              .tall = tall};
    ovl_halo_entry star = {c.buffers[0].field, OVL_ALL_SIDES(1)};
    MUST(ovl_halo_create(OVL_HALO(.entries = &star, .count = 1), &c.halo));
    variant serial = {&c, OVL_INPUTS, OVL_SCHEDULE_SERIAL}, inputs = {&c, OVL_INPUTS},
            outputs = {&c, OVL_OUTPUTS};
    contender all[] = {{"the kernel alone", alone, &c},
                       {"serial", with_exchange, &serial},
                       {"overlapped by hand", overlapped_by_hand, &c},
                       {"overlapped, inputs", with_exchange, &inputs},
                       {"overlapped, outputs", with_exchange, &outputs}};
    race(all, COUNT(all), CALLS);
    uint64_t wanted = checksum_after_steps(&serial);
    MUST(checksum_after_steps(&inputs) != wanted || checksum_after_steps(&outputs) != wanted);
    print_head(title);
    print_rows(all, COUNT(all));
    close_by_hand(&c.hand);
    ovl_halo_destroy(c.halo);
    close_array(&c.buffers[0]);
    close_array(&c.buffers[1]);
    ovl_grid_destroy(grid);
}

int main(void) {
    bench_open();
    measure(false, false, "16384x2048 f32, wrapped in y, a thread a cell");
    measure(true, false, "16384x2048 f32, wrapped in y, 8 rows a thread");
    measure(true, true, "16384x2048 f32, wrapped in x and y, 8 rows a thread");
    bench_close();
}
