#include "line-search.h"

#include <math.h>

enum { MOST_TRIALS = 40 };
// The value then lies within about the square of this share of the best gain.
static const double FLAT_SLOPE = 0.02;
// Armijo's rule accepts a step that gains this share of what its slope promises.
static const double SUFFICIENT_GAIN = 0.25;
// A bracket this narrow, next to its end, holds nothing more to gain. Where the line may rise from
// the start it closes on zero, and so needs a width of its own.
static const double NARROW_SHARE = 1e-3, NARROW_WIDTH = 0.01;
// Where Newton's step fails, the next trial goes this far across the bracket. The minimum is near a
// steep end, and near zero if no trial has yet gone downhill.
static const double TOWARD_STEEP_END = 0.9, TOWARD_ZERO = 0.2;

step armijo_step(host *h, const line *l, double longest) {
  for (int trial = 0; trial < MOST_TRIALS; trial++) {
    const double t = ldexp(longest, -trial), value = l->at(h, l->context, t).value;
    if (value <= l->start - SUFFICIENT_GAIN * t * l->descent) {
      return (step){t, value};
    }
  }
  return (step){0, l->start};
}

// Newton's method on the slope, kept inside a bracket.
step exact_step(host *h, const line *l, double guess) {
  double low = 0, high = 1, t = guess;
  bool bracketed = false;
  step best = {0, l->start};
  for (int trial = 0;
       trial < MOST_TRIALS && high - low > NARROW_SHARE * high + (l->may_rise ? NARROW_WIDTH : 0);
       trial++) {
    const curve_point here = l->at(h, l->context, t);
    best = here.value <= best.value ? (step){t, here.value} : best;
    if (fabs(here.slope) <= FLAT_SLOPE * l->descent + l->noise) {
      break;
    }
    bracketed |= !(here.slope < 0);
    *(here.slope < 0 ? &low : &high) = t;
    const double newton = t - here.slope / here.curvature;
    if (t == 1 && l->steep_end) {
      t = low + TOWARD_STEEP_END * (high - low);
    } else if (newton > low && newton < high) {
      t = newton;
    } else {
      t = bracketed ? low + (high - low) * (low > 0 ? 0.5 : TOWARD_ZERO) : 1;
    }
  }
  // Where the line is not convex, the search may have found a hill.
  return best.length > 0 || l->may_rise || l->descent <= l->noise ? best : armijo_step(h, l, t / 2);
}

curve_point sum_curves(const curve_point *curves, int count, double factor) {
  long double value = 0, slope = 0, curvature = 0;
  for (int k = 0; k < count; k++) {
    value += curves[k].value;
    slope += curves[k].slope;
    curvature += curves[k].curvature;
  }
  return (curve_point){factor * (double)value, factor * (double)slope, factor * (double)curvature};
}
