/* What a CUDA code brings along: its streams, graphs, memory and context. Every rank must have
 * messages to send, so a single one needs the loop-back. */
#include "diffusion.h"

#include <stdlib.h>

int main(void) {
    const char *transport = getenv("OVERLAP_TRANSPORT");
    bool nccl = transport && strcmp(transport, "nccl") == 0;
    const TTest *tests[16] = {NULL}, **end = tests;
    end = add_stream_tests(end, nccl);
    end = add_memory_tests(end);
    end = add_graph_tests(end, nccl);
    add_context_tests(end);
    return run_under_mpi(tests);
}
