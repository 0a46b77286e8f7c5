// What circular validation needs of a dense plan: two searches for a nearest neighbour, and a few
// distances. All follow from the products of the plan's barycentres with the target's rows, so
// those are taken once, and in single precision.
#ifndef OTADAPT_CIRCULAR_H
#define OTADAPT_CIRCULAR_H

#include "../core/columns.h"

// Each of these rows moves to a mean of barycentres plus an offset of its own.
typedef struct {
  sparse_entries anchors;   // Their masses sum to 1 for each row
  matrix_view offset_costs; // |y|^2 / 2 - <offset, y>, for each row and each target row y
} anchored_rows;

typedef struct {
  matrix_view plan;
  const double *row_mass; // Of the plan; none is tiny
  matrix_view target;     // Centred, and of about unit spread
  const double *squared_lengths;
  // The products of the target's rows with each other, or else its transpose. One is null.
  const double *gram, *turned_target;
  anchored_rows held_out, probe;
} circular_job;

typedef struct {
  // The barycentre nearest to each target row, and the target row nearest to each held-out row.
  // Both count from 1.
  int *of_targets, *of_held_out;
  // For each probe row z, once moved: |y|^2 / 2 - <z, y> for each y, and |z|^2 - |offset|^2.
  double *probe_costs, *probe_lengths;
} circular_result;

void circular_neighbours(host *h, circular_job job, circular_result result);

#endif
