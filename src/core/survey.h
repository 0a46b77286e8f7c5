// What kind of values each column holds, and keeping corrected values to that kind.
#ifndef OTADAPT_SURVEY_H
#define OTADAPT_SURVEY_H

#include "columns.h"

// A number for each column. `fractions` is 1 if any value is not whole; if none is, `odd` is 1 if
// any is odd.
typedef struct {
  double *min, *max, *zeros, *fractions, *odd;
} column_survey;

column_survey survey_columns(host *h, matrix_view x);

// Pairs of rows, counted from 1.
typedef struct {
  const int *first, *second;
  int count;
} row_pairs;

// For each column, the number of pairs that differ, and the sum of the logs of their distances.
void log_gaps(host *h, matrix_view x, row_pairs pairs, double *counts, double *sums);

// Each row's largest |x - centre| * multiplier.
void row_extremes(host *h, matrix_view x, const double *centre, const double *multiplier,
                  double *out);

// A number or a flag for each column.
typedef struct {
  const double *lower, *upper;
  const int *fixed, *zeros, *whole;
} column_support;

// The values of `moved`, put back in the support wherever `given` was in it. Whole numbers are
// rounded up with the chance of their fraction, which a hash of the row's key decides.
void restore_support(host *h, matrix_view given, const double *moved, column_support support,
                     const double *keys, double *out);

#endif
