#include "ffi.h"

#include <string.h>

#include "../map/ridge.h"

static SEXP coefficient_matrix(host *h, const ridge *r, const ridge_problem *regression,
                               const double *z, int width) {
  const int rows = ridge_is_primal(r) ? regression->dim : regression->n;
  double *by_row = NEW(h, double, (size_t)rows *width);
  ridge_coefficients(h, r, z, width, by_row);
  const double *by_column = transposed(h, by_row, width, rows);
  SEXP matrix = new_matrix(rows, width);
  memcpy(REAL(matrix), by_column, (size_t)rows * width * sizeof(double));
  return matrix;
}

SEXP ffi_solve_map(host *h, SEXP args) {
  const problem p = unpack_problem(h, args);
  const int n = p.cost->n, width = Rf_ncols(field(args, "y"));
  const ridge_problem regression = {numbers_field(args, "x"),
                                    p.a,
                                    n,
                                    Rf_ncols(field(args, "x")),
                                    number_field(args, "sigma"),
                                    integer_field(args, "bias"),
                                    number_field(args, "lambda"),
                                    number_field(args, "factor")};
  const ridge *r = ridge_new(h, regression);
  const double *offset = numbers_field(args, "offset");
  const quadratic_side side = {numbers_field(args, "y"),
                               width,
                               offset == NULL ? NULL : transposed(h, offset, n, width),
                               ridge_apply,
                               r,
                               ridge_diagonal(h, r)};
  penalty *pen = quadratic_penalty(h, &p, side, (quadratic_side){0});

  SEXP result = PROTECT(new_result());
  put(result, "plan", solve_by_descent(h, args, &p, pen));
  put(result, "coefficients",
      coefficient_matrix(h, r, &regression, quadratic_residual(pen), width));
  put(result, "primal", Rf_ScalarLogical(ridge_is_primal(r)));
  put_number(result, "lambda", ridge_lambda(r));
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}
