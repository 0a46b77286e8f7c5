// Douglas-Rachford splitting, for a penalty with corners and no entropy (Lindback, Wang and
// Johansson 2023). A tangent at a corner says little, so there conditional gradient alone stalls.
// This gives it better tangents, and better plans to aim at.
#ifndef OTADAPT_SPLITTING_H
#define OTADAPT_SPLITTING_H

#include "penalty.h"
#include "problem.h"
#include "vertex.h"

typedef struct splitting splitting;

// Starts from `plan`, and from the potentials of the unpenalised `optimum`.
splitting *splitting_new(host *h, const problem *p, const penalty *pen, const double *plan,
                         const exact_plan *optimum);
// Takes some steps, and writes the cost plus a subgradient of the penalty at zero to `linearised`.
void splitting_advance(host *h, splitting *s, double *linearised);
// Overwrites that matrix with a plan near the iterate that meets the marginals, if it finds one.
bool splitting_round(host *h, const splitting *s, double *linearised);

#endif
