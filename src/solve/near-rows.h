// Strips of BLOCK columns of a Gibbs plan, with only the rows that can hold some of their mass.
#ifndef OTADAPT_NEAR_ROWS_H
#define OTADAPT_NEAR_ROWS_H

#include "../cost/kd-near.h"
#include "entropic-plan.h"

typedef struct near_rows near_rows;

// The near rows lie side by side.
typedef struct {
  int first, count; // The columns
  int n;
  int *leaves;         // Of the tree, which hold these rows
  double least[BLOCK]; // Of C - potentials, in each column
  double *weights;     // padded(n) for each column
  softmax_sums sums[BLOCK];
} near_strip;

// Rows count for a column if their C - potentials is within `depth` of its least.
near_rows *near_rows_new(host *h, const cost *c, const double *potentials, double depth);
// The strip's arrays are the thread's own, until its next call.
near_strip find_near_rows(const near_rows *near, int first, int thread);
// Sets the weights and their sums. The plan's `shift` must exceed the potentials' own, in
// entropies, by the logarithms of weights of at most 1.
void weigh_near_rows(const near_rows *near, entropic_plan plan, near_strip *strip);
// Adds each column's weights, times its factor, to the sums of all the rows.
void add_near_rows(const near_strip *strip, const double *factors, double *sums);
// The near rows' entries of a padded vector.
const double *gather_near_rows(const near_rows *near, const near_strip *strip, const double *values,
                               int thread);

#endif
