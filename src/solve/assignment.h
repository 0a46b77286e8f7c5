// Exact transport without the simplex, for a small problem whose masses are a few whole units each.
#ifndef OTADAPT_ASSIGNMENT_H
#define OTADAPT_ASSIGNMENT_H

#include "masses.h"
#include "vertex.h"

// Returns false, and changes nothing, unless it finds a plan that is proven optimal within
// `max_steps`. If `warm`, it starts from the `g` and the support in `plan`.
bool solve_as_assignment(host *h, const cost *c, masses mass, int64_t max_steps, bool warm,
                         exact_plan *plan, solve_report *report);

#endif
