// Step lengths in [0, 1].
#ifndef OTADAPT_LINE_SEARCH_H
#define OTADAPT_LINE_SEARCH_H

#include "../core/simd.h"

typedef enum { STEP_EXACT, STEP_ARMIJO, STEP_DIMINISHING } step_rule;

typedef struct {
  curve_point (*at)(host *h, void *context, double t);
  void *context;
  double start;   // The value at 0
  double descent; // The slope at 0 is at most minus this
  double noise;   // A slope or a gain below this means nothing
  bool steep_end; // The slope may rise without bound just before 1
  bool may_rise;  // From the very start: then `descent` only gives the scale of the slopes
} line;

typedef struct {
  double length, value;
} step;

// Neither returns a value above the start. The exact search begins at `guess`.
step exact_step(host *h, const line *l, double guess);
step armijo_step(host *h, const line *l, double longest);

curve_point sum_curves(const curve_point *curves, int count, double factor);

#endif
