// How far to go along the segment that a direction has aimed at.
#ifndef OTADAPT_STEPS_H
#define OTADAPT_STEPS_H

#include "descent-state.h"

// Where the first search begins: most steps of the generalised algorithm are long.
static const double LONG_STEP = 0.7;

typedef step (*step_chooser)(host *h, descent *d, direction found);

// 2 / (iteration + 2), whatever it does to the objective.
step diminishing_step(host *h, descent *d, direction found);
step backtracking_step(host *h, descent *d, direction found);
// All the way, which under a concave penalty cannot raise the objective.
step full_step(host *h, descent *d, direction found);
// The minimum on the segment.
step best_step(host *h, descent *d, direction found);
// The same, toward a mix of atoms, which may promise far less than the bound does.
step best_step_to_mix(host *h, descent *d, direction found);

#endif
