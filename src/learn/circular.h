// The two searches for a nearest neighbour in circular validation, under a dense plan. Both need
// only the products of the plan's barycentres with the target's rows, so those are taken once.
#ifndef OTADAPT_CIRCULAR_H
#define OTADAPT_CIRCULAR_H

#include "../core/columns.h"

typedef struct {
  matrix_view plan, target;
  const double *row_mass; // Of the plan; all positive
  const double *gram;     // The products of the target's rows with each other; may be null
  // A held-out row moves to a mean of barycentres, its `anchors`, plus an offset of its own.
  sparse_entries anchors;
  matrix_view offset_costs; // |y|^2 / 2 - <offset, y>, for each held-out row and target row y
} circular_job;

// Finds the barycentre nearest to each target row, and the target row nearest to each held-out row.
// Both count from 1.
void circular_neighbours(host *h, circular_job job, int *of_targets, int *of_held_out);

#endif
