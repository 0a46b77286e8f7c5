// Matrix algebra for the methods that are written in R.
#include "ffi.h"

#include "../core/algebra.h"
#include "../cost/products.h"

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

// x %*% y, or crossprod(x, y).
SEXP ffi_multiply(host *h, SEXP args) {
  SEXP x = field(args, "x"), y = field(args, "y");
  const point_view left = (integer_field(args, "cross") ? matrix_columns : matrix_rows)(
      REAL_RO(x), Rf_nrows(x), Rf_ncols(x));
  const point_view right = matrix_columns(REAL_RO(y), Rf_nrows(y), Rf_ncols(y));
  SEXP product = PROTECT(new_matrix(left.count, right.count));
  view_products(h, left, right, REAL(product));
  UNPROTECT(1);
  return product;
}

SEXP ffi_inverse_root(host *h, SEXP args) {
  const int size = Rf_nrows(field(args, "x"));
  SEXP root = PROTECT(new_matrix(size, size));
  inverse_root(h, numbers_field(args, "x"), size, REAL(root));
  UNPROTECT(1);
  return root;
}
