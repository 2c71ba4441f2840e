/* The C compiler as a child process: odd paths stay text, and one that hangs is stopped. */
#include "../support/harness.h"
#include "../support/scratch.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *prelude;

static ovl_status plan_with(const char *compiler, const char *script, const char *temporary,
                            double timeout) {
    write_file(compiler, script);
    ck_assert(chmod(compiler, 0700) == 0 && mkdir(temporary, 0700) == 0);
    setenv("OVERLAP_CC", compiler, 1);
    setenv("OVERLAP_CACHE_DIR", "cache", 1);
    setenv("TMPDIR", temporary, 1);
    ovl_context *own = new_context(OVL_CONTEXT(.timeout = timeout));
    ovl_grid *grid = new_grid(own, OVL_GRID(.cells = {8, 8}));
    ovl_field *u = new_field(grid, OVL_FIELD());
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = "u_next = 1;", .fuse = 1, .prelude = prelude));
    OK(ovl_stencil_evolve(stencil, "u", u));
    ovl_status status = ovl_stencil_plan(stencil);
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
    ovl_context_destroy(own);
    unsetenv("TMPDIR");
    ck_assert_int_eq(count_files(temporary), 0);
    return status;
}

TEST(paths_stay_text) {
    enter_scratch();
    OK(plan_with("-c \"my\" tools/it's `cc`", "#!/bin/sh\nexec cc \"$@\"\n", "-o $(a) 'b\" ;", 0));
    ck_assert_int_eq(count_files("."), 3);
    leave_scratch();
}

/* Its warnings would stand before the user's own errors. */
TEST(the_librarys_part_of_a_program_has_no_warnings) {
    enter_scratch();
    OK(plan_with("./strict", "#!/bin/sh\nexec cc \"$@\" -Werror\n", "tmp", 0));
    leave_scratch();
}

/* The pipe hangs up when the last process that holds it has ended. */
TEST(a_compiler_that_hangs_is_stopped_with_its_children) {
    enter_scratch();
    int ends[2];
    ck_assert(pipe(ends) == 0);
    REFUSED(plan_with("./cc", "#!/bin/sh\n: >\"$TMPDIR/litter\"\nsleep 100 &\nwait\n", "tmp", 2),
            OVL_ERR_COMPILE, "'./cc' timed out after 1.8 s");
    close(ends[1]);
    ck_assert_int_eq(poll(&(struct pollfd){ends[0], POLLIN}, 1, 20000), 1);
    close(ends[0]);
    leave_scratch();
}

TEST(a_compiler_that_dies_or_makes_rubbish_is_an_error) {
    enter_scratch();
    REFUSED(plan_with("./dies", "#!/bin/sh\necho '%s%n out of memory'\nkill -9 $$\n", "a", 0),
            OVL_ERR_COMPILE, "%s%n out of memory");
    REFUSED(plan_with("./lies", "#!/bin/sh\necho rubbish >\"$TMPDIR/sweep.so\"\n", "b", 0),
            OVL_ERR_COMPILE, "cannot load the compiled rule");
    OK(plan_with("./lies", "#!/bin/sh\nexec cc \"$@\"\n", "c", 0)); /* the cache had the rubbish */
    leave_scratch();
}

/* A compiler that fails shows whether it was called. */
TEST(cached_code_serves_no_other_compiler_or_prelude) {
    static const char fails[] = "#!/bin/sh\necho was called\nexit 1\n";
    enter_scratch();
    prelude = "enum { unused = 1 };";
    OK(plan_with("./first", "#!/bin/sh\nexec cc \"$@\" -O0\n", "a", 0));
    OK(plan_with("./first", fails, "b", 0));
    REFUSED(plan_with("./second", fails, "c", 0), OVL_ERR_COMPILE, "was called");
    prelude = "enum { unused = 2 };";
    REFUSED(plan_with("./first", fails, "d", 0), OVL_ERR_COMPILE, "was called");
    prelude = NULL;
    leave_scratch();
}
