// A kernel that never runs: one step of the plain loop, between two marks. The library reads its
// PTX to learn what the compiler makes of a rule.
extern "C" __global__ void ovl_sample(const __grid_constant__ ovl_pass pass) {
    March march(pass, *(Strip *)shared_memory, 0, shared_memory);
    ovl_bins bins;
    ovl_start_totals(&march.totals, bins);
#pragma unroll 1
    do {
        asm volatile("// sample begins");
#pragma unroll
        for (int n = 0; n < UNROLL; n++, march.y++) {
            march.pipeline.take(n % BUFFER_ROWS, march.rows[0]);
            march.take_step<PLAIN>(0);
            march.pipeline.give(n % BUFFER_ROWS, march.rows[1], true);
            asm volatile("" ::: "memory");
        }
        asm volatile("// sample ends");
    } while (march.y < march.range.end);
    ovl_note_fault(pass.control, &march.uniforms, march.fault);
    ovl_end_totals(&march.totals, &pass);
}
