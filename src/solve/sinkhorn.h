// Entropic transport, with hard or relaxed marginals.
#ifndef OTADAPT_SINKHORN_H
#define OTADAPT_SINKHORN_H

#include "gibbs.h"

typedef struct {
  double tolerance; // On the L1 error of the marginals, relative to the mass of the plan
  int64_t max_steps;
} sinkhorn_limits;

// Solves `k->problem`, from the row potentials `start` unless they are null. Sets all of `report`
// but the trace, to which it adds a row for each exact pass.
void sinkhorn_solve(host *h, gibbs *k, sinkhorn_limits limits, const double *start,
                    solve_report *report);
// Goes on from the potentials in `k`, after a change in the cost that keeps it valid and feasible.
void sinkhorn_resume(host *h, gibbs *k, sinkhorn_limits limits, solve_report *report);
// A lower bound on the optimum, from the last exact pass.
double sinkhorn_dual(const gibbs *k);

#endif
