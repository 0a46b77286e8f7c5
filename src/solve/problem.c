#include "problem.h"

#include <math.h>
#include <stdlib.h>

// A median this far above the lowest eighth is a stand-in for infinity, and no scale.
static const double HUGE_RATIO = 1e3;

trace *trace_new(host *h, int capacity) {
  const trace empty = {NEW(h, trace_row, capacity), 0, capacity, host_seconds()};
  return COPY(h, trace, &empty, 1);
}

void trace_add(const solve_report *report, double step) {
  trace *t = report->trace;
  if (t != NULL) {
    t->count = min_int(t->count + 1, t->capacity);
    t->rows[t->count - 1] = (trace_row){report->objective, report->gap, report->marginal_error,
                                        step, host_seconds() - t->started};
  }
}

double marginal_error(const problem *p, double *const sums[2]) {
  double error = 0;
  for (int side = 0; side < 2; side++) {
    const double *weights = side_weights(p, side);
    for (int k = 0; isinf(p->rho[side]) && k < side_count(p, side); k++) {
      error += fabs(sums[side][k] - weights[k]);
    }
  }
  return error;
}

bool range_is_valid(cost_range range) {
  return !range.missing && range.min > -INFINITY;
}

static int compare(const void *first, const void *second) {
  const double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

double typical_size(double *values, int count) {
  qsort(values, (size_t)count, sizeof(double), compare);
  return lesser(values[(count - 1) / 2], HUGE_RATIO * values[count / 8]);
}
