#include "ffi.h"

#include "../core/sparse.h"

SEXP ffi_sparse_crossprod(host *h, SEXP args) {
  const sparse_columns sparse = {integers_field(args, "starts"), integers_field(args, "rows"),
                                 numbers_field(args, "values"),
                                 Rf_length(field(args, "starts")) - 1};
  const matrix_view turned = matrix_field(args, "turned");
  SEXP product = PROTECT(new_matrix(sparse.columns, turned.rows));
  h->single_pass = true;
  sparse_crossprod(h, sparse, turned, numbers_field(args, "addend"), REAL(product));
  UNPROTECT(1);
  return product;
}
