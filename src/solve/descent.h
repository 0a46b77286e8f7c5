// Transport with a penalty, by conditional gradient.
#ifndef OTADAPT_DESCENT_H
#define OTADAPT_DESCENT_H

#include "line-search.h"
#include "penalty.h"
#include "problem.h"

typedef struct {
  double tol_marginal, tol_gap;
  int64_t max_iter;
  step_rule rule;
  bool classical; // Linearise the entropy too
} descent_settings;

// Either part may be null. `plan` must meet the marginals, and may be the result's own matrix.
typedef struct {
  const double *plan, *f;
} descent_start;

// The n x m plan, its sums, and the potentials of the last linearised problem.
typedef struct {
  double *plan, *row_mass, *column_mass, *f, *g;
} descent_result;

void descent_solve(host *h, const problem *p, penalty *pen, descent_settings settings,
                   descent_start start, descent_result result, solve_report *report);

#endif
