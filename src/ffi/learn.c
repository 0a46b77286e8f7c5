#include "ffi.h"

#include "../learn/circular.h"
#include "../learn/fences.h"
#include "../learn/logistic.h"

SEXP ffi_circular_neighbours(host *h, SEXP args) {
  const circular_job job = {matrix_field(args, "plan"),
                            matrix_field(args, "target"),
                            numbers_field(args, "row_mass"),
                            numbers_field(args, "gram"),
                            unpack_entries(field(args, "anchors")),
                            matrix_field(args, "offset_costs")};
  SEXP result = PROTECT(new_result());
  int *of_targets = INTEGER(put(result, "of_targets", Rf_allocVector(INTSXP, job.plan.columns)));
  circular_neighbours(
      h, job, of_targets,
      INTEGER(put(result, "of_held_out", Rf_allocVector(INTSXP, job.offset_costs.rows))));
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_logistic(host *h, SEXP args) {
  const logistic_problem p = {matrix_field(args, "design"),   integers_field(args, "labels"),
                              integer_field(args, "classes"), integer_field(args, "steps"),
                              numbers_field(args, "weights"), numbers_field(args, "ridge")};
  SEXP coefficients = PROTECT(new_matrix(p.design.columns, p.classes));
  logistic_fit(h, p, REAL(coefficients));
  UNPROTECT(1);
  return coefficients;
}

SEXP ffi_fence_columns(host *h, SEXP args) {
  const matrix_view x = matrix_field(args, "x");
  SEXP fenced = PROTECT(new_matrix(x.rows, x.columns));
  fence_columns(h, x, integer_field(args, "count"), REAL(fenced));
  UNPROTECT(1);
  return fenced;
}
