#include "steps.h"

// Where a parabola calls for a shorter step it is a poor model, and the last step a better guess.
static const double SHORTEST_MODELLED = 0.5;

static line line_toward(descent *d, direction found) {
  const bool entropic = d->objective.problem->entropy > 0;
  return (line){.at = objective_along,
                .context = &d->objective,
                .start = d->value,
                .descent = greater(0, d->value - found.bound),
                // Sinkhorn's plans meet their marginals only so closely.
                .noise = entropic ? inner_tolerance(d) * objective_scale(d) : 0,
                .steep_end = entropic,
                .may_rise = found.indirect};
}

step diminishing_step(host *h, descent *d, direction found) {
  (void)found;
  const double t = 2 / ((double)d->iteration + 2);
  return (step){t, objective_along(h, &d->objective, t).value};
}

step backtracking_step(host *h, descent *d, direction found) {
  const line l = line_toward(d, found);
  return armijo_step(h, &l, 1);
}

step full_step(host *h, descent *d, direction found) {
  (void)found;
  const double value = objective_along(h, &d->objective, 1).value;
  return value <= d->value ? (step){1, value} : (step){0, d->value};
}

// With entropy the linearised objective is near a parabola that falls by `promised`, and the
// penalty adds its curvature.
static double likely_step(host *h, descent *d, double promised) {
  objective *o = &d->objective;
  const double curvature = o->penalty->along(h, o->penalty, &o->segment, LONG_STEP).curvature;
  const double t = 2 * promised / (2 * promised + greater(0, curvature));
  return t > SHORTEST_MODELLED ? t : d->step > 0 ? d->step : d->usual_step;
}

step best_step(host *h, descent *d, direction found) {
  const line l = line_toward(d, found);
  return exact_step(h, &l, l.steep_end ? likely_step(h, d, l.descent) : 1);
}

step best_step_to_mix(host *h, descent *d, direction found) {
  line l = line_toward(d, found);
  l.descent = -objective_along(h, &d->objective, 0).slope;
  return l.descent > 0 ? exact_step(h, &l, 1) : (step){0, d->value};
}
