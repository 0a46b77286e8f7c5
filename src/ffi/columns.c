#include "ffi.h"

static SEXP matrix_like(matrix_view x) {
  return new_matrix(x.rows, x.columns);
}

SEXP ffi_map_columns(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  SEXP mapped = PROTECT(matrix_like(x));
  map_columns(h, x, numbers_field(args, "origin"), numbers_field(args, "multiplier"),
              numbers_field(args, "addend"), REAL(mapped));
  UNPROTECT(1);
  return mapped;
}

SEXP ffi_column_moments(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  const moments found = column_moments(h, x, numbers_field(args, "weights"));
  SEXP result = PROTECT(new_result());
  put_numbers(result, "mean", found.mean, (size_t)x.columns);
  put_numbers(result, "variance", found.variance, (size_t)x.columns);
  put_numbers(result, "kurtosis", found.kurtosis, (size_t)x.columns);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

// Projects each row on a fixed, irregular direction. Unlike a BLAS, it rounds equal rows alike.
SEXP ffi_row_keys(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  double *keys = ZEROS(h, double, x.rows);
  for (int k = 0; k < x.columns; k++) {
    const double slope = scramble(k + 1, 1 << 30) / 0x1p30 - 0.5;
    simd->axpy(x.rows, slope * (1 + slope * slope), x.values + (size_t)k * x.rows, keys);
  }
  return new_numbers(keys, (size_t)x.rows);
}

SEXP ffi_damp(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  SEXP damped = PROTECT(matrix_like(x));
  damp_columns(h, x, numbers_field(args, "centre"), number_field(args, "knee"), REAL(damped));
  UNPROTECT(1);
  return damped;
}

SEXP ffi_unit_rows(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  SEXP scaled = PROTECT(matrix_like(x));
  unit_rows(h, x, number_field(args, "offset"), REAL(scaled));
  UNPROTECT(1);
  return scaled;
}

SEXP ffi_softmax_rows(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  SEXP probabilities = PROTECT(matrix_like(x));
  softmax_rows(h, x, REAL(probabilities));
  UNPROTECT(1);
  return probabilities;
}

sparse_entries unpack_entries(SEXP list) {
  return (sparse_entries){integers_field(list, "row"), integers_field(list, "column"),
                          numbers_field(list, "mass"), (size_t)Rf_xlength(field(list, "mass"))};
}

SEXP ffi_sparse_means(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "values");
  const int count = integer_field(args, "count");
  SEXP means = PROTECT(new_matrix(count, x.columns));
  sparse_means(h, unpack_entries(args), x, count, REAL(means));
  UNPROTECT(1);
  return means;
}
