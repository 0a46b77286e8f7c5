// Where the conditional gradient aims next. Each rule also proves a lower bound on the optimum.
#ifndef OTADAPT_DIRECTIONS_H
#define OTADAPT_DIRECTIONS_H

#include "descent-state.h"

typedef struct {
  void (*start)(host *h, descent *d); // Once the first plan stands
  direction (*aim)(host *h, descent *d);
  void (*follow)(host *h, descent *d, double length); // Just before the plan takes the step
  int most_idle_steps;
} direction_rule;

// The entropic optimum under the penalty's tangent, or under a mean of recent tangents.
extern const direction_rule TO_GIBBS_PLAN, TO_STEADIED_GIBBS_PLAN;
// The exact optimum under the tangent of the whole objective, or the best mix of such vertices.
extern const direction_rule TO_VERTEX, TO_MIX_OF_VERTICES;
// The iterate of a splitting, rounded to the marginals.
extern const direction_rule TO_SPLIT_PLAN;

// Solves for `d->vertex`, where the linearised objective is `intercept` plus `d->linearised`.
direction solve_for_vertex(host *h, descent *d, double intercept);
// Aims at the optimum without the penalty.
solve_status aim_unpenalised(host *h, descent *d);

#endif
