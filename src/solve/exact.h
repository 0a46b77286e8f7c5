// Exact transport with hard marginals.
#ifndef OTADAPT_EXACT_H
#define OTADAPT_EXACT_H

#include "problem.h"
#include "simplex.h"

// A vertex of the transport polytope. Its arcs are listed from the leaves of the tree inward, the
// order in which a later solve can rebuild it.
typedef struct {
  arc_list support;
  double *mass;
  double *f, *g;
} exact_plan;

exact_plan exact_plan_alloc(host *h, int n, int m);

// The weights may have any sums, and are normalised. If `warm`, the solve starts from the `g` and
// the support in `plan`. Sets all of `report` but the trace, to which it adds a row a round. If
// the problem is infeasible, the plan holds the mass that could be matched.
void exact_solve(host *h, const problem *p, int64_t max_pivots, bool warm, exact_plan *plan,
                 solve_report *report);

#endif
