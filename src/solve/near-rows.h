// Tiles of a Gibbs plan with only the rows that can hold some of their mass, side by side.
#ifndef OTADAPT_NEAR_ROWS_H
#define OTADAPT_NEAR_ROWS_H

#include "../cost/kd-near.h"

// What a pass reads for each row, and the sum that it adds to. All are padded.
typedef struct {
  int n;
  const double *f, *shift, *factor;
  double *sums;
  const int *leaves; // Of the tree, that these rows are; null if they are all the rows
} gibbs_rows;

typedef struct near_rows near_rows;

// Rows count for a column if their C - potentials is within `depth` of its least.
near_rows *near_rows_new(host *h, const cost *c, const double *potentials, double depth);
// Fills in the values of the `tile`, of BLOCK columns, for the rows that it returns. Their sums
// start at zero. Both stay valid until the thread's next call.
gibbs_rows near_rows_gather(const near_rows *near, gibbs_rows all, cost_tile *tile);
void near_rows_add_sums(gibbs_rows some, double *sums);

#endif
