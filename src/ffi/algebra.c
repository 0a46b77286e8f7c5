// Matrix algebra for the methods that are written in R.
#include "ffi.h"

#include "../core/algebra.h"
#include "../cost/products.h"

// x %*% y, with either factor transposed on request.
SEXP ffi_multiply(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x"), y = matrix_field(args, "y");
  const point_view left =
      (integer_field(args, "turn_x") ? matrix_columns : matrix_rows)(x.values, x.rows, x.columns);
  const point_view right =
      (integer_field(args, "turn_y") ? matrix_rows : matrix_columns)(y.values, y.rows, y.columns);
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
