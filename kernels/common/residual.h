/* Follows a tested pass, once its sums are added up over the ranks. It looks for a step that may
 * have converged or diverged, and clears the sums. A negative threshold lets all steps pass. */
OVL_ENTRY void ovl_test_residual(ovl_control *control, int offset, int steps) {
    for (int t = 0; t < steps && !control->alarms.hit; t++) {
        long long step = control->step + offset + t + 1;
        double sum = control->sums[t];
        int wild = !(sum < 0x1p1023) && control->threshold >= 0;
        if ((sum <= control->threshold || wild) && step % control->check_every == 0)
            control->alarms.hit = step;
    }
    for (int t = 0; t < OVL_MOST_STEPS; t++)
        control->sums[t] = 0;
}
