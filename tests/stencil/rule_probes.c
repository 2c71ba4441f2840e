/* What goes into a planned stencil and comes out of it: parameters and probes. */
#include "scene.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define u(dx, dy) CELL(0, dx, dy)
#define u_next NEXT(0)
#define rate o->numbers[0]
#define source o->numbers[1]

TWIN_RULE(cool, u_next = rate * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) + u(0, 0)) + source;)

enum { DEPTH = 4 };

static const recipe cooling = {
    {.rule = cool_text, .reach = OVL_ALL_SIDES(1), .residual = true, .fuse = DEPTH},
    cool,
    .members = {{"u"}},
    {{"rate", OVL_F64, 0.19}, {"source", OVL_F32, 0.01, true}}};

/* Cells on both sides of every seam and wall, and the first of them once more. */
static void open_probed(scene *s, extent size, int64_t every, int64_t records) {
    forget_notes();
    scene_open(s, &cooling, size);
    ovl_box tiles[MOST_RANKS];
    gather_boxes(&s->fields[0].array.info.tile, tiles);
    int64_t cells[5 * MOST_RANKS + 1][2], count = 0;
    for (const ovl_box *tile = &tiles[world.ranks - 1]; tile >= tiles; tile--) {
        for (int i = 0; i < 5; i++, count++)
            for (int a = 0; a < 2; a++)
                cells[count][a] = i == 4       ? (tile->lo[a] + tile->hi[a]) / 2
                                  : i >> a & 1 ? tile->hi[a] - 1
                                               : tile->lo[a];
    }
    memcpy(cells[count++], cells[0], sizeof cells[0]);
    twin_probe(&s->twin, 0,
               OVL_PROBES(.cells = cells[0], .count = count, .every = every, .records = records));
    memset(cells, 0, sizeof cells); /* the stencil has its own copy */
    ck_assert_int_eq(twin_plan(&s->twin), DEPTH);
}

TEST(probes_record_the_multiples_of_every_across_runs) {
    draw_seed(1);
    const int everies[] = {0, 1, 3, DEPTH, 2 * DEPTH + 1};
    for (int i = 0; i < COUNT(everies); i++) {
        scene s;
        open_probed(&s, i % 2 ? LARGE : SMALL, everies[i], 100);
        for (int steps = 0; steps <= DEPTH + 1; steps++)
            twin_run(&s.twin, steps, steps % 2);
        twin_run(&s.twin, i % 2 ? 1 : 18 * DEPTH, false);
        ck_assert_int_eq(twin_gather(&s.twin, 0, 0),
                         s.twin.oracle.step / (everies[i] ? everies[i] : 1));
        scene_close(&s);
    }
}

TEST(each_gather_hands_the_new_records_to_any_root) {
    draw_seed(2);
    scene s;
    open_probed(&s, SMALL, 2, 21);
    ck_assert_int_eq(twin_gather(&s.twin, 0, 0), 0);
    for (int turn = 0; turn < 2 * world.ranks + 2; turn++) {
        twin_run(&s.twin, 41 - turn, false);
        ck_assert_int_gt(twin_gather(&s.twin, 0, turn % world.ranks), 0);
        ck_assert_int_eq(twin_gather(&s.twin, 0, 0), 0);
    }
    scene_close(&s);
}

TEST(a_run_that_could_overfill_the_records_is_refused_and_loses_nothing) {
    draw_seed(3);
    scene s;
    open_probed(&s, SMALL, 3, 5);
    BAD(ovl_stencil_run(s.twin.stencil, OVL_RUN(.steps = 18), NULL), "records");
    twin_run(&s.twin, 10, false);
    BAD(ovl_stencil_run(s.twin.stencil, OVL_RUN(.steps = 8, .tolerance = 1e9), NULL), "records");
    twin_run(&s.twin, 7, true);
    BAD(ovl_stencil_run(s.twin.stencil, OVL_RUN(.steps = 1), NULL), "records");
    ck_assert_int_eq(twin_gather(&s.twin, 0, 0), 5);
    twin_run(&s.twin, 15, false);
    ck_assert_int_eq(twin_gather(&s.twin, 0, 0), 5);
    scene_close(&s);
}

TEST(a_run_that_converges_records_no_later_step) {
    draw_seed(4);
    for (int stop = 1; stop <= 2 * DEPTH + 1; stop++) {
        scene s;
        open_probed(&s, SMALL, 1, 100);
        ck_assert(twin_converge(&s.twin, stop, 80, 1));
        if (stop % 2)
            ck_assert_int_eq(twin_gather(&s.twin, 0, world.ranks - 1), stop);
        scramble_field(&s.fields[0]);
        twin_run(&s.twin, DEPTH + 1, false);
        twin_gather(&s.twin, 0, 0);
        scene_close(&s);
    }
}

TEST(a_new_step_drops_the_records_and_keeps_to_the_multiples_of_every) {
    draw_seed(6);
    for (int step = 6; step <= 8; step++) {
        scene s;
        open_probed(&s, SMALL, 3, 6);
        twin_run(&s.twin, step + 10, false);
        twin_set_step(&s.twin, step);
        twin_run(&s.twin, 13 - step, false);
        ck_assert_int_eq(twin_gather(&s.twin, 0, 0), 2);
        scene_close(&s);
    }
}

static int count_files(const char *folder, bool removing) {
    OK(ovl_context_agree(context, OVL_OK));
    int count = 0;
    DIR *list = world.rank == 0 ? opendir(folder) : NULL;
    for (struct dirent *entry; list && (entry = readdir(list));)
        if (entry->d_name[0] != '.')
            count += !removing || unlinkat(dirfd(list), entry->d_name, 0) == 0;
    if (list)
        closedir(list);
    MPI_Bcast(&count, 1, MPI_INT, 0, world.comm);
    return count;
}

/* In a cache of its own, since other tests may be filling theirs. */
/* This comes last, as it moves the cache. */
TEST(a_new_parameter_compiles_nothing_but_a_new_constant_does) {
    draw_seed(5);
    char folder[] = "tests/cache-XXXXXX";
    ck_assert(world.rank || mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, world.comm);
    setenv("OVERLAP_CACHE_DIR", folder, 1);
    recipe r = cooling;
    r.config.residual = false;
    int files[3];
    for (int turn = 0; turn < 3; turn++) {
        r.numbers[turn == 2].value *= 0.9;
        draw_seed(5);
        scene s;
        scene_open(&s, &r, SMALL);
        twin_set(&s.twin, 0, r.numbers[0].value / 2);
        twin_plan(&s.twin);
        files[turn] = count_files(folder, false);
        for (int run = 0; run < 3; run++) {
            twin_run(&s.twin, 17 * DEPTH + run, false);
            twin_set(&s.twin, 0, 0.2 - 0.01 * draw_real());
        }
        ck_assert_int_eq(count_files(folder, false), files[turn]);
        scene_close(&s);
    }
    count_files(folder, true);
    ck_assert(world.rank || rmdir(folder) == 0);
    ck_assert_int_gt(files[0], 0);
    ck_assert_int_eq(files[1], files[0]);
    ck_assert_int_gt(files[2], files[0]);
}
