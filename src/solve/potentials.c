#include "potentials.h"

#include <math.h>

#include "../cost/cheapest.h"

// Only the order of magnitude of a slack matters.
enum { SAMPLE_SIDE = 12 };

static void hide_weightless(const double *weights, int count, double *potential) {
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
  const kd_tree *trees = cheapest_trees(h, p->cost);
  // Distances between points need no check.
  cost_range range = {0, INFINITY, false, false};
  if (trees == NULL) {
    range = cost_row_minima(h, p->cost, g, f);
  } else {
    cheapest_of_rows(h, p->cost, trees, g, f);
  }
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

double typical_slack(host *h, const cost *c, const double *f, const double *g, double rounding) {
  const int *rows = spaced_indices(h, SAMPLE_SIDE, c->n);
  const int *columns = spaced_indices(h, SAMPLE_SIDE, c->m);
  double *values = cost_sample(h, c, SAMPLE_SIDE);
  int count = 0;
  for (int e = 0; e < SAMPLE_SIDE * SAMPLE_SIDE; e++) {
    const double slack =
        values[e] - f[rows[e % SAMPLE_SIDE]] - (g == NULL ? 0 : g[columns[e / SAMPLE_SIDE]]);
    if (slack > rounding * fabs(values[e]) && isfinite(slack)) {
      values[count++] = slack;
    }
  }
  return count > 0 ? typical_size(values, count) : 0;
}
