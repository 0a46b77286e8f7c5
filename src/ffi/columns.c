// Column arithmetic, which in R would take several temporary copies of a matrix.
#include "ffi.h"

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
    for (size_t i = 0; i < rows; i++) {
      to[i] = (from[i] - origin) * multiplier + addend;
    }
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
  double *deviation = NEW(h, double, rows);
  int counted = 0;
  while (weights[counted] == 0) {
    counted++;
  }
  for (int k = 0; k < columns; k++, column += rows) {
    for (int i = 0; i < rows; i++) {
      deviation[i] = column[i] - column[counted];
    }
    const double mean = simd->dot(rows, weights, deviation);
    for (int i = 0; i < rows; i++) {
      deviation[i] = (deviation[i] - mean) * (deviation[i] - mean);
    }
    means[k] = column[counted] + mean;
    variances[k] = simd->dot(rows, weights, deviation);
    host_work(h, 3.0 * rows);
  }
  SEXP result = PROTECT(new_result());
  put_numbers(result, "mean", means, (size_t)columns);
  put_numbers(result, "variance", variances, (size_t)columns);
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

// Row r of the result averages the rows of `values` that the entries (r, column, mass) name. It is
// NaN where there are none.
SEXP ffi_sparse_means(host *h, SEXP args) {
  SEXP values = field(args, "values");
  const size_t count = (size_t)integer_field(args, "count"), rows = (size_t)Rf_nrows(values);
  const R_xlen_t entries = Rf_xlength(field(args, "mass"));
  const int *row = integers_field(args, "row"), *column = integers_field(args, "column");
  double *shares = COPY(h, double, numbers_field(args, "mass"), entries);
  double *totals = ZEROS(h, double, count);
  for (R_xlen_t e = 0; e < entries; e++) {
    totals[row[e] - 1] += shares[e];
  }
  for (R_xlen_t e = 0; e < entries; e++) {
    shares[e] /= totals[row[e] - 1];
  }
  SEXP means = PROTECT(new_matrix((int)count, Rf_ncols(values)));
  const double *from = REAL_RO(values);
  double *to = REAL(means);
  for (int k = 0, columns = Rf_ncols(values); k < columns; k++, from += rows, to += count) {
    for (size_t r = 0; r < count; r++) {
      to[r] = totals[r] > 0 ? 0 : R_NaN;
    }
    for (R_xlen_t e = 0; e < entries; e++) {
      to[row[e] - 1] += shares[e] * from[column[e] - 1];
    }
    host_work(h, (double)entries);
  }
  UNPROTECT(1);
  return means;
}

// x %*% y, or crossprod(x, y), on the package's own threads. A BLAS's pool would contend with them,
// and would not round a row the same alone as in a batch.
SEXP ffi_multiply(host *h, SEXP args) {
  SEXP x = field(args, "x"), y = field(args, "y");
  const point_view left = (integer_field(args, "cross") ? matrix_columns : matrix_rows)(
      REAL_RO(x), Rf_nrows(x), Rf_ncols(x));
  const point_view right = matrix_columns(REAL_RO(y), Rf_nrows(y), Rf_ncols(y));
  SEXP product = PROTECT(new_matrix(left.count, right.count));
  const packed_points packed = points_pack(h, right);
  points_products(h, &packed, left, true, REAL(product));
  UNPROTECT(1);
  return product;
}
