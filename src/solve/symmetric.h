// Entropic transport from a cloud to itself.
#ifndef OTADAPT_SYMMETRIC_H
#define OTADAPT_SYMMETRIC_H

#include "sinkhorn.h"

// For equal weights on both sides, and a cost between equal points whose exponential kernel is
// positive definite. Leaves in `k` a pass from which sinkhorn_dual() gives the optimum.
solve_status symmetric_solve(host *h, gibbs *k, sinkhorn_limits limits);

#endif
