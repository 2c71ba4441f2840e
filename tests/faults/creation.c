/* What all the calls that create an object do alike when they are refused. */
#include "../support/harness.h"

typedef struct {
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *field;
    const char *cause;
    int attempts;
} parents;

/* Each handle starts as garbage, and must end as null so that it can be destroyed. */
#define LEAVES_NULL(type, create, ...)                                                             \
    do {                                                                                           \
        void *garbage = p;                                                                         \
        __typeof__(type) *made = garbage;                                                          \
        REFUSED(create(__VA_ARGS__, &made), OVL_ERR_ARGUMENT, p->cause);                           \
        ck_assert_msg(!made, #create " left its handle as it was");                                \
    } while (0)

static void create_each(parents *p) {
    ovl_quantity sum = {OVL_SUM, {p->field}};
    LEAVES_NULL(ovl_grid, ovl_grid_create, p->context, OVL_GRID(.cells = {8, 8}));
    LEAVES_NULL(ovl_field, ovl_field_create, p->grid, OVL_FIELD());
    LEAVES_NULL(ovl_halo, ovl_halo_create, OVL_HALO(.fields = &p->field, .count = 1));
    LEAVES_NULL(ovl_reduction, ovl_reduction_create, OVL_REDUCTION(.quantities = &sum, .count = 1));
    LEAVES_NULL(ovl_stencil, ovl_stencil_create, p->grid, OVL_STENCIL(.rule = "u_next = 0;"));
    p->attempts++;
}

TEST(with_no_parent_the_handle_is_null) {
    create_each(&(parents){.cause = ""});
}

static double create_within(const int64_t cell[OVL_AXES], int component, void *user) {
    create_each(user);
    return 0;
}

TEST(a_callback_creates_nothing) {
    parents p = {context, .cause = "a callback may only describe"};
    p.grid = new_grid(context, OVL_GRID(.cells = {1, world.ranks}));
    p.field = new_field(p.grid, OVL_FIELD());
    OK(ovl_field_fill(p.field, create_within, &p));
    ck_assert_int_eq(p.attempts, 1);
    ovl_field_destroy(p.field);
    ovl_grid_destroy(p.grid);
}
