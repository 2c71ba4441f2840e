/* What sources emit: Ricker's wavelet, or the samples of a file. */
#ifndef APP_WAVELET_H
#define APP_WAVELET_H

#include "common/app.h"

typedef struct {
    /* The request: one of these. */
    double frequency;
    const char *path;
    /* wavelet_open sets the rest. */
    int64_t length;   /* in steps; it is 0 after them */
    int64_t columns;  /* of a file: 1, or one for each source */
    double *samples;  /* of a file, row by row; they live until the app ends */
    double phase;     /* radians a step at the spectrum's peak; an estimate for a file */
    double greatest;  /* magnitude */
    double dt, start; /* Ricker's is sampled at (start + index) * dt */
} app_wavelet;

/* Once the app has its dt, and before app_resume. */
void wavelet_open(app *a, app_wavelet *wavelet, int64_t sources, double start);

/* The index counts steps from 0, and is below the length. */
double wavelet_sample(const app_wavelet *wavelet, int64_t index, int64_t source);

#endif
