// If rows and columns can be ordered so that crossing two pairs never pays, it is optimal to serve
// them in that order, along a staircase through the matrix (Hoffman 1963). Points on a line have
// such an order. For any other cost it is guessed, tried on a sample, and proven by the potentials.
#include "staircase.h"

#include <float.h>
#include <math.h>

#include "../core/sort.h"
#include "proof.h"

// A cost without such an order almost never shows one on a sample of this size.
enum { SAMPLE_SIDE = 8 };

typedef struct {
  int *rows, *columns;
} ordering;

// Fails unless the keys, and their differences, are finite numbers.
static bool sort_by(host *h, double *keys, int count, int *order) {
  for (int k = 0; k < count; k++) {
    if (!(fabs(keys[k]) < DBL_MAX / 2)) {
      return false;
    }
  }
  sort_values(sort_space_new(h, count), keys, order, count);
  return true;
}

static bool sort_points(host *h, const packed_points *points, int *order) {
  double *keys = NEW(h, double, points->count);
  for (int k = 0; k < points->count; k++) {
    keys[k] = point_coordinate(points, k, 0);
  }
  return sort_by(h, keys, points->count, order);
}

// Sorts one side by how much it prefers the first of the other side to the last.
static bool sort_side(host *h, const cost *c, ordering order, bool of_rows) {
  const int count = of_rows ? c->n : c->m, *other = of_rows ? order.columns : order.rows;
  const int *all = spaced_indices(h, count, count);
  double *at_end[2];
  for (int end = 0; end < 2; end++) {
    const int *one = other + end * ((of_rows ? c->m : c->n) - 1);
    at_end[end] =
        of_rows ? cost_part(h, c, all, count, one, 1) : cost_part(h, c, one, 1, all, count);
  }
  simd->axpy(count, -1, at_end[1], at_end[0]);
  return sort_by(h, at_end[0], count, of_rows ? order.rows : order.columns);
}

// Each sort finds the extremes from which the next one measures.
static bool guess_order(host *h, const cost *c, ordering order) {
  return sort_side(h, c, order, true) && sort_side(h, c, order, false) &&
         sort_side(h, c, order, true) && sort_side(h, c, order, false);
}

static ordering given_order(host *h, const cost *c) {
  return (ordering){spaced_indices(h, c->n, c->n), spaced_indices(h, c->m, c->m)};
}

static bool sample_has_order(host *h, const cost *c) {
  const double *values = cost_sample(h, c, SAMPLE_SIDE);
  const cost *sample = cost_dense(h, values, SAMPLE_SIDE, SAMPLE_SIDE);
  const ordering order = given_order(h, sample);
  bool ordered = guess_order(h, sample, order);
  for (int j = 0; ordered && j + 1 < SAMPLE_SIDE; j++) {
    const double *left = values + (size_t)order.columns[j] * SAMPLE_SIDE;
    const double *right = values + (size_t)order.columns[j + 1] * SAMPLE_SIDE;
    for (const int *row = order.rows; row + 1 < order.rows + SAMPLE_SIDE; row++) {
      const double straight = left[row[0]] + right[row[1]], crossed = left[row[1]] + right[row[0]];
      ordered &= straight <= crossed + COST_ROUNDING * fabs(crossed);
    }
  }
  return ordered;
}

// Every row and column is on the staircase, even with no mass, and so gets a potential.
static exact_plan descend_stairs(host *h, const cost *c, masses mass, ordering order) {
  exact_plan stairs = exact_plan_alloc(h, c->n, c->m);
  int64_t *left = COPY(h, int64_t, mass.of_node, c->n + c->m);
  for (int i = 0, j = 0; j < c->m; stairs.support.count++) {
    int64_t *supply = left + order.rows[i], *demand = left + c->n + order.columns[j];
    const int64_t flow = *supply < *demand ? *supply : *demand;
    *supply -= flow;
    *demand -= flow;
    stairs.support.arcs[stairs.support.count] = (arc){order.rows[i], order.columns[j], 0};
    stairs.mass[stairs.support.count] = (double)flow / (double)mass.total;
    *(*supply == 0 && i + 1 < c->n ? &i : &j) += 1;
  }
  cost_of_arcs(h, c, stairs.support);
  long double f = 0, g = 0;
  for (size_t k = 0; k < stairs.support.count; k++) {
    const arc a = stairs.support.arcs[k];
    if (k > 0 && a.target == stairs.support.arcs[k - 1].target) {
      f = a.cost - g;
    } else {
      g = a.cost - f;
    }
    stairs.f[a.source] = (double)f;
    stairs.g[a.target] = (double)g;
  }
  return stairs;
}

bool solve_by_sorting(host *h, const cost *c, masses mass, exact_plan *plan, solve_report *report) {
  const cost_geometry *points = geometry_of(c);
  const bool on_line = points != NULL && points->x.dim == 1;
  if (!on_line && (min_int(c->n, c->m) < 2 * SAMPLE_SIDE || !sample_has_order(h, c))) {
    return false;
  }
  const ordering order = given_order(h, c);
  if (!(on_line
            ? sort_points(h, &points->x, order.rows) && sort_points(h, &points->y, order.columns)
            : guess_order(h, c, order))) {
    return false;
  }
  return keep_if_optimal(h, c, mass, descend_stairs(h, c, mass, order),
                         on_line ? INFINITY : COST_ROUNDING, plan, report);
}
