// Exact transport with hard marginals.
#ifndef OTADAPT_EXACT_H
#define OTADAPT_EXACT_H

#include "problem.h"
#include "vertex.h"

// The weights may have any sums, and are normalised. If `warm`, the solve starts from the `g` and
// the support in `plan`. Sets all of `report` but the trace, to which it adds a row a round. If
// the problem is infeasible, the plan holds the mass that could be matched.
void exact_solve(host *h, const problem *p, int64_t max_pivots, bool warm, exact_plan *plan,
                 solve_report *report);

#endif
