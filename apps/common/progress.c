#include "common/progress.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#define QUIET_SECONDS 2.0
#define REDRAW_SECONDS 0.2
#define LONGEST_SILENCE_SECONDS 60.0

enum { BAR_WIDTH = 24 };

/* Under mpiexec no rank sees a terminal, so the bar can also be asked for. */
progress progress_start(const app_options *options, int rank, int64_t first, bool may_stop_early) {
    if (rank || options->progress == PROGRESS_OFF)
        return (progress){.due = INFINITY};
    bool asked = options->progress == PROGRESS_BAR;
    return (progress){.bar = asked || isatty(STDERR_FILENO),
                      .may_stop_early = may_stop_early,
                      .first = first,
                      .steps = options->steps,
                      .start = MPI_Wtime(),
                      .due = asked ? 0 : QUIET_SECONDS};
}

static void show(progress *p, int64_t step, double share, double left) {
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '.';
    char text[160];
    snprintf(text, sizeof text, "step %" PRId64 " of %" PRId64 " (%d%%), %s%.0f:%02.0f:%02.0f left",
             step, p->steps, (int)(100 * share), p->may_stop_early ? "at most " : "",
             floor(left / 3600), fmod(floor(left / 60), 60), fmod(left, 60));
    if (p->bar)
        fprintf(stderr, "\r[%s] %-52s", bar, text);
    else
        fprintf(stderr, "%s\n", text);
    p->drawn = true;
}

void progress_update(progress *p, int64_t step) {
    double elapsed = MPI_Wtime() - p->start;
    if (elapsed < p->due)
        return;
    show(p, step, (double)step / (double)p->steps,
         ceil(elapsed * (double)(p->steps - step) / (double)(step - p->first)));
    p->due = elapsed + (p->bar ? REDRAW_SECONDS : fmin(elapsed, LONGEST_SILENCE_SECONDS));
}

void progress_finish(progress *p, int64_t step) {
    if (!p->bar || !p->drawn)
        return;
    p->steps = step;
    p->may_stop_early = false;
    show(p, step, 1, 0);
}

void progress_break(progress *p) {
    if (p->bar && p->drawn)
        fputc('\n', stderr);
    p->drawn = false;
}
