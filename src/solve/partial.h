// Partial transport: a plan of total `mass`, below 1, whose marginals are at most the weights,
// which sum to 1. The potentials are those of an ordinary plan, and are level at their largest
// wherever some weight is left.
#ifndef OTADAPT_PARTIAL_H
#define OTADAPT_PARTIAL_H

#include "sinkhorn.h"
#include "vertex.h"

// As exact_solve().
void partial_exact_solve(host *h, const problem *p, double mass, int64_t max_pivots, bool warm,
                         exact_plan *plan, solve_report *report);
// As sinkhorn_solve().
void partial_sinkhorn_solve(host *h, gibbs *k, double mass, sinkhorn_limits limits,
                            const double *start, solve_report *report);

#endif
