/* The time of an exchange, beside a plain one that is written by hand. */
#include "by_hand.h"

enum { CALLS = 200, MANY = 16 };

typedef struct {
    by_hand hand;
    float *data;
} baseline;

static void by_hand_in_the_stream(void *user) {
    const baseline *b = user;
    exchange_by_hand(&b->hand, b->data, stream);
}

static void by_hand_aside(void *user) {
    const baseline *b = user;
    order_by_hand(&b->hand, stream, b->hand.side);
    exchange_by_hand(&b->hand, b->data, b->hand.side);
    order_by_hand(&b->hand, b->hand.side, stream);
}

static void exchange(void *halo) {
    MUST(ovl_halo_exchange(halo, stream));
}

static void begin_and_end(void *halo) {
    MUST(ovl_halo_begin(halo, stream));
    MUST(ovl_halo_end(halo, stream));
}

static void one_field(int nx, int ny, int x_ghosts, bool wrap_x, const char *title) {
    renew_context();
    ovl_grid *grid = open_grid(nx, ny, wrap_x, true);
    array u = open_array(grid, OVL_F32, x_ghosts);
    ovl_halo *halo;
    ovl_halo_entry star = {u.field, {{x_ghosts, 1}, {x_ghosts, 1}}};
    MUST(ovl_halo_create(OVL_HALO(.entries = &star, .count = 1), &halo));
    baseline h = {open_by_hand(nx, ny, x_ghosts, wrap_x), u.data};
    contender all[] = {{"by hand", by_hand_in_the_stream, &h},
                       {"`ovl_halo_exchange`", exchange, halo},
                       {"by hand, in a second stream", by_hand_aside, &h},
                       {"`ovl_halo_begin`, `ovl_halo_end`", begin_and_end, halo}};
    race(all, COUNT(all), CALLS);
    print_head(title);
    print_rows(all, 2);
    print_rows(all + 2, 2);
    close_by_hand(&h.hand);
    ovl_halo_destroy(halo);
    close_array(&u);
    ovl_grid_destroy(grid);
}

static void many_fields(ovl_type type, const char *title) {
    renew_context();
    ovl_grid *grid = open_grid(1024, 1024, true, true);
    array arrays[MANY];
    ovl_field *fields[MANY];
    for (int f = 0; f < MANY; f++) {
        arrays[f] = open_array(grid, type, 1);
        fields[f] = arrays[f].field;
    }
    ovl_halo *one, *many;
    MUST(ovl_halo_create(OVL_HALO(.fields = fields, .count = 1), &one));
    MUST(ovl_halo_create(OVL_HALO(.fields = fields, .count = MANY), &many));
    contender all[] = {{"one field", exchange, one}, {"sixteen fields", exchange, many}};
    race(all, COUNT(all), CALLS);
    print_head(title);
    print_rows(all, COUNT(all));
    ovl_halo_destroy(one);
    ovl_halo_destroy(many);
    for (int f = 0; f < MANY; f++)
        close_array(&arrays[f]);
    ovl_grid_destroy(grid);
}

static void rows_and_columns(void) {
    renew_context();
    array arrays[2];
    contender all[] = {{"wrapped in y", exchange}, {"wrapped in x", exchange}};
    for (int x = 0; x < 2; x++) {
        ovl_grid *grid = open_grid(4096, 4096, x, !x);
        ovl_halo *halo;
        arrays[x] = open_array(grid, OVL_F64, 1);
        ovl_halo_entry star = {arrays[x].field, OVL_ALL_SIDES(1)};
        MUST(ovl_halo_create(OVL_HALO(.entries = &star, .count = 1), &halo));
        all[x].user = halo;
        ovl_grid_destroy(grid);
    }
    race(all, COUNT(all), CALLS);
    print_head("4096x4096 f64");
    print_rows(all, COUNT(all));
    for (int x = 0; x < 2; x++) {
        ovl_halo_destroy(all[x].user);
        close_array(&arrays[x]);
    }
}

int main(void) {
    bench_open();
    one_field(16384, 2048, 0, false, "16384x2048 f32, wrapped in y, rows aligned");
    one_field(16384, 2048, 1, false, "16384x2048 f32, wrapped in y, rows after a ghost");
    one_field(1024, 1024, 1, false, "1024x1024 f32, wrapped in y, rows after a ghost");
    one_field(1024, 1024, 1, true, "1024x1024 f32, wrapped in x and y");
    many_fields(OVL_F32, "1024x1024 f32, with corners");
    many_fields(OVL_F64, "1024x1024 f64, with corners");
    rows_and_columns();
    bench_close();
}
