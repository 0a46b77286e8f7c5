// The minimum is P = max(0, from + (f + g - G) / (stiffness * bend)) for some potentials f and g.
// They are found as Sinkhorn finds his: each column exactly, then a step for the rows, and so on.
#include "projection.h"

#include <math.h>
#include <string.h>

#include "anderson.h"

// A sweep costs a small part of a gradient, and the next projection goes on from this one.
enum { MOST_SWEEPS = 12 };
// A column's sum is convex and piecewise linear in its potential, so Newton's method ends quickly.
enum { MOST_NEWTON_STEPS = 30 };
// The columns may take this share of the tolerance, down to the rounding of their sums.
static const double COLUMN_SHARE = 0.01, ROUNDING = 1e-13;
static const double WORK_PER_ENTRY = 8;

struct projection {
  const problem *problem;
  const penalty *penalty;
  int n, slices;
  bool is_warm;
  const double *from, *gradient;
  double stiffness, column_tolerance, *plan;
  double *f, *g;
  double *slice_sums, *slice_slopes, *benches; // The last has four vectors for each thread
  double *row_sums, *row_slopes, *kept, *column_sums, *linear, *squared;
};

projection *projection_new(host *h, const problem *p, const penalty *pen) {
  const int n = p->cost->n, m = p->cost->m,
            slices = min_int(m, slices_for(WORK_PER_ENTRY * n * m, 2 * n));
  const projection j = {.problem = p,
                        .penalty = pen,
                        .n = n,
                        .slices = slices,
                        .f = ZEROS(h, double, n),
                        .g = ZEROS(h, double, m),
                        .slice_sums = NEW(h, double, (size_t)slices *padded(n)),
                        .slice_slopes = NEW(h, double, (size_t)slices *padded(n)),
                        .benches = NEW(h, double, (size_t)4 * threads_get() * padded(n)),
                        .row_sums = NEW(h, double, n),
                        .row_slopes = NEW(h, double, n),
                        .kept = NEW(h, double, n),
                        .column_sums = NEW(h, double, m),
                        .linear = NEW(h, double, m),
                        .squared = NEW(h, double, m)};
  return COPY(h, projection, &j, 1);
}

static double *bench(const projection *j, int thread, int slot) {
  return j->benches + (size_t)(4 * thread + slot) * padded(j->n);
}

static double *column_bend(const projection *j, int column, double factor, double *bend) {
  const double *const(*parts)[2] = j->penalty->bend;
  simd->rescale(j->n, parts[0][0], 0, factor * parts[1][0][column], TINY, bend);
  simd->axpy(j->n, factor * parts[1][1][column], parts[0][1], bend);
  return bend;
}

static void add_to_slice(const projection *j, double *vectors, int slice, int column,
                         const double *values) {
  simd->axpy(j->n, 1, values,
             own_sums(vectors, j->n, j->problem->cost->m, j->slices, slice, column));
}

static void fit_column(void *context, int column, int slice, int thread) {
  const projection *j = context;
  const int n = j->n;
  const size_t at = (size_t)column * n;
  double *slopes = bench(j, thread, 0), *base = bench(j, thread, 1), *active = bench(j, thread, 2);
  simd->rescale(n, j->f, 0, 0, 1, base);
  simd->divide(n, base, column_bend(j, column, j->stiffness, slopes), slopes);
  simd->axpy(n, -1, j->gradient + at, memcpy(base, j->f, (size_t)n * sizeof(double)));
  simd->times(n, base, slopes, base);
  simd->axpy(n, 1, j->from + at, base);
  const double wanted = j->problem->b[column];
  for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
    const clipped_sums found = simd->clip(n, base, slopes, j->g[column], j->plan + at, active);
    if (fabs(found.sum - wanted) <= j->column_tolerance * wanted) {
      break;
    }
    // An empty column has no slope. Without the clipping it would be full here, so with it, fuller.
    j->g[column] = found.slope > 0 ? j->g[column] + (wanted - found.sum) / found.slope
                                   : (wanted - sum_of(base, n)) / sum_of(slopes, n);
  }
  add_to_slice(j, j->slice_sums, slice, column, j->plan + at);
  // An empty row is given the slope of about one entry.
  simd->axpy(n, 1.0 / j->problem->cost->m, slopes, active);
  add_to_slice(j, j->slice_slopes, slice, column, active);
}

