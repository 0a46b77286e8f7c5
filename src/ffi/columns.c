// Column arithmetic, which in R would take several temporary copies of a matrix.
#include "ffi.h"

#include <math.h>
#include <string.h>

SEXP ffi_map_columns(host *h, SEXP args) {
  SEXP x = field(args, "x");
  const size_t rows = (size_t)Rf_nrows(x);
  const double *origins = numbers_field(args, "origin"), *addends = numbers_field(args, "addend");
  const double *multipliers = numbers_field(args, "multiplier");
  SEXP mapped = PROTECT(new_matrix((int)rows, Rf_ncols(x)));
  const double *from = REAL_RO(x);
  double *to = REAL(mapped);
  for (int k = 0, columns = Rf_ncols(x); k < columns; k++, from += rows, to += rows) {
    const double origin = origins == NULL ? 0 : origins[k], multiplier = multipliers[k];
    const double addend = addends == NULL ? 0 : addends[k];
    simd->rescale((int)rows, from, origin, multiplier, addend, to);
    host_work(h, (double)rows);
  }
  UNPROTECT(1);
  return mapped;
}

SEXP ffi_column_moments(host *h, SEXP args) {
  SEXP x = field(args, "x");
  const int rows = Rf_nrows(x), columns = Rf_ncols(x);
  const double *weights = numbers_field(args, "weights"), *column = REAL_RO(x);
  double *means = NEW(h, double, columns), *variances = NEW(h, double, columns);
  double *deviation = NEW(h, double, rows), *weighted = NEW(h, double, rows);
  double *kurtoses = NEW(h, double, columns), *ones = scratch_filled(h, (size_t)rows, 1);
  int counted = 0;
  while (weights[counted] == 0) {
    counted++;
  }
  for (int k = 0; k < columns; k++, column += rows) {
    simd->axpy(rows, -column[counted], ones,
               memcpy(deviation, column, (size_t)rows * sizeof(double)));
    const double mean = simd->dot(rows, weights, deviation);
    simd->axpy(rows, -mean, ones, deviation);
    simd->times(rows, deviation, deviation, deviation);
    means[k] = column[counted] + mean;
    variances[k] = simd->dot(rows, weights, deviation);
    simd->times(rows, weights, deviation, weighted);
    kurtoses[k] = simd->dot(rows, weighted, deviation) / variances[k] / variances[k];
    host_work(h, 3.0 * rows);
  }
  SEXP result = PROTECT(new_result());
  put_numbers(result, "mean", means, (size_t)columns);
  put_numbers(result, "variance", variances, (size_t)columns);
  put_numbers(result, "kurtosis", kurtoses, (size_t)columns);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

// Projects each row on a fixed, irregular direction. Unlike a BLAS, it rounds equal rows alike.
SEXP ffi_row_keys(host *h, SEXP args) {
  SEXP x = field(args, "x");
  const int rows = Rf_nrows(x);
  double *keys = ZEROS(h, double, rows);
  for (int k = 0; k < Rf_ncols(x); k++) {
    const double slope = scramble(k + 1, 1 << 30) / 0x1p30 - 0.5;
    simd->axpy(rows, slope * (1 + slope * slope), REAL_RO(x) + (size_t)k * rows, keys);
  }
  return new_numbers(keys, (size_t)rows);
}

SEXP ffi_damp(host *h, SEXP args) {
  SEXP x = field(args, "x");
  const int rows = Rf_nrows(x);
  const double *centre = numbers_field(args, "centre"), knee = number_field(args, "knee");
  SEXP damped = PROTECT(new_matrix(rows, Rf_ncols(x)));
  for (size_t at = 0; at < (size_t)Rf_xlength(x); at += (size_t)rows) {
    simd->damp(rows, REAL_RO(x) + at, centre + at, knee, REAL(damped) + at);
    host_work(h, 4.0 * rows);
  }
  UNPROTECT(1);
  return damped;
}

// Divides each row by the root of its squared length plus `offset`.
SEXP ffi_unit_rows(host *h, SEXP args) {
  SEXP x = field(args, "x");
  const int rows = Rf_nrows(x);
  const size_t size = (size_t)Rf_xlength(x);
  double *factors = scratch_filled(h, (size_t)rows, number_field(args, "offset") + 1e-300);
  double *squares = NEW(h, double, rows);
  for (size_t at = 0; at < size; at += (size_t)rows) {
    simd->times(rows, REAL_RO(x) + at, REAL_RO(x) + at, squares);
    simd->axpy(rows, 1, squares, factors);
  }
  for (int i = 0; i < rows; i++) {
    factors[i] = 1 / sqrt(factors[i]);
  }
  SEXP scaled = PROTECT(new_matrix(rows, Rf_ncols(x)));
  for (size_t at = 0; at < size; at += (size_t)rows) {
    simd->times(rows, REAL_RO(x) + at, factors, REAL(scaled) + at);
  }
  UNPROTECT(1);
  return scaled;
}
