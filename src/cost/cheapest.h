// The few least reduced costs C[i, j] - f[i] - g[j] of every column, and of every row. They are
// the arcs that the exact solver prices in and, with no potentials, the nearest neighbours.
#ifndef OTADAPT_CHEAPEST_H
#define OTADAPT_CHEAPEST_H

#include "candidates.h"
#include "cost.h"

typedef struct {
  const double *f, *g;     // Null stands for zeros
  double bound;            // Only reduced costs below this are kept
  int per_row, per_column; // `per_row` may be 0
  bool spread_ties;        // Among equal entries of a column, take arbitrary rows, not the first
} cheapest_query;

typedef struct {
  candidate_lists rows, columns;
} cheapest_lists;

cheapest_lists cost_cheapest(host *h, const cost *c, cheapest_query query);

#endif
