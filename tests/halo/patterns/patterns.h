/* The exchanges of six kinds of simulation code, each written as its user would write it, and
 * compared bit for bit with a serial loop. */
#ifndef PATTERNS_PATTERNS_H
#define PATTERNS_PATTERNS_H

#include "simulation.h"

/* Runs a pattern on every layout, and varies the periodic axes, the schedule and the checking mode.
 * The pattern gets an open simulation, and advances both it and its twin. */
void on_every_layout(point cells, void (*pattern)(simulation *sim));

#endif
