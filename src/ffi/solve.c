#include "ffi.h"

#include <string.h>

#include "../solve/entropic-plan.h"
#include "../solve/exact.h"
#include "../solve/partial.h"

enum { TRACE_ROWS = 2000 };

problem unpack_problem(host *h, SEXP args) {
  const double *rho = numbers_field(args, "marginal_penalty");
  return (problem){unpack_cost(h, field(args, "cost")),
                   numbers_field(args, "a"),
                   numbers_field(args, "b"),
                   number_field(args, "entropy"),
                   {rho[0], rho[1]}};
}

void put_report(SEXP result, const solve_report *report) {
  put(result, "status", Rf_ScalarInteger((int)report->status));
  put_number(result, "objective", report->objective);
  put_number(result, "transport_cost", report->transport_cost);
  put_number(result, "gap", report->gap);
  put_number(result, "marginal_error", report->marginal_error);
  put_number(result, "iterations", (double)report->iterations);
  put_numbers(result, "trace", (const double *)report->trace->rows,
              (size_t)report->trace->count * sizeof(trace_row) / sizeof(double));
}

static void copy_field(SEXP list, const char *name, double *to, int count) {
  memcpy(to, numbers_field(list, name), (size_t)count * sizeof(double));
}

static void unpack_support(SEXP init, arc_list *support) {
  const int *source = integers_field(init, "source"), *target = integers_field(init, "target");
  support->count = (size_t)Rf_xlength(field(init, "source"));
  for (size_t k = 0; k < support->count; k++) {
    support->arcs[k] = (arc){source[k] - 1, target[k] - 1, 0};
  }
}

static void put_support(SEXP result, arc_list support, const double *mass) {
  int *source = INTEGER(put(result, "source", Rf_allocVector(INTSXP, (R_xlen_t)support.count)));
  int *target = INTEGER(put(result, "target", Rf_allocVector(INTSXP, (R_xlen_t)support.count)));
  for (size_t k = 0; k < support.count; k++) {
    source[k] = support.arcs[k].source + 1;
    target[k] = support.arcs[k].target + 1;
  }
  put_numbers(result, "mass", mass, support.count);
}

SEXP ffi_solve_exact(host *h, SEXP args) {
  const problem p = unpack_problem(h, args);
  const int n = p.cost->n, m = p.cost->m;
  SEXP init = field(args, "init");
  exact_plan plan = exact_plan_alloc(h, n, m);
  if (init != R_NilValue) {
    copy_field(init, "g", plan.g, m);
    unpack_support(init, &plan.support);
  }
  solve_report report = {.trace = trace_new(h, TRACE_ROWS)};
  const int64_t max_pivots = (int64_t)number_field(args, "max_iter");
  const double mass = number_field(args, "mass");
  if (mass < 1) {
    partial_exact_solve(h, &p, mass, max_pivots, init != R_NilValue, &plan, &report);
  } else {
    exact_solve(h, &p, max_pivots, init != R_NilValue, &plan, &report);
  }

  SEXP result = PROTECT(new_result());
  put_report(result, &report);
  if (report.status <= STOPPED_SHORT) {
    put_support(result, plan.support, plan.mass);
    put_numbers(result, "f", plan.f, (size_t)n);
    put_numbers(result, "g", plan.g, (size_t)m);
  }
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

static void put_gibbs(host *h, SEXP result, const gibbs *k) {
  const size_t n = (size_t)k->problem.cost->n, m = (size_t)k->problem.cost->m;
  put_numbers(result, "row_offset", k->f, n);
  put_numbers(result, "row_scaling", k->x, n);
  put_numbers(result, "column_offset", k->g, m);
  put_numbers(result, "column_scaling", k->y, m);
  put_numbers(result, "row_mass", k->row_mass, n);
  put_numbers(result, "column_mass", k->column_mass, m);
  gibbs_potentials(h, k, k->problem.cost, REAL(put(result, "f", new_numbers(k->f, n))),
                   REAL(put(result, "g", new_numbers(k->g, m))));
}

SEXP ffi_solve_entropic(host *h, SEXP args) {
  const problem p = unpack_problem(h, args);
  SEXP init = field(args, "init");
  gibbs k = gibbs_new(h, &p, number_field(args, "capacity"));
  const sinkhorn_limits limits = {number_field(args, "tol_marginal"),
                                  (int64_t)number_field(args, "max_iter")};
  solve_report report = {.trace = trace_new(h, TRACE_ROWS)};
  const double mass = number_field(args, "mass");
  if (mass < 1) {
    partial_sinkhorn_solve(h, &k, mass, limits, numbers_field(init, "f"), &report);
  } else {
    sinkhorn_solve(h, &k, limits, numbers_field(init, "f"), &report);
  }

  SEXP result = PROTECT(new_result());
  put_report(result, &report);
  if (report.status <= STOPPED_SHORT) {
    put_gibbs(h, result, &k);
  }
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

static entropic_plan unpack_entropic_plan(host *h, SEXP args) {
  h->single_pass = true;
  return (entropic_plan){unpack_cost(h, field(args, "cost")), number_field(args, "entropy"),
                         numbers_field(args, "f"), numbers_field(args, "shift"),
                         numbers_field(args, "g")};
}

SEXP ffi_entropic_matrix(host *h, SEXP args) {
  const entropic_plan plan = unpack_entropic_plan(h, args);
  SEXP matrix = PROTECT(new_matrix(plan.cost->n, plan.cost->m));
  entropic_matrix(h, plan, numbers_field(args, "column_mass"), REAL(matrix));
  UNPROTECT(1);
  return matrix;
}

SEXP ffi_entropic_means(host *h, SEXP args) {
  const entropic_plan plan = unpack_entropic_plan(h, args);
  const int width = Rf_ncols(field(args, "values"));
  SEXP means = PROTECT(new_matrix(plan.cost->m, width));
  entropic_means(h, plan, numbers_field(args, "values"), width, integer_field(args, "normalise"),
                 REAL(means));
  UNPROTECT(1);
  return means;
}
