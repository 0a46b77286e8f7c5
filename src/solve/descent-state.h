// What the driver of the conditional gradient shares with its rules for directions and steps.
#ifndef OTADAPT_DESCENT_STATE_H
#define OTADAPT_DESCENT_STATE_H

#include "atoms.h"
#include "descent.h"
#include "gibbs.h"
#include "objective.h"
#include "splitting.h"

typedef struct {
  descent_settings settings;
  descent_start start;
  cost_range range;
  objective objective;
  problem linearised; // Its cost is the objective's `aim` matrix
  // The last solutions of the linearised problem, from which the next one starts.
  gibbs gibbs;
  exact_plan vertex;
  bool has_gibbs, has_vertex;
  union { // What a rule for directions keeps
    atoms *atoms;
    splitting *splitting;
    struct momentum *momentum;
  } kept;
  int64_t iteration;
  int idle; // Steps in a row that had next to no length
  double value, bound, step, usual_step;
} descent;

typedef struct {
  solve_status status;
  double bound;  // On the optimum
  bool indirect; // It does not come from the tangent at the plan, so it may lead uphill
} direction;

// Every step inherits the inner marginal error, and the objective must be known within the gap.
double inner_tolerance(const descent *d);
// The objective without the cost's offset, which tolerances are relative to.
double objective_scale(const descent *d);
// That share of the gap, for a direction to be off by. None after a step that led nowhere.
double allowed_share(const descent *d, double share);
// Moves the plan along the segment that is aimed at.
void descent_move(host *h, descent *d, step taken);

#endif
