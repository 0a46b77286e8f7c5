// Rescales the rows of a measured plan until its stored copy meets the marginals.
#ifndef OTADAPT_RESCALE_H
#define OTADAPT_RESCALE_H

#include "gibbs.h"

typedef struct {
  double tolerance; // On the L1 error of the row sums
  double reach;     // The copy is trusted while the logarithms of the scalings span less than this
  int64_t max_steps;
} rescale_limits;

typedef struct {
  int64_t steps;
  double distance; // The span of the change
  bool arrived;    // Within the tolerance
} rescale_outcome;

// Writes the change in `k->x` to `change`.
rescale_outcome rescale_rows(host *h, const gibbs *k, rescale_limits limits, double *change);

#endif
