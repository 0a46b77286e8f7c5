// The boundary with R. Each routine takes a named list, which R has already checked, and a
// function that shows progress.
#ifndef OTADAPT_FFI_H
#define OTADAPT_FFI_H

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <Rinternals.h>

#include "../core/columns.h"
#include "../solve/descent.h"

#define ROUTINES(X)                                                                                \
  X(cost_matrix)                                                                                   \
  X(cost_range)                                                                                    \
  X(value_range)                                                                                   \
  X(spatial_order)                                                                                 \
  X(class_distances)                                                                               \
  X(nearest)                                                                                       \
  X(solve_exact)                                                                                   \
  X(solve_entropic)                                                                                \
  X(solve_penalised)                                                                               \
  X(solve_map)                                                                                     \
  X(pair_optima)                                                                                   \
  X(directions)                                                                                    \
  X(sliced)                                                                                        \
  X(barycentre)                                                                                    \
  X(multiply)                                                                                      \
  X(penalty_at)                                                                                    \
  X(entropic_matrix)                                                                               \
  X(entropic_means)                                                                                \
  X(map_columns)                                                                                   \
  X(column_moments)                                                                                \
  X(damp)                                                                                          \
  X(inverse_root)                                                                                  \
  X(circular_neighbours)                                                                           \
  X(fence_columns)                                                                                 \
  X(logistic)                                                                                      \
  X(softmax_rows)                                                                                  \
  X(unit_rows)                                                                                     \
  X(row_keys)                                                                                      \
  X(sparse_crossprod)                                                                              \
  X(sparse_means)                                                                                  \
  X(survey_columns)                                                                                \
  X(log_gaps)                                                                                      \
  X(row_extremes)                                                                                  \
  X(restore_support)                                                                               \
  X(gradients)                                                                                     \
  X(blend)                                                                                         \
  X(machine)

#define DECLARE_ROUTINE(name) SEXP ffi_##name(host *h, SEXP args);
ROUTINES(DECLARE_ROUTINE)

// Runs `routine`, and frees its scratch memory whether it returns, fails or is interrupted.
SEXP ffi_run(SEXP (*routine)(host *, SEXP), SEXP args, SEXP show_progress);

// R's NULL if the list has no such element.
SEXP field(SEXP list, const char *name);
double number_field(SEXP list, const char *name);
int integer_field(SEXP list, const char *name);
// A null pointer for R's NULL.
const double *numbers_field(SEXP list, const char *name);
const int *integers_field(SEXP list, const char *name);
matrix_view matrix_field(SEXP list, const char *name);
point_view rows_field(SEXP list, const char *name);

// Results are lists that grow by name. The caller protects the list, and the list its elements.
SEXP new_result(void);
SEXP put(SEXP result, const char *name, SEXP value);
void put_number(SEXP result, const char *name, double value);
void put_numbers(SEXP result, const char *name, const double *values, size_t count);
// A list of the elements that were put.
SEXP finish_result(SEXP result);
SEXP new_numbers(const double *values, size_t count);
SEXP new_matrix(int rows, int columns);

sparse_entries unpack_entries(SEXP list);
const cost *unpack_cost(host *h, SEXP description);
problem unpack_problem(host *h, SEXP args);
penalty *unpack_penalty(host *h, SEXP description, const problem *p);
penalty *custom_penalty(host *h, SEXP description, int n, int m);
SEXP solve_by_descent(host *h, SEXP args, const problem *p, penalty *pen);
void put_report(SEXP result, const solve_report *report);

#endif
