// The GPU's kernels that need no rule. The build embeds them in the library as a fat binary.
#include "moves.cuh"
#include "tally.cuh"

extern "C" __global__ void ovl_judge(ovl_control *control, int offset, int steps) {
    ovl_judge_pass(control, offset, steps);
}
