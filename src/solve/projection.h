// A gradient step that stays among the plans with given marginals:
//
//   the P that minimises <G, P> + sum(bend * (P - from)^2) * stiffness / 2
#ifndef OTADAPT_PROJECTION_H
#define OTADAPT_PROJECTION_H

#include "penalty.h"
#include "problem.h"

typedef struct projection projection;

// The bend is that of the penalty.
projection *projection_new(host *h, const problem *p, const penalty *pen);

typedef struct {
  double linear, squared; // <G, P> and sum(bend * (P - from)^2)
} projected_step;

// Writes P to `plan`. It meets the marginals exactly, and is about as near the minimum as a plan
// whose marginals miss by `tolerance`. All three matrices are n x m, and `from` may be negative.
projected_step project(host *h, projection *j, const double *from, const double *gradient,
                       double stiffness, double tolerance, double *plan);

#endif
