/* Drawn steps of several stages in drawn surroundings against the oracle, bit for bit.
 * TEST_SEEDS=7 repeats one seed, and TEST_SEEDS=100-999 is a soak. The seed decides the number of
 * axes, unless TEST_AXES does. */
#include "invention.h"
#include "scene.h"

/* Each costs a compilation. Each number of ranks has seeds of its own. */
static long default_seeds(void) {
    if (world.gpus)
        return world.gpus < world.ranks || world.loopback ? 6 : 16;
    return is_quick() ? 3 : 10;
}

TEST(every_drawn_step_equals_the_serial_loop) {
    long first = 1001L * world.ranks + 500L * world.loopback, fused = 0;
    long last = first + default_seeds() - 1;
    bool seeds = choose_seeds(&first, &last);
    static const extent on_cpus[] = {SMALL, TINY, SMALL, LARGE, THIN};
    static const extent on_gpus[] = {WALLED, SMALL, WALLED, LARGE, THIN};
    for (long seed = first; seed <= last; seed++) {
        const recipe *r = invent_step(seed, axes_for(seed));
        draw_seed(2 * seed + world.loopback);
        forget_notes();
        note("\nTEST_SEEDS=%ld TEST_AXES=%d on %d ranks\n", seed, r->axes, world.ranks);
        fused += play(r, (world.gpus ? on_gpus : on_cpus)[seed % COUNT(on_cpus)]) > 1;
    }
    ck_assert_msg(seeds || fused, "no scene was fused");
}
