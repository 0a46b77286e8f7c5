// Exact transport without the simplex, for a cost that behaves like a distance along a line.
#ifndef OTADAPT_STAIRCASE_H
#define OTADAPT_STAIRCASE_H

#include "masses.h"
#include "vertex.h"

// Returns false, and changes nothing, unless it finds a plan that is proven optimal.
bool solve_by_sorting(host *h, const cost *c, masses mass, exact_plan *plan, solve_report *report);

#endif
