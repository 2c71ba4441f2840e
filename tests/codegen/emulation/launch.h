/* Runs a kernel that was compiled for the host. */
#ifndef TESTS_EMULATION_LAUNCH_H
#define TESTS_EMULATION_LAUNCH_H

#include "block.h"
#include "core/status.h"

/* For device.c to make up a GPU with a few multiprocessors. It precedes planning. */
void choose_gpu(long seed);

/* A kernel's ovl_block must point here. */
extern block_state block;

/* The RAN_ bits of all launches so far. */
extern int parts_run;

/* Fails for a deadlock, or a misuse of shared memory or of copies. The order of blocks, warps and
 * lanes is drawn from the seed. A sliced kernel takes an ovl_volume_blocks. */
ovl_status launch_blocks(void (*kernel)(void), bool sliced, int64_t blocks, int threads,
                         int shared_bytes, void **arguments);
void seed_launches(long seed);

#endif
