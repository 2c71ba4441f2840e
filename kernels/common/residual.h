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

#if OVL_TOTAL_COUNT
/* Follows the sum of the totals over the ranks, so many steps into a batch. `which` has a bit for
 * each that becomes its number, and above those a bit for each that may be recorded. */
OVL_ENTRY void ovl_deliver_totals(ovl_control *control, int steps, int which) {
    const long long step = control->step + steps;
    for (int t = 0; t < OVL_TOTAL_COUNT && !control->alarms.hit; t++) {
        const ovl_delivery *to = &control->deliveries[t];
        if (which >> t & 1)
            control->numbers[to->number] = control->totals[t];
        if (which >> (OVL_MOST_TOTALS + t) & 1 && to->capacity && step % to->every == 0)
            to->records[step / to->every % to->capacity] = control->totals[t];
    }
}
#endif
