#include "potentials.h"

#include <math.h>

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
