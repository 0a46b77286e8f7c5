#include "problem.h"

#include <R_ext/Utils.h>
#include <math.h>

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

void hide_weightless(const double *weights, int count, double *potential) {
  for (int k = 0; k < count; k++) {
    if (weights[k] == 0) {
      potential[k] = -INFINITY;
    }
  }
}

cost_range potentials_from_minima(host *h, const problem *p, double *f) {
  const scratch_block *mark = h->scratch;
  double *g = ZEROS(h, double, p->cost->m);
  hide_weightless(p->b, p->cost->m, g);
  const cost_range range = cost_row_minima(h, p->cost, g, f);
  hide_weightless(p->a, p->cost->n, f);
  scratch_release(h, mark);
  return range;
}

static bool any_hidden(const double *potential, int count) {
  for (int k = 0; k < count; k++) {
    if (potential[k] == -INFINITY) {
      return true;
    }
  }
  return false;
}

static void reveal(double *potential, const double *minima, int count) {
  for (int k = 0; k < count; k++) {
    if (potential[k] == -INFINITY) {
      potential[k] = isfinite(minima[k]) ? minima[k] : 0;
    }
  }
}

void reveal_potentials(host *h, const cost *c, double *f, double *g) {
  const scratch_block *mark = h->scratch;
  double *minima = NEW(h, double, max_int(c->n, c->m));
  if (any_hidden(f, c->n)) {
    cost_row_minima(h, c, g, minima);
    reveal(f, minima, c->n);
  }
  if (any_hidden(g, c->m)) {
    cost_column_minima(h, c, f, minima);
    reveal(g, minima, c->m);
  }
  scratch_release(h, mark);
}

bool range_is_valid(cost_range range) {
  return !range.missing && range.min > -INFINITY;
}

double sum_of(const double *values, int count) {
  long double sum = 0;
  for (int k = 0; k < count; k++) {
    sum += values[k];
  }
  return (double)sum;
}

double typical_size(double *values, int count) {
  R_qsort(values, 1, (size_t)count);
  return lesser(values[(count - 1) / 2], 1e3 * values[count / 8]);
}
