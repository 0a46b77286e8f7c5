// What the solvers are asked, and what they report.
#ifndef OTADAPT_PROBLEM_H
#define OTADAPT_PROBLEM_H

#include "../cost/minima.h"

typedef struct {
  const cost *cost;
  const double *a, *b;
  double entropy;
  double rho[2]; // The penalty on each marginal; infinity makes it hard
} problem;

// Side 0 is the rows, and side 1 the columns.
static inline int side_count(const problem *p, int side) {
  return side == 0 ? p->cost->n : p->cost->m;
}

static inline const double *side_weights(const problem *p, int side) {
  return side == 0 ? p->a : p->b;
}

// 1 for a hard marginal, falling to 0 as it relaxes.
static inline double side_hardness(const problem *p, int side) {
  return 1 / (1 + p->entropy / p->rho[side]);
}

typedef enum {
  SOLVED,
  STOPPED_SHORT,
  INFEASIBLE,
  INVALID_COST, // NaN or minus infinity
} solve_status;

typedef struct {
  double objective, gap, marginal_error, step, seconds;
} trace_row;

// Past its capacity, the last row is overwritten.
typedef struct {
  trace_row *rows;
  int count, capacity;
  double started;
} trace;

typedef struct {
  solve_status status;
  double objective, transport_cost, gap, marginal_error;
  int64_t iterations;
  trace *trace; // May be null
} solve_report;

trace *trace_new(host *h, int capacity);
// Appends the current state of `report`.
void trace_add(const solve_report *report, double step);

// The L1 error of a plan's row and column sums, on the sides whose marginals are hard.
double marginal_error(const problem *p, double *const sums[2]);
bool range_is_valid(cost_range range);
// The median of positive values, unless most are huge next to the rest. Sorts them.
double typical_size(double *values, int count);

#endif
