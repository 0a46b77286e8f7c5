// Arithmetic on the columns of a matrix, which in R would take several temporary copies of it.
#ifndef OTADAPT_COLUMNS_H
#define OTADAPT_COLUMNS_H

#include "host.h"

typedef struct {
  const double *values;
  int rows, columns;
} matrix_view;

// (x - origin) * multiplier + addend, with a number of each for each column. Null leaves one out.
void map_columns(host *h, matrix_view x, const double *origin, const double *multiplier,
                 const double *addend, double *out);

typedef struct {
  double *mean, *variance, *kurtosis;
} moments;

// For weights that sum to 1. A constant column has exactly no variance.
moments column_moments(host *h, matrix_view x, const double *weights);

// centre + knee * asinh((x - centre) / knee), where `centre` is a matrix too.
void damp_columns(host *h, matrix_view x, const double *centre, double knee, double *out);
// Divides each row by the root of its squared length plus `offset`.
void unit_rows(host *h, matrix_view x, double offset, double *out);
// Turns each row of scores into probabilities. `out` may hold the scores.
void softmax_rows(host *h, matrix_view scores, double *out);

// The entries of a sparse matrix, with rows and columns counted from 1.
typedef struct {
  const int *row, *column;
  const double *mass;
  size_t count;
} sparse_entries;

// Row r of the `count` results averages the rows of `x` that row r of `weights` names, or is NaN.
void sparse_means(host *h, sparse_entries weights, matrix_view x, int count, double *out);

#endif
