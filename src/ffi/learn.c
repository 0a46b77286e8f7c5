#include "ffi.h"

#include "../learn/circular.h"
#include "../learn/fences.h"
#include "../learn/logistic.h"

static anchored_rows unpack_anchored(SEXP rows) {
  return (anchored_rows){unpack_entries(rows), matrix_field(rows, "offset_costs")};
}

SEXP ffi_circular_neighbours(host *h, SEXP args) {
  const circular_job job = {matrix_field(args, "plan"),
                            numbers_field(args, "row_mass"),
                            matrix_field(args, "target"),
                            numbers_field(args, "squared_lengths"),
                            numbers_field(args, "gram"),
                            numbers_field(args, "turned_target"),
                            unpack_anchored(field(args, "held_out")),
                            unpack_anchored(field(args, "probe"))};
  const int m = job.plan.columns, probes = job.probe.offset_costs.rows;
  SEXP result = PROTECT(new_result());
  const circular_result into = {
      INTEGER(put(result, "of_targets", Rf_allocVector(INTSXP, m))),
      INTEGER(put(result, "of_held_out", Rf_allocVector(INTSXP, job.held_out.offset_costs.rows))),
      REAL(put(result, "probe_costs", new_matrix(probes, m))),
      REAL(put(result, "probe_lengths", Rf_allocVector(REALSXP, probes)))};
  circular_neighbours(h, job, into);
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
