// The whole objective along a segment between two dense plans.
#ifndef OTADAPT_OBJECTIVE_H
#define OTADAPT_OBJECTIVE_H

#include "penalty.h"
#include "problem.h"

// What is linear in a plan.
typedef struct {
  double transport_cost;
  double *sums[2]; // Of the rows; of the columns
} plan_summary;

typedef struct {
  const problem *problem;
  penalty *penalty;
  double *plan, *aim;
  segment segment;
  arc_list entries; // Of the plan aimed at, if the segment has no matrix for it
  double *entry_mass;
  plan_summary from, to;
  curve_point *column_curves; // The entropy of each column, at the step `curves_at`
  double curves_at;
  bool has_plan;
  double *mean_cost, mean_intercept; // Of the linearisations; null until it is needed
} objective;

void sparse_plan_write(host *h, const problem *p, sparse_plan entries, double *matrix);

// Until a first move, which must be a full one, the plan is whatever was last aimed at.
objective objective_new(host *h, const problem *p, penalty *pen, double *plan, double *aim);
// Each makes a new end for the segment: a matrix, or entries that are written to `o->aim`.
void objective_aim_dense(host *h, objective *o, const double *matrix);
void objective_aim_sparse(host *h, objective *o, sparse_plan entries);
curve_point objective_along(host *h, void *context, double t);
void objective_move(host *h, objective *o, double t);
// Overwrites `o->aim` with the cost plus the penalty's gradient, and with `entropy_too` the
// entropy's. Returns what must be added to a plan's cost under it, to give the linearised terms.
double objective_linearise(host *h, objective *o, bool entropy_too);
// The same for a quadratic penalty, at any point of the segment's line that is not near its end.
double objective_linearise_at(host *h, objective *o, double t, double *linearised);
// Mixes the linearisation just made, with this `share`, into the earlier ones, and leaves the mean
// in its place. Takes and returns an intercept.
double objective_average(host *h, objective *o, double intercept, double share);

#endif
