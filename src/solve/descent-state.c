#include "descent-state.h"

#include <math.h>

// Marginals a hundred times closer than the gap do not disturb it; closer than rounding is in vain.
static const double TOLERANCE_PER_GAP = 0.01, LEAST_TOLERANCE = 1e-13;
// A shorter step changes the plan by less than its marginal error.
static const double IDLE_STEP = 1e-9;
// The weight of the newest step in their running mean.
static const double NEWEST_SHARE = 0.5;

double inner_tolerance(const descent *d) {
  const descent_settings *s = &d->settings;
  return lesser(s->tol_marginal, greater(TOLERANCE_PER_GAP * s->tol_gap, LEAST_TOLERANCE));
}

double objective_scale(const descent *d) {
  const objective *o = &d->objective;
  return fabs(d->value - d->range.min * sum_of(o->from.sums[0], o->problem->cost->n));
}

double allowed_share(const descent *d, double share) {
  return d->step > 0 ? share * greater(0, lesser(d->value - d->bound, objective_scale(d))) : 0;
}

void descent_move(host *h, descent *d, step taken) {
  objective_move(h, &d->objective, taken.length);
  d->value = taken.value;
  d->step = taken.length;
  d->idle = taken.length < IDLE_STEP ? d->idle + 1 : 0;
  d->usual_step += NEWEST_SHARE * (taken.length - d->usual_step);
}