static void each_column(host *h, projection *j, item_task task) {
  parallel_items(h, j->problem->cost->m, j->slices, WORK_PER_ENTRY * j->n, task, j);
}

static void fit_marginals(host *h, projection *j, double tolerance) {
  const scratch_block *mark = h->scratch;
  const double *a = j->problem->a;
  double *step = NEW(h, double, j->n), least_error = INFINITY;
  anderson past = anderson_new(h, j->n, j->row_slopes);
  for (int sweep = 1;; sweep++) {
    each_column(h, j, fit_column);
    add_slices(j->slice_sums, j->slices, j->n, j->row_sums);
    add_slices(j->slice_slopes, j->slices, j->n, j->row_slopes);
    double error = 0;
    for (int i = 0; i < j->n; i++) {
      error += fabs(a[i] - j->row_sums[i]);
      step[i] = (a[i] - j->row_sums[i]) / j->row_slopes[i];
    }
    if (error <= tolerance || sweep == MOST_SWEEPS) {
      break;
    }
    past.seen = error < least_error ? past.seen : 0;
    least_error = lesser(error, least_error);
    anderson_improve(&past, j->f, step);
    simd->axpy(j->n, 1, step, j->f);
  }
  scratch_release(h, mark);
}

static void trim_column(void *context, int column, int slice, int thread) {
  (void)thread;
  const projection *j = context;
  double *values = j->plan + (size_t)column * j->n;
  const double sum = simd->dot(j->n, j->kept, values), wanted = j->problem->b[column];
  simd->times(j->n, values, j->kept, values);
  simd->rescale(j->n, values, 0, sum > wanted ? wanted / sum : 1, 0, values);
  j->column_sums[column] = lesser(sum, wanted);
  add_to_slice(j, j->slice_sums, slice, column, values);
}

static void fill_column(void *context, int column, int slice, int thread) {
  (void)slice;
  const projection *j = context;
  const size_t at = (size_t)column * j->n;
  double *change = bench(j, thread, 1), *bend = column_bend(j, column, 1, bench(j, thread, 0));
  simd->axpy(j->n, j->problem->b[column] - j->column_sums[column], j->kept, j->plan + at);
  simd->axpy(j->n, -1, j->from + at, memcpy(change, j->plan + at, (size_t)j->n * sizeof(double)));
  simd->times(j->n, bend, change, bend);
  j->squared[column] = simd->dot(j->n, bend, change);
  j->linear[column] = simd->dot(j->n, j->gradient + at, j->plan + at);
}

// Rows and then columns that hold too much are scaled down, and the rest is spread in proportion
// (Altschuler, Weed and Rigollet 2017).
static void round_to_marginals(host *h, projection *j) {
  const double *a = j->problem->a;
  for (int i = 0; i < j->n; i++) {
    j->kept[i] = j->row_sums[i] > a[i] ? a[i] / j->row_sums[i] : 1;
  }
  each_column(h, j, trim_column);
  add_slices(j->slice_sums, j->slices, j->n, j->row_sums);
  for (int i = 0; i < j->n; i++) {
    j->kept[i] = greater(0, a[i] - j->row_sums[i]);
  }
  simd->rescale(j->n, j->kept, 0, 1 / (sum_of(j->kept, j->n) + TINY), 0, j->kept);
  each_column(h, j, fill_column);
}

projected_step project(host *h, projection *j, const double *from, const double *gradient,
                       double stiffness, double tolerance, double *plan) {
  const int m = j->problem->cost->m;
  j->from = from;
  j->gradient = gradient;
  j->stiffness = stiffness;
  j->plan = plan;
  j->column_tolerance = greater(COLUMN_SHARE * tolerance, ROUNDING);
  // The potentials that would leave `from` as it is are means of the gradient under it.
  for (size_t column = 0; !j->is_warm && column < (size_t)m; column++) {
    simd->times(j->n, from + column * j->n, gradient + column * j->n, j->kept);
    simd->axpy(j->n, 1, j->kept, j->f);
  }
  for (int i = 0; !j->is_warm && i < j->n; i++) {
    j->f[i] /= j->problem->a[i] + TINY;
  }
  j->is_warm = true;
  fit_marginals(h, j, tolerance);
  round_to_marginals(h, j);
  return (projected_step){sum_of(j->linear, m), sum_of(j->squared, m)};
}
