// The few least reduced costs C[i, j] - f[i] - g[j] of every column, and of every row. They are
// the arcs that the exact solver prices in and, with no potentials, the nearest neighbours.
#ifndef OTADAPT_CHEAPEST_H
#define OTADAPT_CHEAPEST_H

#include "candidates.h"
#include "cost.h"
#include "kd-tree.h"

typedef struct {
  const double *f, *g;     // Null stands for zeros
  double bound;            // Only reduced costs below this are kept,
  const double *scales;    // times a factor for each row and then each column, unless this is null
  int per_row, per_column; // `per_row` may be 0
  const double *discounts; // Null, or a table that turns the reduced costs into keys
  const kd_tree *trees;    // From cheapest_trees(). Without potentials they are built as needed
} cheapest_query;

typedef struct {
  candidate_lists rows, columns;
} cheapest_lists;

// Trees of the rows' and the columns' points, or null if a scan of the cost is quicker.
const kd_tree *cheapest_trees(host *h, const cost *c);
cheapest_lists cost_cheapest(host *h, const cost *c, cheapest_query query);

// As in minima.h, but through the trees if there are any. The first tells if the cost is valid.
bool cheapest_of_rows(host *h, const cost *c, const kd_tree *trees, const double *g, double *f);
void cheapest_of_columns(host *h, const cost *c, const kd_tree *trees, const double *f, double *g);

#endif
