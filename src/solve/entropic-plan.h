// Reads an entropic plan from its potentials, a tile at a time.
#ifndef OTADAPT_ENTROPIC_PLAN_H
#define OTADAPT_ENTROPIC_PLAN_H

#include "../cost/cost.h"

// Column j of the plan is proportional to exp((f - C[, j]) / entropy + shift).
typedef struct {
  const cost *cost;
  double entropy;
  const double *f, *shift;
  const double *g; // Offsets that keep each column's exponents small; null to find them
} entropic_plan;

// `matrix` may be the one that holds the cost.
void entropic_matrix(host *h, entropic_plan plan, const double *column_mass, double *matrix);
// Row j of `means` (m x width) averages the rows of `values` (n x width) under column j.
// Unless `normalise`, it is their sum under the exponentials as they stand.
void entropic_means(host *h, entropic_plan plan, const double *values, int width, bool normalise,
                    double *means);

#endif
