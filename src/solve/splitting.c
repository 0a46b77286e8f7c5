// A step shrinks each column by the cost and the penalty, and then projects on the marginals. The
// projection adds a number to each row and each column, which is left for the next step to do.
#include "splitting.h"

#include <math.h>
#include <string.h>

#include "exact.h"
#include "potentials.h"

// Steps between two certificates, each of which costs about as much as this many.
enum { STEPS = 25 };
// A typical reduced cost, with a share of the penalty's slope, should move about this much of the
// mass that an entry of a vertex holds.
static const double MASS_PER_STEP = 0.6, SLOPE_SHARE = 0.3;
// Next to a far larger slack the penalty would barely act in a step.
static const double MOST_SLACK_PER_SLOPE = 1e3;
// A slack below this share of its cost is the rounding of the simplex's potentials.
static const double SLACK_ROUNDING = 1e-9;
// Less mass than this is rounding, and a delivery that misses by less has arrived.
static const double NO_MASS = 1e-14, DELIVERY_TOLERANCE = 1e-12;
// Mass is held back in this multiple of the marginal error, so that what remains to deliver has
// other routes than the dearest ones.
static const double HELD_BACK = 10;

struct splitting {
  const problem *problem;
  const penalty *penalty;
  int n, m, slices;
  double length;              // Of a step, in mass for a unit of cost
  double *plan;               // Non-negative, but not quite on the marginals
  double *shift[2], *sums[2]; // For its rows and its columns
  double *slice_sums, *linearised;
};

splitting *splitting_new(host *h, const problem *p, const penalty *pen, const double *plan,
                         const exact_plan *optimum) {
  const int n = p->cost->n, m = p->cost->m, slices = slices_for(4.0 * n * m, n);
  const double slack = lesser(typical_slack(h, p->cost, optimum->f, optimum->g, SLACK_ROUNDING),
                              MOST_SLACK_PER_SLOPE * pen->slope);
  splitting *s = NEW(h, splitting, 1);
  *s = (splitting){.problem = p,
                   .penalty = pen,
                   .n = n,
                   .m = m,
                   .slices = slices,
                   .length = MASS_PER_STEP / (n + m) / (slack + SLOPE_SHARE * pen->slope),
                   .plan = COPY(h, double, plan, (size_t)n *m),
                   .shift = {NEW(h, double, n), NEW(h, double, m)},
                   .sums = {COPY(h, double, p->a, n), COPY(h, double, p->b, m)},
                   .slice_sums = NEW(h, double, (size_t)slices *padded(n))};
  // A point without weight may have a huge potential, which the projection would spread to all.
  for (int side = 0; side < 2; side++) {
    const double *weights = side_weights(p, side);
    const double *potential = side == 0 ? optimum->f : optimum->g;
    for (int k = 0; k < side_count(s->problem, side); k++) {
      s->shift[side][k] = weights[k] > NO_MASS ? s->length * potential[k] : 0;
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
  // The excess mass of twice the new plan, less the shifted old one.
  double *excess[2];
  for (int side = 0; side < 2; side++) {
    const int count = side_count(s->problem, side), others = side_count(s->problem, !side);
    excess[side] = NEW(h, double, count);
    simd->rescale(count, s->shift[side], 0, -others, -sum_of(s->shift[!side], others),
                  excess[side]);
    simd->axpy(count, -1, s->sums[side], excess[side]);
    simd->axpy(count, -1, side_weights(s->problem, side), excess[side]);
  }
  memset(s->slice_sums, 0, (size_t)s->slices * padded(s->n) * sizeof(double));
  cost_scan(h, s->problem->cost, s->slices, 6, shrink_tile, s);
  add_slices(s->slice_sums, s->slices, s->n, s->sums[0]);
  for (int side = 0; side < 2; side++) {
    const int count = side_count(s->problem, side);
    simd->axpy(count, 2, s->sums[side], excess[side]);
    const double common = sum_of(excess[side], count) / (s->n + s->m);
    simd->rescale(count, excess[side], common, -1.0 / side_count(s->problem, !side), 0,
                  s->shift[side]);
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
  const double share = 1 / (1 + HELD_BACK * marginal_error(p, s->sums));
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
  if (missing > NO_MASS) {
    const problem delivery = {cost_dense(h, linearised, n, m), a, b, 0, {INFINITY, INFINITY}};
    exact_solve(h, &delivery, INT64_MAX, false, &rest, &report);
  }
  const bool found = missing * report.marginal_error < DELIVERY_TOLERANCE;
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
