#include "../core/survey.h"
#include "ffi.h"

SEXP ffi_survey_columns(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  const column_survey found = survey_columns(h, x);
  const size_t count = (size_t)x.columns;
  SEXP result = PROTECT(new_result());
  put_numbers(result, "min", found.min, count);
  put_numbers(result, "max", found.max, count);
  put_numbers(result, "zeros", found.zeros, count);
  put_numbers(result, "fractions", found.fractions, count);
  put_numbers(result, "odd", found.odd, count);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_log_gaps(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  const row_pairs pairs = {integers_field(args, "first"), integers_field(args, "second"),
                           Rf_length(field(args, "first"))};
  double *counts = NEW(h, double, x.columns), *sums = NEW(h, double, x.columns);
  log_gaps(h, x, pairs, counts, sums);
  SEXP result = PROTECT(new_result());
  put_numbers(result, "count", counts, (size_t)x.columns);
  put_numbers(result, "sum", sums, (size_t)x.columns);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_row_extremes(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  double *extremes = NEW(h, double, x.rows);
  row_extremes(h, x, numbers_field(args, "centre"), numbers_field(args, "multiplier"), extremes);
  return new_numbers(extremes, (size_t)x.rows);
}

SEXP ffi_restore_support(host *h, SEXP args) {
  const matrix_view given = matrix_field(args, "given");
  const column_support support = {numbers_field(args, "lower"), numbers_field(args, "upper"),
                                  LOGICAL(field(args, "fixed")), LOGICAL(field(args, "zeros")),
                                  LOGICAL(field(args, "whole"))};
  SEXP restored = PROTECT(new_matrix(given.rows, given.columns));
  restore_support(h, given, numbers_field(args, "moved"), support, numbers_field(args, "keys"),
                  REAL(restored));
  UNPROTECT(1);
  return restored;
}
