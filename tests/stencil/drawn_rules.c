/* Drawn rules in drawn surroundings against the oracle, bit for bit.
 * TEST_SEEDS=7 repeats one seed, and TEST_SEEDS=100-999 is a soak. The seed decides the number of
 * axes, unless TEST_AXES does. */
#include "invention.h"
#include "scene.h"

/* Each rule costs a compilation, and each rank an oracle of its own. */
static long default_seeds(void) {
    if (world.gpus)
        return world.gpus < world.ranks ? 6 : 10;
    return world.ranks == 1 && !world.loopback ? 24 : 24 / (world.ranks + 1);
}

TEST(every_drawn_rule_equals_the_serial_loop) {
    long first = 1, last = default_seeds(), fused = 0;
    bool seeds = choose_seeds(&first, &last);
    for (long seed = first; seed <= last; seed++) {
        const recipe *r = invent(seed, axes_for(seed));
        draw_seed(2 * seed + world.loopback);
        extent end = world.gpus ? WALLED : LARGE;
        for (extent size = seed % 3 ? SMALL : TINY; size <= end; size++) {
            forget_notes();
            note("\nTEST_SEEDS=%ld TEST_AXES=%d on %d ranks, scene %d\n", seed, r->axes,
                 world.ranks, size);
            fused += play(r, size) > 1;
        }
    }
    ck_assert_msg(seeds || fused > last / 2, "only %ld scenes were fused", fused);
}
