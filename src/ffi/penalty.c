#include "ffi.h"

#include <string.h>

#include "../solve/penalties/groups.h"
#include "../solve/penalties/quadratic.h"

static quadratic_side unpack_laplacian_side(host *h, SEXP side, const double *mass, int nodes) {
  if (side == R_NilValue) {
    return (quadratic_side){0};
  }
  const graph g = {nodes, (size_t)Rf_xlength(field(side, "weight")), integers_field(side, "from"),
                   integers_field(side, "to"), numbers_field(side, "weight")};
  return laplacian_side(h, g, mass, number_field(side, "factor"), numbers_field(side, "onto"),
                        Rf_ncols(field(side, "onto")));
}

penalty *unpack_penalty(host *h, SEXP description, const problem *p) {
  const char *kind = CHAR(Rf_asChar(field(description, "kind")));
  const int n = p->cost->n, m = p->cost->m;
  if (strcmp(kind, "custom") == 0) {
    return custom_penalty(h, description, n, m);
  }
  if (strcmp(kind, "laplacian") == 0) {
    return quadratic_penalty(h, p, unpack_laplacian_side(h, field(description, "source"), p->a, n),
                             unpack_laplacian_side(h, field(description, "target"), p->b, m));
  }
  const row_groups groups = row_groups_new(h, n, m, integers_field(description, "class"),
                                           integer_field(description, "classes"));
  const double eta = number_field(description, "eta");
  if (strcmp(kind, "lpl1") == 0) {
    return lpl1_penalty(h, groups, eta, number_field(description, "p"),
                        number_field(description, "eps"));
  }
  return group_lasso_penalty(h, groups, eta);
}

SEXP solve_by_descent(host *h, SEXP args, const problem *p, penalty *pen) {
  const int n = p->cost->n, m = p->cost->m;
  const descent_settings settings = {
      number_field(args, "tol_marginal"), number_field(args, "tol_gap"),
      (int64_t)number_field(args, "max_iter"), (step_rule)integer_field(args, "step"),
      integer_field(args, "classical")};
  SEXP init = field(args, "init"), result = PROTECT(new_result());
  solve_report report = {.trace = trace_new(h, (int)lesser((double)settings.max_iter, 1e5))};
  SEXP spare = field(init, "spare");
  const descent_result into = {
      REAL(put(result, "values", spare == R_NilValue ? new_matrix(n, m) : spare)),
      REAL(put(result, "row_mass", Rf_allocVector(REALSXP, n))),
      REAL(put(result, "column_mass", Rf_allocVector(REALSXP, m))),
      REAL(put(result, "f", Rf_allocVector(REALSXP, n))),
      REAL(put(result, "g", Rf_allocVector(REALSXP, m)))};
  descent_solve(h, p, pen, settings,
                (descent_start){numbers_field(init, "values"), numbers_field(init, "f")}, into,
                &report);
  put_report(result, &report);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_solve_penalised(host *h, SEXP args) {
  const problem p = unpack_problem(h, args);
  return solve_by_descent(h, args, &p, unpack_penalty(h, field(args, "penalty"), &p));
}

// The value and the gradient of a penalty at one plan, as the driver sees them.
SEXP ffi_penalty_at(host *h, SEXP args) {
  const problem p = unpack_problem(h, args);
  penalty *pen = unpack_penalty(h, field(args, "penalty"), &p);
  const double *plan = numbers_field(args, "plan");
  const segment s = {plan, plan, {0}};
  for (int j = 0; pen->aim_column != NULL && j < p.cost->m; j++) {
    pen->aim_column(pen, &s, j, 0);
  }
  if (pen->aim != NULL) {
    pen->aim(h, pen, &s);
  }
  SEXP result = PROTECT(new_result());
  put_number(result, "value", pen->along(h, pen, &s, 1).value);
  pen->move(h, pen, 1);
  put_number(result, "intercept", pen->linearise(h, pen, plan));
  pen->gradient(pen, plan, 0, p.cost->m,
                REAL(put(result, "gradient", new_matrix(p.cost->n, p.cost->m))));
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}
