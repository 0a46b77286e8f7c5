// A step shrinks each column by the cost and the penalty, and then projects on the marginals. The
// projection adds a number to each row and each column, which is left for the next step to do.
#include "splitting.h"

#include <math.h>
#include <string.h>

enum { STEPS = 25, SAMPLE_SIDE = 12 };

struct splitting {
  const problem *problem;
  const penalty *penalty;
  int n, m, slices;
  double length;              // Of a step, in mass for a unit of cost
  double *plan;               // Non-negative, but not quite on the marginals
  double *shift[2], *sums[2]; // For its rows and its columns
  double *slice_sums, *linearised;
};

static int side_count(const splitting *s, int side) {
  return side == 0 ? s->n : s->m;
}

static double typical_slack(host *h, const cost *c, const exact_plan *optimum) {
  const int *rows = spaced_indices(h, SAMPLE_SIDE, c->n),
            *columns = spaced_indices(h, SAMPLE_SIDE, c->m);
  double *values = cost_sample(h, c, SAMPLE_SIDE);
  int count = 0;
  for (int e = 0; e < SAMPLE_SIDE * SAMPLE_SIDE; e++) {
    const double slack =
        values[e] - optimum->f[rows[e % SAMPLE_SIDE]] - optimum->g[columns[e / SAMPLE_SIDE]];
    if (slack > 1e-9 * fabs(values[e]) && isfinite(slack)) {
      values[count++] = slack;
    }
  }
  return count > 0 ? typical_size(values, count) : 0;
}

splitting *splitting_new(host *h, const problem *p, const penalty *pen, const double *plan,
                         const exact_plan *optimum) {
  const int n = p->cost->n, m = p->cost->m, slices = slices_for(4.0 * n * m, 16.0 * n);
  const double slack = lesser(typical_slack(h, p->cost, optimum), 1e3 * pen->slope);
  splitting *s = NEW(h, splitting, 1);
  *s = (splitting){.problem = p,
                   .penalty = pen,
                   .n = n,
                   .m = m,
                   .slices = slices,
                   .length = 0.6 / (n + m) / (slack + 0.3 * pen->slope),
                   .plan = COPY(h, double, plan, (size_t)n *m),
                   .shift = {NEW(h, double, n), NEW(h, double, m)},
                   .sums = {COPY(h, double, p->a, n), COPY(h, double, p->b, m)},
                   .slice_sums = NEW(h, double, (size_t)slices *padded(n))};
  // A point without weight may have a huge potential, which the projection would spread to all.
  for (int side = 0; side < 2; side++) {
    const double *weights = side == 0 ? p->a : p->b,
                 *potential = side == 0 ? optimum->f : optimum->g;
    for (int k = 0; k < side_count(s, side); k++) {
      s->shift[side][k] = weights[k] > 1e-14 ? s->length * potential[k] : 0;
    }
  }
  return s;
}

static void shrink_tile(void *context, const cost_tile *tile) {
  const splitting *s = context;
  const int n = s->n;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const double *costs = tile_column(tile, n, j);
    double *column = s->plan + (size_t)j * n;
    simd->shift_positive(n, costs, -s->length, s->shift[0], s->shift[1][j], column);
    double *slopes = s->linearised == NULL ? NULL : s->linearised + (size_t)j * n;
    s->sums[1][j] = s->penalty->shrink(s->penalty, s->length, column, slopes, tile->thread);
    simd->axpy(n, 1, column, s->slice_sums + (size_t)tile->slice * padded(n));
    if (slopes != NULL) {
      simd->axpy(n, 1, costs, slopes);
    }
  }
}

static void take_step(host *h, splitting *s) {
  const scratch_block *mark = h->scratch;
  const double *weights[] = {s->problem->a, s->problem->b};
  // The excess mass of twice the new plan, less the shifted old one.
  double *excess[2];
  for (int side = 0; side < 2; side++) {
    const int count = side_count(s, side), others = side_count(s, !side);
    excess[side] = NEW(h, double, count);
    simd->rescale(count, s->shift[side], 0, -others, -sum_of(s->shift[!side], others),
                  excess[side]);
    simd->axpy(count, -1, s->sums[side], excess[side]);
    simd->axpy(count, -1, weights[side], excess[side]);
  }
  memset(s->slice_sums, 0, (size_t)s->slices * padded(s->n) * sizeof(double));
  cost_scan(h, s->problem->cost, s->slices, 6, shrink_tile, s);
  add_slices(s->slice_sums, s->slices, s->n, s->sums[0]);
  for (int side = 0; side < 2; side++) {
    const int count = side_count(s, side);
    simd->axpy(count, 2, s->sums[side], excess[side]);
    const double common = sum_of(excess[side], count) / (s->n + s->m);
    simd->rescale(count, excess[side], common, -1.0 / side_count(s, !side), 0, s->shift[side]);
  }
  scratch_release(h, mark);
}

void splitting_advance(host *h, splitting *s, double *linearised) {
  for (int step = 1; step <= STEPS; step++) {
    s->linearised = step == STEPS ? linearised : NULL;
    take_step(h, s);
  }
}

// Rows and then columns that hold too much are scaled down, and exact transport delivers the rest.
bool splitting_round(host *h, const splitting *s, double *linearised) {
  const scratch_block *mark = h->scratch;
  const int n = s->n, m = s->m;
  const problem *p = s->problem;
  double *u = NEW(h, double, n), *v = NEW(h, double, m), *kept = ZEROS(h, double, n);
  double *a = NEW(h, double, n), *b = NEW(h, double, m);
  // Some of all mass is held back, so that the rest has other routes than the dearest ones.
  const double share = 1 / (1 + 10 * marginal_error(p, s->sums));
  for (int i = 0; i < n; i++) {
    u[i] = s->sums[0][i] > p->a[i] ? share * p->a[i] / s->sums[0][i] : share;
  }
  for (int j = 0; j < m; j++) {
    const double sum = simd->dot(n, u, s->plan + (size_t)j * n);
    v[j] = sum > p->b[j] ? p->b[j] / sum : 1;
    b[j] = greater(0, p->b[j] - sum);
    simd->axpy(n, v[j], s->plan + (size_t)j * n, kept);
  }
  for (int i = 0; i < n; i++) {
    a[i] = greater(0, p->a[i] - u[i] * kept[i]);
  }
  const double missing = lesser(sum_of(a, n), sum_of(b, m));
  exact_plan rest = exact_plan_alloc(h, n, m);
  solve_report report = {0};
  if (missing > 1e-14) {
    const problem delivery = {cost_dense(h, linearised, n, m), a, b, 0, {INFINITY, INFINITY}};
    exact_solve(h, &delivery, INT64_MAX, false, &rest, &report);
  }
  const bool found = missing * report.marginal_error < 1e-12;
  for (size_t j = 0; found && j < (size_t)m; j++) {
    simd->times(n, u, s->plan + j * n, linearised + j * n);
    simd->rescale(n, linearised + j * n, 0, v[j], 0, linearised + j * n);
  }
  for (size_t k = 0; found && k < rest.support.count; k++) {
    const arc entry = rest.support.arcs[k];
    linearised[entry.source + (size_t)entry.target * n] += missing * rest.mass[k];
  }
  scratch_release(h, mark);
  return found;
}
